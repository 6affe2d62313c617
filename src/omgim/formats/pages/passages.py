"""Pages of prose: the passages that are translated, and the blocks of whole lines that contain them.

A page format's parser has `passages(text, name)`, and `SYNTAX`, which says how their words are drafted.
"""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from omgim.formats.pages.plain import LINE, Span

_REST_OF_LINE = re.compile(r"[^\r\n]*")
_FENCE = re.compile(r"[ \t>]*(`{3,}(?=[^`]*$)|~{3,})")
_UNDERLINE = re.compile(r"(?:\r\n?|\n)[ \t>]*(?:=+|-+)[ \t]*(?![^\r\n])")


@dataclass(frozen=True)
class Passage:
    lines: list[Span]
    kind: str = ""  # the tag that it would have in HTML
    references: Container[str] = ()  # the link labels that the page defines
    unplaced: str | None = None  # its text, if its position could not be found; `lines` is then one empty span
    # Its line breaks must be kept, because something such as a cue's times lies between the lines.
    is_rigid: bool = False

    def words(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.lines)


@dataclass
class Block:
    """The lines of a paragraph, a heading or a table's row, or of code up to the next blank line outside a fence."""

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
        if passage.kind in ("h1", "h2") and "#" not in text[blocks[-1].start : passage.lines[0][0]]:
            blocks[-1].end = _end_of(_UNDERLINE, text, blocks[-1].end)
        blocks[-1].passages.append(passage)
    return [*blocks, *_between(text, blocks[-1].end if blocks else 0, len(text))]


def _between(text: str, start: int, end: int) -> Iterator[Block]:
    block, fence = None, ""
    for line in () if text[start:end].isspace() else LINE.finditer(text, start, end):
        if line[0].strip():
            block = Block(block.start if block else line.start(), line.start() + len(line[0].rstrip("\r\n")))
            mark = _FENCE.match(line[0])
            if mark and not fence:
                fence = mark[1]
            elif mark and mark[1].startswith(fence):
                fence = ""
        elif block and not fence:
            yield block
            block = None
    if block:
        yield block


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
