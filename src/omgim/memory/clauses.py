"""Narrowing a change down to a clause or a parenthesis that a sentence and its translation both have."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from omgim.memory.tokens import tokenize
from omgim.text.sentences import weight

# A clause that starts with one of these comes first in any language.
_OPENING = re.compile(r"(?:If|When|Unless|Although|While|Once|After|Before|Because|Since|To|By default|For example)\b")
_GLOSS = re.compile(r"[A-Za-z -]+")  # an English term in parentheses after its translation
_LARGEST_SHIFT = 0.15  # how far the relative positions of a cut may differ between the two sentences
_LONGEST = 1_000  # characters


class Clause(NamedTuple):
    before: str  # the part of the person's translation that stays before the clause
    source: str  # the words to translate anew; empty if a parenthesis was removed
    after: str


def changed_clause(old_source: str, old_target: str, source: str) -> Clause | None:
    if max(len(old_source), len(source)) > _LONGEST:
        return None
    head = _shared_length(old_source, source)
    tail = _shared_length(old_source[head:][::-1], source[head:][::-1])
    grown, end = len(source) - len(old_source), len(old_source) - tail
    if len(theirs := _parentheses(old_source)) == len(own := _parentheses(old_target, without_glosses=True)) == 1:
        (start, stop), (own_start, own_stop) = theirs[0], own[0]
        if _literals(old_source[start:stop]) == _literals(old_target[own_start:own_stop]):
            if start < head and end < stop:
                return Clause(
                    old_target[: own_start + 1], source[start + 1 : stop + grown - 1], old_target[own_stop - 1 :]
                )
            if old_source[:start].rstrip() + old_source[stop:] == source:
                before, after = old_target[:own_start].rstrip(" "), old_target[own_stop:]
                return Clause(before if after[:1].isalpha() else before.rstrip("\\"), "", after)
    cuts = list(_shared_cuts(old_source, old_target))
    start, own_start = max(((cut + 2, own + 2) for cut, own in cuts if cut + 2 <= head), default=(0, 0))
    stop, own_stop = min((cut for cut in cuts if cut[0] >= end), default=(len(old_source), len(old_target)))
    words = source[start : stop + grown]
    is_narrower = own_start < own_stop and words.strip() and words != source
    return Clause(old_target[:own_start], words, old_target[own_stop:]) if is_narrower else None


def _shared_length(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _shared_cuts(source: str, target: str) -> Iterator[tuple[int, int]]:
    """The commas and semicolons that have the same literals and about as much text before them on both sides."""
    cuts, own_cuts = _cuts(source), [cut for cut in _cuts(target) if not _ends_in_literal(target[:cut])]
    is_anchored = bool(_literals(source)) and _literals(source) == _literals(target)
    for cut in cuts:
        is_plain = len(cuts) == len(own_cuts) == 1 and (source[cut] == ";" or _OPENING.match(source))
        share = weight(source[:cut]) / weight(source)
        alike = [
            own
            for own in own_cuts
            if target[own] == source[cut] and abs(weight(target[:own]) / weight(target) - share) < _LARGEST_SHIFT
            if _literals(target[:own]) == _literals(source[:cut])
        ]
        if len(alike) == 1 and (is_anchored or is_plain):
            yield cut, alike[0]


def _outer_signs(text: str) -> Iterator[tuple[int, str]]:
    """The commas, semicolons and brackets outside other brackets and markup."""
    depth = 0
    for token in tokenize(text):
        kind = token.span.kind if token.span else None
        if token.text == ")" or kind == "close":
            depth -= 1
        if not depth and token.text in (",", ";", "(", ")"):
            yield token.start, token.text
        if token.text == "(" or kind == "open":
            depth += 1


def _cuts(text: str) -> list[int]:
    return [at for at, _ in _outer_signs(text) if text.startswith((", ", "; "), at)]


def _parentheses(text: str, without_glosses: bool = False) -> list[tuple[int, int]]:
    starts, stops = ([at for at, sign in _outer_signs(text) if sign == bracket] for bracket in "()")
    pairs = zip(starts, stops, strict=False)
    return [(start, stop + 1) for start, stop in pairs if not without_glosses or not _is_gloss(text, start, stop)]


def _is_gloss(text: str, start: int, stop: int) -> bool:
    return not text[start - 1 : start].isascii() and _GLOSS.fullmatch(text, start + 1, stop) is not None


def _ends_in_literal(text: str) -> bool:
    """A comma after a literal may separate the items of a list rather than clauses."""
    return any(token.is_literal for token in tokenize(text)[-1:])


def _literals(text: str) -> Counter[str]:
    return Counter(token.text for token in tokenize(text) if token.span and token.span.kind not in ("open", "close"))
