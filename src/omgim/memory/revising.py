"""Bringing a translation up to date with its changed source, sentence by sentence."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from omgim.corpus.paragraphs import split_paragraph
from omgim.memory.clauses import changed_clause
from omgim.memory.placeholders import Gains, stretches, with_losses, without
from omgim.memory.rewording import Rewording
from omgim.memory.swapping import swap
from omgim.memory.tokens import skeleton, tokenize
from omgim.text.arguments import numbered_like
from omgim.text.sentences import sentence_ranges
from omgim.text.sequences import similarity

LEAST_SIMILARITY = 0.5  # from this similarity on, a sentence counts as a new version of an old one
_NEGATION = re.compile(r"\b(?:no|not|non|never|none|nor|neither|nothing|cannot|without|unless|\w+n['’]t)\b", re.I)
_MOST_COMPARISONS = 2_500
# How far the best alignment of sentences must lead. It is less than for training, as a person reviews the result.
_LEAST_LEAD = 0.5
REWORDED = "reworded"  # a flag: the model has changed some words of a person's sentence


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of a text, and what can be reused for it from people's translations."""

    source: str
    reused: str | None = None
    rewording: Rewording | None = None  # the changes of wording that `reused` still needs
    is_exact: bool = False  # `reused` is a translation of exactly this text
    gains: Gains | None = None  # the placeholders that `reused` still lacks

    @property
    def questions(self) -> tuple[str, ...]:
        """What the model has to translate."""
        if self.gains:
            return self.gains.questions
        if self.rewording:
            return self.source, *self.rewording.questions
        return (self.source,) if self.reused is None else ()

    def translation(self, by_model: Callable[[str], str]) -> str:
        if self.reused is None:
            return by_model(self.source)
        if self.gains:
            return self.gains.apply(self.reused, by_model)
        return self.rewording.apply(self.reused, self.source, by_model) if self.rewording else self.reused


@lru_cache(maxsize=20_000)  # cached, because a file is processed twice
def revise(old_source: str, old_target: str, source: str, languages: tuple[str, str]) -> Sequence[Piece]:
    """The new source in pieces. White space between sentences is a piece of its own."""
    old_source, old_target = old_source.strip(), old_target.strip()
    if not source.strip() or old_target in ("", old_source):
        return [Piece(source)]
    old_source, old_target = numbered_like(old_source, old_target, source)
    whole = _revised(old_source, old_target, source.strip(), languages)
    if not whole.questions or whole.gains:
        return spaced(source, [(source.index(whole.source), whole)])
    ranges = sentence_ranges(source)
    pieces = {first: Piece(source[start:end]) for first, (start, end) in enumerate(ranges)}
    for first, count, earlier in _earlier_versions(
        split_paragraph(old_source, old_target, _LEAST_LEAD), source, ranges
    ):
        for index in range(first + 1, first + count):
            del pieces[index]
        pieces[first] = _revised(*earlier, source[ranges[first][0] : ranges[first + count - 1][1]], languages)
    return spaced(source, [(ranges[first][0], piece) for first, piece in pieces.items()])


def spaced(text: str, pieces: list[tuple[int, Piece]]) -> list[Piece]:
    """The pieces, given with their start positions, plus a piece for each gap between them."""
    filled, position = [], 0
    for start, piece in pieces:
        filled += [Piece(text[position:start]), piece]
        position = start + len(piece.source)
    return [piece for piece in (*filled, Piece(text[position:])) if piece.source]


def _revised(old_source: str, old_target: str, source: str, languages: tuple[str, str]) -> Piece:
    swapped = swap(old_source, old_target, source, languages)
    if not swapped.rewordings:
        return Piece(source, swapped.target)
    if piece := _with_same_words(old_source, old_target, source, languages):
        return piece
    # A negation can affect any part of the translation, so none of the old one is safe to reuse.
    if any(_NEGATION.search(phrase) for change in swapped.rewordings for phrase in change):
        return Piece(source)
    clause = changed_clause(swapped.source, swapped.target, source)
    return Piece(source, swapped.target, Rewording(swapped.source, swapped.rewordings, clause))


def _with_same_words(old_source: str, old_target: str, source: str, languages: tuple[str, str]) -> Piece | None:
    """The revised piece, if the only change is that placeholders were added or removed."""
    lost, gained = stretches(old_source, source), stretches(source, old_source)
    if not (lost or gained) or not (target := with_losses(old_source, old_target, lost)):
        return None
    swapped = swap(without(old_source, lost), target, without(source, gained), languages)
    if swapped.rewordings:
        return None
    return Piece(source, swapped.target, gains=Gains(source, tuple(gained)) if gained else None)


def _earlier_versions(
    pairs: list[tuple[str, str]], source: str, ranges: list[tuple[int, int]]
) -> Iterator[tuple[int, int, tuple[str, str]]]:
    """Matches old pairs with new sentences, the most similar first.

    Each match is the index of its first new sentence, the number of sentences, and the old pair.
    """
    sentences = [tokenize(source[start:end]) for start, end in ranges]
    words = [token.text for sentence in sentences for token in sentence]
    wording = [word for sentence in sentences for word in skeleton(sentence)]
    starts = [0, *accumulate(map(len, sentences))]
    candidates = []
    for number, (old_source, _) in enumerate(pairs):
        old, size = tokenize(old_source), len(sentence_ranges(old_source))
        old_words, old_wording = [token.text for token in old], skeleton(old)
        for count in range(max(1, size - 1), size + 2):
            for first in range(len(ranges) - count + 1):
                part = slice(starts[first], starts[first + count])
                if words[part] == old_words:
                    candidates.append((-1.0, count, abs(first - number), first, number))
                elif len(pairs) * len(ranges) <= _MOST_COMPARISONS:
                    score = (similarity(old_words, words[part]) + similarity(old_wording, wording[part])) / 2
                    candidates.append((-score, count, abs(first - number), first, number))
    used: set[int] = set()
    taken: set[int] = set()
    for score, count, _, first, number in sorted(candidates):
        if -score >= LEAST_SIMILARITY and number not in used and taken.isdisjoint(range(first, first + count)):
            used.add(number)
            taken.update(range(first, first + count))
            yield first, count, pairs[number]
