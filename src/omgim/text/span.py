"""A part of a text that translation must not touch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["code", "word", "number", "open", "close"]
# What decides how a span joins the text around it. "star" is emphasis, which Markdown and reStructuredText share.
Style = Literal[
    "plain", "rst", "markdown", "star", "field", "link", "interval", "unknown", "url", "tag", "ornament", "term"
]

_UNSEEN = re.compile(r"^:[\w:.+-]+:(?=`)| ?<[^<>]+>(?=`)|</?\w[^<>]*>|\]\(.*")


@dataclass(slots=True)
class Span:
    """`text` is what the output must hold. The text between an "open" and its "close" is translated."""

    start: int
    end: int
    text: str
    kind: Kind
    style: Style = "plain"
    partner: "Span | None" = field(default=None, repr=False, compare=False)
    is_new: bool = False  # a word that is kept only because the model does not know it

    @property
    def shown(self) -> str:
        """The text that a reader sees, without the markup."""
        return _UNSEEN.sub("", self.text[-300:]).strip("`*") if self.style != "plain" else self.text


def united(text: str, spans: list[Span], more: Sequence[Span]) -> list[Span]:
    """Both lists as one, in order. Overlapping spans are merged, and a merged span's partner becomes a lone span."""
    if not more:
        return spans
    kept: list[Span] = []
    for span in sorted([*spans, *more], key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
        elif span.end > kept[-1].end:
            kept[-1] = Span(kept[-1].start, span.end, text[kept[-1].start : span.end], "code", more[0].style)
    whole = set(map(id, kept))
    return [
        Span(span.start, span.end, text[span.start : span.end], "code", span.style)
        if span.partner and id(span.partner) not in whole
        else span
        for span in kept
    ]


def blanked(text: str, spans: Sequence[Span]) -> str:
    """The text with spaces in place of the spans."""
    parts, position = [], 0
    for span in spans:
        parts += [text[position : span.start], " " * (span.end - span.start)]
        position = span.end
    return "".join(parts) + text[position:]
