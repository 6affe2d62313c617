"""Carrying a change of the source's wording over into a person's translation, with the model's help."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import NamedTuple

from omgim.memory.clauses import Clause
from omgim.memory.fitting import changed, is_rst, replacement
from omgim.memory.tokens import Token, tokenize
from omgim.text.particles import PARTICLE, agree, neutral
from omgim.text.sequences import equal_places, matcher

# The ending that the model gives a phrase on its own. It is removed, since the sentence has its own.
_ENDING = re.compile(r"(?:(?<=[가-힣]{2})(?:의|을|를|은|는)|\\?(?:입니다|합니다))?[\s.,:;]*$")
_START_OF_WORD = re.compile(r"(?<!\w)(?<![가-힣]\()")
_REST_OF_WORD = re.compile(r"\\?(?P<ending>[가-힣]*)(?!\w)")
_AFTER_STEM = re.compile(rf"$|{PARTICLE.pattern}|[들하한할함합해했되된될됨됩됐]")
_KOREAN_AND = re.compile(r"(?<=[가-힣])(?:와|과|이?나) $")
_STOP = re.compile(r"[.:!?。]*$")
# In words; from this length on, an addition in brackets is better than a new draft of the whole sentence.
_LONG_SENTENCE = 12
_SYLLABLES_OF_STEM = 2
_LONGEST_TERM = 3  # words

ByModel = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Rewording:
    old_source: str
    phrases: tuple[tuple[str, str], ...]  # each an old phrase and its new one; either may be empty
    clause: Clause | None = None  # the clause that contains all the changes

    @property
    def questions(self) -> tuple[str, ...]:
        parts = (*(phrase for pair in self.phrases for phrase in pair), self.clause.source if self.clause else "")
        return self.old_source, *filter(None, parts)

    def apply(self, by_person: str, source: str, by_model: ByModel) -> str:
        """Tries each way of revising in turn, and falls back to the model's translation of the whole source."""
        if (fresh := by_model(source)) == source:
            return fresh
        literals = _literals(fresh), _literals(by_person) + _literals(source) - _literals(self.old_source)
        ways = [self._with_phrases(by_person, source, by_model), self._merged(by_person, fresh, by_model)]
        if self.clause:
            before, words, after = self.clause
            written = by_model(words).rstrip(".,;" if after else "") if words else ""
            ways.insert(len(ways) if words else 0, before + written + after)
        for text in ways:
            # The source's meaning has changed, so the old translation must not come back unchanged.
            if text and text != by_person and _literals(text) in literals and _is_balanced(text):
                return text
        return fresh

    def _with_phrases(self, text: str, source: str, by_model: ByModel) -> str | None:
        """Replaces the model's translation of each old phrase with that of the new one, if its place is clear."""
        swaps: Counter[tuple[str, str]] = Counter()
        added = ""
        for old, new in self.phrases:
            written = _bare(by_model(new)) if new else ""
            if old:
                swaps[old.strip(" ,") if _places(old.strip(" ,"), text) else _bare(by_model(old)), written] += 1
            elif len(source.split()) < _LONG_SENTENCE or len(new.split()) < 2:
                return None
            else:
                added += f" ({written.removeprefix('(').removesuffix(')')})"
        for (old, written), count in swaps.items():
            if len(places := _places(old, text)) != count:
                return None
            for place in reversed(places):
                text = _replaced(text, place, written, is_rst(tokenize(source)))
        stop = _STOP.findall(text)[0]
        return text.removesuffix(stop) + added + stop

    def _merged(self, by_person: str, fresh: str, by_model: ByModel) -> str | None:
        """A three-way merge of words. The person's are kept wherever the model's drafts of the two sources agree."""
        if "\n" in by_person + fresh:
            return None
        own, old, new = _words(by_person), _words(by_model(self.old_source)), _words(fresh)
        in_own, in_new = equal_places(_stems(old), _stems(own)), equal_places(_stems(old), _stems(new))
        # The model's draft is too unlike the person's text to locate changes in it.
        if 2 * len(in_own) < max(len(old), len(own)):
            return None
        shared = [(index, in_own[index], in_new[index]) for index in in_own if index in in_new]
        # A small model also rephrases what has not changed. Those differences are ignored.
        meant = [
            {stem for phrase in pair if phrase for stem in _stems(_words(by_model(phrase)))} for pair in self.phrases
        ]
        merged: list[str] = []
        carried: set[int] = set()
        for (o1, p1, n1), (o2, p2, n2) in pairwise([(-1, -1, -1), *shared, (len(old), len(own), len(new))]):
            differing = set(_stems(old[o1 + 1 : o2])) ^ set(_stems(new[n1 + 1 : n2]))
            here = {number for number, stems in enumerate(meant) if differing & stems}
            # Words that left the source must leave the translation too, so a removal counts only if it removes
            # something.
            carried |= {number for number in here if p2 > p1 + 1 or not self.phrases[number][0]}
            merged += (new[n1 + 1 : n2] if here else own[p1 + 1 : p2]) + own[p2 : p2 + 1]
        return " ".join(merged) if len(carried) == len(meant) else None


def _bare(phrase: str) -> str:
    return _ENDING.sub("", phrase, count=1).lstrip(" ,;").removeprefix(": ")


class _Place(NamedTuple):
    words: Token
    ending: str  # such as a particle
    end: int


def _places(phrase: str, text: str) -> list[_Place]:
    """Where the phrase occurs, other than in a longer word or as the English term in brackets after its translation."""
    places = []
    # A pattern with a range of Hangul takes milliseconds to compile, so the context is matched by fixed patterns.
    for found in re.finditer(" ?".join(map(re.escape, phrase.split())), text) if phrase.strip() else ():
        rest = _REST_OF_WORD.match(text, found.end())
        if rest and _START_OF_WORD.match(text, found.start()) and _AFTER_STEM.match(rest["ending"]):
            places.append(_Place(Token(found[0], *found.span()), rest["ending"], rest.end()))
    return places


def with_term(text: str, old: str, new: str) -> str:
    """Replaces `old` with `new` wherever it is a whole word, with or without a Korean ending."""
    tokens = tokenize(text)
    for place in reversed(_places(old, text)):
        if not any(token.is_literal and token.start <= place.words.start < token.end for token in tokens):
            text = _replaced(text, place, new, is_rst(tokens))
    return text


def changed_terms(before: str, after: str) -> Iterator[tuple[str, str]]:
    """The short phrases that a correction has replaced, each with its replacement and without a shared ending."""
    old, new = ([token.text for token in tokenize(text)] for text in (before, after))
    for change, start, end, new_start, new_end in matcher(old, new).get_opcodes():
        gone, come = old[start:end], new[new_start:new_end]
        if change == "replace" and max(len(gone), len(come)) <= _LONGEST_TERM and "".join(gone + come).isalpha():
            pairs = zip(gone, come, strict=True) if len(gone) == len(come) else [(" ".join(gone), " ".join(come))]
            yield from ((one, other) for one, other in starmap(_without_ending, pairs) if one != other)


def _without_ending(old: str, new: str) -> tuple[str, str]:
    def stems(words: str) -> dict[str, str]:
        cuts = (at for at in range(_SYLLABLES_OF_STEM, len(words) + 1) if _AFTER_STEM.match(words[at:]))
        return {neutral(words[at:]): words[:at] for at in cuts if words[at - 1] != " "}

    ours, theirs = stems(old), stems(new)
    return next(((stem, theirs[ending]) for ending, stem in ours.items() if ending in theirs), (old, new))


def _replaced(text: str, place: _Place, written: str, is_rst: bool) -> str:
    if written and (change := replacement(text, [place.words], tokenize(written), written, is_rst)):
        return changed(text, [change])
    before, after = text[: place.words.start], text[place.end :].lstrip(", ")
    # The particle moves to the list's previous item.
    if (joined := _KOREAN_AND.search(before)) and PARTICLE.match(place.ending):
        return before[: joined.start()] + agree(before[: joined.start()], place.ending) + text[place.end :]
    return before.rstrip() + after if _STOP.fullmatch(after) or after.startswith(")") else before + after


def _words(text: str) -> list[str]:
    """Split at the spaces outside protected spans."""
    spans: list[list[int]] = []
    for token in tokenize(text):
        if spans and spans[-1][1] == token.start:
            spans[-1][1] = token.end
        else:
            spans.append([token.start, token.end])
    return [text[start:end] for start, end in spans]


def _stems(words: list[str]) -> list[str]:
    """Roughly, the words without their Korean particles and endings."""
    bare = (word.strip(".,;") for word in words)
    return [
        word[:_SYLLABLES_OF_STEM] if re.match("[가-힣]", word) else re.sub(r"\\?[가-힣]+$", "", word) for word in bare
    ]


def _literals(text: str) -> Counter[str]:
    """A role's closing mark is normalised, because it gains the English term once the role's text is translated."""
    tokens = (token for token in tokenize(text) if token.is_literal or token.text in "{}[]<>")
    return Counter("`" if t.span and t.span.kind == "close" and t.text.endswith("`") else t.text for t in tokens)


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count('"') % 2 == 0
