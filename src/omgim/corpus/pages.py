"""Pairs from a page and its translation, block by block."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from omgim.corpus.blocks import BlockAligner, Features
from omgim.formats.pages.passages import Block, blocks_of
from omgim.formats.record import Entry, digest
from omgim.formats.registry import Format
from omgim.text.sequences import equal_places

_LONGEST_RUN = 12  # of blocks, in a translation that was written as one


class Page:
    def __init__(self, text: str, name: str, format: Format, whole: Container[str] = ()) -> None:
        """`whole` has the digests of texts that are one block, though the parser may find several lines or cues."""
        self.text = text
        self.blocks = list(self._joined(blocks_of(text, format.parser.passages(text, name) if text else ()), whole))
        self.texts = [text[block.start : block.end] for block in self.blocks]
        self.digests = list(map(digest, self.texts))

    def _joined(self, blocks: list[Block], whole: Container[str]) -> Iterator[Block]:
        first = 0
        while first < len(blocks):
            start, lasts = blocks[first].start, range(first, min(first + _LONGEST_RUN, len(blocks)) if whole else 0)
            last = next((n for n in lasts if digest(self.text[start : blocks[n].end]) in whole), first)
            yield Block(start, blocks[last].end, [p for block in blocks[first : last + 1] for p in block.passages])
            first = last + 1

    def words(self, index: int) -> list[str]:
        return [passage.words(self.text) for passage in self.blocks[index].passages]

    def gap_before(self, index: int) -> str:
        end = self.blocks[index].start if index < len(self.blocks) else len(self.text)
        return self.text[self.blocks[index - 1].end if index else 0 : end]

    def features(self) -> list[Features]:
        return [Features.of(self.text, block) for block in self.blocks]


class PageTranslation:
    """A translated page, and the source that it belongs to: the recorded one, or else the present one."""

    def __init__(self, source: str, target: str, name: str, format: Format, recorded: Sequence[Entry]) -> None:
        self._present = source
        self.source = Page("".join(entry.source for entry in recorded) or source, name, format)
        self.target = Page(target, name, format, {entry.target for entry in recorded})
        self.drafts = {entry.target for entry in recorded if entry.draft}
        places = equal_places(self.source.digests, [digest(entry.source) for entry in recorded])
        self.entries = {index: recorded[place] for index, place in places.items()}
        expected = [self.entries[n].target if n in self.entries else "" for n in range(len(self.source.blocks))]
        self._untouched = equal_places(expected, self.target.digests)
        self._aligner = BlockAligner(self.source.features(), self.target.features(), self._untouched)
        self.places = self._aligner.places

    def pairs(self, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
        """People's translations, with their lines in the translated page."""
        origins = {place: index for index, place in self.places.items()}
        line, counted = 1, 0
        for place, block in enumerate(self.target.blocks):
            line, counted = line + self.target.text.count("\n", counted, block.start), block.start
            if not (targets := self.target.words(place)):
                continue
            if self.target.digests[place] in self.drafts:
                skipped["drafts"] += len(targets)
            elif (index := origins.get(place)) is None or not self._is_sure(index, len(targets)):
                skipped["not aligned"] += len(targets)
            else:
                yield from ((*pair, line) for pair in zip(self.source.words(index), targets, strict=True))

    def _is_sure(self, index: int, passages: int) -> bool:
        # A translation that was edited after the record was made may already be of the present source.
        is_dated = index in self._untouched or not self.entries or self.source.texts[index] in self._present
        return is_dated and len(self.source.blocks[index].passages) == passages and self._aligner.is_sure(index)
