"""What a run announces, its progress bar, and the curve that it leaves behind."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback

from omgim.models.families import family_of
from omgim.storage.files import whole_file
from omgim.training.loop.callback import Record, RunCallback
from omgim.training.loop.schedule import Budget
from omgim.training.phases import Phase
from omgim.training.run import TrainingRun


def announcement(run: TrainingRun, budget: Budget) -> str:
    plan, machine = run.plan, run.machine
    what = f"{run.model.num_parameters(only_trainable=True):,} parameters of a {family_of(run.model).name} model"
    limits = [f"{round(plan.max_minutes, 2):g} minutes"] if plan.max_minutes else []
    limits += [f"{budget.max_steps:,} steps"] if budget.max_steps else []
    where = f"{machine.threads} CPU threads" if machine.on_cpu else run.model.device.type
    where = f"{machine.processes} processes with {where} each" if machine.processes > 1 else where
    precision = "bf16" if plan.bf16 else "float32"
    if plan.use_peft:
        what += " with LoRA"
    if run.phase is not Phase.FINAL:
        what = f"the {run.phase} model, {what},"
    return f"Training {what} for {' or '.join(limits)}, on {where}, in {precision}"


class ProgressBar(TrainerCallback):
    def __init__(self, callback: RunCallback) -> None:
        self.callback = callback
        self._done_at_start, self._began = callback.budget.done, time.monotonic()
        self.bar = tqdm(
            total=1.0,
            initial=callback.budget.done,
            bar_format="{percentage:3.0f}%|{bar:20}| {desc}",
            mininterval=0.3 if sys.stderr.isatty() else 15,
            miniters=0,
        )

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        record, budget = self.callback.record, self.callback.budget
        left = (time.monotonic() - self._began) * (1 - budget.done) / max(budget.done - self._done_at_start, 1e-9)
        loss = f"loss {record.losses[-1][1]:.2f}, " if record.losses else ""
        speed = f"{record.tokens / record.update_seconds:,.0f} tokens/s"
        self.bar.set_description_str(f"step {record.step:,}, {loss}{speed}, {tqdm.format_interval(left)} left", False)
        self.bar.update(budget.done - self.bar.n)


@contextmanager
def progress_bar(trainer: Any) -> Iterator[None]:
    if trainer.args.process_index or trainer.run.plan.disable_tqdm:
        yield
        return
    progress = ProgressBar(trainer.callback)
    trainer.add_callback(progress)
    with progress.bar:
        yield


def draw_curve(record: Record, copying_chrf: float, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    loss, score = figure.subplots(1, 2, sharex=True)
    steps, losses, scores = zip(*record.validations, strict=True)
    loss.plot(*zip(*record.losses, strict=True), label="training, with label smoothing")
    loss.plot(steps, losses, "o-", label="validation")
    loss.set(title="Given the right answer so far", xlabel="step", ylabel="loss")
    score.plot(steps, scores, "o-", color="C1", label="validation")
    score.axhline(copying_chrf, color="grey", linestyle="--", label="copying the source")
    score.set(title="Generating on its own", xlabel="step", ylabel="chrF")
    for axes in (loss, score):
        axes.legend()
        axes.grid(alpha=0.3)
    with whole_file(path) as stream:
        figure.savefig(stream, format="png", dpi=110)
