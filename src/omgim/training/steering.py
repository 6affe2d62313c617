"""Deciding after each update whether to validate, save or stop. The first process decides for all."""

import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from transformers import TrainerCallback

from omgim.config import TrainConfig
from omgim.errors import OmgimError
from omgim.run import RunInfo
from omgim.training.run_folder import RunFolder
from omgim.training.schedule import Pace
from omgim.training.validation import BestWeights, Validation, Validator

log = logging.getLogger(__name__)

_STATE_FILE = "omgim_state.pt"


@dataclass
class Record:
    """What has happened so far. It is part of every checkpoint."""

    step: int = 0
    tokens: int = 0
    update_seconds: float = 0.0
    losses: list[tuple[int, float]] = field(default_factory=list)
    validations: list[tuple[int, float, float]] = field(default_factory=list)  # step, loss, chrF
    validation_seconds: float = 0.0  # of the latest one
    before: dict[str, Any] = field(default_factory=dict)  # when adapting, the base model's translations


@dataclass(eq=False)
class Steering(TrainerCallback):
    config: TrainConfig
    info: RunInfo
    folder: RunFolder
    pace: Pace
    validator: Validator
    validation_points: list[float]
    corpus_tokens: float
    closing_cost: tuple[float, float]  # the work after the last update: so many seconds, plus so many validations
    record: Record = field(default_factory=Record)
    best: BestWeights = field(default_factory=BestWeights)
    interrupted: bool = False

    def __post_init__(self) -> None:
        self._team, self._model = self.validator.team, self.validator.forcing.model
        self._signalled_at: float | None = None
        self._validation_due = self._save_due = False
        self._saved_at = self._step_began = time.monotonic()

    @property
    def epochs(self) -> float:
        return self.record.tokens / self.corpus_tokens

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.pace.begin()
        self._saved_at = self._step_began = time.monotonic()

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._require_finite([p.grad for p in self._model.parameters() if p.grad is not None])
        if self.config.architecture == "marian":  # Marian's tools, CTranslate2's too, take this row to be zero
            self._model.get_input_embeddings().weight.grad[self._model.config.pad_token_id] = 0

    def on_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Runs before the next learning rate is set, which follows from the pace."""
        record, pace, leads = self.record, self.pace, self._team.leads
        record.step += 1
        seconds, validations = self.closing_cost
        pace.reserve = seconds + validations * record.validation_seconds
        before = pace.done
        pace.done, no_time, save_due, interrupted = self._team.highest(
            pace.advance(record.step) if leads else 0.0,
            leads and pace.left < 3 * record.validation_seconds,  # better spent on updates
            leads and time.monotonic() - self._saved_at >= 60 * self.config.save_minutes,
            self._signalled_at is not None,
        )
        self._save_due, self.interrupted = bool(save_due), bool(interrupted)
        if self.config.eval_steps:
            self._validation_due = record.step % self.config.eval_steps == 0
        else:
            self._validation_due = not no_time and any(before < point <= pace.done for point in self.validation_points)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.record.update_seconds += time.monotonic() - self._step_began
        self._step_began = time.monotonic()
        last, every = self.pace.done >= 1, self.config.save_steps
        control.should_training_stop = last or self.interrupted
        control.should_evaluate = last or self._validation_due
        control.should_log |= control.should_evaluate
        control.should_save = (
            control.should_training_stop or self._save_due or bool(every and self.record.step % every == 0)
        )
        if control.should_save or control.should_evaluate:
            self._require_finite(list(self._model.parameters()))

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" in logs:
            self.record.losses.append((self.record.step, logs["loss"]))

    def validate(self, step: int) -> Validation:
        result = self.validator()
        if not math.isfinite(result.loss):
            raise self._diverged()
        self.record.validations.append((step, result.loss, result.chrf))
        self.record.validation_seconds = result.seconds
        if step > 0:
            self.best.offer(self._model, step, result)
        log.info(f"Step {step:,}: validation loss {result.loss:.2f}, chrF {result.chrf:.1f}")
        self._step_began = time.monotonic()
        return result

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._team.wait()  # every process has written its random state
        if self._team.leads:
            checkpoint = self.folder.path / f"checkpoint-{state.global_step}"
            saved = {
                "record": vars(self.record),
                "best": self.best.kept,
                "done": self.pace.done,
                "used": self.pace.used,
            }
            torch.save(saved, checkpoint / _STATE_FILE)
            self.folder.seal(checkpoint, self.info)
        self._saved_at = self._step_began = time.monotonic()

    def resume(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint / _STATE_FILE, weights_only=True)
        self.record, self.best = Record(**saved["record"]), BestWeights(saved["best"])
        self.pace.done, self.pace.used_before = saved["done"], saved["used"]

    @contextmanager
    def saving_when_interrupted(self) -> Iterator[None]:
        """Turn Ctrl-C and SIGTERM into a checkpoint after the current update. Another, seconds later, stops at once."""

        def note(*_: Any) -> None:
            if self._signalled_at is None:
                self._signalled_at = time.monotonic()
            elif time.monotonic() - self._signalled_at > 3:  # a launcher passes on the signal that we got too
                raise KeyboardInterrupt

        on_main_thread = threading.current_thread() is threading.main_thread()
        handlers = {kind: signal.signal(kind, note) for kind in (signal.SIGINT, signal.SIGTERM) if on_main_thread}
        try:
            yield
        finally:
            for kind, handler in handlers.items():
                signal.signal(kind, handler)

    def _require_finite(self, tensors: list[torch.Tensor]) -> None:
        if not torch.nn.utils.get_total_norm(tensors, foreach=True).isfinite():
            raise self._diverged()

    def _diverged(self) -> OmgimError:
        return OmgimError(
            f"the loss became NaN or infinite after step {self.record.step}. {self.folder.what_is_left()} Start again "
            f"with a --learning_rate below {self.config.learning_rate:g} and --overwrite_output_dir."
        )
