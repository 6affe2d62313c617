"""Aligning the blocks of a translated page with those of its source, when either may have extra blocks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, pairwise
from math import log

from omgim.formats.unit import Unit
from omgim.text.sentences import sentence_ranges, weight

_LITERAL = re.compile(r"`[^`]+`|(?<![\w.])\d+(?:\.\d+)*", re.ASCII)
_UNSEEN = re.compile(r"\]\([^()]*\)|<[^<>]*>")
_WORD = re.compile(r"\w{2,}", re.ASCII)
_LEEWAY = 40  # how far the search strays from the diagonal, in blocks, beyond the difference in the two counts
_ALLOWANCE = 25  # characters added to both lengths, so that short texts are not judged by their length
_LARGEST_SKEW = 0.4  # the log of the ratio between a block's length and its expected length
_SAMPLE = 200  # the number of pairs from which the usual ratio of lengths is estimated


@dataclass(frozen=True)
class Features:
    """The properties that a block shares with its translation."""

    shape: tuple[str, ...]  # empty for a block without prose
    # code spans and numbers
    literals: frozenset[str]
    words: frozenset[str]  # in Latin letters
    # its length, with wide characters counted as more
    weight: int
    sentences: int

    @staticmethod
    def of(unit: Unit) -> "Features":
        written = " ".join(unit.targets or unit.sources)
        if not unit.syntax.passages:
            return Features((), frozenset(), frozenset(written.split()), 0, 0)
        seen = _UNSEEN.sub("", written)
        literals, words = frozenset(_LITERAL.findall(seen)), frozenset(_WORD.findall(written.lower()))
        return Features(unit.syntax.shape, literals, words, weight(seen), len(sentence_ranges(written)))


class BlockAligner:
    def __init__(
        self,
        sources: Sequence[Unit],
        targets: Sequence[Unit],
        known: Mapping[int, int],
        weigh: Callable[[int, int, float], float],
    ) -> None:
        """`known` maps source blocks to target blocks that are certain, in order.

        `weigh` adjusts a pair's score with other evidence.
        """
        self._source = cache(lambda i: Features.of(sources[i]))
        self._target = cache(lambda j: Features.of(targets[j]))
        self._weigh, self._ratio, self._places = weigh, 1.0, dict(known)
        gaps = list(pairwise([(-1, -1), *known.items(), (len(sources), len(targets))]))
        # With few known pairs, a first round estimates the ratio of lengths.
        for _ in range(1 if len(known) > _SAMPLE else 2):
            sample = (
                (self._source(i).weight, self._target(j).weight) for i, j in islice(self._places.items(), _SAMPLE)
            )
            ratios = sorted(own / original for original, own in sample if original)
            self._ratio = (ratios[len(ratios) // 2] if ratios else 0) or 1.0
            self._places = dict(known)
            for (i1, j1), (i2, j2) in gaps:
                self._places |= self._path(range(i1 + 1, i2), range(j1 + 1, j2))
        self._edges = {-1: -1, len(sources): len(targets)} | self._places
        self.places = {i: j for i, j in sorted(self._places.items()) if i in known or self._is_likely(i, j)}

    def _path(self, left: range, right: range) -> dict[int, int]:
        """The search is skipped for a long page whose blocks agree one by one in their shapes, code and numbers."""
        if len(left) == len(right) > _LEEWAY:
            pairs = ((self._source(i), self._target(j)) for i, j in zip(left, right, strict=True))
            is_telling = 4 * sum(bool(self._source(i).literals) for i in left) > len(left)
            if is_telling and all((one.shape, one.literals) == (other.shape, other.literals) for one, other in pairs):
                return dict(zip(left, right, strict=True))
        return best_path(left, right, self._score)

    def is_merged(self, i: int, j: int, other: int) -> bool:
        """Whether target block `j` is about as long as source block `i` and its neighbour `other` together."""
        source, target, neighbour = self._source(i), self._target(j), self._source(other)
        both = replace(source, weight=source.weight + neighbour.weight)
        is_alike = source.shape == neighbour.shape and neighbour.literals <= target.literals
        return is_alike and self._skew(both, target) < _LARGEST_SKEW / 2 < self._skew(source, target)

    def is_sure(self, i: int, j: int) -> bool:
        """Whether the two say the same. In an outdated page, a block can be in the right place but have an old text."""
        source, target = self._source(i), self._target(j)
        if source.literals != target.literals or abs(source.sentences - target.sentences) > 1:
            return False
        skew = self._skew(source, target)
        if skew > _LARGEST_SKEW or (source.sentences != target.sentences and skew > _LARGEST_SKEW / 2):
            return False
        return self._neighbours(i, j) >= (1 if source.literals else 2)

    def _is_likely(self, i: int, j: int) -> bool:
        return self._neighbours(i, j) == 2 or self._score(i, j) > 1

    def _neighbours(self, i: int, j: int) -> int:
        return sum(self._edges.get(i + step) == j + step for step in (-1, 1))

    def _skew(self, source: Features, target: Features) -> float:
        return abs(log((target.weight / self._ratio + _ALLOWANCE) / (source.weight + _ALLOWANCE)))

    def _score(self, i: int, j: int) -> float:
        return self._weigh(i, j, self._likeness(self._source(i), self._target(j)))

    def _likeness(self, source: Features, target: Features) -> float:
        if source.shape != target.shape:
            return 0
        shared = len(source.words & target.words)
        if not source.shape:
            return 0.2 + 4 * shared / max(len(source.words | target.words), 1)
        evidence = min(shared, 6) / 2 + min(len(source.literals & target.literals), 2)
        return max(0.2, 2 + evidence - min(len(source.literals ^ target.literals), 3) - 4 * self._skew(source, target))


def best_path(left: range, right: range, score: Callable[[int, int], float]) -> dict[int, int]:
    """The order-preserving pairs with the highest total score. A pair that scores 0 is never chosen."""
    reach = _LEEWAY + min(abs(len(left) - len(right)), 10 * _LEEWAY)
    totals: dict[tuple[int, int], float] = {}

    def options(i: int, j: int) -> tuple[float, float, float]:
        gain = score(left[i], right[j])
        paired = gain + totals.get((i + 1, j + 1), 0) if gain else 0
        return paired, totals.get((i + 1, j), 0), totals.get((i, j + 1), 0)

    for i in reversed(range(len(left))):
        middle = i * len(right) // len(left)
        for j in reversed(range(max(0, middle - reach), min(len(right), middle + reach))):
            totals[i, j] = max(options(i, j))
    path, i, j = {}, 0, 0
    while i < len(left) and j < len(right):
        paired, without_left, without_right = options(i, j)
        if paired and paired >= max(without_left, without_right):
            path[left[i]], i, j = right[j], i + 1, j + 1
        else:
            i, j = (i + 1, j) if without_left >= without_right else (i, j + 1)
    return path
