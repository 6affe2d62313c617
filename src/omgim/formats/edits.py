"""Editing a file by position. No format rebuilds its file, so nothing outside the edits can change."""

import re
from collections.abc import Iterable
from typing import NamedTuple

LINE_END = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits must not overlap. Insertions at the same place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        assert position <= edit.start <= edit.end
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def edited_part(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """A part of the text, with edits applied that lie within that part."""
    return apply_edits(text[start:end], (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits))


def line_end(text: str) -> str:
    return found[0] if (found := LINE_END.search(text)) else "\n"
