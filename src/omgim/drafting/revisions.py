"""Drafts that build on a person's translation of an earlier source."""

from omgim.drafting.drafter import Drafter, Translate
from omgim.drafting.drafts import Draft
from omgim.formats.messages.icu import is_icu
from omgim.memory.revising import revise

Earlier = tuple[str, str] | None  # a source and its translation


async def draft_revision(earlier: Earlier, source: str, translate: Translate, drafter: Drafter) -> Draft:
    """`translate` drafts what is new."""
    # An ICU message is translated branch by branch, and finds its unchanged branches in the memory.
    if earlier and not is_icu(source) and not is_icu(earlier[0]) and not drafter.recall(source):
        pieces = revise(*earlier, source, drafter.languages)
        if any(piece.reused for piece in pieces):
            return await drafter.assemble(pieces, translate)
    return await translate(source, drafter)
