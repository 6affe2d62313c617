"""What the training benchmarks share: finding a corpus folder's splits, and running a command under measurement."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omgim.corpus.reading import iter_pairs
from omgim.formats.options import ReadOptions

ROOT = Path(__file__).resolve().parent.parent
OMGIM = [sys.executable, "-m", "omgim"]


def find_split(folder: Path, split: str) -> str:
    """`train.tsv`, or the stem of `test2016.en` and `test2016.de`."""
    files = sorted(path for path in folder.glob(f"{split}*") if path.is_file())
    if not files:
        raise SystemExit(f"{folder} has no {split} file.")
    return str(files[0] if len(files) == 1 else files[0].with_suffix(""))


def read_split(folder: Path, split: str, source_lang: str, target_lang: str) -> list[tuple[str, str]]:
    pairs = iter_pairs(find_split(folder, split), ReadOptions(source_lang, target_lang))
    return [(pair.source, pair.target) for pair in pairs]


def corpus_flags(job: argparse.Namespace) -> list[str]:
    """For `omgim train`, from a benchmark's own corpus, languages and precision."""
    flags = ["--train", find_split(job.corpus, "train"), "--valid", find_split(job.corpus, "valid")]
    flags += ["--source_lang", job.source_lang, "--target_lang", job.target_lang, "--disable_tqdm"]
    return [*flags, "--bf16", "true" if job.bf16 else "false"]


def table_head(columns: Collection[str]) -> str:
    return f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|"


@dataclass(frozen=True)
class Finished:
    seconds: float
    cpu_seconds: float
    peak_gb: float
    seconds_to_training: float | None  # until the first line that starts with "Training "


def measure(command: list[object], log: Path, cwd: Path | None = None) -> Finished:
    """Wall time and the peak resident memory of the command's largest process."""
    started, seconds_to_training = time.monotonic(), None
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=cwd)
    with process, log.open("wb", buffering=0) as stream:
        for line in process.stdout or ():
            stream.write(line)
            if seconds_to_training is None and line.startswith(b"Training "):
                seconds_to_training = time.monotonic() - started
        _, status, usage = os.wait4(process.pid, 0)  # unlike getrusage, this is the peak of this child alone
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        last_lines = log.read_text(encoding="utf-8", errors="replace").splitlines()[-20:]
        raise SystemExit("\n".join([*last_lines, f"{command[0]} failed with exit status {process.returncode}."]))
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Finished(time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9, seconds_to_training)


def evaluate(model: Path | str, test: str, *flags: object) -> dict:
    command = [*OMGIM, "evaluate", "--json", "--model", model, "--test", test, *flags]
    return json.loads(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)


def kept(path: Path, run: Callable[[], Any]) -> Any:
    """A run's result, which is stored so that a stopped benchmark goes on."""
    if not path.exists():
        path.write_text(json.dumps(run()))
    return json.loads(path.read_text())
