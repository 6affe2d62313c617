"""The pairs that retrieval searches while translating: approved ones, a run's training pairs, and its background."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from omgim.corpus.paragraphs import differ_in_length, split_paragraph
from omgim.corpus.plain_messages import as_text
from omgim.errors import InputError
from omgim.formats.messages.quoting import HALF_CHARACTER
from omgim.memory.index import WordIndex
from omgim.text.normalize import normalize
from omgim.text.words import terms_of

if TYPE_CHECKING:  # importing the corpus readers would slow every start
    from omgim.corpus.reading import TextPair

Origin = Literal["approved", "project", "background"]

_PRIORITY: dict[Origin, float] = {"approved": 2.5, "project": 2.0, "background": 1.0}
_MOST_FOR_A_WORD = 8  # pairs for one word, from each origin
# The number of pairs for a sentence: a base, a number for each word, and a limit.
_FEWEST, _FOR_EACH_WORD, _MOST = 12, 3, 40
_LONGEST = 400  # characters; a longer source takes much time and seldom offers more than one word


class Neighbour(NamedTuple):
    source: str
    target: str
    origin: Origin


class Found(NamedTuple):
    terms: np.ndarray  # the sentence's distinct terms, in order
    rarities: np.ndarray
    neighbours: list[Neighbour]
    # For each neighbour: the share of the sentence's words that it has, and the share of its words that the sentence
    # has.
    overlaps: list[tuple[float, float]]


class Shelf:
    """Pairs of one origin. The columns are lists, or Arrow arrays where there are many."""

    def __init__(self, origin: Origin, sources: Any, targets: Any, index: WordIndex) -> None:
        self.origin, self.sources, self.targets, self.index = origin, sources, targets, index
        self._weighed_by: WordIndex | None = None

    def nearest(self, terms: np.ndarray, rarities: np.ndarray, largest: WordIndex) -> Iterable[tuple[float, int, Any]]:
        """For each term, the rows with that term that are most like the sentence, each with a priority and overlaps."""
        if self._weighed_by is not largest:
            self._totals, self._weighed_by = self.index.totals(largest.rarities(self.index.terms)), largest
        postings, shared, whole = self.index.rows_with(terms), np.zeros(self.index.size, np.float32), rarities.sum()
        for rows, rarity in zip(postings, rarities, strict=True):
            shared[rows] += rarity
        for rows, rarity in zip(postings, rarities.tolist(), strict=True):
            common, totals = shared[rows], self._totals[rows]
            likeness = common / (whole + totals - common)
            best = np.arange(len(rows))
            if len(rows) > _MOST_FOR_A_WORD:
                best = np.flatnonzero(likeness >= np.partition(likeness, -_MOST_FOR_A_WORD)[-_MOST_FOR_A_WORD])
            for rank, at in enumerate(best[np.argsort(-likeness[best], kind="stable")][:_MOST_FOR_A_WORD].tolist()):
                priority = _PRIORITY[self.origin] * rarity * (0.5 + float(likeness[at])) / (rank + 1)
                yield priority, int(rows[at]), (common[at] / whole, common[at] / totals[at])

    def neighbour(self, row: int) -> Neighbour:
        return Neighbour(str(self.sources[row]), str(self.targets[row]), self.origin)


class Library:
    """`shelves` never change. The approved pairs can change at any time, and are indexed at the next look-up."""

    def __init__(self, shelves: Sequence[Shelf] = (), memory: Iterable[Sequence] = ()) -> None:
        self._stored = [shelf for shelf in shelves if shelf.index.size]
        self._memory = _first_last(memory)  # for the same source, a later pair wins
        self._approved: list[TextPair] = []
        self._sentences: dict[TextPair, list[tuple[str, str, list[int]]]] = {}
        self._shelves: tuple[list[Shelf], dict[str, str]] | None = None
        self._learned: set[TextPair] | None = None
        self._lock = Lock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=Lock())

    def __bool__(self) -> bool:
        return bool(self._stored or self._memory or self._approved)

    def replace(self, pairs: Iterable[Sequence]) -> None:
        approved = _first_last(pairs)
        with self._lock:
            if approved != self._approved:
                self._approved, self._shelves = approved, None

    def add(self, pairs: Iterable[Sequence]) -> None:
        added = _first_last(pairs)
        with self._lock:
            self._approved, self._shelves = self._approved + added, None

    def remove(self, pairs: Iterable[Sequence]) -> None:
        """Removes one copy of each, since two keys of a project may have the same pair."""
        removed, kept = Counter(_first_last(pairs)), []
        with self._lock:
            for pair in reversed(self._approved):
                if removed[pair]:
                    removed[pair] -= 1
                else:
                    kept.append(pair)
            self._approved, self._shelves = kept[::-1], None

    def look_up(self, sentence: str, hide_itself: bool = False) -> Found:
        """The pairs that share the sentence's rarest words.

        `hide_itself` leaves out the sentence's own pair, for fitting on pairs that may be in the library.
        """
        shelves, approved = self._current()
        terms = np.array(list(dict.fromkeys(wording := terms_of(sentence))), np.int64)
        if not shelves:
            return Found(terms, np.ones(len(terms)), [], [])
        largest = max((shelf.index for shelf in self._stored or shelves), key=lambda index: index.size)
        rarities = largest.rarities(terms)
        offers = [(*offer, shelf) for shelf in shelves for offer in shelf.nearest(terms, rarities, largest)]
        chosen: dict[TextPair, tuple[Neighbour, tuple[float, float]]] = {}
        most = min(_FEWEST + _FOR_EACH_WORD * len(terms), _MOST)
        for _, row, overlaps, shelf in sorted(offers, key=lambda offer: -offer[0]):
            source, target, origin = neighbour = shelf.neighbour(row)
            is_hidden = hide_itself and origin != "background" and terms_of(source) == wording
            if not is_hidden and len(source) <= _LONGEST and approved.get(source, target) == target:
                chosen.setdefault((source, target), (neighbour, overlaps))
            if len(chosen) == most:
                break
        return Found(terms, rarities, [one for one, _ in chosen.values()], [one for _, one in chosen.values()])

    def _current(self) -> tuple[list[Shelf], dict[str, str]]:
        """The shelves, and the approved translation of each sentence that has one."""
        with self._lock:
            if self._shelves is None:
                pairs = list(dict(self._memory + self._approved).items())
                known = self._sentences
                self._sentences = {pair: known[pair] if pair in known else _sentences_of(*pair) for pair in pairs}
                sentences = {one[0]: one for one in chain.from_iterable(self._sentences.values())}
                approved = {source: target for source, target, _ in sentences.values()}
                self._shelves = self._shelf_of(sentences.values()) + self._stored, approved
            return self._shelves

    def _shelf_of(self, sentences: Iterable[tuple[str, str, list[int]]]) -> list[Shelf]:
        """Leaves out the pairs that the model was trained on, so that only new ones rank as approved."""
        if sentences and self._learned is None:
            own = [shelf for shelf in self._stored if shelf.origin == "project"]
            self._learned = {shelf.neighbour(row)[:2] for shelf in own for row in range(shelf.index.size)}
        if not (new := [one for one in sentences if one[:2] not in (self._learned or ())]):
            return []
        sources, targets, terms = zip(*new, strict=True)
        return [Shelf("approved", sources, targets, WordIndex.of_terms(terms))]


def _first_last(pairs: Iterable[Sequence]) -> list[TextPair]:
    checked = []
    for pair in pairs:
        sides = () if isinstance(pair, str) or not isinstance(pair, Sequence) else tuple(pair[:2])
        if len(sides) < 2 or not all(isinstance(side, str) for side in sides):
            raise InputError(
                f"expected pairs of a source and its translation, not {repr(pair)[:40]}. Give two strings each."
            )
        checked.append((sides[0], sides[1]))
    return checked[::-1]


def _sentences_of(source: str, target: str) -> list[tuple[str, str, list[int]]]:
    """Splits the pair into sentences as training would, each with its terms."""
    if HALF_CHARACTER.search(source + target):  # JSON allows a lone surrogate, but no tokenizer does
        return []
    forms = as_text(normalize(source.strip()), normalize(target.strip()))
    pairs = [tuple(" ".join(side.split()) for side in pair) for form in forms for pair in split_paragraph(*form)]
    return [
        (ours, theirs, terms_of(ours))
        for ours, theirs in pairs
        if theirs and ours.casefold() != theirs.casefold() and not differ_in_length(ours, theirs)
    ]
