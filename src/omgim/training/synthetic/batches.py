"""Handing a teacher its sentences until its time is up. The caller's work on each batch sets the pace."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, takewhile

_SECONDS_PER_BATCH = 10  # the most work that a kill can lose; shorter batches would leave a core idle more often
_FIRST_BATCH = 16
_MOST_GROWTH = 8  # from one batch to the next, since a small one gives only a rough pace


def one_by_one(texts: Sequence[str], until: float) -> Iterator[Sequence[str]]:
    """For a chat model, whose every answer is worth saving at once."""
    for text in texts:
        began = time.time()
        yield [text]
        if until - (now := time.time()) < now - began:
            return


def by_length(texts: Sequence[str], until: float) -> Iterator[Sequence[str]]:
    """The fast engine is much quicker on texts of similar length.

    Only as many texts are sorted at once as the remaining time allows. A teacher that stops early has then covered
    the start of `texts`, and not just the longest ones.
    """
    batch, waiting, in_order = texts[:_FIRST_BATCH], texts[_FIRST_BATCH:], list[str]()
    while batch:
        began = time.time()
        yield batch
        characters = sum(map(len, batch))
        pace = characters / max(time.time() - began, 1e-3)
        affordable = pace * (until - time.time())
        if not in_order:
            count = _fitting(waiting, affordable)
            in_order, waiting = sorted(waiting[:count], key=len, reverse=True), waiting[count:]
        wanted = max(1, _fitting(in_order, min(_MOST_GROWTH * characters, _SECONDS_PER_BATCH * pace)))
        count = _fitting(in_order[:wanted], affordable)
        batch, in_order = in_order[:count], in_order[count:]


def _fitting(texts: Iterable[str], characters: float) -> int:
    """How many of the first texts have at most so many characters together."""
    return sum(1 for _ in takewhile(lambda total: total <= characters, accumulate(map(len, texts))))
