"""Taking a text apart into what is translated and what is copied."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from omgim.text.plural_bars import plural_forms
from omgim.text.protection import Protected, family_of, protect
from omgim.text.sentences import sentence_ranges
from omgim.text.span import Span

Segment = str | Protected
"""A string is copied to the output as it is."""

# Where to cut a long sentence, best first: after a clause, after a comma, between words, between characters.
_CUTS = [re.compile(cut) for cut in (r"(?:[;:]|\s[–—-]{1,3})(?=\s)|[；：]", r",(?=\s)|[，、]", r"\S(?=\s)", r"(?s:.)")]


def segment(text: str, spans: list[Span]) -> list[Segment]:
    """The masked sentences of `text`, and the gaps around them. The spans' positions are changed in place."""
    ranges = sentence_ranges(text, spans)
    if forms := plural_forms(text, spans):
        return _take_apart(text, _within(spans, forms), list(_overlaps(ranges, forms)))
    if not spans and ranges == [(0, len(text))]:
        return [protect(text, spans)]
    return _take_apart(text, spans, ranges)


def _overlaps(ranges: Sequence[tuple[int, int]], others: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    one = other = 0
    while one < len(ranges) and other < len(others):
        start, end = max(ranges[one][0], others[other][0]), min(ranges[one][1], others[other][1])
        if start < end:
            yield start, end
        one, other = (one + 1, other) if ranges[one][1] == end else (one, other + 1)


def _within(spans: list[Span], ranges: Sequence[tuple[int, int]]) -> list[Span]:
    starts = {start for start, _ in _overlaps([(span.start, span.end) for span in spans], ranges)}
    return [span for span in spans if span.start in starts]


def halve(sentence: Protected) -> list[Segment] | None:
    """Cut a sentence at the best place near its middle; `None` if there is no place at all."""
    text, spans = sentence.source, list(sentence.spans.values())
    within_span, within_pair = bytearray(len(text)), bytearray(len(text))
    for span in spans:
        within_span[span.start + 1 : span.end] = b"\1" * (span.end - span.start - 1)
        if span.partner and span.kind == "open":
            within_pair[span.start + 1 : span.partner.end] = b"\1" * (span.partner.end - span.start - 1)
    middle, margin = len(text) // 2, len(text) // 6
    searches = [(cut, within_pair, margin) for cut in _CUTS[:3]] + [(cut, within_span, 0) for cut in _CUTS[2:]]
    for cut, forbidden, edge in searches:
        places = (match.end() for match in cut.finditer(text))
        allowed = [at for at in places if edge < at < len(text) - edge and not (within_span[at] or forbidden[at])]
        if allowed:
            at = min(allowed, key=lambda at: abs(at - middle))
            return _take_apart(text, spans, [(0, at), (at, len(text))])
    return None


def _take_apart(text: str, spans: list[Span], ranges: Sequence[tuple[int, int]]) -> list[Segment]:
    sentences = list(_sentences(text, spans, ranges))
    kept = {span.start for _, _, own in sentences for span in own}
    # A closer's text may differ from the source's: it can spell out a link's target.
    copied = iter([span for span in spans if span.start not in kept])
    waiting = next(copied, None)
    segments: list[Segment] = []
    position = 0
    for start, end, own in [*sentences, (len(text), len(text), [])]:
        gap = []
        while waiting and waiting.start < start:
            gap += [text[position : waiting.start], waiting.text]
            position, waiting = waiting.end, next(copied, None)
        if copy := "".join(gap) + text[position:start]:
            segments.append(copy)
        if start < end:
            for span in own if start else ():
                span.start, span.end = span.start - start, span.end - start
            segments.append(protect(text[start:end], own))
        position = end
    return segments


def _sentences(
    text: str, spans: list[Span], ranges: Sequence[tuple[int, int]]
) -> Iterator[tuple[int, int, list[Span]]]:
    """Each range with its spans. A range is also cut at half a pair, which a model could not keep in place."""
    index = 0
    for start, end in ranges:
        first = index
        while index < len(spans) and spans[index].start < end:
            index += 1
        own = spans[first:index]
        halves = [n for n, span in enumerate(own) if span.partner and not start <= span.partner.start < end]
        for before, after in pairwise([-1, *halves, len(own)]):
            piece_start = own[before].end if before >= 0 else start
            piece_end = own[after].start if after < len(own) else end
            piece = _peeled(text, piece_start, piece_end, own[before + 1 : after])
            if piece[0] < piece[1]:
                yield piece


def _peeled(text: str, start: int, end: int, spans: list[Span]) -> tuple[int, int, list[Span]]:
    """Leave out the white space, the markup around the whole and the ornaments at either end."""
    first, last = 0, len(spans) - 1
    while True:
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1].isspace():
            end -= 1
        if first > last:
            break
        left, right = spans[first], spans[last]
        at_start, at_end = left.start == start, right.end == end
        if at_start and at_end and left.partner is right and left.style != "rst" and family_of(text, left) != "E":
            start, end, first, last = left.end, right.start, first + 1, last - 1
        elif at_start and left.style == "ornament" and not _is_subject(text, left):
            start, first = left.end, first + 1
        elif at_end and right.style == "ornament":
            end, last = right.start, last - 1
        else:
            break
    return start, end, spans[first : last + 1]


def _is_subject(text: str, ornament: Span) -> bool:
    """Whether the ornament is the subject of the sentence, as the emoji is in "🐍 is our logo"."""
    return not ornament.text.isascii() and text[ornament.end : ornament.end + 2].strip()[:1].islower()
