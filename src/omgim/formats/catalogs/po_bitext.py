"""A gettext catalog as units, by itself or beside its template."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import Literal

import regex

from omgim.errors import InputError
from omgim.formats.catalogs.notes import review_note, with_remarks
from omgim.formats.catalogs.po import Catalog, Entry, parse, with_line_feeds
from omgim.formats.catalogs.po_revisions import earlier_version, revision_notes
from omgim.formats.catalogs.po_writer import approved_comments, draft_comments, msgstr_lines
from omgim.formats.document import Document
from omgim.formats.edits import LINE_END, Edit, apply_edits, line_end
from omgim.formats.unit import CODE, Id, NoMessagesError, Resource, Syntax, Unit
from omgim.text.code_samples import reads_as_sentence
from omgim.text.format_strings import BRACE_FIELD, DIRECTIVE

_NUMBERED = ("c objc php perl javascript ruby java-printf awk tcl d gcc-internal gfc-internal boost").split()  # noqa: SIM905
_SPHINX_REFERENCE = regex.compile(r"^#:.*\.rst\b", regex.MULTILINE)
_COMMENT = regex.compile(r"^[ \t]*#\.? +(?!omgim: )([^\r\n]+)", regex.MULTILINE)
_OWN_NOTE = regex.compile(r"^# omgim: (?!was:|revision)([^\r\n]*)", regex.MULTILINE)
_OBSOLETE_ENTRY = regex.compile(
    r"^(?P<comments>(?:#(?!~(?!\|)).*\n)*+)"
    r"(?P<entry>(?:#~ ?msgctxt.*\n(?:#~ ?\".*\n)*)?#~ ?msgid\b.*\n(?:#~ ?(?:\"|msgid_plural|msgstr).*(?:\n|\Z))+)",
    regex.MULTILINE,
)
_TRANSLATOR_COMMENT = regex.compile(r"^#(?![.:,|~]).*\n", regex.MULTILINE)


class Bitext:
    def __init__(
        self, source: Document, target: Document | None, languages: tuple[str, str], known: Container[str] = ()
    ) -> None:
        own, self._language = target or source, languages[1]
        self._template, self._text = with_line_feeds(source.text), with_line_feeds(own.text)
        self._name, self._newline, self._has_lone_returns = own.name, line_end(self._text), self._text != own.text
        self._catalog = parse(own.text, own.name)
        if not self._catalog.is_for(self._language):
            raise NoMessagesError(
                f"{own.name}: its Language header says {self._catalog.header['language']}, not {self._language}. "
                "Use a model for that language, or correct the header."
            )
        self._present = _by_id(self._catalog, own.name)
        self._wanted = (
            self._present if source.text == own.text else _by_id(parse(source.text, source.name), source.name)
        )
        self.source = Resource(list(self._source_units()), has_source_ids=True)
        self.target = Resource([self._target_unit(id, entry) for id, entry in self._present.items()])

    def _source_units(self) -> Iterator[Unit]:
        is_sphinx, before = _SPHINX_REFERENCE.search(self._template) is not None, ""
        for id, entry in self._wanted.items():
            syntax = _syntax(entry)
            if is_sphinx and entry.plural is None:
                # Sphinx unwraps paragraphs, so only literal blocks have line breaks. Such a block also follows `::`.
                is_literal = "\n" in entry.singular or (before.endswith("::") and not reads_as_sentence(entry.singular))
                syntax = CODE if is_literal else syntax._replace(kind="documentation")
            before, own = entry.singular, self._present.get(id)
            notes = _COMMENT.findall(self._template, entry.comments_start, entry.start)
            notes += _COMMENT.findall(self._text, own.comments_start, own.start) if own and own is not entry else ()
            revived = None if own else self._obsolete.get(id)
            yield Unit(
                id,
                self._sources(entry, own),
                previous=revived and self._as_unit(id, revived[0])._replace(state="draft"),
                notes=tuple(dict.fromkeys(notes)),
                name=entry.singular if entry.context is None else f"{entry.context}|{entry.singular}",
                line=entry.line,
                syntax=syntax,
            )

    def _target_unit(self, id: Id, entry: Entry) -> Unit:
        span = entry.comments_start, entry.end
        unit = self._as_unit(id, entry)._replace(name=entry.singular, target_line=entry.line, span=span, is_marked=True)
        if unit.targets and "fuzzy" in entry.flags:
            earlier, is_stale = earlier_version(self._text, entry)
            note = _OWN_NOTE.search(self._text, *span)
            unit = with_remarks(unit, note[1]) if note else unit
            unit = unit._replace(
                state="stale" if is_stale else "draft", previous=self._as_unit(id, earlier) if earlier else None
            )
        if unit.state != "stale" and entry.plural != self._wanted.get(id, entry).plural:
            return unit._replace(state="stale", previous=unit.previous or unit)
        return unit

    def _as_unit(self, id: Id, entry: Entry) -> Unit:
        sources = self._sources(entry, entry)
        return Unit(id, sources, (*entry.forms, *[""] * len(sources))[: len(sources)] if any(entry.forms) else ())

    def _sources(self, entry: Entry, own: Entry | None) -> tuple[str, ...]:
        """The message that each of the target language's forms is translated from."""
        if entry.plural is None:
            return (entry.singular,)
        forms = self._catalog.plural_forms(self._language)
        (one, _), fields = forms.typical_indices(), _fields(entry.plural)
        # The first form also serves 0 in French and 21 in Russian. So it is translated from the singular only if that
        # shows the number too, or if a translator has already left the number out of a form for 0 and 1.
        written = own.forms[one] if own and own.plural and one < len(own.forms) else ""
        is_spelled_out = written and one not in forms.indices[2:] and len(_fields(written)) < len(fields)
        is_singular = forms.is_only_for_one(one) or is_spelled_out or _fields(entry.singular) == fields
        return tuple(
            entry.singular if index == one and is_singular and forms.count > 1 else entry.plural
            for index in range(forms.count)
        )

    @cached_property
    def _obsolete(self) -> dict[Id, tuple[Entry, regex.Match[str]]]:
        found = {}
        for block in _OBSOLETE_ENTRY.finditer(self._text) if "#~" in self._text else ():
            for entry in parse(regex.sub(r"(?m)^#~ ?", "", block["entry"]), self._name).entries:
                found[_id(entry)] = entry, block
        return found

    def splice(self, units: Sequence[Unit], changed: Container[Id]) -> str:
        """A template's new entries are added in its order."""
        written = {unit.id: unit for unit in units if unit.id in changed}
        edits, position, gap = [], self._catalog.header_end, 2 * self._newline
        for id, wanted in self._wanted.items():
            unit = written.get(id)
            if own := self._present.get(id):
                position = own.end
                if unit:
                    edits.append(Edit(own.comments_start, own.end, self._entry(unit, wanted, own)))
            elif unit:
                comments = self._template[wanted.comments_start : wanted.start]
                if revived := self._obsolete.get(id):  # gettext refuses a live and an obsolete entry with the same id
                    edits.append(Edit(revived[1].start(), revived[1].end(), ""))
                    comments = "".join(_TRANSLATOR_COMMENT.findall(revived[1]["comments"])) + comments
                entry = LINE_END.sub(self._newline, self._new_entry(unit, wanted, comments))
                edits.append(Edit(position, position, gap + entry if position else entry + gap))
        text = apply_edits(self._text, edits)
        return text.replace("\n", "\r") if self._has_lone_returns else text

    def _new_entry(self, unit: Unit, wanted: Entry, comments: str) -> str:
        comments, ids = approved_comments(comments), self._template[wanted.start : wanted.forms_start]
        if unit.state == "draft":
            comments = draft_comments(comments, [review_note(unit)], ["fuzzy"], "\n")
        forms = unit.targets or [""] * len(unit.sources)
        return comments + ids + "\n".join(msgstr_lines(wanted, forms))

    def _entry(self, unit: Unit, wanted: Entry, own: Entry) -> str:
        comments, ids = self._text[own.comments_start : own.start], self._text[own.start : own.forms_start]
        if unit.state == "draft":
            earlier = earlier_version(self._text, own)[0] if any(own.forms) else None
            earlier = earlier or (own if own.plural != wanted.plural and any(own.forms) else None)
            notes = [review_note(unit), *(revision_notes(earlier, wanted, unit.targets) if earlier else ())]
            flags = [flag for flag in dict.fromkeys(("fuzzy", *wanted.flags)) if flag and flag not in own.flags]
            comments = draft_comments(comments, notes, flags, self._newline)
        else:
            comments = approved_comments(comments)
        if own.plural != wanted.plural:
            ids = LINE_END.sub(self._newline, self._template[wanted.start : wanted.forms_start])
        elif unit.targets == own.forms:
            return comments + self._text[own.start : own.end]
        return comments + ids + self._newline.join(msgstr_lines(wanted, unit.targets or [""] * len(unit.sources)))


def _id(entry: Entry) -> Id:
    return (entry.singular,) if entry.context is None else (entry.context, entry.singular)


def _by_id(catalog: Catalog, name: str) -> dict[Id, Entry]:
    entries: dict[Id, Entry] = {}
    for entry in catalog.entries:
        if (first := entries.setdefault(_id(entry), entry)) is not entry:
            raise InputError(
                f"{name}, line {entry.line}: duplicate message, first on line {first.line}. "
                "Remove one of the two, as `msguniq` does."
            )
    return entries


def _syntax(entry: Entry) -> Syntax:
    dialects = {flag.removesuffix("-format") for flag in entry.flags}
    counts_written = "%n" in entry.singular and dialects & {"c", "objc"}  # in C, %n takes an argument
    is_ordered = counts_written or dialects & {"python", "lua", "go"}
    printf: Literal["", "numbered", "ordered"] = ""
    if is_ordered:
        printf = "ordered"
    elif not dialects.isdisjoint(_NUMBERED):
        printf = "numbered"
    return Syntax(
        "message",
        printf=printf,
        has_brace_fields=not dialects.isdisjoint(("python-brace", "rust", "c++")),
        plural_forms=() if entry.plural is None else (entry.singular, entry.plural),
    )


def _fields(message: str) -> list[str]:
    return DIRECTIVE.findall(message) + BRACE_FIELD.findall(message)
