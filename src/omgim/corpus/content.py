"""What the cells of a column say about it, for when its name says nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

from omgim.text.languages import primary_language, script_share
from omgim.text.normalize import has_letters

_CLEAR_LEAD = 0.2
_IDENTIFIER = re.compile(r"\w+[._:/#-]\S*\w|[A-Za-z]*\d\S*", re.ASCII)
# Words that are frequent in English and rare in other languages of the same alphabet.
_ENGLISH_WORD = re.compile(
    r"\b(?:the|and|with|you|your|this|that|it|are|she|they|what|have|not|from|please|of|to)\b", re.IGNORECASE
)
_FEWEST_TO_JUDGE = 3


class Column:
    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = [cell.strip()[:300] for cell in cells if cell.strip()]
        self._fits: dict[str, float] = {}

    @cached_property
    def has_words(self) -> bool:
        return 2 * sum(map(has_letters, self.cells)) >= max(len(self.cells), 1)

    @cached_property
    def looks_like_bookkeeping(self) -> bool:
        """Whether it holds keys, paths, credits or categories, rather than sentences."""
        if 2 * sum(_IDENTIFIER.fullmatch(cell) is not None for cell in self.cells) > len(self.cells):
            return True
        if len(self.cells) < _FEWEST_TO_JUDGE:
            return False
        openings = Counter(cell.split()[0] for cell in self.cells)
        return max(openings.values()) > 0.9 * len(self.cells) or 3 * len(set(self.cells)) <= len(self.cells)

    @cached_property
    def english_share(self) -> float:
        if len(self.cells) < _FEWEST_TO_JUDGE:
            return 0.0
        return fmean(_ENGLISH_WORD.search(cell) is not None for cell in self.cells)

    def script_fit(self, lang: str) -> float:
        """The share of letters in the language's script, from 0 to 1. It is 1 if that cannot be told."""
        if lang not in self._fits:
            shares = [share for cell in self.cells if (share := script_share(cell, lang)) is not None]
            self._fits[lang] = fmean(shares) if shares else 1.0
        return self._fits[lang]


def script_fit(source: Column, target: Column, languages: tuple[str, str]) -> float:
    return source.script_fit(languages[0]) + target.script_fit(languages[1])


def english_fit(source: Column, target: Column, languages: tuple[str, str]) -> float:
    """Tells English from another language in the Latin alphabet."""
    signs = [1 if primary_language(lang) == "en" else -1 for lang in languages]
    return signs[0] * source.english_share + signs[1] * target.english_share if 1 in signs else 0.0


def are_swapped(source: Column, target: Column, languages: tuple[str, str], by_words: bool = False) -> bool:
    """Whether the source clearly holds the target's language and the other way round."""
    if not source.has_words or not target.has_words:
        return False
    lead = script_fit(target, source, languages) - script_fit(source, target, languages)
    if by_words and abs(lead) < _CLEAR_LEAD:
        return english_fit(target, source, languages) - english_fit(source, target, languages) > 3 * _CLEAR_LEAD
    return lead > 2 * _CLEAR_LEAD
