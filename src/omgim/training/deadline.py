"""The time limit of a whole job, and refusing one that is too short for it."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from omgim.errors import InputError

_Item = TypeVar("_Item")
_PAIRS_BETWEEN_LOOKS = 4096
_FEWEST_SECONDS_TO_PROJECT = 2
_START_SECONDS = 10  # of one core
_JOB_PER_PASS = 6  # the minutes that a message suggests are this many times the time to start or to read the text


@dataclass(frozen=True)
class Deadline:
    started: float  # as `time.time()` counts
    minutes: float | None = None  # of the whole job, unless omgim chooses them
    lent: float = 0.0  # seconds that an earlier phase left over; negative if it overran
    may_refuse: bool = True  # False once the job has trained something

    @property
    def left(self) -> float:
        """Seconds, of the whole job."""
        return self.started + 60 * (self.minutes or math.inf) - time.time()

    def watched(self, pairs: Iterable[_Item], total: int = 0) -> Iterator[_Item]:
        """Yields the pairs, but refuses once reading them would take all the time. `total` lets it tell sooner."""
        began = time.time()
        for count, pair in enumerate(pairs, 1):
            yield pair
            if count % _PAIRS_BETWEEN_LOOKS or not (self.minutes and self.may_refuse):
                continue
            spent = time.time() - began
            whole = spent * max(total / count, 1) if spent > _FEWEST_SECONDS_TO_PROJECT else spent
            if began + whole - self.started > 60 * self.minutes:
                needed = math.ceil((began - self.started + _JOB_PER_PASS * whole) / 60)
                raise InputError(
                    f"--max_minutes {self.minutes:g} would be gone before the corpus is ready to train on. "
                    f"Give it at least {needed:,} minutes, or a smaller corpus."
                )


def refuse_before_starting(minutes: float | None, started: float) -> None:
    """On a busy machine, importing the libraries alone can outlast the limit."""
    if minutes and (needed := time.time() - started + _START_SECONDS * crowding()) > 60 * minutes:
        raise InputError(
            f"--max_minutes {minutes:g} would be gone before training begins, as starting takes about {needed:.0f} "
            f"seconds on this machine just now. Give it at least {math.ceil(_JOB_PER_PASS * needed / 60)} minutes, "
            "or close other programs."
        )


def crowding() -> float:
    """How many times as long work takes just now as it would with no other program on the cores."""
    began, worked = time.monotonic(), time.thread_time()
    while (own := time.thread_time() - worked) < 0.06:
        pass
    return max(1.0, (time.monotonic() - began) / own)
