"""A whole training job, from files of text to a scored model."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from transformers import Seq2SeqTrainingArguments, TrainerCallback

from omgim.errors import InputError, OmgimError
from omgim.hub.last_checkpoint import restore_checkpoint
from omgim.settings.config import TrainConfig
from omgim.storage.run_info import BASE_RUN_FOLDER, UNFINISHED_FOLDER, RunInfo, whole_checkpoints
from omgim.training.arguments import trainer_arguments, with_launcher_settings
from omgim.training.background import (
    as_first_begun,
    holds_a_project,
    read_background,
    split_background,
    warn_if_flattering,
)
from omgim.training.base import Base, inputs_of, open_base, trimmed, with_languages
from omgim.training.data import TrainingData, missing_background, prepare_data
from omgim.training.distributed import first_settings, leave_group, on_main_process, require_shared
from omgim.training.folder.results import Outcome, conclude
from omgim.training.folder.run_folder import RunFolder
from omgim.training.loop.progress import announcement, progress_bar
from omgim.training.loop.trainer import Trainer
from omgim.training.peers import watched_peers
from omgim.training.phases import job_fingerprint, split_job
from omgim.training.planning import too_few_updates
from omgim.training.process import release_freed_memory
from omgim.training.replay import with_background
from omgim.training.run import TrainingRun, prepare_run

log = logging.getLogger(__name__)


def train(config: TrainConfig, started: float, callbacks: Sequence[TrainerCallback] = ()) -> Outcome | None:
    """Train, or go on with an unfinished run. `max_minutes` counts from `started`. Only the first process reports."""
    with ExitStack() as stack:
        stack.callback(leave_group)
        stack.enter_context(watched_peers(lambda: RunFolder(config).what_is_left()))
        base = open_base(config)
        config = with_languages(with_launcher_settings(config), base)
        trainer_arguments(config)  # connects the processes
        job, inputs = first_settings(config), inputs_of(config, base)
        general, config = split_job(job) if job.background else (None, job)
        arguments = trainer_arguments(config)
        folder = RunFolder(config, arguments.process_index, inputs)
        on_main_process(lambda: stack.enter_context(folder.claimed()))
        require_shared(folder.path, folder.results)
        if source := config.resume_from_checkpoint:
            on_main_process(lambda: restore_checkpoint(source, folder.path, config.hub_token))
        has_background = bool(general or (base and base.info and base.info.background_job))
        data = prepare_data(config, folder, has_background)
        if advice := missing_background(config, len(data.train)):
            log.warning(advice)
        if general:
            _train_general(job, base, data, started, inputs, callbacks)
            # Time that the first phase overran by comes out of the second.
            started = min(time.time(), started + 60 * (general.max_minutes or 0))
            base, arguments = open_base(config), trainer_arguments(config)
        elif base and base.info and holds_a_project(base.info):
            log.warning(
                f"an earlier omgim made {base.folder} with words of its first project, and this model inherits them. "
                "To do without, train the base again with --background."
            )
        if base and base.info:
            data = with_background(data, base.folder, base.info)
        if base and config.trim_vocabulary:
            base = trimmed(base, config, data, folder.own_work)
        return _train(prepare_run(config, base, data, folder), arguments, started, callbacks)


def _train_general(
    job: TrainConfig,
    base: Base | None,
    project: TrainingData,
    started: float,
    inputs: Sequence[str | Path | None],
    callbacks: Sequence[TrainerCallback],
) -> None:
    """Does nothing if the same background and settings have made the general model already."""
    config, _ = split_job(job)
    if is_earlier := _goes_on_from_first_release(job, project):
        config = config.model_copy(update={"protect": job.protect})
    arguments = trainer_arguments(config)
    folder = RunFolder(config, arguments.process_index, inputs)
    made = RunInfo.load(folder.path) if (folder.path / "config.json").is_file() else None
    with ExitStack() as stack:
        # Whether a general model may be replaced is settled below, once its background has been read.
        on_main_process(lambda: stack.enter_context(folder.claimed(check=not (made and made.background_job))))
        corpus = read_background(config, folder)
        warn_if_flattering(corpus, project)
        data = (
            as_first_begun(corpus, config, folder, project) if is_earlier else split_background(corpus, config, folder)
        )
        corpora = [*data.summary.values(), *([project.summary["train"]] if is_earlier else [])]
        fingerprints = [corpus["fingerprint"] for corpus in corpora]
        fingerprint = job_fingerprint(folder.asked(), fingerprints, base and base.reference.fingerprint)
        if made and made.background_job == fingerprint:
            log.info(f"The general model in {folder.path} is finished; going on with the project's text")
            return
        if folder.path.is_symlink():  # --overwrite_output_dir names this folder, and not the one that a link leads to
            raise InputError(f"{folder.path} is a link, where the general model is to go. Remove the link.")
        on_main_process(folder.refuse_to_overwrite)
        if base and config.trim_vocabulary:
            base = trimmed(base, config, data, folder.own_work)
        run = prepare_run(config, base, data, folder)
        _train(replace(run, info=replace(run.info, background_job=fingerprint)), arguments, started, callbacks)
    log.info(f"Saved the general model in {folder.path}; going on with the project's text")
    release_freed_memory()


def _goes_on_from_first_release(job: TrainConfig, project: TrainingData) -> bool:
    """Whether the folder holds a job on this project that the first release left unfinished, in either phase."""
    output, base = (RunFolder(job).path / name for name in ("", BASE_RUN_FOLDER))
    is_stopped = [(folder / UNFINISHED_FOLDER / "plan.json").is_file() for folder in (base, output)]
    info = RunInfo.load([base, *(whole_checkpoints(base) if is_stopped[0] else ())][-1])
    if not (info and holds_a_project(info)) or (job.overwrite_output_dir and not any(is_stopped)):
        return False
    return info.data["valid"]["fingerprint"] == project.summary["valid"]["fingerprint"]


def _train(
    run: TrainingRun, arguments: Seq2SeqTrainingArguments, started: float, callbacks: Sequence[TrainerCallback] = ()
) -> Outcome | None:
    trainer = Trainer(run, arguments, started, callbacks)
    _update(trainer)
    outcome = conclude(run, trainer.callback)
    trainer.accelerator.wait_for_everyone()
    return outcome


def _update(trainer: Trainer) -> None:
    run, callback = trainer.run, trainer.callback
    if not run.checkpoint and (
        warning := too_few_updates(run.plan, run.workload, run.machine, run.model.num_parameters())
    ):
        log.warning(warning)
    if run.checkpoint:
        callback.resume(run.checkpoint)
        log.info(f"Resuming from step {callback.record.step}")
    elif run.plan.model_name_or_path:
        callback.translate_before()
    elif run.plan.eval_on_start:
        callback.validate(0)
    log.info(announcement(run, callback.budget))
    if callback.budget.done < 1:
        with callback.saving_when_interrupted(), progress_bar(trainer):
            trainer.train(resume_from_checkpoint=run.checkpoint and str(run.checkpoint))
    if callback.uploader:
        callback.uploader.wait()
    if callback.interrupted:
        raise OmgimError(f"stopped at step {callback.record.step}, which is saved. Run the same command to go on.")
    if not callback.record.validations or callback.record.validations[-1][0] < callback.record.step:
        trainer.evaluate()  # a user's callback has stopped the run
    if run.plan.max_minutes and callback.record.step == 1 and run.plan.max_steps != 1:
        log.warning("the time was gone before training began. Give this corpus a larger --max_minutes.")
