"""Measures revising stale entries, near matches and the speed of updating. See docs/updating.md.

python benchmarks/updating.py stale --model M --stale stale.tsv
python benchmarks/updating.py near --model M --memory CORPUS... --valid valid.tsv
python benchmarks/updating.py scale
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polib
from sacrebleu import corpus_chrf

from omgim import Translator
from omgim.corpus.reading import iter_pairs
from omgim.drafting.drafter import Drafter, asking
from omgim.formats.options import ReadOptions
from omgim.memory import near
from omgim.memory.exact import Memory, load_memory
from omgim.memory.revising import revise
from omgim.project.files import Files
from omgim.project.update import update
from omgim.translation.pipeline import Translation
from omgim.translation.recalling import translate_with_memory

OPTIONS = ReadOptions("en", "ko")


def report(name: str, found: list[str], references: list[str]) -> None:
    exact = sum(map(str.__eq__, found, references)) / len(found)
    print(f"{name:<40} {len(found):>4} rows  chrF {corpus_chrf(found, [references]).score:5.1f}  exact {exact:4.0%}")


def stale(arguments: argparse.Namespace) -> None:
    """The rows go through `omgim translate --update`, as the fuzzy entries of a Sphinx catalog."""
    rows = [line.split("\t") for line in arguments.stale.read_text(encoding="utf-8").split("\n")[1:] if line]
    catalog = polib.POFile()
    for number, (old_source, old_target, source, _) in enumerate(rows):
        marks = {"flags": ["fuzzy"], "previous_msgid": old_source, "occurrences": [("page.rst", str(number))]}
        catalog.append(polib.POEntry(msgctxt=str(number), msgid=source, msgstr=old_target, **marks))
    with tempfile.TemporaryDirectory() as folder:
        catalog.save(path := f"{folder}/ko.po")
        command = ["translate", "--model", arguments.model, "--input", path, "--output", path, "--update"]
        subprocess.run([sys.executable, "-m", "omgim", *command], check=True)
        entries = list(polib.pofile(path))
    references = [row[3] for row in rows]
    report("the old translation", [row[1] for row in rows], references)
    report("revised", [entry.msgstr for entry in entries], references)
    needs_model = [
        any(piece.questions for piece in revise(*row[:3], ("en", "ko")) if piece.source.strip()) for row in rows
    ]
    for name, side in (("  those that need no model", False), ("  the others", True)):
        part = [n for n, needs in enumerate(needs_model) if needs == side]
        report(name, [entries[n].msgstr for n in part], [references[n] for n in part])
    print("left as they were:", sum(entry.msgstr == row[1] for entry, row in zip(entries, rows, strict=True)))
    report("translated afresh", Translator.from_pretrained(arguments.model).translate(r[2] for r in rows), references)


def near_matches(arguments: argparse.Namespace) -> None:
    """Each band holds the sentences that a lower bar for similarity adds."""
    translator, memory = Translator.from_pretrained(arguments.model), load_memory(arguments.memory, OPTIONS)
    pairs = [pair for pair in iter_pairs(arguments.valid, OPTIONS) if not memory.recall(pair.source)]
    counted: set[int] = set()
    for bar in (0.8, 0.7, 0.6, 0.5):
        near.LEAST_SIMILARITY = bar
        plans = {n: memory.plan(pair.source, ("en", "ko")) for n, pair in enumerate(pairs) if n not in counted}
        band = [n for n, plan in plans.items() if any(piece.reused and not piece.is_exact for piece in plan)]
        found = translate_with_memory(
            [pairs[n].source for n in band], memory, ("en", "ko"), translator.translate_detailed
        )
        drafts = {n: result for n, result in zip(band, found, strict=True) if result.origin == "revised"}
        counted.update(band)
        if drafts:
            references = [pairs[n].target for n in drafts]
            report(f"similarity from {bar}, afresh", translator.translate(pairs[n].source for n in drafts), references)
            report(f"similarity from {bar}, revised", [draft.translation for draft in drafts.values()], references)


def scale(arguments: argparse.Namespace) -> None:
    """With a stand-in for the model. A tenth of the keys are missing, and then a tenth of the sources change."""

    def translate(texts: list[str], markup: None) -> list[Translation]:
        return [Translation(text, f"번역 {text}", 0.0, ()) for text in texts]

    def timed_update(source: Path, output: Path) -> str:
        started = time.process_time()
        update(Files(source, output, OPTIONS), Drafter(asking(translate), "en", "ko", Memory()))
        return f"{time.process_time() - started:.1f} s"

    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 8))) for _ in range(3000)]
    for size in (12_500, 50_000):
        texts = {f"key{n}": f"{' '.join(rng.choices(words, k=6)).capitalize()} {n}." for n in range(size)}
        known = {key: f"번역 {n}." for n, key in enumerate(texts) if n % 10}
        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, "en.json"), Path(folder, "ko.json")
            source.write_text(json.dumps(texts, indent=2))
            output.write_text(json.dumps(known, indent=2, ensure_ascii=False), encoding="utf-8")
            started = time.process_time()
            count = sum(1 for _ in iter_pairs(folder, OPTIONS))
            print(f"{size:,} keys: {count:,} pairs read in {time.process_time() - started:.1f} s", end="")
            print(f", missing {timed_update(source, output)}", end="")
            changed = {key: f"Now {text}" if n % 10 == 5 else text for n, (key, text) in enumerate(texts.items())}
            source.write_text(json.dumps(changed, indent=2))
            print(f", stale {timed_update(source, output)}, nothing to do {timed_update(source, output)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=(measures := {"stale": stale, "near": near_matches, "scale": scale}))
    parser.add_argument("--model")
    parser.add_argument("--stale", type=Path, help="TSV with the columns old_en, old_ko, en and ko")
    parser.add_argument("--memory", nargs="+")
    parser.add_argument("--valid")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
