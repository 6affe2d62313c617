"""Drafts for a small project: one command with a background, against the same two steps by hand.

Each project is a corpus followed by a folder with its valid and test files. The first gets the whole job, and the
others adapt its general model for two minutes. Run nothing else meanwhile.
"""

import argparse
from pathlib import Path

from common import OMGIM, evaluate, find_split, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to every omgim train.")
    parser.add_argument("--background", required=True)
    parser.add_argument("--project", nargs=2, action="append", required=True, metavar=("CORPUS", "FOLDER"))
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--by_hand", type=Path, help="an omgim program, of any release, for the two steps by hand")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/background"), help="a new folder")
    job, shared = parser.parse_known_args()
    job.output_dir.mkdir(parents=True)
    print("| project | way | whole command, s | peak GB | BLEU | chrF |\n" + "| --- " * 6 + "|")

    def run(way: str, program: list[object], project: list[str], *settings: object) -> Path:
        corpus, folder = project[0], Path(project[1])
        output = job.output_dir / f"{folder.name}-{way}"
        data = ["--train", corpus, "--valid", find_split(folder, "valid"), "--output_dir", output]
        finished = measure([*program, "train", *data, *settings, *shared], output.with_suffix(".log"))
        scores = evaluate(output, find_split(folder, "test"), program)
        cells = f"{finished.seconds:.0f} | {finished.peak_gb:.2f} | {scores['bleu']:.1f} | {scores['chrf']:.1f}"
        print(f"| {folder.name} | {way} | {cells} |", flush=True)
        return output

    first = run("background", OMGIM, job.project[0], "--background", job.background, "--max_minutes", job.minutes)
    for project in job.project[1:]:
        run("from-base", OMGIM, project, "--model_name_or_path", first / "base", "--max_minutes", 2)
    if job.by_hand:
        base = job.output_dir / "by-hand"
        general = ["--train", job.background, "--max_minutes", job.minutes - 2, "--output_dir", base]
        measure([job.by_hand, "train", *general, *shared], base.with_suffix(".log"))
        for project in job.project:
            run("by-hand", [job.by_hand], project, "--model_name_or_path", base, "--max_minutes", 2)


if __name__ == "__main__":
    main()
