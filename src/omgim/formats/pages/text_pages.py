"""Plain text as a page."""

from collections.abc import Iterator

from omgim.formats.pages.passages import Passage
from omgim.formats.pages.plain import paragraphs
from omgim.text.normalize import has_letters

SYNTAX = "plain"


def passages(text: str, name: str) -> Iterator[Passage]:
    return (Passage(lines) for lines in paragraphs(text) if has_letters(text[lines[0][0] : lines[-1][1]]))
