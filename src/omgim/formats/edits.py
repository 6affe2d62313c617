"""Changing a file by position. A format never rebuilds its file, so whatever lies outside its edits cannot change."""

import re
from collections.abc import Iterable
from typing import NamedTuple

LINE_END = re.compile(r"\r\n?|\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits do not overlap. Those that insert at one place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        assert position <= edit.start <= edit.end
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def edited_part(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """One stretch of a text, after edits that lie within it."""
    return apply_edits(text[start:end], (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits))


def line_end(text: str) -> str:
    return found[0] if (found := LINE_END.search(text)) else "\n"
