"""Separating Korean nouns from their particles and endings, so that a term always has the same pieces."""

import re
from collections.abc import Iterable
from functools import cache

_HANGUL = re.compile("[가-힣]{2,}")
_AFTER_A_NOUN = ("J", "XS", "VC")  # MeCab's tags for particles, for suffixes such as 하다, and for the copula


def with_nouns_apart(texts: Iterable[str]) -> list[str]:
    """Puts a line break after each such noun, so that no piece is learned across it. Other text is unchanged."""
    import mecab_ko

    tagger = mecab_ko.Tagger()

    @cache
    def parted(word: str) -> str:
        text, follows_noun = "", False
        for line in tagger.parse(word).splitlines()[:-1]:
            morpheme, tag = line.split("\t", 1)
            text += f"\n{morpheme}" if follows_noun and tag.startswith(_AFTER_A_NOUN) else morpheme
            follows_noun = tag.startswith("N")
        return text

    return [_HANGUL.sub(lambda word: parted(word[0]), text) for text in texts]
