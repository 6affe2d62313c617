"""A page, passage by passage. The writer of a page format has `translate(source, passage, drafter)`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from omgim.documents.drafts import Draft, Edit
from omgim.documents.wrapping import line_edits
from omgim.formats.pages.passages import Passage


def passage_edits(
    text: str, passages: Iterable[Passage], translate: Callable[..., Draft], min_quality: float
) -> Iterator[Edit]:
    """`translate` takes the words and the keyword `passage`."""

    def vetted(words: str, passage: Passage) -> Draft:
        return translate(words, passage=passage).vetted(min_quality)

    for passage in passages:
        if passage.unplaced:
            yield Edit(passage.lines[0][0], passage.lines[0][0], "", Draft.kept(passage.unplaced))
        else:
            yield from line_edits(text, passage.lines, partial(vetted, passage=passage))
