"""The words of a source, and the terms by which they are looked up."""

from functools import lru_cache
from zlib import crc32

import regex

# Where a script leaves no spaces, each character counts as a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = regex.compile(rf"(?V1)⟦[^⟦⟧]*⟧|({_UNSPACED}|[[\p{{L}}\p{{M}}]--{_UNSPACED}]+)")
_ENDING = regex.compile(r"(?<=...)(?:ings?|ie[sd]|e[sd]|(?<!s)s|e|y)$")
LENGTH_BITS = 4


def words_of(text: str) -> list[str]:
    """Those outside masks."""
    return [word for word in _WORD.findall(text) if word]


@lru_cache(50_000)
def term_of(word: str) -> int:
    """A hash of the word without its case and its ending. The low bits hold its length."""
    stem = _ENDING.sub("", word.casefold(), count=1).encode(errors="replace")
    return crc32(stem) << LENGTH_BITS | min(len(stem), (1 << LENGTH_BITS) - 1)


def terms_of(text: str) -> list[int]:
    return list(map(term_of, words_of(text)))
