"""`omgim.train`. Imports no torch until it is called."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from omgim.errors import InputError
from omgim.settings.config import TrainConfig
from omgim.settings.recipes import load_config
from omgim.storage.files import json_line
from omgim.storage.run_info import Scores
from omgim.training.bars import no_library_bars

_CORPORA = ("train", "background", "valid", "test", "general_test", "source_text", "target_text")


@dataclass(frozen=True)
class Run:
    """A finished run. It stands for its folder wherever a path is taken."""

    folder: Path
    scores: dict[str, Scores]  # by corpus, as `omgim evaluate --json` gives them

    def __fspath__(self) -> str:
        return str(self.folder)


def train(
    *, config: str | os.PathLike[str] | None = None, callbacks: Sequence[Any] = (), **settings: Any
) -> Run | None:
    """Train or adapt a model, or go on with an unfinished run. The keywords are the recipe keys.

    A corpus is a path, a Hub id or a `datasets.Dataset`. A `DatasetDict` as `train` also gives its validation split.
    `callbacks` are `TrainerCallback`s; the metric that they see is `eval_chrf`. Of several processes, the first gets
    the run and the others None.
    """
    from omgim.training.process import tune_waiting_and_memory

    started = time.time()
    tune_waiting_and_memory()
    settings = {key: value for key, value in settings.items() if value is not None}
    if isinstance(splits := settings.get("train"), Mapping):
        if "train" not in splits:
            raise InputError(f"train has the splits {', '.join(splits)}. Give the one to train on.")
        settings = (
            ({"valid": splits["validation"]} if "validation" in splits else {}) | settings | {"train": splits["train"]}
        )
    with TemporaryDirectory() as scratch:
        for key, value in settings.items():
            items = value if isinstance(value, list | tuple) else [value]
            files = (Path(scratch, f"{key}-{number}", "dataset.jsonl") for number in range(len(items)))
            most = settings.get("max_train_samples") if key == "train" else None
            plain = [_plain(key, item, file, most) for item, file in zip(items, files, strict=True)]
            settings[key] = plain if items is value else plain[0]
        settled = load_config(os.fspath(config) if config else None, **settings)
        with no_library_bars() if settled.disable_tqdm else nullcontext():
            return _train_and_push(settled, started, callbacks)


def _plain(key: str, value: Any, file: Path, most: int | None) -> Any:
    """A path as text, and a dataset as a file of its rows, so that it is read like any corpus."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if key not in _CORPORA or isinstance(value, str):
        return value
    if not hasattr(value, "with_format"):
        raise InputError(f"{key} cannot be a {type(value).__name__}. Give a path, a Hub id or a datasets.Dataset.")
    file.parent.mkdir()
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(map(json_line, islice(value.with_format(None), most and int(most))))
    return str(file)


def _train_and_push(config: TrainConfig, started: float, callbacks: Sequence[Any]) -> Run | None:
    from omgim.hub.push import check_before_training, push_after_training
    from omgim.training import job

    if config.push_to_hub:
        check_before_training(config)
    if (outcome := job.train(config, started, callbacks)) is None:
        return None
    if config.push_to_hub:
        push_after_training(config, outcome.folder)
    return Run(outcome.folder, outcome.info.scores)
