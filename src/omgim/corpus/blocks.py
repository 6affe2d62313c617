"""Which block of a translated page answers which block of its source, when either may have more."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import log

from omgim.corpus.paragraphs import weight
from omgim.formats.pages.passages import Block
from omgim.text.sentences import sentence_ranges

_LITERAL = re.compile(r"`[^`]+`|(?<![\w.])\d+(?:\.\d+)*", re.ASCII)
_UNSEEN = re.compile(r"\]\([^()]*\)|<[^<>]*>")
_WORD = re.compile(r"\w{2,}", re.ASCII)
_LEEWAY = 40  # blocks by which one side may run ahead, beyond the difference in their number
_ALLOWANCE = 25  # characters, so that the lengths of short texts say little
_LARGEST_SKEW = 0.4  # of the lengths, as a logarithm


@dataclass(frozen=True)
class Features:
    """What a block has in common with its translation."""

    shape: tuple[str, ...]  # none for a block without prose
    literals: frozenset[str]
    words: frozenset[str]  # in Latin letters
    weight: int
    sentences: int

    @staticmethod
    def of(text: str, block: Block) -> "Features":
        if not block.passages:
            return Features((), frozenset(), frozenset(text[block.start : block.end].split()), 0, 0)
        first = block.passages[0]
        marker = re.sub(r"\d+", "1", re.sub(r"[*+]", "-", "".join(text[block.start : first.lines[0][0]].split())))
        written = " ".join(passage.words(text) for passage in block.passages)
        seen = _UNSEEN.sub("", written)
        shape = (first.kind,) if first.kind not in ("p", "li", "") else ("p", marker[:1].strip("<"))
        literals, words = frozenset(_LITERAL.findall(seen)), frozenset(_WORD.findall(written.lower()))
        return Features(shape, literals, words, weight(seen), len(sentence_ranges(written)))


class BlockAligner:
    def __init__(self, sources: list[Features], targets: list[Features], known: Mapping[int, int]) -> None:
        """`known` holds the places that are certain, in order."""
        self._sources, self._targets = sources, targets
        self._ratio = 1.0
        self._places = dict(known)
        for _ in range(2):  # the first round tells how long this translator's texts are
            self._places = dict(known)
            for (i1, j1), (i2, j2) in pairwise([(-1, -1), *known.items(), (len(sources), len(targets))]):
                self._places |= best_path(range(i1 + 1, i2), range(j1 + 1, j2), self._score)
            ratios = sorted(targets[j].weight / sources[i].weight for i, j in self._places.items() if sources[i].weight)
            self._ratio = ratios[len(ratios) // 2] or 1.0 if ratios else 1.0
        self._edges = {-1: -1, len(sources): len(targets)} | self._places
        self.places = {i: j for i, j in sorted(self._places.items()) if i in known or self._is_likely(i, j)}

    def is_sure(self, i: int) -> bool:
        """Whether the two say the same. A page that lags has blocks in the right place with an older text."""
        source, target = self._sources[i], self._targets[j := self.places[i]]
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
        source, target = self._sources[i], self._targets[j]
        if source.shape != target.shape:
            return 0
        shared = len(source.words & target.words)
        if not source.shape:
            return 0.2 + 4 * shared / max(len(source.words | target.words), 1)
        evidence = min(shared, 6) / 2 + min(len(source.literals & target.literals), 2)
        return max(0.2, 2 + evidence - min(len(source.literals ^ target.literals), 3) - 4 * self._skew(source, target))


def best_path(left: range, right: range, score: Callable[[int, int], float]) -> dict[int, int]:
    """The pairs, in order on both sides, whose scores add up highest. Those that score 0 are never paired."""
    reach = _LEEWAY + min(abs(len(left) - len(right)), 10 * _LEEWAY)
    totals: dict[tuple[int, int], float] = {}

    def options(i: int, j: int) -> tuple[float, float, float]:
        gain = score(left[i], right[j])
        return gain and gain + totals.get((i + 1, j + 1), 0), totals.get((i + 1, j), 0), totals.get((i, j + 1), 0)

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
