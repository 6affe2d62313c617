"""Fill a folder of gettext catalogs with one command, time it, and check what came out.

    python benchmarks/catalogs.py --model runs/docs --catalogs path/to/po [any other flag of omgim translate]

The checks use GNU msgfmt and polib, which share no code with omgim's own reader.
"""

import argparse
import json
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import polib

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")


def passes_msgfmt(catalog: Path, *options: str) -> bool:
    command = ["msgfmt", "--check", *options, "--output-file", "-", str(catalog)]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def is_empty(entry: polib.POEntry) -> bool:
    return not entry.obsolete and not entry.msgstr and not any(entry.msgstr_plural.values())


def identity(entry: polib.POEntry) -> tuple:
    """All that filling an entry must leave as it is."""
    flags = [flag for flag in entry.flags if flag != "fuzzy"]
    return entry.msgctxt, entry.msgid, entry.msgid_plural, entry.comment, entry.occurrences, flags


def compare(before: Path, after: Path) -> tuple[Counter[str], list[str]]:
    """What became of the entries, and what is wrong."""
    counts: Counter[str] = Counter(catalogs=1)
    faults = []
    old, new = polib.pofile(str(before)), polib.pofile(str(after))
    if list(map(identity, old)) != list(map(identity, new)):
        return counts, ["its entries are not the input's"]
    for was, now in zip(old, new, strict=True):
        if not is_empty(was):
            counts["entries not empty before"] += not was.obsolete
        elif is_empty(now):
            counts["entries left empty"] += 1
        else:
            counts["entries filled"] += 1
            counts["entries filled and flagged"] += "check:" in now.tcomment
            if not now.fuzzy:
                faults.append(f"line {now.linenum} is not marked fuzzy")
    # Every filled entry changes one block of lines, so any further block that differs is a change elsewhere.
    old_blocks, new_blocks = (_BLANK_LINE.split(path.read_bytes()) for path in (before, after))
    changed = sum(one != other for one, other in zip(old_blocks, new_blocks, strict=False))
    if len(old_blocks) != len(new_blocks) or changed > counts["entries filled"]:
        faults.append("bytes changed outside the filled entries")
    passed, passes = passes_msgfmt(before), passes_msgfmt(after)
    counts.update({"pass msgfmt --check before": int(passed), "pass msgfmt --check after": int(passes)})
    if passed and not passes:
        faults.append("no longer passes msgfmt --check")
    return counts, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--catalogs", required=True, type=Path, help="a folder of .po files")
    parser.add_argument("--output", type=Path, help="keep the filled catalogs in this folder")
    arguments, translate_flags = parser.parse_known_args()
    if not shutil.which("msgfmt"):
        parser.error("msgfmt is missing. Install GNU gettext.")
    with tempfile.TemporaryDirectory() as scratch:
        output = arguments.output or Path(scratch)
        command = [sys.executable, "-m", "omgim", "translate", "--model", arguments.model, *translate_flags]
        started = time.perf_counter()
        finished = subprocess.run([*command, "--input", arguments.catalogs, "--output", output], check=False)
        seconds = time.perf_counter() - started
        if finished.returncode:
            return finished.returncode
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        counts: Counter[str] = Counter()
        faults = []
        for before in sorted(arguments.catalogs.rglob("*.po")):
            found, wrong = compare(before, output / before.relative_to(arguments.catalogs))
            counts.update(found)
            faults += [f"{before}: {fault}" for fault in wrong]
    print(json.dumps({"seconds": round(seconds, 1), "peak MB": round(peak), **counts, "faults": faults}, indent=2))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
