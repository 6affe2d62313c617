"""Drafts for small projects, from one background.

Each project is a corpus followed by a folder with its valid and test files, such as quarters.py makes. The first gets
the whole job, and the others adapt its general model for two minutes. Run nothing else meanwhile. Finished runs in
the output folder are kept, but they are scored again.
"""

import argparse
from dataclasses import asdict
from functools import partial
from pathlib import Path

from common import OMGIM, evaluate, find_split, kept, measure, table_head

from omgim.storage.run_info import RunInfo

COLUMNS = ["project", "updates", "whole command, s", "peak GB", "validation chrF", "test chrF", "without retrieval"]


def train(flags: list, output: Path) -> dict:
    return asdict(measure([*OMGIM, "train", *flags, "--output_dir", output], output.with_suffix(".log")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to every omgim train.")
    parser.add_argument("--background", required=True)
    parser.add_argument("--project", nargs=2, action="append", required=True, metavar=("CORPUS", "FOLDER"))
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--output_dir", type=Path, default=Path("runs/background"))
    job, shared = parser.parse_known_args()
    job.output_dir.mkdir(parents=True, exist_ok=True)
    print(table_head([*COLUMNS, "copying"]))
    settings = ["--background", job.background, "--max_minutes", job.minutes]
    for corpus, name in job.project:
        folder = Path(name)
        output, valid, test = job.output_dir / folder.name, find_split(folder, "valid"), find_split(folder, "test")
        flags = ["--train", corpus, "--valid", valid, *settings, *shared]
        finished = kept(output.with_suffix(".json"), partial(train, flags, output))
        results = [evaluate(output, valid), evaluate(output, test), evaluate(output, test, "--no_retrieval")]
        scores = " | ".join(f"{result['chrf']:.1f}" for result in [*results, results[1]["copy_source"]])
        updates = [f"{RunInfo.load(run).training['steps']:,}" for run in (output / "base", output) if run.is_dir()]
        cost = f"{finished['seconds']:.0f} | {finished['peak_gb']:.2f}"
        print(f"| {folder.name} | {' + '.join(updates)} | {cost} | {scores} |", flush=True)
        if (output / "base").is_dir():
            settings = ["--model_name_or_path", output / "base", "--max_minutes", 2]


if __name__ == "__main__":
    main()
