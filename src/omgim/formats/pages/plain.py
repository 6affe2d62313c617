"""Plain text: where its lines are, and which of them are one wrapped paragraph."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FINISHED = re.compile(r"[.!?:。！？…♪][\"'”’)\]*_]*$")
_LIST_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t]+(?=\S)")
_WRAP_WIDTHS = range(40, 121)


def line_spans(text: str) -> list[Span]:
    """Where each line's text is, without the whitespace around it. A blank line has an empty span."""
    return [stripped(text, *line.span()) for line in LINE.finditer(text)]


def stripped(text: str, start: int, end: int) -> Span:
    rest = text[start:end].lstrip()
    return (end - len(rest), end - len(rest) + len(rest.rstrip())) if rest else (start, start)


def is_finished(line: str) -> bool:
    return _FINISHED.search(line[-20:]) is not None


def without_list_marker(line: str) -> str:
    line = line.strip()
    return line[marker.end() :] if (marker := _LIST_MARKER.match(line)) else line


def paragraphs(text: str) -> Iterator[list[Span]]:
    """The lines of plain text, grouped where they are clearly wrapped prose. List markers are left out."""
    block: list[Span] = []
    for start, end in [*line_spans(text), (0, 0)]:
        marker = _LIST_MARKER.match(text, start, end)
        if block and (marker or start == end):
            yield from _grouped(text, block)
            block = []
        if start < end:
            block.append((marker.end() if marker else start, end))


def _grouped(text: str, block: list[Span]) -> Iterator[list[Span]]:
    """Joins lines only on good evidence, since a file with one sentence on each line must stay aligned."""
    lines = [text[start:end] for start, end in block]
    width = max(map(len, lines))
    cut = [not is_finished(line) and _is_full(line, following, width) for line, following in pairwise(lines)]
    continued = sum(is_cut and not line[0].isupper() for is_cut, line in zip(cut, lines[1:], strict=True))
    is_wrapped = width in _WRAP_WIDTHS and is_finished(lines[-1]) and 2 * continued >= sum(cut)
    group: list[Span] = []
    for span, is_cut in zip(block, [*cut, False], strict=True):
        group.append(span)
        if not (is_wrapped and is_cut):
            yield group
            group = []


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.split()[0]) > 0.8 * width and "\t" not in line
