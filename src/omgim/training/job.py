"""A whole training job, from files of text to a scored model."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from transformers import TrainerCallback

from omgim.corpus.reading import TextPair
from omgim.hub.last_checkpoint import restore_checkpoint
from omgim.settings.config import TrainConfig
from omgim.storage.run_info import BASE_RUN_FOLDER
from omgim.training.arguments import trainer_arguments, with_launcher_settings
from omgim.training.background import (
    holds_a_project,
)
from omgim.training.base import inputs_of, open_base, trimmed, with_languages
from omgim.training.data import missing_background, prepare_data
from omgim.training.deadline import Deadline
from omgim.training.distributed import first_settings, leave_group, on_main_process, require_shared
from omgim.training.folder.results import Outcome
from omgim.training.folder.run_folder import RunFolder
from omgim.training.general import train_general
from omgim.training.peers import watched_peers
from omgim.training.phases import is_stopped, project_alone, split_job
from omgim.training.replay import with_background
from omgim.training.run import prepare_run
from omgim.training.running import run_to_end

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
        minutes = config.max_minutes and round(config.max_minutes + ((general and general.max_minutes) or 0), 4)
        is_begun = is_stopped(folder.path) or (general and is_stopped(folder.path / BASE_RUN_FOLDER))
        deadline = Deadline(started, minutes, may_refuse=not is_begun)
        data = prepare_data(config, folder, deadline, has_background)
        if advice := missing_background(config, len(data.train)):
            log.warning(advice)
        known: Sequence[TextPair] = ()
        if general:
            first = train_general(job, base, data, deadline, inputs, callbacks)
            if known := first.known:
                config = project_alone(job)
                folder = RunFolder(config, arguments.process_index, inputs)
                # Reading the background took some of the time, which matters where the project has it all.
                lent = min(0, deadline.left - 60 * config.max_minutes) if config.max_minutes else 0
                deadline = replace(deadline, started=time.time(), lent=lent)
            else:
                deadline = Deadline(time.time(), minutes, first.seconds_left, may_refuse=False)
                base = open_base(config)
            arguments = trainer_arguments(config)
        elif base and base.info and holds_a_project(base.info):
            log.warning(
                f"an earlier omgim made {base.folder} with words of its first project, and this model inherits them. "
                "To do without, train the base again with --background."
            )
        if base and base.info:
            data = with_background(data, base.folder, base.info, known)
        if base and config.trim_vocabulary:
            base = trimmed(base, config, data, folder.own_work)
        return run_to_end(prepare_run(config, base, data, folder, deadline), arguments, callbacks)[0]
