"""WebVTT subtitles: finding the spoken words, without notes, styles, identifiers and voice tags."""

import re
from collections.abc import Iterator

from omgim.errors import InputError
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.plain import line_spans
from omgim.formats.pages.srt import SpokenLine, join_sentences, spoken_line

SYNTAX = "vtt"
_SIGNATURE = re.compile(r"\s*WEBVTT(?!\S)")
_VOICE = re.compile(r"<v[ .][^<>]*>\s*")


def passages(text: str, name: str) -> list[Passage]:
    if not _SIGNATURE.match(text):
        raise InputError(
            f"{name}, line 1: does not start with WEBVTT. Add that line, or if it is SubRip, name it .srt."
        )
    return join_sentences(text, _spoken_lines(text))


def _spoken_lines(text: str) -> Iterator[SpokenLine]:
    cue, in_cue = 0, False
    for start, end in line_spans(text):
        if start == end:
            in_cue = in_cue and text[start : start + 1] in (" ", "\t")  # only an empty line ends a cue
        elif "-->" in text[start:end]:
            cue, in_cue = cue + 1, True
        elif in_cue:
            voice = _VOICE.match(text, start, end)
            if line := spoken_line(text, voice.end() if voice else start, end, cue, has_own_speaker=bool(voice)):
                yield line
