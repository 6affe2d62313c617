"""Wrapped text is translated as one paragraph, and then laid out over the same line breaks."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex

from omgim.formats.edits import Edit
from omgim.formats.pages.plain import Span

# No break inside markup, and none before a character that could open a list, a heading or a cue.
_BREAK_PLACE = regex.compile(
    r"(?<!`)(`++)[^`]{1,500}\1|<[^<>]{1,500}>|\{[^{}]{1,200}\}|\]\([^()]{1,500}\)|[!\[]\[[^\[\]]{1,200}\]"
    r"|(?P<space>(?<=[^\s\\]) (?=[^\W\d_]))"
)


def rewrapped(text: str, lines: Sequence[Span], words: str) -> Edit:
    """Replaces these lines with the words, and reuses what lies between the lines, such as indentation or `> `."""
    breaks = [text[end:start] for (_, end), (start, _) in pairwise(lines)]
    is_cut = words.count("\n") == len(breaks)
    pieces = words.split("\n") if is_cut else share_out(words, [end - start for start, end in lines])
    while any(gap.strip(" \t\r\n>") for gap in breaks[len(pieces) - 1 :]):  # a cue must not be left empty
        pieces.append("…")
    wrapped = pieces[0] + "".join(gap + piece for gap, piece in zip(breaks, pieces[1:], strict=False))
    return Edit(lines[0][0], lines[-1][1], wrapped)


def share_out(text: str, weights: Sequence[int]) -> list[str]:
    """Cuts text at spaces into pieces in proportion to the weights. With too few spaces, there are fewer pieces."""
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
