"""Comparing two sequences of words, lines or blocks."""

from collections.abc import Sequence
from difflib import SequenceMatcher

_LONGEST_EXACT = 1_000  # beyond this, difflib may pass over frequent items, which would take quadratic time


def matcher(one: Sequence[str], other: Sequence[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, one, other, autojunk=len(other) > _LONGEST_EXACT)


def similarity(one: Sequence[str], other: Sequence[str]) -> float:
    """From 0 to 1: the share of both that is the same, and in the same order."""
    return matcher(one, other).ratio()


def equal_places(one: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    """For each index of `one` whose item is matched in `other`, the index of that match."""
    return {
        start + n: place + n for start, place, size in matcher(one, other).get_matching_blocks() for n in range(size)
    }
