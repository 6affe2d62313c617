"""A text as words, signs and protected spans, for comparing two versions of it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from omgim.text.spans import Span, find_spans

_CJK = "\u2e80-\ud7ff"
# A Korean particle is a separate token from the Latin word that it touches.
_WORD_OR_SIGN = re.compile(rf"[^\W{_CJK}]+(?:['’][a-z]+)?|[{_CJK}]+|\S")


class Token(NamedTuple):
    text: str
    start: int
    end: int
    span: Span | None = None

    @property
    def is_literal(self) -> bool:
        return self.span is not None or self.text == "#"  # the number in a branch of an ICU plural


Run = Sequence[Token]


@lru_cache(maxsize=256)  # a revision tokenizes the same few texts many times
def tokenize(text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    position = 0
    for span in find_spans(text):
        if span.start < position:
            continue
        tokens += _plain(text, position, span.start)
        position = span.end
        if span.text == "*" and span.partner and text[span.end : span.partner.start].isidentifier():
            position = span.partner.end  # *name* is an argument's name, and so one literal
            span = Span(span.start, position, text[span.start : position], "word", "star")
        tokens.append(Token(text[span.start : position], span.start, position, span))
    return *tokens, *_plain(text, position, len(text))


def _plain(text: str, start: int, end: int) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _WORD_OR_SIGN.finditer(text, start, end)]


def skeleton(tokens: Run) -> tuple[str, ...]:
    """The wording, with an empty string for each literal."""
    return tuple("" if token.is_literal else token.text.lower() for token in tokens)
