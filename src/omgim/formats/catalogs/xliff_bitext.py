"""An XLIFF file as units, by itself or beside its template. A segment with inline tags has its XML as its text."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from omgim.formats.catalogs.notes import with_remarks
from omgim.formats.catalogs.xliff import Element, Segment, canonical, segments
from omgim.formats.catalogs.xliff_tags import Tags
from omgim.formats.catalogs.xliff_template import Segments, as_translation, merged
from omgim.formats.catalogs.xliff_writer import Writer, own_note, previous_comment
from omgim.formats.document import Document
from omgim.formats.unit import Id, NoMessagesError, Resource, Syntax, Unit
from omgim.text.language_tags import serves


class Bitext:
    def __init__(
        self, source: Document, target: Document | None, languages: tuple[str, str], known: Container[str] = ()
    ) -> None:
        self._languages, self._name, text = languages, (target or source).name, (target or source).text
        self._template, self._wanted = Tags(source.text.encode()), _by_id(source.text, source.name)
        if not target and any(_is_template(segment, languages) for segment in self._wanted.values()):
            text = as_translation(self._template, self._wanted, languages[1])
        self._text, self._tags = text, Tags(text.encode())
        self._present = self._wanted if text == source.text else _by_id(text, self._name, self._wanted)
        self._check_languages()
        locked = {id for id, segment in (*self._wanted.items(), *self._present.items()) if segment.locked}
        self.source = Resource([self._source_unit(id, own) for id, own in self._wanted.items() if id not in locked])
        self.target = Resource([self._target_unit(id, own) for id, own in self._present.items() if id not in locked])

    def _check_languages(self) -> None:
        for segment in {(s.source_lang, s.target_lang): s for s in self._present.values()}.values():
            declared = segment.source_lang, segment.target_lang
            if any(tag and not serves(tag, own) for tag, own in zip(declared, self._languages, strict=True)):
                raise NoMessagesError(
                    f"{self._name}, line {segment.unit.line}: the file is for {declared[0] or '?'} to "
                    f"{declared[1] or '?'}, but the model translates {' to '.join(self._languages)}. "
                    "Use a model for that pair, or correct the file's languages."
                )

    def _is_xml(self, id: Id) -> bool:
        wanted, own = self._wanted.get(id), self._present.get(id)
        sides = (wanted and wanted.shown_source, own and own.shown_source, own and own.target)
        return any(not isinstance(part, str) for side in sides if side for part in side.content)

    def _said(self, id: Id, element: Element, tags: Tags) -> tuple[str]:
        return (tags.content(element) if self._is_xml(id) else element.text(),)

    def _source_unit(self, id: Id, segment: Segment) -> Unit:
        own = self._present.get(id)
        is_unchanged = own and canonical(own.source) == canonical(segment.source)
        sources = self._said(id, own.shown_source, self._tags) if own and is_unchanged else None
        notes = (*_notes(segment.unit), *(_notes(own.unit) if own else ()))
        return Unit(
            id,
            sources or self._said(id, segment.shown_source, self._template),
            notes=tuple(dict.fromkeys(notes)),
            name=segment.unit.attributes.get("resname") or id[1],
            line=segment.source.line,
            syntax=Syntax("xliff" if self._is_xml(id) else "message", keeps_lines=segment.preserves_space),
        )

    def _target_unit(self, id: Id, segment: Segment) -> Unit:
        tags, target = self._tags, segment.target
        is_open, comment = segment.unconfirmed(), previous_comment(tags, segment.unit)
        start = comment.start() if comment else segment.unit.start
        first = tags.in_characters(start)
        unit = Unit(
            id,
            self._said(id, segment.shown_source, tags),
            () if not target or segment.is_untranslated else self._said(id, target, tags),
            "draft" if segment.needs_review or is_open(None) else "approved",
            previous=Unit(id, (comment["source"].decode(),), (comment["target"].decode(),)) if comment else None,
            name=id[1],
            target_line=(target or segment.source).line,
            span=(first, first + len(tags.raw(start, tags.end(segment.unit)))),
            is_marked=segment.state is not None or is_open(None),
        )
        if unit.state != "draft":
            return unit._replace(previous=None)
        return with_remarks(unit, note.text().strip()) if (note := own_note(segment.unit)) else unit

    def splice(self, units: Sequence[Unit], changed: Container[Id]) -> str:
        written = {unit.id: unit for unit in units if unit.id in changed}
        text, present = self._text, self._present
        if present is not self._wanted:
            text, emptied = merged(self._tags, present, self._template, self._wanted, written, self._name)
            written |= {unit.id: unit for unit in units if unit.id in emptied and not unit.is_due}
            present = present if text == self._text else _by_id(text, self._name, self._wanted)
        return Writer(text.encode(), self._languages[1]).written(present, written)


def _is_template(segment: Segment, languages: tuple[str, str]) -> bool:
    """Symfony, Xcode and Angular write a template as a translation of the source into its own language."""
    declared = segment.target_lang
    return bool(declared and serves(declared, languages[0]) and not serves(declared, languages[1]))


def _by_id(text: str, name: str, template: Segments | None = None) -> Segments:
    """A segment's id is its `<file>`, its unit's id, a count of the units with that id, and its number in the unit."""
    found = list(segments([text], name))
    own, wanted = dict.fromkeys(s.file for s in found), dict.fromkeys(id[0] for id in template or ())
    # A file whose name includes its language, such as en.lproj/Main.strings, is matched by its position.
    renamed = dict(zip((n for n in own if n not in wanted), (n for n in wanted if n not in own), strict=False))
    by_id: Segments = {}
    counts: Counter[Id] = Counter()
    previous, number = None, 0
    for segment in found:
        unit = renamed.get(segment.file, segment.file), segment.unit.attributes.get("id", "")
        number = number + 1 if segment.unit is previous else 0
        if number == 0:
            counts[unit] += 1
        by_id[*unit, str(counts[unit]), str(number)], previous = segment, segment.unit
    return by_id


def _notes(unit: Element) -> Iterator[str]:
    for note in (unit.child("notes") or unit).children("note"):
        if "omgim" not in (note.attributes.get("from"), note.attributes.get("category")) and note.text().strip():
            yield note.text().strip()
