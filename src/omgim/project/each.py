"""Doing a job for each language. A bad file in one language does not stop the others."""

import multiprocessing
import signal
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from omgim.cores import usable_cores
from omgim.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
_MOST_PROCESSES = 8


def for_each(job: Callable[[T], R], items: Sequence[T], in_parallel: bool = False) -> tuple[list[R], InputError | None]:
    """The results, and one error that names every bad file."""
    attempt = partial(_attempt, job)
    if in_parallel and (count := min(usable_cores(), _MOST_PROCESSES)) > 1:
        outcomes = [attempt(items[0])]  # the first runs here, so that the processes inherit what it imports and parses
        with multiprocessing.Pool(count, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
            outcomes += pool.map(attempt, items[1:], chunksize=1)
    else:
        outcomes = list(map(attempt, items))
    errors = dict.fromkeys(str(outcome) for outcome in outcomes if isinstance(outcome, InputError))
    results = [outcome for outcome in outcomes if not isinstance(outcome, InputError)]
    return results, InputError("\nerror: ".join(errors)) if errors else None


def _attempt(job: Callable[[T], R], item: T) -> R | InputError:
    try:
        return job(item)
    except InputError as error:
        return InputError(str(error))
