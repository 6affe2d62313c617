"""The two runs that only serve a job with synthetic pairs: the reverse model and the control."""

import json
import logging
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from transformers import TrainerCallback

from omgim.corpus.reading import Pair
from omgim.corpus.report import Report
from omgim.corpus.store import Corpus, iter_rows, store
from omgim.errors import InputError
from omgim.storage.run_info import PREDICTIONS_FILE, VALID_FILE, RunInfo, whole_checkpoints
from omgim.training.data import TrainingData, summary_of
from omgim.training.distributed import on_main_process, require_shared
from omgim.training.folder.own_files import CONFIGS
from omgim.training.folder.run_folder import RunFolder
from omgim.training.phases import is_stopped, job_fingerprint
from omgim.training.process import release_freed_memory
from omgim.training.run import RunSetup, prepare_run
from omgim.training.running import run_to_end

log = logging.getLogger(__name__)

_LEAST_TIME_TO_REUSE = 0.8  # as a share of the time that the run would get now


def reversed_data(data: TrainingData, folder: RunFolder, work: Path) -> TrainingData:
    """People's pairs the other way round, with those that are replayed from a background."""
    pairs = chain(iter_rows(data.train, "source", "target"), data.replay)
    corpus = Corpus(store((Pair(target, source, "", 0) for source, target in pairs), work), Report())
    summary = {"train": summary_of(folder.config.train, corpus), "valid": data.summary["valid"]}
    valid = [(target, source) for source, target in data.held_out["valid"]]
    return TrainingData(corpus.pairs, {"valid": valid}, summary, folder.dropped_path)


def control_data(data: TrainingData, folder: RunFolder) -> TrainingData:
    """All that the final model learns from, but for the synthetic pairs."""
    summary = {role: corpus for role, corpus in data.summary.items() if role in ("train", "background", "valid")}
    summary["train"] = summary["train"] | {"dropped": {}}  # the final run lists those
    held_out = {"valid": data.held_out["valid"]}
    return TrainingData(data.train, held_out, summary, folder.dropped_path, data.replay, data.known)


def train_side_run(setup: RunSetup, may_replace: bool, callbacks: Sequence[TrainerCallback]) -> None:
    """Trains it, goes on with it, or finds it finished. Only `may_replace` lets it replace a run of the user's."""
    folder, base, phase = setup.folder, setup.base, setup.phase
    corpora = [corpus["fingerprint"] for corpus in setup.data.summary.values()]
    fingerprint = job_fingerprint(folder.asked(), corpora, base and base.reference.fingerprint)
    if folder.path.is_symlink():
        raise InputError(f"{folder.path} is a link, where the {phase} model is to go. Remove the link.")
    made = RunInfo.load(folder.path) if any((folder.path / name).is_file() for name in CONFIGS) else None
    if made and made.phase_job == fingerprint and _had_enough_time(made, setup):
        log.info(f"The {phase} model in {folder.path} is finished")
        return
    others = filter(None, map(RunInfo.load, [folder.path, *whole_checkpoints(folder.path)]))
    if not may_replace and any(info.phase != phase for info in others):
        raise InputError(
            f"{folder.path} holds another run, where the {phase} model is to go. Move it, or use another --output_dir."
        )
    with ExitStack() as stack:
        on_main_process(lambda: stack.enter_context(folder.claimed()))
        require_shared(folder.path, folder.results)
        run = prepare_run(setup)
        outcome, _ = run_to_end(replace(run, info=replace(run.info, phase=phase, phase_job=fingerprint)), callbacks)
    release_freed_memory()
    if outcome:
        score = outcome.info.scores["valid"]["chrf"]
        log.info(f"Saved the {phase} model in {folder.path}; its validation chrF is {score:.1f}")


def _had_enough_time(made: RunInfo, setup: RunSetup) -> bool:
    """A stopped final run keeps the control that it began with."""
    had, wanted = made.settings.get("max_minutes"), setup.config.max_minutes
    if not wanted or not isinstance(had, int | float):
        return True
    return had >= _LEAST_TIME_TO_REUSE * wanted or is_stopped(setup.folder.path.parent)


def seconds_matching(control: Path, control_length: float) -> float:
    """The longest final run that this control is a fair match for. One that was resumed may have had less time."""
    info = RunInfo.load(control)
    minutes = info and info.settings.get("max_minutes")
    return 60 * minutes / control_length / _LEAST_TIME_TO_REUSE if isinstance(minutes, int | float) else math.inf


def control_translations(folder: Path) -> dict[str, str]:
    """By their sources."""
    try:
        pairs, translations = ((folder / name).read_bytes().splitlines() for name in (VALID_FILE, PREDICTIONS_FILE))
        sources = [next(iter(json.loads(line)["translation"].values())) for line in pairs]
        return dict(zip(sources, map(bytes.decode, translations), strict=True))
    except (OSError, ValueError, LookupError):
        raise InputError(f"{folder}: its translations are missing or damaged. Delete the folder.") from None
