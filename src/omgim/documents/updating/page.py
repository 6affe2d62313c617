"""Updating a page: what has changed in the source since the record was made is carried over, block by block."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

from omgim.corpus.blocks import best_path
from omgim.corpus.pages import Page, PageTranslation
from omgim.documents.document import Document
from omgim.documents.drafts import Draft, Drafter, Edit, apply_edits
from omgim.documents.notes import doubts
from omgim.documents.pages import passage_edits
from omgim.documents.revisions import draft_revision
from omgim.documents.updating.own_code import LINE_END, OwnCode
from omgim.documents.updating.update import Change, Updated
from omgim.formats.pages.passages import Passage
from omgim.formats.record import Entry, current_entry, digest
from omgim.text.sequences import equal_places, similarity

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Step:
    """A block of the updated page, by its places in the source, in the recorded source and in the translation."""

    new: int | None
    old: int | None
    own: int | None
    is_due: bool = False  # to be written, or removed if it has left the source


class PageUpdate:
    def __init__(
        self, source: Document, target: Document | None, recorded: Sequence[Entry], languages: tuple[str, str]
    ) -> None:
        self._document, self._recorded = source, recorded if target else ()
        self._new = Page(source.text, source.name, source.format)
        self._name, text = (target.name, target.text) if target else (source.name, "")
        self.translation = PageTranslation(
            source.text if target else "", text, self._name, source.format, self._recorded
        )
        self._old, self._own = self.translation.source, self.translation.target
        self._newline = line_end[0] if (line_end := LINE_END.search(text)) else None
        self._withheld = {entry.target for entry in self._recorded if entry.withheld}
        self._steps = list(self._plan())

    def pairs(self) -> Iterator[tuple[str, str]]:
        return ((source, target) for source, target, _ in self.translation.pairs(Counter()))

    def _plan(self) -> Iterator[_Step]:
        places, origins = self.translation.places, self._origins()
        removed = {places[old]: old for old in places.keys() - origins.values()}
        known, done = {entry.target for entry in self._recorded}, 0
        for new in range(len(self._new.blocks)):
            old = origins.get(new)
            is_changed = old is None or self._old.digests[old] != self._new.digests[new]
            own = places.get(old) if old is not None else None
            if own is not None:
                yield from (_Step(None, removed.get(n), n, n in removed) for n in range(done, own))
                done, is_changed = own + 1, is_changed and old is not None and self._is_stale(new, old, own)
                is_changed |= self._own.digests[own] in self._withheld
            elif is_changed and done < len(self._own.blocks) and self._was_added(new, done, known):
                own, done, is_changed = done, done + 1, False
            yield _Step(new, old, own, is_changed)
        yield from (_Step(None, removed.get(n), n, n in removed) for n in range(done, len(self._own.blocks)))

    def _origins(self) -> dict[int, int]:
        """For the blocks of the source, those that they were."""

        def likeness(new: int, old: int) -> float:
            is_alike = bool(self._new.blocks[new].passages) == bool(self._old.blocks[old].passages)
            return is_alike * (0.01 + similarity(self._new.texts[new].split(), self._old.texts[old].split()))

        origins = equal_places(self._new.digests, self._old.digests)
        for (n1, o1), (n2, o2) in pairwise(
            [(-1, -1), *origins.items(), (len(self._new.blocks), len(self._old.blocks))]
        ):
            origins |= best_path(range(n1 + 1, n2), range(o1 + 1, o2), likeness)
        return origins

    def _is_stale(self, new: int, old: int, own: int) -> bool:
        if not (entry := self.translation.entries.get(old)) or not entry.target:
            return True
        return current_entry([entry], (), self._new.texts[new], self._own.texts[own]).source != self._new.texts[new]

    def _was_added(self, new: int, own: int, known: set[str]) -> bool:
        """Whether a person has already put a new block into the translation."""
        is_alike = bool(self._new.blocks[new].passages) == bool(self._own.blocks[own].passages)
        return is_alike and self._own.digests[own] not in known and own not in self.translation.places.values()

    def apply(self, drafter: Drafter) -> Updated:
        drafter.markup = self._document.format.markup
        pieces: list[str] = []
        changes: list[Change] = []
        entries, follows_own = [], True
        line, counted, page = 1, 0, self._own if self._own.blocks else self._new
        for step in self._steps:
            if step.new is not None:
                start = self._new.blocks[step.new].start
                line, counted = line + self._new.text.count("\n", counted, start), start
            text, drafts = self._text(step, drafter)
            changes += self._changes(step, line, drafts) if step.is_due else ()
            is_withheld = any(draft.origin == "withheld" for draft in drafts)
            entries.append(replace(self._entry(step, text), withheld=is_withheld, doubts=self._doubts(step, drafts)))
            if text:
                keeps_gap = step.own is not None and (follows_own or step.new is None)
                gap = self._own.gap_before(step.own or 0) if keeps_gap else self._gap_before(step.new or 0)
                pieces += [(gap or self._newline or "\n") if pieces else page.gap_before(0), text]
            follows_own = step.own is not None if text else follows_own and step.own is None
        text = "".join(pieces) + page.gap_before(len(page.blocks))
        return Updated(text, changes, partial(self._record, text, entries))

    def _gap_before(self, new: int) -> str:
        return self._with_own_line_ends(self._new.gap_before(new or 1))

    def _with_own_line_ends(self, text: str) -> str:
        return LINE_END.sub(self._newline, text) if self._newline else text

    def _text(self, step: _Step, drafter: Drafter) -> tuple[str, list[Draft]]:
        if not step.is_due or step.new is None:
            return "" if step.is_due or step.own is None else self._own.texts[step.own], []
        block, text = self._new.blocks[step.new], self._new.texts[step.new]
        if not block.passages:
            return self._with_own_line_ends(self._own_code.text(step.new)), []
        earlier = self._earlier(step)

        def translate(words: str, passage: Passage) -> Draft:
            afresh = partial(self._document.writer.translate, passage=passage, drafter=drafter)
            closest = max(earlier, key=lambda pair: similarity(pair[0].split(), words.split()), default=None)
            return draft_revision(closest, words, afresh, drafter)

        edits = list(passage_edits(self._new.text, block.passages, translate, drafter.min_quality))
        shifted = (Edit(edit.start - block.start, edit.end - block.start, edit.text) for edit in edits)
        return self._with_own_line_ends(apply_edits(text, shifted)), [edit.draft for edit in edits if edit.draft]

    @cached_property
    def _own_code(self) -> OwnCode:
        return OwnCode(self._new, self.translation)

    def _earlier(self, step: _Step) -> list[tuple[str, str]]:
        """The block's passages as a person translated them."""
        sources, targets = (text.split("\n") for text in self._was(step) or ("", "\n"))
        return list(zip(sources, targets, strict=True)) if len(sources) == len(targets) else []

    def _is_draft(self, step: _Step) -> bool:
        return step.own is not None and self._own.digests[step.own] in self.translation.drafts

    def _was(self, step: _Step) -> tuple[str, str] | None:
        """A person's translation that this step replaces, or that the block's draft has replaced."""
        if step.old is None or step.own is None:
            return None
        if step.is_due and not self._is_draft(step):
            old, own = _wording(self._old, step.old), _wording(self._own, step.own)
            return (old, own) if old != own else None
        entry = self.translation.entries.get(step.old)
        return entry.was if entry and entry.target == self._own.digests[step.own] else None

    def _changes(self, step: _Step, line: int, drafts: list[Draft]) -> list[Change]:
        text = self._old.texts[step.old or 0] if step.new is None else self._new.texts[step.new]
        is_missing = step.own is None or self._own.digests[step.own] in self._withheld
        change = Change("missing" if is_missing else "stale", line, text)
        return [replace(change, name=draft.source, draft=draft) for draft in drafts] or [change]

    def _entry(self, step: _Step, text: str) -> Entry:
        source = ""
        if step.new is not None:
            lead = "" if step.new else self._new.gap_before(0)
            source = lead + self._new.texts[step.new] + self._new.gap_before(step.new + 1)
        has_prose = step.new is not None and bool(self._new.blocks[step.new].passages)
        is_draft = has_prose if step.is_due else self._is_draft(step)
        return Entry((), source, digest(text) if text else "", is_draft, self._was(step))

    def _doubts(self, step: _Step, drafts: list[Draft]) -> str:
        if step.is_due or step.old is None:
            return "; ".join(doubts(Draft.joined("", "", drafts)))
        entry = self.translation.entries.get(step.old)
        return entry.doubts if entry and self._is_draft(step) else ""

    def _record(self, text: str, entries: list[Entry]) -> list[Entry]:
        if gone := sum(s.is_due and s.new is None and bool(self._own.words(s.own or 0)) for s in self._steps):
            log.info(f"{self._name}: blocks that have left the source ({gone:,}) are moved into the record.")
        known = {entry.target for entry in entries}
        # Where a draft is read back as other blocks than were written, those are drafts too.
        page = Page(text, self._document.name, self._document.format, known)
        strays = [Entry((), "", own, draft=True) for own in page.digests if own not in known]
        placed = [entry for entry in entries if entry.source or entry.target]
        removed = (entry for entry in (*self._recorded, *entries) if entry.was and not entry.source + entry.target)
        return [*placed, *strays, *dict.fromkeys(removed)]


def _wording(page: Page, index: int) -> str:
    """A block's passages, one a line, since a block cannot be parsed apart from its page; or its code."""
    return "\n".join(" ".join(words.split()) for words in page.words(index)) or page.texts[index]
