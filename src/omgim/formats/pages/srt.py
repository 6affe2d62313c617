"""SubRip subtitles: where the spoken words are, and which lines and cues make one sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from omgim.errors import InputError
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.plain import Span, is_finished, line_spans
from omgim.text.normalize import has_letters

SYNTAX = "srt"
_MOST_LINES_JOINED = 6  # words that move further than this would be shown long before or after they are spoken
_TIMES = re.compile(r"\d+:\d\d?(?::\d\d?)?(?:[,.:]\d+)?\s*-->\s*\d+:\d")
OVERRIDE = re.compile(r"\{\\[^{}]*\}")
_STYLE = r"</?[a-zA-Z][^<>]*>|\{\\[^{}]*\}"
_LEAD = re.compile(rf"(?:{_STYLE}|(?P<speaker>[-–—](?!\d)|>>)|[♪♫\s])*")
_TRAIL = re.compile(r"(?:</[a-zA-Z]+>|[♪♫\s]){1,20}$")
_TAG = re.compile(r"<(/?)[a-zA-Z][^<>]*>")


@dataclass(frozen=True)
class SpokenLine:
    span: Span
    cue: int
    has_own_speaker: bool


def passages(text: str, name: str) -> list[Passage]:
    return join_sentences(text, _spoken_lines(text, name))


def join_sentences(text: str, lines: Iterable[SpokenLine]) -> list[Passage]:
    groups: list[list[SpokenLine]] = []
    for line in lines:
        if not groups or not _continues(text, groups[-1], line):
            groups.append([])
        groups[-1].append(line)
    return [Passage([line.span for line in group], is_rigid=group[0].cue != group[-1].cue) for group in groups]


def _spoken_lines(text: str, name: str) -> Iterator[SpokenLine]:
    spans = [span for span in line_spans(text) if span[0] < span[1]]
    cue = 0
    for index, (start, end) in enumerate(spans):
        if _TIMES.match(text, start, end):
            cue += 1
        elif cue and (line := spoken_line(text, start, end, cue)):
            yield line
        elif not cue and index > 1:
            break
    if spans and not cue:
        raise InputError(
            f"{name}: does not start with a cue such as `00:00:01,000 --> 00:00:03,200`, so it is not SubRip. "
            "If it is plain text, name it .txt."
        )


def spoken_line(text: str, start: int, end: int, cue: int, has_own_speaker: bool = False) -> SpokenLine | None:
    """The words of a line, if it has any, without the styling around them."""
    if not has_letters(_TAG.sub("", OVERRIDE.sub("", text[start:end]))):
        return None
    lead = _LEAD.match(text, start, end)
    assert lead  # the pattern also matches the empty string
    trail = _TRAIL.search(text, lead.end(), end)
    words_start, words_end = lead.end(), trail.start() if trail else end
    if _TAG.search(text, words_start, words_end):
        # Styling on single words has to move with them, so both its tags stay in the text.
        first_tag = _TAG.search(text, start, words_start)
        words_start, words_end = first_tag.start() if first_tag else words_start, end
    return SpokenLine((words_start, words_end), cue, has_own_speaker or bool(lead["speaker"]))


def _continues(text: str, group: list[SpokenLine], line: SpokenLine) -> bool:
    last = group[-1]
    before, after = text[slice(*last.span)], text[slice(*line.span)]
    if line.has_own_speaker or is_finished(before) or before.endswith((")", "]")) or len(group) >= _MOST_LINES_JOINED:
        return False
    if line.cue == last.cue:
        return True
    is_plain = not _TAG.search(text, group[0].span[0], line.span[1]) and "♪" not in text[last.span[1] : line.span[0]]
    return line.cue == last.cue + 1 and after[0].islower() and is_plain
