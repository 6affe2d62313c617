"""Text that is wrapped over lines: translated as one paragraph, then laid out over the same line breaks."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from omgim.documents.drafts import Draft, Edit
from omgim.formats.pages.plain import Span

# No break inside markup, and none before a character that could open a list, a heading or a cue.
_BREAK_PLACE = regex.compile(
    r"(?<!`)(`++)[^`]{1,500}\1|<[^<>]{1,500}>|\{[^{}]{1,200}\}|\]\([^()]{1,500}\)|[!\[]\[[^\[\]]{1,200}\]"
    r"|(?P<space>(?<=[^\s\\]) (?=[^\W\d_]))"
)


def line_edits(text: str, lines: Sequence[Span], translate: Callable[[str], Draft]) -> Iterator[Edit]:
    """Translates the lines as one text. What lies between them, such as indentation or `> `, is used again."""
    draft = translate(" ".join(text[start:end] for start, end in lines))
    if not draft.is_written:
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
