"""Drafts for small projects, from one background.

Each project is a corpus followed by a folder with its valid and test files, such as quarters.py makes. The first gets
the whole job, and the others adapt its general model for two minutes. Run nothing else meanwhile.
"""

import argparse
import shlex
from pathlib import Path

from common import OMGIM, evaluate, find_split, measure, table_head

from omgim.storage.run_info import RunInfo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to every omgim train.")
    parser.add_argument("--background", required=True)
    parser.add_argument("--project", nargs=2, action="append", required=True, metavar=("CORPUS", "FOLDER"))
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--program", type=shlex.split, default=OMGIM, help="another release of omgim")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/background"), help="a new folder")
    job, shared = parser.parse_known_args()
    job.output_dir.mkdir(parents=True)
    print(table_head(["project", "updates", "whole command, s", "peak GB", "BLEU", "chrF"]))
    settings = ["--background", job.background, "--max_minutes", job.minutes]
    for corpus, name in job.project:
        folder = Path(name)
        output = job.output_dir / folder.name
        data = ["--train", corpus, "--valid", find_split(folder, "valid"), "--output_dir", output]
        finished = measure([*job.program, "train", *data, *settings, *shared], output.with_suffix(".log"))
        scores = evaluate(output, find_split(folder, "test"), job.program)
        updates = [RunInfo.load(run).training["steps"] for run in (output / "base", output) if run.is_dir()]
        cells = f"{finished.seconds:.0f} | {finished.peak_gb:.2f} | {scores['bleu']:.1f} | {scores['chrf']:.1f}"
        print(f"| {folder.name} | {' + '.join(f'{count:,}' for count in updates)} | {cells} |", flush=True)
        if (output / "base").is_dir():
            settings = ["--model_name_or_path", output / "base", "--max_minutes", 2]


if __name__ == "__main__":
    main()
