"""How far a run has come, by updates or by the clock, and the learning rate at that point."""

import math
import time
from collections.abc import Callable

_DECAY_SHARE = 0.7


class Budget:
    """`done` goes from 0 to 1. Without a time limit it is a function of the step alone."""

    def __init__(
        self, max_steps: int | None, seconds: float | None, started: float, clock: Callable[[], float] = time.time
    ) -> None:
        self.max_steps, self.seconds = max_steps, seconds
        self.done = 0.0
        self.used_before = 0.0  # by the commands that this one resumes
        self.reserve = 0.0  # seconds that the work after the last update will take
        self._clock = clock
        self._started, self._last = started, clock()

    @property
    def used(self) -> float:
        return self.used_before + self._clock() - self._started

    @property
    def left(self) -> float:
        """Seconds until the last update has to be made."""
        return math.inf if self.seconds is None else self.seconds - self.reserve - self.used

    def begin(self) -> None:
        self._last = self._clock()

    def advance(self, step: int) -> float:
        by_steps = step / self.max_steps if self.max_steps else 0.0
        by_time = 0.0
        if self.seconds is not None:
            now = self._clock()
            spent, self._last = now - self._last, now
            left = self.left
            # Advance by the used share of the remaining time, so that the rate never jumps when the deadline moves.
            by_time = 1.0 if left <= 0 else self.done + (1 - self.done) * spent / (spent + left)
        self.done = min(1.0, max(by_steps, by_time))
        return self.done


def rate_factor(schedule: str, warmup: float, step: int, done: float) -> float:
    """The share of the peak rate after `step` updates. A `warmup` below 1 is a share of the run."""
    if schedule == "constant":
        return 1.0
    rise = min(1.0, (step + 1) / warmup if warmup >= 1 else max(done, 1e-3) / warmup) if warmup else 1.0
    fall = {
        "warmup_stable_decay": min(1.0, (1 - done) / _DECAY_SHARE),
        "linear": 1 - done,
        "cosine": (1 + math.cos(math.pi * done)) / 2,
        "constant_with_warmup": 1.0,
    }[schedule]
    return rise * fall
