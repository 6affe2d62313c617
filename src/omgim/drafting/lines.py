"""Translating lines as they arrive, in memory that does not grow with their number."""

from collections.abc import Iterable, Iterator

from omgim.drafting.drafter import TEXTS_PER_CALL, Drafter
from omgim.drafting.drafts import Draft


def translate_blocks(blocks: Iterable[list[str]], drafter: Drafter) -> Iterator[list[Draft]]:
    """One draft a line, in batches. A block of lines is answered before the next is read."""
    batches = (block[at : at + TEXTS_PER_CALL] for block in blocks for at in range(0, len(block), TEXTS_PER_CALL))
    for lines in batches:
        yield [draft.vetted(drafter.min_quality) for draft in drafter.run(map(drafter.translate, lines))]
        drafter.forget()
