"""Translating lines as they arrive, in memory that does not grow with their number."""

from collections.abc import Iterable, Iterator
from functools import partial

from omgim.drafting.arguments import draft_with_arguments
from omgim.drafting.drafter import TEXTS_PER_CALL, Drafter
from omgim.drafting.drafts import Draft
from omgim.drafting.messages import translate_message
from omgim.formats.messages.icu import is_icu
from omgim.formats.unit import MESSAGE


def translate_blocks(blocks: Iterable[list[str]], drafter: Drafter) -> Iterator[list[Draft]]:
    """Yields batches of drafts, one for each line. A block of lines is answered before the next is read."""
    size = drafter.texts_per_call or TEXTS_PER_CALL
    batches = (block[at : at + size] for block in blocks for at in range(0, len(block), size))
    for lines in batches:
        drafts = drafter.run(draft_text(line, drafter) for line in lines)
        yield [draft.vetted(drafter.min_quality) for draft in drafts]
        drafter.forget()


async def draft_text(text: str, drafter: Drafter) -> Draft:
    """For a text of no known format, which may have several lines or be an ICU message."""
    is_plain_line = "\n" not in text and "\r" not in text and not is_icu(text)
    translate = _as_line if is_plain_line else partial(translate_message, keeps_lines=True)
    return await draft_with_arguments(None, text, translate, MESSAGE, drafter)


async def _as_line(text: str, drafter: Drafter) -> Draft:
    return await drafter.translate(text)
