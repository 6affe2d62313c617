"""Translating as many held-out sentences as there is time for."""

import math
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from accelerate.utils import gather_object

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
FEWEST_SENTENCES = 20  # fewer would say nothing of a model
_MOST_GROWTH = 4  # a few sentences give only a rough pace


def sample(items: Sequence[_Item], size: int) -> list[_Item]:
    """Drawn from all over and kept in order. The same every time, and part of any larger sample."""
    return [items[row] for row in np.sort(_order(len(items))[:size])]


def sample_within(
    seconds: float,
    items: Sequence[_Item],
    work: Callable[[list[_Item]], Sequence[_Result]],
    most: int | None = None,
    together: bool = True,
) -> list[_Result]:
    """The results for the largest `sample` that fits the time. Processes that work `together` follow the first."""
    order, began = _order(len(items))[:most], time.monotonic()
    results: dict[int, _Result] = {}
    count = len(order) if math.isinf(seconds) else FEWEST_SENTENCES
    while rows := sorted(order[len(results) : len(results) + count].tolist()):
        results.update(zip(rows, work([items[row] for row in rows]), strict=True))
        if len(results) < len(order):
            spent = max(time.monotonic() - began, 1e-3)
            fitting = int(min((seconds - spent) / spent, _MOST_GROWTH) * len(results))
            is_worth_a_batch = fitting >= min(len(results) / 4, len(order) - len(results))
            count = fitting if is_worth_a_batch else 0
            count = gather_object([count])[0] if together else count
    return [results[row] for row in sorted(results)]


def _order(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)
