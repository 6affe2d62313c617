"""Pages of prose: the passages that are translated, and the blocks of whole lines in which they stand.

A page format's parser has `passages(text, name)`.
"""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from omgim.formats.pages.plain import Span

_REST_OF_LINE = re.compile(r"[^\r\n]*")
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")


@dataclass(frozen=True)
class Passage:
    lines: list[Span]
    kind: str = ""  # the tag that it would have in HTML
    references: Container[str] = ()  # the link labels that the page defines
    unplaced: str | None = None  # its text, if that could not be found in the page; its one line is then empty

    def words(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.lines)


@dataclass
class Block:
    """The lines of a paragraph, a heading or a table's row; or all that lies between two such, like code."""

    start: int
    end: int  # of its last line, before the line break
    passages: list[Passage] = field(default_factory=list)


def blocks_of(text: str, passages: Iterable[Passage]) -> list[Block]:
    """Only blank lines lie between the blocks."""
    blocks: list[Block] = []
    for passage in passages:
        start, end, done = passage.lines[0][0], passage.lines[-1][1], blocks[-1].end if blocks else 0
        if not blocks or start > done:
            start = max(text.rfind("\n", done, start), text.rfind("\r", done, start), done - 1) + 1
            blocks += [*_between(text, done, start), Block(start, start)]
        if end > blocks[-1].end:
            blocks[-1].end = _end_of(_REST_OF_LINE, text, end)
        blocks[-1].passages.append(passage)
    return blocks + _between(text, blocks[-1].end if blocks else 0, len(text))


def _between(text: str, start: int, end: int) -> list[Block]:
    if not (content := text[start:end].rstrip()):
        return []
    return [Block(_end_of(_BLANK_LINES, text, start), _end_of(_REST_OF_LINE, text, start + len(content)))]


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
