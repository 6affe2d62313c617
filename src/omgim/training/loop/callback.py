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
from omgim.training.loop.pacing import Pacing
from omgim.training.loop.sampling import sample, sample_within
from omgim.training.loop.schedule import Budget
from omgim.training.loop.validation import BestWeights, Validation, Validator
from omgim.training.planning import validation_points
from omgim.training.run import TrainingRun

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
    sample_sizes: dict[str, int] = field(default_factory=dict)  # of the held-out sets, once they are settled
    before: dict[str, list[str]] = field(default_factory=dict)  # when adapting, the base model's translations


class RunCallback(TrainerCallback):
    def __init__(self, run: TrainingRun) -> None:
        self.run, self.plan, self._model = run, run.plan, run.model
        seconds = run.plan.max_minutes and 60 * run.plan.max_minutes + run.deadline.lent
        self.budget = Budget(run.step_limit, seconds, run.deadline.started)
        self.validator, self.best, self.interrupted = Validator(run), BestWeights(), False
        self.record, self.pacing, self._epoch_tokens = Record(), Pacing(run, self.budget), run.batches.epoch_tokens
        self.validation_points = validation_points(run.plan, run.workload, run.machine, run.model.num_parameters())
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

    def translate_before(self) -> None:
        """Keep what the model to adapt makes of the held-out sentences, to compare with at the end."""
        record = self.record
        record.before["valid"] = self.validate(0).translations
        for name, pairs in self.run.data.held_out.items():
            if name != "valid":
                sources, seconds = [source for source, _ in pairs], self.pacing.test_allowance(name)
                record.before[name] = sample_within(seconds, sources, self.validator.translate)
                record.sample_sizes[name] = self.pacing.tested[name] = len(record.before[name])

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
        if leads and budget.seconds is not None:
            self.pacing.probe()
            budget.reserve = self.pacing.reserve
        before = budget.done
        votes = (
            budget.advance(record.step) if leads else 0.0,
            leads and not self.pacing.has_time_to_validate(len(record.validations)),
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
        is_first = not self.record.validations  # it fixes the sample, since scores compare only on the same one
        result = self.validator(self.pacing.validation_allowance if is_first else math.inf)
        size, whole = len(self.validator.pairs), len(self.run.data.held_out["valid"])
        if is_first and size < whole:
            is_hurried = size < self.plan.max_eval_samples
            reason = ", to end within --max_minutes" if is_hurried else "; --max_eval_samples changes that"
            log.info(f"Validating on {size:,} of {whole:,} pairs{reason}")
        if not math.isfinite(result.loss):
            raise self._diverged()
        self.record.validations.append((step, result.loss, result.chrf))
        self.record.validation_seconds, self.record.sample_sizes["valid"] = result.seconds, size
        self._note_pace()
        if step > 0:
            self.best.offer(self._model, step, result)
        log.info(f"Step {step:,}: validation loss {result.loss:.2f}, chrF {result.chrf:.1f}")
        self._step_began = time.monotonic()
        return result

    def _note_pace(self) -> None:
        self.pacing.valid_size = len(self.validator.pairs)
        self.pacing.sentence_seconds = max(self.record.validation_seconds, 1e-3) / len(self.validator.pairs)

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
        saved["record"].pop("seconds_on_top", None)  # the first release let tests overrun
        self.record, self.best = Record(**saved["record"]), BestWeights(saved["best"])
        self.budget.done, self.budget.used_before = saved["done"], saved["used"]
        sizes = self.record.sample_sizes
        self.validator.take(sizes.setdefault("valid", len(self.validator.pairs)))
        if self.record.validations:
            self._note_pace()
        for name, translations in self.record.before.items():
            pairs = self.run.data.held_out[name]
            self.pacing.tested[name] = size = sizes.get(name, len(pairs))
            # A checkpoint from the Hub has no text. The model still has its base's weights, so this is as it was.
            if not translations:
                self.record.before[name] = self.validator.translate([source for source, _ in sample(pairs, size)])
        if self.budget.seconds is not None:  # starting twice must not cost the model its export and its scores
            self.budget.reserve = self.pacing.reserve
            self.budget.used_before = max(0, self.budget.used_before + min(0, self.budget.left))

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
