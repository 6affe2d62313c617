"""Times `omgim check` on many languages, beside Translate Toolkit's `pofilter` on the same texts as catalogs.

    python benchmarks/checking.py en.json ko.json --pofilter PATH

The two files are flat JSON. Each language gets the given translation, with its own code after every text.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from babel.localedata import locale_identifiers

TESTS = ("printf", "pythonbraceformat", "xmltags", "urls", "variables")


def build(folder: Path, source: dict[str, str], translation: dict[str, str], count: int) -> None:
    (folder / "po").mkdir()
    (folder / "en.json").write_text(json.dumps(source, indent=2))
    for lang in sorted(code for code in locale_identifiers() if len(code) == 2 and code != "en")[:count]:
        texts = {key: f"{translation[key]} {lang}" for key in source if key in translation}
        (folder / f"{lang}.json").write_text(json.dumps(texts, indent=2, ensure_ascii=False), "utf-8")
        rows = ([json.dumps(one, ensure_ascii=False) for one in (key, source[key], texts[key])] for key in texts)
        (folder / f"po/{lang}.po").write_text(
            "".join("msgctxt {}\nmsgid {}\nmsgstr {}\n\n".format(*r) for r in rows), "utf-8"
        )
    (folder / "omgim.yaml").write_text('source_lang: en\nfiles: [{source: en.json, target: "{lang}.json"}]\n')


def measure(name: str, command: list[str], folder: Path) -> None:
    start, before = time.perf_counter(), sum(os.times()[2:4])
    result = subprocess.run(command, cwd=folder, capture_output=True)
    assert result.returncode < 2 and b"Traceback" not in result.stderr, result.stderr
    print(f"{name}: {time.perf_counter() - start:.1f} s by the clock, {sum(os.times()[2:4]) - before:.1f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2, type=Path)
    parser.add_argument("--languages", type=int, default=75)
    parser.add_argument("--keys", type=int, default=1500)
    parser.add_argument("--pofilter", default="pofilter")
    arguments = parser.parse_args()
    source, translation = (json.loads(path.read_bytes()) for path in arguments.files)
    keys = sorted(source, key=lambda key: key not in translation)[: arguments.keys]
    omgim = [sys.executable, "-m", "omgim"]
    with tempfile.TemporaryDirectory() as name:
        build(folder := Path(name), {key: source[key] for key in keys}, translation, arguments.languages)
        measure("omgim check, without records", [*omgim, "check"], folder)
        subprocess.run([*omgim, "update"], cwd=folder, capture_output=True, check=True)
        measure("omgim check, with records", [*omgim, "check"], folder)
        measure("pofilter", [arguments.pofilter, *(f"--test={test}" for test in TESTS), "po", "found"], folder)


if __name__ == "__main__":
    main()
