"""Translating lines as they arrive, in memory that does not grow with their number."""

from collections.abc import Iterable, Iterator

from omgim.formats.drafts import Draft
from omgim.workflows.drafting import BatchDrafter


def translate_blocks(blocks: Iterable[list[str]], drafter: BatchDrafter) -> Iterator[list[Draft]]:
    """For each block of lines, one draft a line. A block is answered before the next is read."""
    for lines in blocks:
        with drafter.collecting():
            for line in lines:
                drafter.translate(line)
        drafter.translate_waiting()
        yield [drafter.translate(line) for line in lines]
        drafter.forget()
