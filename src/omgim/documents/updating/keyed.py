"""Updating a keyed file."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from omgim.corpus.messages import KeyedTranslation, sentence_pairs
from omgim.corpus.report import some_of
from omgim.documents.document import Document
from omgim.documents.drafts import Drafter, apply_edits
from omgim.documents.messages import MessageWriter
from omgim.documents.notes import doubts
from omgim.documents.updating.update import Change, Updated
from omgim.errors import InputError
from omgim.formats.messages.keyed import Key, KeyedFile, Node, NoMessagesError
from omgim.formats.messages.matching import Matcher
from omgim.formats.record import Entry, digest
from omgim.text.language_tags import closeness

log = logging.getLogger(__name__)


class KeyedUpdate:
    def __init__(
        self, source: Document, target: Document | None, recorded: Sequence[Entry], languages: tuple[str, str]
    ) -> None:
        self._format, self._name = source.format, (target or source).name
        parse = self._format.parser.parse
        existing = parse(target.text, target.name) if target else None
        self._matcher = Matcher(self._format, parse(source.text, source.name), existing, languages)
        if not existing and not any(self._matcher.source.root.messages()):
            raise NoMessagesError(f"{source.name}: holds no messages. Check the path after --input.")
        for file, language in zip((self._matcher.source, existing), languages, strict=True):
            if file and file.locale and not closeness(named := file.text[slice(*file.locale)], language):
                raise file.error(file.locale[0], f"names the language {named}, not {language}. Check path and model.")
        self.translation = translation = KeyedTranslation(self._matcher, recorded)
        for key, _, own, *_ in self._matcher.misfits:
            assert existing and own
            what = ".".join(key) or "the file"
            raise existing.error(own.start, f"{what} is not nested as in {source.name}. Nest it alike, or remove it.")
        self._stale = {m.key: self._earlier(m.key) for m in translation.matches if translation.is_stale(m)}
        if both := [".".join(m.key) for m in translation.matches if translation.is_changed_on_both_sides(m)]:
            log.warning(f"{self._name}: changed in both languages, and so taken to be up to date: {some_of(both)}")
        if uneven := [".".join(key) for key in self._matcher.uneven_lists]:
            log.warning(f"{self._name}: check the order of these lists, whose lengths differ: {some_of(uneven)}")

    def _earlier(self, key: Key) -> tuple[str, str] | None:
        """A draft is not built on, but the translation that it replaced is."""
        entry, node = self.translation.entries[key], self.translation.messages[key]
        return entry.was if self.translation.is_by_omgim(key) else (entry.source, node.text)

    def pairs(self) -> Iterator[tuple[str, str]]:
        replaced = (entry.was for entry in self.translation.entries.values() if entry.was and entry.draft)
        for source, target in (*(pair[:2] for pair in self.translation.pairs(Counter())), *replaced):
            yield source, target
            yield from sentence_pairs(source, target) if "{" in source else ()

    def apply(self, drafter: Drafter) -> Updated:
        drafter.markup = self._format.markup
        writer, target = MessageWriter(self._format, self._matcher, drafter, is_update=True), self._matcher.target
        if target:
            text = apply_edits(target.text, writer.fill(self._stale))
        else:
            text = apply_edits(self._matcher.source.text, writer.translate_file())
        changes = [
            Change("stale" if key in self._stale else "missing", self._line(key, node), ".".join(key), draft)
            for key, (node, draft) in writer.drafts.items()
        ]
        for match in self.translation.matches:
            if match.is_missing and not any(node.text.strip() for _, node in match.source.messages()):
                changes.append(Change("missing", self._line(match.key, match.source), ".".join(match.key)))
        return Updated(text, changes, partial(self._record, text, writer))

    def _line(self, key: Key, node: Node) -> int:
        if not self._format.is_bilingual or not (catalog := self._matcher.target):
            return self._matcher.source.line(node.start)
        place = catalog.root
        for name in key:
            place = place.children.get(name, place)
        return catalog.line(place.start)

    def _record(self, text: str, writer: MessageWriter) -> list[Entry]:
        entries = dict(self.translation.entries)
        written = dict(self._read_back(text).root.messages()) if writer.drafts or self._is_changed(text) else {}
        for key, (node, draft) in writer.drafts.items():
            if draft.origin == "withheld":
                continue
            if key not in written:
                raise self._does_not_fit(f"{'.'.join(key)} would be lost")
            entry = Entry(key, node.text, digest(written[key].text), draft.origin != "kept", self._stale.get(key))
            entries[key] = replace(entry, doubts="; ".join(doubts(draft)))
        return [entries[key] for key in sorted(entries)]

    def _is_changed(self, text: str) -> bool:
        return not self._matcher.target or text != self._matcher.target.text

    def _read_back(self, text: str) -> KeyedFile:
        try:
            return self._format.parser.parse(text, self._name)
        except InputError as error:
            raise self._does_not_fit(str(error).removeprefix(f"{self._name}, ").rstrip(".")) from None

    def _does_not_fit(self, problem: str) -> InputError:
        return InputError(
            f"{self._name}: not written, as the source's entries do not fit into it ({problem}). "
            "Lay the two files out alike, or add those entries by hand."
        )
