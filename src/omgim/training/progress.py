"""The progress bar, and the curve that a run leaves behind."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback

from omgim.files import whole_file
from omgim.training.steering import Record, Steering


class ProgressBar(TrainerCallback):
    def __init__(self, steering: Steering) -> None:
        self.steering = steering
        self._done_at_start, self._began = steering.pace.done, time.monotonic()
        self.bar = tqdm(
            total=1.0,
            initial=steering.pace.done,
            bar_format="{percentage:3.0f}%|{bar:20}| {desc}",
            mininterval=0.3 if sys.stderr.isatty() else 15,
            miniters=0,
        )

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        record, pace = self.steering.record, self.steering.pace
        left = (time.monotonic() - self._began) * (1 - pace.done) / max(pace.done - self._done_at_start, 1e-9)
        loss = f"loss {record.losses[-1][1]:.2f}, " if record.losses else ""
        speed = f"{record.tokens / record.update_seconds:,.0f} tokens/s"
        self.bar.set_description_str(f"step {record.step:,}, {loss}{speed}, {tqdm.format_interval(left)} left", False)
        self.bar.update(pace.done - self.bar.n)


@contextmanager
def progress_bar(trainer: Any, shown: bool) -> Iterator[None]:
    if not shown or trainer.config.disable_tqdm:
        yield
        return
    callback = ProgressBar(trainer.steering)
    trainer.add_callback(callback)
    with callback.bar:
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
