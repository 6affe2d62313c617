"""Plain text: line by line, but paragraph by paragraph where prose is wrapped."""

from omgim.documents.drafts import Draft, Drafter
from omgim.formats.pages.passages import Passage


def translate(source: str, passage: Passage, drafter: Drafter) -> Draft:
    return drafter.translate(source)
