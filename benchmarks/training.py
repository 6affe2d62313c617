"""Quality for CPU time: omgim and the stock recipe on one corpus, one after the other.

The corpus folder holds files whose names start with train, valid and test. Run nothing else meanwhile. Runs that are
finished in the output folder are kept, so that a stopped benchmark goes on.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from common import OMGIM, corpus_flags, evaluate, find_split, kept, measure, table_head
from matplotlib.figure import Figure

from omgim.storage.run_info import RunInfo

# omgim in the stock model's shape, for speed alone. Masks are off so that both train on the same text.
STOCK_SHAPE = (
    "--architecture marian --d_model 256 --encoder_layers 3 --decoder_layers 3 --ffn_dim 1024 --num_heads 4 "
    "--vocab_size 8000 --dropout 0.1 --mask_share 0 --batch_tokens 2048 --max_eval_samples 10 --export false"
)
RUNS = ("stock", "omgim", "busy", "shape")
COLUMNS = {
    "run": "{run}",
    "minutes": "{minutes:g}",
    "whole command, s": "{seconds:.0f}",
    "peak GB": "{peak_gb:.2f}",
    "parameters": "{parameters:,}",
    "target tokens/s": "{target_tokens_per_second:,}",
    "against stock": "{against_stock:.1f}×",
    "validation chrF": "{valid_chrf:.1f}",
    "BLEU": "{bleu:.1f}",
    "chrF": "{chrf:.1f}",
    "copying, chrF": "{copy_source[chrf]:.1f}",
}
Rows = list[dict]


def run_stock(job: argparse.Namespace, output: Path) -> Rows:
    script = Path(__file__).with_name("stock_recipe.py")
    command = [sys.executable, script, job.corpus, job.source_lang, job.target_lang, output, *job.minutes]
    finished = measure([*command, "--bf16"] if job.bf16 else command, output.with_suffix(".log"))
    *shorter, longest = json.loads((output / "result.json").read_text())
    return [*shorter, longest | asdict(finished)]


def run_omgim(job: argparse.Namespace, settings: list, output: Path) -> Rows:
    command = [*OMGIM, "train", *corpus_flags(job), *settings, "--output_dir", output, "--overwrite_output_dir"]
    finished = measure(command, output.with_suffix(".log"))
    return [RunInfo.load(output).training | asdict(finished)]


def run_busy(job: argparse.Namespace, output: Path) -> Rows:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            return run_omgim(job, ["--max_minutes", min(job.minutes)], output)
        finally:
            other.kill()


def contestants(job: argparse.Namespace) -> Iterator[tuple[str, str, Callable[[Path], Rows]]]:
    """Each one's kind, its folder's name, and how to run it."""
    yield "stock", "stock", partial(run_stock, job)
    for minutes in job.minutes:
        yield "omgim", f"omgim-{60 * minutes:.0f}s", partial(run_omgim, job, ["--max_minutes", minutes])
    yield "busy", "busy", partial(run_busy, job)
    yield "shape", "shape", partial(run_omgim, job, [*STOCK_SHAPE.split(), "--max_steps", 60])


def scores(job: argparse.Namespace, run: Path) -> dict:
    """Not kept, since they also follow the code that translates."""
    valid, test = (evaluate(run, find_split(job.corpus, split)) for split in ("valid", "test"))
    return test | {"valid_chrf": valid["chrf"], "minutes": RunInfo.load(run).settings["max_minutes"]}


def cell(template: str, row: dict) -> str:
    try:
        return template.format_map(row)
    except KeyError:
        return ""


def draw(rows: Rows, picture: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for run, label in (("omgim", "omgim, whole command"), ("stock", "stock recipe, training alone")):
        if points := sorted((row["minutes"], row["bleu"]) for row in rows if row["run"] == run):
            axes.plot(*zip(*points, strict=True), marker="o", label=label)
    axes.set(xlabel="minutes", ylabel="BLEU", xlim=(0, None), ylim=(0, None))
    axes.legend(frameon=False, loc="lower right")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(picture, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--source_lang", default="en")
    parser.add_argument("--target_lang", default="ko")
    parser.add_argument("--minutes", type=float, nargs="+", default=[1.5, 10])
    parser.add_argument("--bf16", action="store_true", help="instead of float32")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS, help="busy is beside a program that spins")
    parser.add_argument("--picture", type=Path, help="where to draw BLEU against minutes")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/benchmark"), help="one for each setting")
    job = parser.parse_args()
    job.output_dir.mkdir(parents=True, exist_ok=True)

    print(table_head(COLUMNS), flush=True)
    rows: Rows = []
    for kind, name, run in contestants(job):
        if kind not in job.runs:
            continue
        for row in kept(job.output_dir / f"{name}.json", partial(run, job.output_dir / name)):
            row |= {"run": kind} | (scores(job, job.output_dir / name) if kind in ("omgim", "busy") else {})
            rows.append(row)
            if rows[0]["run"] == "stock":
                row["against_stock"] = row["target_tokens_per_second"] / rows[0]["target_tokens_per_second"]
            print(f"| {' | '.join(cell(template, row) for template in COLUMNS.values())} |", flush=True)
    if job.picture:
        draw(rows, job.picture)


if __name__ == "__main__":
    main()
