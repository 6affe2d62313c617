"""Text that is wrapped over lines: translated as one paragraph, then laid out over the same line breaks."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from omgim.formats.drafts import Draft, Edit

Span = tuple[int, int]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FINISHED = re.compile(r"[.!?:。！？…♪][\"'”’)\]*_]*$")
_LIST_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t]+(?=\S)")
_WRAP_WIDTHS = range(40, 121)
# No break inside markup, and none before a character that could open a list, a heading or a cue.
_BREAK_PLACE = re.compile(
    r"(?<!`)(`++)[^`]{1,500}\1|<[^<>]{1,500}>|\{[^{}]{1,200}\}|\]\([^()]{1,500}\)|(?P<space>(?<=[^\s\\]) (?=[^\W\d_]))"
)


def line_spans(text: str) -> list[Span]:
    """Where each line's text is, without the whitespace around it. A blank line has an empty span."""
    return [stripped(text, *line.span()) for line in _LINE.finditer(text)]


def stripped(text: str, start: int, end: int) -> Span:
    rest = text[start:end].lstrip()
    return (end - len(rest), end - len(rest) + len(rest.rstrip())) if rest else (start, start)


def is_finished(line: str) -> bool:
    return _FINISHED.search(line[-20:]) is not None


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
    """Files with one sentence a line must stay aligned, so lines are joined only on good evidence."""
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


def line_edits(text: str, lines: Sequence[Span], translate: Callable[[str], Draft]) -> Iterator[Edit]:
    """Translates the lines as one text. What lies between them, such as indentation or `> `, is used again."""
    draft = translate(" ".join(text[start:end] for start, end in lines))
    if draft.origin == "kept":
        yield Edit(lines[0][0], lines[0][0], "", draft)
        return
    breaks = [text[end:start] for (_, end), (start, _) in pairwise(lines)]
    pieces = share_out(draft.text, [end - start for start, end in lines])
    if any(gap.strip(" \t\r\n>") for gap in breaks[len(pieces) - 1 :]):
        # Too few words to go round, and the gaps hold something that must stay, such as a cue's times.
        for line in lines:
            yield from line_edits(text, [line], translate)
        return
    wrapped = pieces[0] + "".join(gap + piece for gap, piece in zip(breaks, pieces[1:], strict=False))
    yield Edit(lines[0][0], lines[-1][1], wrapped, draft)


def share_out(text: str, weights: Sequence[int]) -> list[str]:
    """Cuts text at spaces into pieces in proportion to the weights; into fewer if it has too few spaces."""
    if len(weights) == 1:
        return [text]
    places = [match.start() for match in _BREAK_PLACE.finditer(text) if match["space"]]
    weights = weights[: len(places) + 1]
    total = sum(weights)
    pieces, position, first_free = [], 0, 0
    for done, reached in enumerate(accumulate(weights[:-1]), 1):
        ideal = len(text) * reached / total
        last_free = len(places) - (len(weights) - done)
        index = bisect_left(places, ideal, first_free, last_free)
        if index > first_free and ideal - places[index - 1] < places[index] - ideal:
            index -= 1
        pieces.append(text[position : places[index]])
        position, first_free = places[index] + 1, index + 1
    return [*pieces, text[position:]]
