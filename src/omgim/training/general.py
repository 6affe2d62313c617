"""The first phase of a job with a background: making its general model, training it further, or finding it made."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from transformers import TrainerCallback

from omgim.corpus.reading import TextPair
from omgim.corpus.store import Corpus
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
from omgim.training.run import RunSetup, TrainingRun, prepare_run
from omgim.training.running import run_to_end

log = logging.getLogger(__name__)

_SECONDS_FOR_A_PROJECT = 120  # what it gets at least where the general model is finished already


@dataclass(frozen=True)
class General:
    seconds_left: float = 0  # of its share of the time limit
    known: Sequence[TextPair] = ()  # the background, if the model to adapt has learned it and stands in for base/


def train_general(
    job: TrainConfig,
    base: Base | None,
    project: TrainingData,
    deadline: Deadline,
    job_folder: RunFolder,
    callbacks: Sequence[TrainerCallback],
) -> General:
    config, project_config = split_job(job)
    folder = job_folder.with_config(config)
    made = RunInfo.load(folder.path) if (folder.path / "config.json").is_file() else None
    with ExitStack() as stack:
        # Whether a general model may be replaced is settled below, once its background has been read.
        on_main_process(lambda: stack.enter_context(folder.claimed(check=not (made and made.background_job))))
        corpus = read_background(config, folder, deadline)
        warn_if_flattering(corpus, project)

        old = _as_first_released(job, base, corpus, project, folder, deadline)
        old_fingerprint = _fingerprint(old, project.summary["train"]["fingerprint"])
        may_replace = job.overwrite_output_dir and not is_stopped(folder.path.parent)
        is_old_and_finished = bool(
            made and holds_a_project(made) and made.background_job == old_fingerprint and not may_replace
        )
        if is_old_and_finished or _has_stopped_in(folder.path, old_fingerprint):
            log.warning(
                f"an earlier omgim began {folder.path} with the project's words and validation pairs, so do not share "
                "it. Once this job has ended, --overwrite_output_dir makes one from the background alone."
            )
            setup, fingerprint = old, old_fingerprint
        else:
            setup = RunSetup(Phase.GENERAL, config, base, split_background(corpus, config, folder), folder, deadline)
            fingerprint = _fingerprint(setup)
            if base and base.info and _has_learned(base.info, setup.data) and not _is_longer(config, base.info):
                log.info(f"{job.model_name_or_path} has learned this background; going on with the project's text")
                return General(known=list(setup.data.pairs()))

        same_job = made if made and made.background_job == _fingerprint(setup, minutes_of=made) else None
        if is_old_and_finished or (same_job and not _is_longer(config, same_job)):
            log.info(f"The general model in {folder.path} is finished; going on with the project's text")
            if not project_config.max_minutes:
                return General()
            own = 60 * project_config.max_minutes
            return General(min(deadline.left, max(own, _SECONDS_FOR_A_PROJECT)) - own)
        if folder.path.is_symlink():  # --overwrite_output_dir names this folder, and not the one that a link leads to
            raise InputError(f"{folder.path} is a link, where the general model is to go. Remove the link.")
        on_main_process(setup.folder.refuse_to_overwrite)
        run = _prepare_going_on(setup, same_job) if same_job else _prepare_anew(setup)
        _, left = run_to_end(replace(run, info=replace(run.info, background_job=fingerprint)), callbacks)
    log.info(f"Saved the general model in {folder.path}; going on with the project's text")
    release_freed_memory()
    return General(left)


def _as_first_released(
    job: TrainConfig, base: Base | None, corpus: Corpus, project: TrainingData, folder: RunFolder, deadline: Deadline
) -> RunSetup:
    """The run as the first release set it up, so that a job which that release began can be finished."""
    config = folder.config.model_copy(update={"protect": job.protect})
    data = as_first_begun(corpus, config, folder, project)
    return RunSetup(Phase.GENERAL, config, base, data, folder.with_config(config), deadline)


def _prepare_anew(setup: RunSetup) -> TrainingRun:
    if setup.base and setup.config.trim_vocabulary:
        return prepare_run(replace(setup, base=trimmed(setup.base, setup.config, setup.data, setup.folder.own_work)))
    return prepare_run(setup)


def _prepare_going_on(setup: RunSetup, made: RunInfo) -> TrainingRun:
    """The run keeps the record of the model that it goes on from, since that model is replaced."""
    log.info(f"Going on from the general model in {setup.folder.path}, which keeps its size")
    config = going_on_from(setup.config, made)
    run = prepare_run(replace(setup, config=config, base=open_base(config), folder=setup.folder.with_config(config)))
    return replace(run, info=replace(made, settings=made.settings | {"max_minutes": config.max_minutes}, scores={}))


def _fingerprint(setup: RunSetup, *others: str, minutes_of: RunInfo | None = None) -> str:
    """Of the settings, data and base. With `minutes_of`, as if the job had that run's time limit."""
    config, asked = setup.config, setup.folder.asked()
    if minutes_of and not (config.max_steps or config.num_train_epochs):
        asked["max_minutes"] = minutes_of.settings.get("max_minutes")
    corpora = [*(corpus["fingerprint"] for corpus in setup.data.summary.values()), *others]
    return job_fingerprint(asked, corpora, setup.base and setup.base.reference.fingerprint)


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
