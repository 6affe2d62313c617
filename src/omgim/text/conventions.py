"""What a project's translators copy and what they translate, and the patterns that its owner protects."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import regex

from omgim.storage.run_info import StoredConventions
from omgim.text.span import Span, blanked, united
from omgim.text.spans import find_spans
from omgim.text.user_patterns import checked, find_matches

_LATIN = r"A-Za-zÀ-ÖØ-öø-ɏ"
_IN_BRACKETS = rf"(?:[A-Z][a-z]++(?: [A-Z][a-z]++){{1,2}}|[{_LATIN}]++)"  # [name] or [First Name]
# A word, with the brackets around it if they could make a placeholder of it. "don't" and "café1" hold no word.
_WORD = regex.compile(
    rf"\[{_IN_BRACKETS}\]|«{_IN_BRACKETS}»|‹{_IN_BRACKETS}›"
    rf"|(?<![{_LATIN}\d]|\w['’])[{_LATIN}]{{2,40}}+(?![{_LATIN}\d]|['’]t)"
)
_ACRONYM = regex.compile(r"([A-Z]{2,})s?")
_ALWAYS = 0.9
_MOST_CHARACTERS = 1_000_000  # of source text to learn from, as this time counts against a run's limit
_FEWEST_PAIRS = 2  # one pair proves little, and a word that only one pair has may be private


@dataclass(frozen=True)
class Conventions:
    patterns: tuple[str, ...] = ()
    copied: frozenset[str] = frozenset()
    translated: frozenset[str] = frozenset()  # lists only the words that would otherwise be protected

    @classmethod
    def from_stored(cls, stored: StoredConventions | None) -> "Conventions":
        stored = stored or {}
        words = (frozenset(text.split()) for text in (stored.get("copied", ""), stored.get("translated", "")))
        return cls(tuple(stored.get("patterns", ())), *words)

    def stored(self) -> StoredConventions:
        copied, translated = (" ".join(sorted(words)) for words in (self.copied, self.translated))
        return {"patterns": list(self.patterns), "copied": copied, "translated": translated}

    def with_patterns(self, patterns: Iterable[str]) -> "Conventions":
        return Conventions(
            tuple(dict.fromkeys([*self.patterns, *map(checked, patterns)])), self.copied, self.translated
        )

    def find_spans(self, text: str) -> list[Span]:
        """The text's spans, including the patterns' matches but not the unusual tokens that the project translates."""
        spans = find_spans(text)
        if self.translated and spans:
            spans = [span for span in spans if span.style != "unknown" or span.text not in self.translated]
        return united(text, spans, list(find_matches(self.patterns, text))) if self.patterns else spans


def words_outside(text: str, spans: Sequence[Span]) -> Iterator["regex.Match[str]"]:
    return _WORD.finditer(blanked(text, spans) if spans else text)


def acronym_in(word: str) -> str | None:
    """`URL` for `URL` and `URLs`."""
    return match[1] if word[1].isupper() and (match := _ACRONYM.fullmatch(word)) else None


def times_in(word: str, text: str) -> int:
    """How often the word occurs in the text, spelled exactly so. A particle or a plural's s may follow it."""
    count, at = 0, text.find(word)
    while at >= 0:
        end = at + len(word)
        neighbours = text[at - 1 : at], text[end : end + 2].removeprefix("s")[:1]
        count += not any(letter.isalpha() and letter <= "ɏ" for letter in neighbours) or not word[0].isalpha()
        at = text.find(word, end)
    return count


class _Evidence:
    """How often each word of the sources comes up, and how often its translation has it too."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.seen: Counter[str] = Counter()
        self._copied: Counter[str] = Counter()
        self._alone: set[str] = set()
        for source, target in pairs:
            if source != target:  # an equal target may simply be untranslated
                self._add(source, target)

    def _add(self, source: str, target: str) -> None:
        spans = find_spans(source)
        words = {acronym_in(word[0]) or word[0] for word in words_outside(source, spans)}
        words.update(span.text for span in spans if span.style == "unknown")
        words = {word for word in words if word.split() == [word]}
        self.seen.update(words)
        if copied := [word for word in words if word in target]:
            # A link's target may spell out a word that its title translates.
            prose = blanked(target, find_spans(target))
            self._copied.update(word for word in copied if times_in(word, prose if word.isalpha() else target))
        if len(source) <= 8 and source.isupper():  # a label such as OK occurs only once in a catalog, so once is enough
            self._alone |= words

    def copied(self) -> set[str]:
        """The words that are nearly always copied. Other tokens are protected anyway, and one might be a secret key."""
        often = (word for word, count in self._copied.items() if count >= max(_FEWEST_PAIRS, _ALWAYS * self.seen[word]))
        return set(filter(str.isalpha, often))

    def translated(self) -> set[str]:
        proven = (word for word, count in self.seen.items() if count >= _FEWEST_PAIRS or word in self._alone)
        return {word for word in proven if 2 * self._copied[word] < self.seen[word]}

    def ever_changed(self) -> set[str]:
        return {word for word, count in self.seen.items() if self._copied[word] < _ALWAYS * count}

    def mostly_copied(self) -> set[str]:
        return {word for word, count in self._copied.items() if 2 * count > self.seen[word]}


def learn_conventions(pairs: Sequence[tuple[str, str]], earlier: Conventions) -> Conventions:
    """`earlier` are the base model's conventions. They are kept wherever the pairs do not contradict them."""
    share = sum(len(source) for source, _ in pairs) / _MOST_CHARACTERS
    evidence = _Evidence(pairs if share <= 1 else Random(0).sample(pairs, int(len(pairs) / share)))
    copied = earlier.copied - evidence.ever_changed() | evidence.copied()
    # An ordinary word is left to the model once it has been met often enough, and needs no entry.
    at_risk = {word for word in evidence.translated() if word.isupper() or not word.isalpha()}
    return Conventions(earlier.patterns, copied, (earlier.translated - evidence.mostly_copied() | at_risk) - copied)
