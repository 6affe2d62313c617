"""A page and its translation, block by block. Pairing the blocks is left to `units`."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

from omgim.errors import InputError
from omgim.formats.document import Document
from omgim.formats.edits import LINE_END, edited_part, line_end
from omgim.formats.pages.anchors import anchors, relinked, renames
from omgim.formats.pages.passages import Block, Passage, blocks_of
from omgim.formats.pages.wrapping import rewrapped
from omgim.formats.unit import CODE, Id, Resource, Syntax, Unit
from omgim.text.wording import digest, wording

_LONGEST_RUN = 30  # the most lines that are tried as one earlier translation
_CONFLICT = re.compile("^<{7} [^ <]", re.MULTILINE)
_BULLET = re.compile(r"[-*+•]|\d+[.)]")
_DECORATION = re.compile(r"[\s|]+|^#+|#+$|[=-]+$")  # what formatters add to or remove from the markup around a block


class Page:
    """A unit's id is a digest of its words, one of the markup around them (its frame), and a count of such blocks."""

    def __init__(self, page: Document, known: Container[str] = ()) -> None:
        self.text, self.format, parser = page.text, page.format, page.format.parser
        passages = parser.passages(page.text, page.name) if page.text else ()
        if known and not page.format.markup:
            passages = _regrouped(page.text, passages, known)
        self.blocks = blocks_of(page.text, passages)
        self.units: list[Unit] = []
        counts: Counter[Id] = Counter()
        line, counted = 1, 0
        for block in self.blocks:
            line, counted = line + self.text.count("\n", counted, block.start), block.start
            if block.passages:
                texts = tuple(passage.words(self.text) for passage in block.passages)
                syntax = Syntax(parser.SYNTAX, passages=tuple(block.passages), shape=self._shape(block))
            else:
                texts, syntax = (LINE_END.sub("\n", self.text[block.start : block.end]),), CODE
            name = digest(wording(texts)), self._frame(block)
            counts[name] += 1
            self.units.append(Unit((*name, str(counts[name])), texts, line=line, syntax=syntax))

    def check_conflicts(self, name: str, may_be_in_code: bool) -> bool:
        """Refuses a merge conflict, since both its sides would be read as text.

        Returns whether the page shows one as an example in a code block.
        """
        found = [mark.start() for mark in _CONFLICT.finditer(self.text)]
        for at in found:
            block = self.blocks[bisect_right(self.blocks, at, key=lambda block: block.start) - 1]
            if block.passages or not may_be_in_code:
                line = self.text.count("\n", 0, at) + 1
                raise InputError(f"{name}, line {line}: a merge conflict begins here. Resolve it first.")
        return bool(found)

    def _lead(self, block: Block) -> str:
        return _BULLET.sub(lambda mark: "1" if mark[0][0].isdigit() else "-", self._before_words(block))

    def _before_words(self, block: Block) -> str:
        return self.text[block.start : block.passages[0].lines[0][0]].strip()

    def _shape(self, block: Block) -> tuple[str, ...]:
        kind = block.passages[0].kind
        return (kind,) if kind not in ("p", "li", "") else ("p", self._lead(block)[:1].strip("<"))

    def _frame(self, block: Block) -> str:
        if not block.passages:
            return ""
        lines = [line for passage in block.passages for line in passage.lines]
        gaps = (self.text[end:start].strip(" \t\r\n>") for (_, end), (start, _) in pairwise(lines))
        frame = _DECORATION.sub("", "".join([self._lead(block), *gaps, self.text[lines[-1][1] : block.end]]))
        kind = block.passages[0].kind.replace("li", "p")
        return digest(wording([kind, frame])) if frame else kind

    def written(self, index: int, texts: Sequence[str]) -> str:
        """The block with its words replaced by `texts`."""
        block = self.blocks[index]
        if tuple(texts) == self.units[index].sources:
            return self.text[block.start : block.end]
        if not block.passages:
            return texts[0].replace("\n", line_end(self.text))
        changed = (pair for pair in zip(block.passages, texts, strict=True) if pair[0].words(self.text) != pair[1])
        edits = (rewrapped(self.text, passage.lines, words) for passage, words in changed)
        return edited_part(self.text, block.start, block.end, edits)

    def anchors(self) -> dict[int, str]:
        """The anchors of the page's headings, by block index."""
        found = [at for at, unit in enumerate(self.units) if _is_heading(unit)]
        texts = ((self.units[at].sources[0], self.written(at, self.units[at].sources)) for at in found)
        return dict(zip(found, anchors(texts), strict=True))

    def gap_before(self, index: int) -> str:
        end = self.blocks[index].start if index < len(self.blocks) else len(self.text)
        return self.text[self.blocks[index - 1].end if index else 0 : end]


def _is_heading(unit: Unit) -> bool:
    return unit.syntax.kind in ("markdown", "mdx") and re.fullmatch("h[1-6]", unit.syntax.passages[0].kind) is not None


def _regrouped(text: str, passages: Iterable[Passage], known: Container[str]) -> Iterator[Passage]:
    """Regroups the lines of plain text or subtitles as an earlier translation had them, since grouping is a guess."""
    lines, ends = [], []
    for passage in passages:
        lines += passage.lines
        ends += [len(lines)] * len(passage.lines)
    first = 0
    while first < len(lines):
        lasts = (ends[first], *range(first + 1, min(first + _LONGEST_RUN, len(lines)) + 1))
        runs = (Passage(lines[first:last]) for last in lasts)
        run = next((run for run in runs if wording([run.words(text)]) in known), Passage(lines[first : lasts[0]]))
        yield run
        first += len(run.lines)


class Bitext:
    def __init__(
        self, source: Document, target: Document | None, languages: tuple[str, str], known: Container[str] = ()
    ) -> None:
        self._source = Page(source)
        self._target = page = Page(target or Document(source.name, source.format, "", source.encoding), known)
        shows_conflicts = self._source.check_conflicts(source.name, may_be_in_code=True)
        page.check_conflicts(target.name if target else "", may_be_in_code=shows_conflicts)
        own = [
            Unit(unit.id, (), unit.sources, target_line=unit.line, span=(block.start, block.end), syntax=unit.syntax)
            for unit, block in zip(page.units, page.blocks, strict=True)
        ]
        self.source, self.target = Resource(self._source.units, is_page=True), Resource(own, is_page=True)

    def splice(self, units: Sequence[Unit], changed: Container[Id]) -> str:
        """The blocks come in the order of the units."""
        source, target = self._source, self._target
        places = {unit.id: index for index, unit in enumerate(source.units)}
        own_places = {unit.span: index for index, unit in enumerate(self.target.units)}
        page = target if target.blocks else source
        pieces: list[str] = []
        placed: list[tuple[Unit, int | None, int | None]] = []
        last = None
        for unit in units:
            index, own = places.get(unit.id), own_places.get(unit.span)
            if unit.id in changed and unit.state != "obsolete":
                text = self._written(unit, index, own)
            elif unit.id not in changed and own is not None:
                text = target.written(own, target.units[own].sources)
            else:
                continue
            if own and (index is None or last == own - 1):
                gap = target.gap_before(own)
            else:
                gap = self._with_own_line_ends(source.gap_before(index) if index else 2 * line_end(page.text))
            pieces += [gap if pieces else page.gap_before(0), text]
            placed.append((unit, index, own))
            last = own
        if source.format.markup and any("#" in piece for piece in pieces):
            pieces[1::2] = self._relinked(pieces[1::2], placed, changed)
        return "".join(pieces) + page.gap_before(len(page.blocks))

    def _relinked(
        self, texts: list[str], placed: Sequence[tuple[Unit, int | None, int | None]], changed: Container[Id]
    ) -> Iterator[str]:
        """Updates the links to a heading when it is translated or reworded."""
        headings = [(*place, text) for place, text in zip(placed, texts, strict=True) if _is_heading(place[0])]
        names = anchors(("".join(unit.targets[:1]), text) for unit, _, _, text in headings)
        moves = [(index, own, name) for (_, index, own, _), name in zip(headings, names, strict=True)]
        originals, earlier, page = self._source.anchors(), self._target.anchors(), "".join(texts)
        translated = renames(((originals[index], name) for index, _, name in moves if index in originals), page)
        reworded = renames(((earlier[own], name) for _, own, name in moves if own in earlier), page)
        for text, (unit, _, own) in zip(texts, placed, strict=True):
            is_code = unit.syntax.kind == "code"
            if is_code and not text.startswith(("[", "<")):  # code is left alone, except link definitions and HTML
                yield text
            elif unit.id in changed and (is_code or unit.origin or own is None):
                yield relinked(text, reworded | translated)
            else:
                yield relinked(text, reworded)

    def _written(self, unit: Unit, index: int | None, own: int | None) -> str:
        """Keeps the translator's own markup, such as an anchor after a heading, unless the source's has changed."""
        is_framed_alike = unit.previous.id[1:2] == unit.id[1:2] if unit.previous else not unit.origin
        if own is not None and (is_framed_alike or index is None):
            has_room = len(unit.targets) == len(self._target.units[own].sources)
            if has_room and (unit.syntax.kind != "code") == bool(self._target.blocks[own].passages):
                return self._target.written(own, unit.targets)
        if own is not None and (index is None or len(unit.targets) != len(self._source.units[index].sources)):
            return self._target.written(own, self._target.units[own].sources)
        assert index is not None
        return self._with_own_line_ends(self._source.written(index, unit.targets))

    def _with_own_line_ends(self, text: str) -> str:
        return LINE_END.sub(found[0], text) if (found := LINE_END.search(self._target.text)) else text
