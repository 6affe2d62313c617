"""Finding the sentence in a memory that is most like a new one, in time that does not grow with the memory."""

from collections import Counter
from collections.abc import Iterable

from omgim.memory.placeholders import stretches
from omgim.memory.tokens import skeleton, tokenize
from omgim.text.sequences import similarity

LEAST_SIMILARITY = 0.8  # below it, a fresh draft is better
_RAREST_WORDS = 4  # how many of the new sentence's rarest words are looked up
_MOST_POSTINGS = 100
_MOST_COMPARED = 5


class NearMatches:
    def __init__(self, sources: Iterable[str]) -> None:
        self._sources: dict[tuple[str, ...], str] = {}
        self._by_words: dict[tuple[str, ...], str] = {}
        self._wordings: list[tuple[str, ...]] = []
        self._postings: dict[str, list[int]] = {}
        for source in sources:
            self.add(source)

    def add(self, source: str, wins: bool = False) -> None:
        """With `wins`, it replaces an earlier sentence that differs only in its literals."""
        wording = skeleton(tokenize(source))
        if wording not in self._sources:
            for word in dict.fromkeys(filter(str.isalpha, wording)):
                self._postings.setdefault(word, []).append(len(self._wordings))
            self._wordings.append(wording)
        if wins or wording not in self._sources:
            self._sources[wording] = source
        if wins or _words(wording) not in self._by_words:
            self._by_words[_words(wording)] = source

    def nearest(self, sentence: str) -> str | None:
        """The most similar sentence, if any is close enough. Differences in literals do not count."""
        wording = skeleton(tokenize(sentence))
        postings = sorted((self._postings[word] for word in dict.fromkeys(wording) if word in self._postings), key=len)
        if not postings:
            return None
        if wording in self._sources:
            return self._sources[wording]
        # In a short text, one extra placeholder would lower the similarity too much, so the words alone are tried
        # first.
        if (same := self._by_words.get(_words(wording))) and (stretches(same, sentence) or stretches(sentence, same)):
            return same
        shared = Counter(number for numbers in postings[:_RAREST_WORDS] for number in numbers[:_MOST_POSTINGS])
        candidates = (self._wordings[number] for number, _ in shared.most_common(_MOST_COMPARED))
        score, best = max((similarity(other, wording), other) for other in candidates)
        return self._sources[best] if score >= LEAST_SIMILARITY else None


def _words(wording: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in wording if word[:1].isalnum())
