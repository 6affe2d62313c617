"""A whole training job, from files of text to a scored model."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

from omgim.corpus.filters import FEWEST_USEFUL_PAIRS
from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.hub.last_checkpoint import restore_checkpoint
from omgim.settings.config import Role, TrainConfig
from omgim.training import phases
from omgim.training.arguments import trainer_arguments, with_launcher_settings
from omgim.training.background import holds_a_project
from omgim.training.base import Base, inputs_of, open_base, reopen_base, trimmed, with_languages
from omgim.training.data import TrainingData, missing_background, prepare_data
from omgim.training.deadline import Deadline
from omgim.training.distributed import first_settings, leave_group, on_main_process, require_shared
from omgim.training.folder.results import Outcome
from omgim.training.folder.run_folder import RunFolder
from omgim.training.general import train_general
from omgim.training.peers import watched_peers
from omgim.training.phases import Phase
from omgim.training.replay import with_background
from omgim.training.run import RunSetup, prepare_run
from omgim.training.running import run_to_end
from omgim.training.side_runs import control_data, control_translations, reversed_data, seconds_matching, train_side_run
from omgim.training.synthetic.pairs import synthesize
from omgim.training.synthetic.teacher import Teacher
from omgim.training.synthetic.texts import Texts, read_texts
from omgim.training.synthetic.weights import Mix, mix_of

log = logging.getLogger(__name__)


def train(config: TrainConfig, started: float, callbacks: Sequence[TrainerCallback] = ()) -> Outcome | None:
    """Train, or go on with an unfinished run. `max_minutes` counts from `started`. Only the first process reports."""
    with ExitStack() as stack:
        stack.callback(leave_group)
        stack.enter_context(watched_peers(lambda: RunFolder(config).what_is_left()))
        job = Job(config, started, callbacks)
        on_main_process(lambda: stack.enter_context(job.folder.claimed()))
        return job.run()


class Job:
    """One command's work. It takes the phases in order, and hands each its own settings, data and share of the time."""

    def __init__(self, asked: TrainConfig, started: float, callbacks: Sequence[TrainerCallback]) -> None:
        self._base, self._callbacks = open_base(asked), callbacks
        settled = with_languages(with_launcher_settings(asked), self._base)
        process = trainer_arguments(settled).process_index  # this also connects the processes
        self.settings = first_settings(settled)
        self.folder = RunFolder(phases.final_settings(self.settings), process, inputs_of(self.settings, self._base))
        self._deadline = Deadline(started, phases.with_default_length(self.settings).max_minutes)
        self._shares = phases.Shares.of(self.settings)
        self._stopped_with: dict[str, Any] = {}  # the fingerprints of the final run that this job goes on with

    def run(self) -> Outcome | None:
        settings = self.settings
        require_shared(self.folder.path, self.folder.results)
        if source := settings.resume_from_checkpoint:
            on_main_process(lambda: restore_checkpoint(source, self.folder.path, settings.hub_token))
        if phases.is_any_stopped(self.folder.path):
            self._deadline = replace(self._deadline, may_refuse=False)

        # Whatever can be refused comes before the first long phase.
        roles = [role for role, specs in settings.texts.items() if specs]
        teacher = Teacher.named(settings, self._languages_for(roles[0])) if settings.teacher else None
        data = self._read_pairs()
        texts = [read_texts(role, settings, data, self._deadline) for role in roles]
        if texts:
            self._stopped_with = on_main_process(lambda: self._find_stopped_run(data))

        began = time.time()
        if teacher:
            data = self._translate(texts.pop(0), teacher, data, self._shares.teacher)
        deadline, known = self._learn_background(data, teacher_seconds=time.time() - began)
        if self._base and self._base.info:
            data = with_background(data, self._base.folder, self._base.info, known)
        if texts:
            data = self._translate(texts[0], self._train_reverse(data), data, self._shares.back_translation)
        if not data.synthetic:
            return self._train_final(self.folder.config, data, deadline)

        ends = time.time() + self._shares.seconds_to_adapt(self._deadline.left)
        if len(data.train) and settings.control:
            mix = mix_of(data)
            control = self._train_control(data, mix, ends)
            data = replace(data, control=control_translations(control))
            ends = min(ends, time.time() + seconds_matching(control, mix.control_length))
        return self._train_final(_ending_by(self.folder.config, ends), data, self._starting_now())

    def _read_pairs(self) -> TrainingData:
        has_background = self.settings.background or (self._base and self._base.info and self._base.info.background_job)
        data = prepare_data(self.folder.config, self.folder, self._deadline, bool(has_background))
        if advice := missing_background(self.folder.config, len(data.train)):
            log.warning(advice)
        return data

    def _find_stopped_run(self, data: TrainingData) -> dict[str, Any]:
        """Refuses other settings or pairs now, before the earlier phases replace what the stopped run needs."""
        identity = {f"{role} corpus": corpus["fingerprint"] for role, corpus in data.summary.items()}
        if self.settings.background and self.settings.model_name_or_path:
            with suppress(InputError):  # the job may have needed no general run, which only a later phase finds out
                if self.folder.with_config(phases.project_alone(self.settings)).resume_point(identity):
                    return self.folder.stopped_with()
        return self.folder.stopped_with() if self.folder.resume_point(identity) else {}

    def _languages_for(self, role: Role) -> tuple[str, str]:
        source, target = self.settings.read_options.languages
        return (source, target) if role == "distilled" else (target, source)

    def _translate(self, texts: Texts, teacher: Teacher, data: TrainingData, minutes: float | None) -> TrainingData:
        until = time.time() + 60 * (minutes or math.inf)
        begun_with = self._stopped_with.get(f"{texts.role} corpus")
        return data.with_synthetic(texts.role, *synthesize(texts, teacher, data, self.folder, until, begun_with))

    def _learn_background(self, data: TrainingData, teacher_seconds: float) -> tuple[Deadline, Sequence[TextPair]]:
        """Returns the final run's deadline, and the background if the model to adapt has learned it already."""
        deadline = self._deadline
        if not self.settings.background:
            if self._base and self._base.info and holds_a_project(self._base.info):
                log.warning(
                    f"an earlier omgim made {self._base.folder} with words of its first project, and this model "
                    "inherits them. To do without, train the base again with --background."
                )
            return deadline, ()
        own = replace(deadline, started=deadline.started + teacher_seconds)
        general = train_general(self.settings, self._base, data, own, self.folder, self._callbacks)
        if not general.known:
            self._base = open_base(self.folder.config)
            return Deadline(time.time(), deadline.minutes, general.seconds_left, may_refuse=False), ()
        self.folder = self.folder.with_config(phases.project_alone(self.settings))
        minutes = self.folder.config.max_minutes
        # Reading the background took some of the time, which matters where the project has it all.
        lent = min(0, deadline.left - 60 * minutes) if minutes else 0
        return replace(deadline, started=time.time(), lent=lent), general.known

    def _train_reverse(self, data: TrainingData) -> Teacher:
        folder = self.folder.with_config(phases.reverse_settings(self.settings))
        pairs, languages = reversed_data(data, folder, self.folder.own_work), self._languages_for("back_translated")
        if len(pairs.train) < FEWEST_USEFUL_PAIRS:
            log.warning(
                f"a reverse model learns little from {len(pairs.train):,} pairs. Add a --background, or name a model "
                f"for {languages[0]} to {languages[1]} as --teacher."
            )
        deadline = replace(self._deadline, started=time.time())
        setup = RunSetup(Phase.REVERSE, folder.config, None, pairs, folder, deadline)
        train_side_run(setup, self.settings.overwrite_output_dir, self._callbacks)
        return Teacher.reverse_model(folder.path, languages, self.settings)

    def _train_control(self, data: TrainingData, mix: Mix, ends: float) -> Path:
        folder = self.folder.with_config(phases.control_settings(self.folder.config, mix.control_length, mix.weight))
        config = _ending_by(folder.config, ends, share=mix.control_length / (1 + mix.control_length))
        pairs = control_data(data, folder)
        base = self._ready_base(config, pairs)
        setup = RunSetup(Phase.CONTROL, config, base, pairs, folder, self._starting_now())
        train_side_run(setup, self.settings.overwrite_output_dir, self._callbacks)
        del setup, base
        self._base = None  # its weights have been trained, and two copies of a large model may not fit
        self._base = reopen_base(self.folder.config)
        return folder.path

    def _train_final(self, config: TrainConfig, data: TrainingData, deadline: Deadline) -> Outcome | None:
        setup = RunSetup(Phase.FINAL, config, self._ready_base(config, data), data, self.folder, deadline)
        return run_to_end(prepare_run(setup), self._callbacks)[0]

    def _ready_base(self, config: TrainConfig, data: TrainingData) -> Base | None:
        if self._base and config.trim_vocabulary:
            return trimmed(self._base, config, data, self.folder.own_work)
        return self._base

    def _starting_now(self) -> Deadline:
        return Deadline(time.time(), self._deadline.minutes, may_refuse=False)


def _ending_by(config: TrainConfig, ends: float, share: float = 1) -> TrainConfig:
    """A teacher's pace is not known beforehand, so the phases after it share whatever time is left."""
    if not config.max_minutes:
        return config
    minutes = on_main_process(lambda: max(0.01, round(share * (ends - time.time()) / 60, 2)))
    return config.model_copy(update={"max_minutes": minutes})
