"""Plain text: line by line, but paragraph by paragraph where prose is wrapped."""

from collections.abc import Iterator

from omgim.formats.drafts import Drafter, Edit, has_letters
from omgim.formats.wrapping import line_edits, paragraphs


def edits(text: str, name: str, drafter: Drafter) -> Iterator[Edit]:
    for lines in paragraphs(text):
        if has_letters(text[lines[0][0] : lines[-1][1]]):
            yield from line_edits(text, lines, drafter.translate)
