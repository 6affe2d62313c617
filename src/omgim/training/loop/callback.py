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
from accelerate import PartialState
from accelerate.utils import reduce
from transformers import TrainerCallback

from omgim.errors import OmgimError
from omgim.hub.checkpoints import CheckpointUploader
from omgim.hub.push import repository_for
from omgim.models.families import family_of
from omgim.models.vocabulary import token_tables
from omgim.training.loop.schedule import Budget
from omgim.training.loop.validation import BestWeights, Validation, Validator
from omgim.training.planning import validation_points, validation_seconds
from omgim.training.run import TrainingRun

log = logging.getLogger(__name__)

_STATE_FILE = "omgim_state.pt"
_MOST_SHARE_FOR_TESTS = 0.25  # of a time limit


@dataclass
class Record:
    """What has happened so far. It is part of every checkpoint."""

    step: int = 0
    tokens: int = 0
    update_seconds: float = 0.0
    losses: list[tuple[int, float]] = field(default_factory=list)
    validations: list[tuple[int, float, float]] = field(default_factory=list)  # step, loss, chrF
    validation_seconds: float = 0.0  # of the latest one
    seconds_on_top: float = 0.0  # of the time limit, for tests that it has no room for
    before: dict[str, list[str]] = field(default_factory=dict)  # when adapting, the base model's translations


class RunCallback(TrainerCallback):
    def __init__(self, run: TrainingRun, started: float) -> None:
        self.run, self.plan, self._model = run, run.plan, run.model
        self.budget = Budget(run.step_limit, run.plan.max_minutes and 60 * run.plan.max_minutes, started)
        self.validator, self.best, self.interrupted = Validator(run), BestWeights(), False
        cost = run.workload, run.machine, run.model.num_parameters()
        self.record = Record(validation_seconds=validation_seconds(len(self.validator.pairs), *cost))
        self.validation_points = validation_points(run.plan, *cost)
        self._closing_cost, self._epoch_tokens = self._estimate_closing(), run.batches.epoch_tokens
        self._processes = PartialState()
        is_frozen = family_of(run.model).frozen_pad_row and not run.plan.use_peft
        self._tables_with_frozen_pad = token_tables(run.model) if is_frozen else []
        self._epoch_ends, self.uploader = [0], None
        if run.plan.hub_strategy != "end" and self._processes.is_main_process:
            is_resumable = run.plan.hub_strategy == "checkpoint"
            self.uploader = CheckpointUploader(repository_for(run.plan), run.folder.work / "uploads", is_resumable)
        self._signalled_at: float | None = None
        self._validation_due = self._save_due = False
        self._saved_at = self._step_began = time.monotonic()

    @property
    def epochs(self) -> float:
        return self.record.tokens / self._epoch_tokens

    def _estimate_closing(self) -> tuple[float, float]:
        """The work after the last update: so many seconds, plus so many validations."""
        data, export, parameters = self.run.data, self.plan.export, self._model.num_parameters()
        seconds = 3 + parameters / 10e6 + export * (1 + parameters / 5e6 + len(data.train) / 40_000)
        tests = self._validations_in_tests()
        if self.run.info.background_job:
            return seconds, 3
        beam_of_four = 1.4 if export else 5
        calibration = beam_of_four * len(self.run.calibration_pairs()) / len(self.validator.pairs) if export else 1
        if self.plan.model_name_or_path:
            return seconds, min(2, len(self.validation_points)) + tests + calibration + 0.5 * export
        return seconds, min(2.5, len(self.validation_points) - 0.5) + (1 + tests) * beam_of_four + calibration

    def _validations_in_tests(self) -> float:
        tested = sum(len(pairs) for name, pairs in self.run.data.held_out.items() if name != "valid")
        return tested / len(self.validator.pairs)

    def _make_room_for_tests(self) -> None:
        """A pretrained model may need a whole time limit to translate them twice, and then learn nothing."""
        needed = 2 * self._validations_in_tests() * self.record.validation_seconds
        if self.budget.seconds and needed > _MOST_SHARE_FOR_TESTS * self.budget.seconds:
            self.record.seconds_on_top = needed
            log.warning(
                f"translating the test pairs before and after takes about {needed:,.0f} seconds, on top of "
                "--max_minutes. --max_predict_samples takes fewer."
            )

    def translate_before(self) -> None:
        """Keep what the model to adapt makes of the held-out sentences, to compare with at the end."""
        self.record.before["valid"] = self.validate(0).translations
        self._make_room_for_tests()
        for name, pairs in self.run.data.held_out.items():
            if name != "valid":
                self.record.before[name] = self.validator.translate([source for source, _ in pairs])

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.budget.begin()
        self._saved_at = self._step_began = time.monotonic()

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._require_finite([p.grad for p in self._model.parameters() if p.grad is not None])
        for table in self._tables_with_frozen_pad:
            table.grad[self._model.config.pad_token_id] = 0

    def on_optimizer_step(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Runs before the next learning rate is set, which follows from the budget."""
        record, budget, leads = self.record, self.budget, self._processes.is_main_process
        record.step += 1
        seconds, validations = self._closing_cost
        budget.reserve = seconds + validations * record.validation_seconds - record.seconds_on_top
        before = budget.done
        votes = (
            budget.advance(record.step) if leads else 0.0,
            leads and budget.left < 3 * record.validation_seconds,  # better spent on updates
            leads and time.monotonic() - self._saved_at >= 60 * self.plan.save_minutes,
            self._signalled_at is not None,
        )
        summed = reduce(torch.tensor(votes, dtype=torch.float64, device=args.device), "sum")
        budget.done, no_time, save_due, interrupted = summed.tolist()
        self.interrupted, plan, ends_epoch = bool(interrupted), self.plan, self._ends_epoch(record.step)
        is_planned = not no_time and any(before < point <= budget.done for point in self.validation_points)
        by_steps = record.step % plan.eval_steps == 0 if plan.eval_steps else is_planned
        self._validation_due = {"steps": by_steps, "epoch": ends_epoch}.get(plan.eval_strategy, False)
        by_steps = bool(save_due or (plan.save_steps and record.step % plan.save_steps == 0))
        self._save_due = {"steps": by_steps, "epoch": ends_epoch}.get(plan.save_strategy, False)

    def _ends_epoch(self, step: int) -> bool:
        if "epoch" not in (self.plan.eval_strategy, self.plan.save_strategy):
            return False
        while self._epoch_ends[-1] < step:
            self._epoch_ends.append(self._epoch_ends[-1] + len(self.run.batches.epoch(len(self._epoch_ends) - 1)))
        return self._epoch_ends[-1] == step

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.record.update_seconds += time.monotonic() - self._step_began
        self._step_began = time.monotonic()
        last = self.budget.done >= 1
        control.should_training_stop = last or self.interrupted
        control.should_evaluate = last or self._validation_due
        control.should_log |= control.should_evaluate
        control.should_save = control.should_training_stop or self._save_due
        if control.should_save or control.should_evaluate:
            self._require_finite(list(self._model.parameters()))

    def on_evaluate(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self.plan.save_strategy == "best" and self.best.kept[0]["step"] == self.record.step:
            control.should_save = True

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
        self._processes.wait_for_everyone()  # every process has written its random state
        if self._processes.is_main_process:
            checkpoint = self.run.folder.path / f"checkpoint-{state.global_step}"
            saved = {
                "record": vars(self.record),
                "best": self.best.kept,
                "done": self.budget.done,
                "used": self.budget.used,
            }
            torch.save(saved, checkpoint / _STATE_FILE)
            self.run.folder.seal(checkpoint, self.run.info)
            if self.uploader:
                self.uploader.submit(checkpoint)
        self._saved_at = self._step_began = time.monotonic()

    def resume(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint / _STATE_FILE, weights_only=True)
        self.record, self.best = Record(**saved["record"]), BestWeights(saved["best"])
        self.budget.done, self.budget.used_before = saved["done"], saved["used"]
        # A checkpoint from the Hub has no text. The model still has its base's weights, so this is as it was.
        for name, pairs in (self.run.data.held_out | {"valid": self.validator.pairs}).items():
            if self.record.before.get(name) == []:
                self.record.before[name] = self.validator.translate([source for source, _ in pairs])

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
            f"the loss became NaN or infinite after step {self.record.step}. {self.run.folder.what_is_left()} "
            f"Start again with a --learning_rate below {self.plan.learning_rate:g} and --overwrite_output_dir."
        )
