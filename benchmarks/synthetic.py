"""What text in one language adds to a few pairs: distillation, back-translation, and a student without any pairs.

The corpus folder holds files whose names start with train, valid and test. Its first training pairs stay pairs, and the
next ones give the text in one language. Run nothing else meanwhile. Finished runs in the output folder are kept.
"""

import argparse
from functools import partial
from pathlib import Path

from common import OMGIM, evaluate, find_split, kept, measure, read_split, table_head

from omgim.storage.run_info import RunInfo

RUNS = ("alone", "distillation", "back_translation", "student", "teacher")
COLUMNS = ("run", "synthetic pairs", "whole command, s", "peak GB", "BLEU", "chrF", "sentences/s", "verdict")


def write_data(job: argparse.Namespace) -> None:
    pairs = read_split(job.corpus, "train", job.source_lang, job.target_lang)
    few, more = pairs[: job.pairs], pairs[job.pairs : job.pairs + job.sentences]
    for name, part in {"pairs": few, "more": more, "all": pairs}.items():
        for side, language in enumerate((job.source_lang, job.target_lang)):
            lines = "".join(f"{pair[side]}\n" for pair in part)
            (job.output_dir / f"{name}.{language}").write_text(lines, encoding="utf-8")


def run(job: argparse.Namespace, name: str) -> dict:
    folder, test = job.output_dir, find_split(job.corpus, "test")
    languages = ["--source_lang", job.source_lang, "--target_lang", job.target_lang]
    if name == "teacher":
        return evaluate(job.teacher, test, *languages)
    few, teacher = ["--train", folder / "pairs"], ["--teacher", job.teacher, "--source_text"]
    flags = {
        "alone": [*few, "--max_minutes", 5],
        "distillation": ["--config", name, *few, *teacher, folder / f"more.{job.source_lang}"],
        "back_translation": ["--config", name, *few, "--target_text", folder / f"more.{job.target_lang}"],
        "student": ["--config", name, *teacher, folder / f"all.{job.source_lang}"],
    }[name]
    flags += [*languages, "--valid", find_split(job.corpus, "valid"), "--bf16", "false", "--output_dir", folder / name]
    finished = measure([*OMGIM, "train", *flags], folder / f"{name}.log")
    info = RunInfo.load(folder / name)
    synthetic = sum(corpus["pairs"] for corpus in info.data.values() if "teacher" in corpus)
    verdict = info.scores["valid"].get("control", {}).get("verdict", "")
    cells = [f"{synthetic:,}", f"{finished.seconds:.0f}", f"{finished.peak_gb:.2f}"]
    return evaluate(folder / name, test) | {"cells": cells, "verdict": verdict}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--source_lang", default="en")
    parser.add_argument("--target_lang", default="de")
    parser.add_argument("--teacher", default="google-t5/t5-small")
    parser.add_argument("--pairs", type=int, default=3000)
    parser.add_argument("--sentences", type=int, default=12_000, help="in one language, beside those pairs")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--output_dir", type=Path, default=Path("runs/synthetic"))
    job = parser.parse_args()
    job.output_dir.mkdir(parents=True, exist_ok=True)
    write_data(job)
    print(table_head(COLUMNS), flush=True)
    for name in job.runs:
        row = kept(job.output_dir / f"{name}.json", partial(run, job, name))
        scores = [f"{row['bleu']:.1f}", f"{row['chrf']:.1f}", f"{row['sentences_per_second']:,.0f}"]
        print(f"| {' | '.join([name, *row.get('cells', [''] * 3), *scores, row.get('verdict', '')])} |", flush=True)


if __name__ == "__main__":
    main()
