"""The first phase of a job with a background: making its general model, training it further, or finding it made."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from accelerate import PartialState
from transformers import TrainerCallback

from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.settings.config import LENGTH_KEYS, TrainConfig
from omgim.storage.run_info import RunInfo, whole_checkpoints
from omgim.training.background import (
    as_first_begun,
    holds_a_project,
    read_background,
    split_background,
    warn_if_flattering,
)
from omgim.training.base import Base, open_base, trimmed
from omgim.training.data import TrainingData
from omgim.training.deadline import Deadline
from omgim.training.distributed import on_main_process
from omgim.training.folder.run_folder import RunFolder
from omgim.training.phases import Phase, going_on_from, is_stopped, job_fingerprint, split_job
from omgim.training.process import release_freed_memory
from omgim.training.run import RunSetup, prepare_run
from omgim.training.running import run_to_end

log = logging.getLogger(__name__)

_SECONDS_FOR_A_PROJECT = 120  # where a first phase that is not needed leaves them over


@dataclass(frozen=True)
class General:
    seconds_left: float = 0  # of its share of the time limit
    known: Sequence[TextPair] = ()  # the background, if the model to adapt has learned it and stands in for base/


def train_general(
    job: TrainConfig,
    base: Base | None,
    project: TrainingData,
    deadline: Deadline,
    inputs: Sequence[str | Path | None],
    callbacks: Sequence[TrainerCallback],
) -> General:
    config, project_config = split_job(job)
    process = PartialState().process_index
    folder = RunFolder(config, process, inputs)
    made = RunInfo.load(folder.path) if (folder.path / "config.json").is_file() else None
    with ExitStack() as stack:
        # Whether a general model may be replaced is settled below, once its background has been read.
        on_main_process(lambda: stack.enter_context(folder.claimed(check=not (made and made.background_job))))
        corpus = read_background(config, folder, deadline)
        warn_if_flattering(corpus, project)
        earlier = RunFolder(config.model_copy(update={"protect": job.protect}), process, inputs)
        as_begun = as_first_begun(corpus, config, folder, project)
        begun_as = _fingerprint(earlier, as_begun, base, project.summary["train"]["fingerprint"])
        may_replace = job.overwrite_output_dir and not is_stopped(folder.path.parent)
        is_finished = bool(made and holds_a_project(made) and made.background_job == begun_as and not may_replace)
        if is_earlier := is_finished or _has_stopped_in(folder.path, begun_as):
            log.warning(
                f"an earlier omgim began {folder.path} with the project's words and validation pairs, so do not share "
                "it. Once this job has ended, --overwrite_output_dir makes one from the background alone."
            )
            folder, config, data, fingerprint = earlier, earlier.config, as_begun, begun_as
        else:
            data = split_background(corpus, config, folder)
            fingerprint = _fingerprint(folder, data, base)

        if base and base.info and _has_learned(base.info, data) and not (is_earlier or _is_longer(config, base.info)):
            log.info(f"{job.model_name_or_path} has learned this background; going on with the project's text")
            return General(known=list(data.pairs()))
        alike = made if made and made.background_job == _fingerprint(folder, data, base, minutes_of=made) else None
        if is_finished or (alike and not _is_longer(config, alike)):
            log.info(f"The general model in {folder.path} is finished; going on with the project's text")
            if not project_config.max_minutes:
                return General()
            own = 60 * project_config.max_minutes
            return General(min(deadline.left, max(own, _SECONDS_FOR_A_PROJECT)) - own)
        if folder.path.is_symlink():  # --overwrite_output_dir names this folder, and not the one that a link leads to
            raise InputError(f"{folder.path} is a link, where the general model is to go. Remove the link.")
        on_main_process(folder.refuse_to_overwrite)
        if alike:
            log.info(f"Going on from the general model in {folder.path}, which keeps its size")
            config = going_on_from(config, alike)
            folder, base = RunFolder(config, process, inputs), open_base(config)
        elif base and config.trim_vocabulary:
            base = trimmed(base, config, data, folder.own_work)
        run = prepare_run(RunSetup(Phase.GENERAL, config, base, data, folder, deadline))
        info = (
            replace(alike, settings=alike.settings | {"max_minutes": config.max_minutes}, scores={})
            if alike
            else run.info
        )
        _, left = run_to_end(replace(run, info=replace(info, background_job=fingerprint)), callbacks)
    log.info(f"Saved the general model in {folder.path}; going on with the project's text")
    release_freed_memory()
    return General(left)


def _fingerprint(
    folder: RunFolder, data: TrainingData, base: Base | None, *others: str, minutes_of: RunInfo | None = None
) -> str:
    """With `minutes_of`, that of the same job under that run's time limit, if time alone limits it."""
    config, asked = folder.config, folder.asked()
    if minutes_of and not (config.max_steps or config.num_train_epochs):
        asked["max_minutes"] = minutes_of.settings.get("max_minutes")
    corpora = [*(corpus["fingerprint"] for corpus in data.summary.values()), *others]
    return job_fingerprint(asked, corpora, base and base.reference.fingerprint)


def _has_stopped_in(folder: Path, fingerprint: str) -> bool:
    last = whole_checkpoints(folder)[-1:] if is_stopped(folder) else []
    return any(
        (info := RunInfo.load(path)) and holds_a_project(info) and info.background_job == fingerprint for path in last
    )


def _has_learned(info: RunInfo, data: TrainingData) -> bool:
    learned = info.data["train"].get("fingerprint") if info.background_job and "train" in info.data else None
    return learned == data.summary["train"]["fingerprint"]


def _is_longer(config: TrainConfig, made: RunInfo) -> bool:
    lengths = ((getattr(config, key), made.settings.get(key)) for key in LENGTH_KEYS)
    return any(asked and isinstance(had, int | float) and asked > had for asked, had in lengths)
