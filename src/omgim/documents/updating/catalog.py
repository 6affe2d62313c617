"""Updating a gettext or XLIFF file, which has its own marks for review and so needs no record."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from omgim.documents import po
from omgim.documents.document import Document
from omgim.documents.drafts import Drafter, apply_edits, with_lines
from omgim.documents.updating.merging import MERGERS
from omgim.documents.updating.update import Change, Updated
from omgim.errors import InputError
from omgim.formats.messages.keyed import NoMessagesError
from omgim.formats.options import ReadOptions
from omgim.formats.record import Entry
from omgim.text.languages import primary_language


class CatalogUpdate:
    def __init__(
        self, source: Document, target: Document | None, recorded: Sequence[Entry], languages: tuple[str, str]
    ) -> None:
        self._existing = self._document = target or source
        self._options = ReadOptions(*languages, encoding=self._existing.encoding)
        self._is_merged = False
        for document in dict.fromkeys((source, self._existing)) if source.format.module == "catalogs.po" else ():
            _check_catalog(document, languages[1] if document == self._existing else None)
        if target and target.text != source.text:
            merged = MERGERS[source.format.module](source, target)
            self._document, self._is_merged = replace(target, text=merged), merged != target.text

    def pairs(self) -> Iterator[tuple[str, str]]:
        rows = self._existing.format.parser.read_pairs(Path(self._existing.name), self._options, Counter())
        return ((source, target) for source, target, _ in rows)

    def apply(self, drafter: Drafter) -> Updated:
        document = self._document
        drafter.markup = document.format.markup
        write = partial(po.edits, revises=True) if document.format.module == "catalogs.po" else document.writer.edits
        edits = list(write(document.text, document.name, document.format, drafter))
        changes = [
            Change("stale" if edit.is_stale else "missing", line, draft.source, draft)
            for line, draft, edit in with_lines(document.text, edits)
            if draft.origin != "kept"
        ]
        if self._is_merged and not changes:
            changes.append(Change("missing", 1, "entries without words to translate"))
        return Updated(apply_edits(document.text, edits), changes)


def _check_catalog(catalog: Document, language: str | None) -> None:
    parsed = catalog.format.parser.parse(catalog.text, catalog.name)
    if language and parsed.language not in (None, primary_language(language)):
        raise NoMessagesError(
            f"{catalog.name}: its Language header says {parsed.language}, not {language}. "
            "To update it, use a model for that language, or --target_lang with --check."
        )
    lines: dict[tuple[str | None, str], int] = {}
    for entry in parsed.entries:
        if (first := lines.setdefault((entry.context, entry.singular), entry.line)) != entry.line:
            raise InputError(
                f"{catalog.name}, line {entry.line}: duplicate message, first on line {first}. "
                "Remove one of the two, as `msguniq` does."
            )
