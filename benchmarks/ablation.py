"""What each part of the default training gives: short runs without one part each, scored on the validation set.

All make the same number of updates, so that a machine's changing speed cannot move the scores. Run nothing else
meanwhile.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from common import corpus_flags, evaluate, find_split, table_head

from omgim.storage.run_info import LEXICON_FILE, RunInfo

# For each part, the flags that turn it off, or the names to replace with something that does nothing.
PARTS = {
    "nothing": [],
    "all of the start but copying attention": [
        "omgim.models.building.start_with_neighbours",
        "omgim.training.making.start_from_corpus",
    ],
    "heads that look at neighbours": ["omgim.models.building.start_with_neighbours"],
    "embeddings from contexts": ["omgim.training.making.start_from_contexts"],
    "embeddings from the lexicon": ["omgim.training.making.start_from_lexicon"],
    "the bias from frequencies": ["omgim.training.making.start_from_frequencies"],
    "the sampled softmax": ["--sampled_softmax=0"],
    "half-batches and the direct pass": [
        "omgim.training.loop.trainer.Halves",
        "omgim.training.loop.forward.has_direct_pass",
    ],
    "oneDNN": ["omgim.training.loop.products.prefers_onednn"],
    "Muon": ["--optim=adamw_torch"],
    "`pegasus`, for `marian`": ["--architecture=marian"],
    "`pegasus`, for `scratch`": ["--architecture=scratch"],
}
_WITHOUT = """
import gc, sys
from unittest.mock import patch
from omgim.training.process import tune_process
tune_process()
gc.disable()
for name in {names}:
    patch(name, lambda *_: None).start()
from omgim.cli.main import main
sys.exit(main())
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--source_lang", default="en")
    parser.add_argument("--target_lang", default="ko")
    parser.add_argument("--steps", default="800")
    parser.add_argument("--bf16", action="store_true", help="instead of float32")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/ablation"), help="a new folder")
    job = parser.parse_args()
    job.output_dir.mkdir(parents=True)
    print(table_head(["without", "target tokens/s", "validation loss", "BLEU", "chrF"]))

    def report(part: str, run: Path) -> None:
        training, scores = RunInfo.load(run).training, evaluate(run, find_split(job.corpus, "valid"))
        cells = f"{training['target_tokens_per_second']:,} | {training['validation_loss']:.2f}"
        print(f"| {part} | {cells} | {scores['bleu']:.1f} | {scores['chrf']:.1f} |", flush=True)

    for number, (part, ways) in enumerate(PARTS.items()):
        flags, run = [way for way in ways if way.startswith("--")], job.output_dir / str(number)
        program = [sys.executable, "-c", _WITHOUT.format(names=[way for way in ways if way not in flags])]
        settings = [*corpus_flags(job), *flags, "--max_steps", job.steps, "--output_dir", run]
        subprocess.run([*program, "train", *settings], check=True, capture_output=True)
        report(part, run)
    plain = shutil.copytree(job.output_dir / "0", job.output_dir / "plain", ignore=shutil.ignore_patterns(LEXICON_FILE))
    report("reranking", plain)


if __name__ == "__main__":
    main()
