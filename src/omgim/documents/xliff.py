"""Filling the untranslated segments of an XLIFF file, with the source's inline tags, and marking them for review."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape, unescape
from itertools import groupby

import regex

from omgim.documents.accelerators import markers_in
from omgim.documents.drafts import Draft, Drafter, Edit
from omgim.documents.icu import translate_icu
from omgim.documents.interface_text import draft_message
from omgim.documents.notes import review_note
from omgim.documents.stand_ins import StandIns
from omgim.documents.xliff_tags import ATTRIBUTE, Tags, escape_text, spelled
from omgim.errors import InputError
from omgim.formats.catalogs.xliff import REVIEW_SUBSTATE, Element, Segment, plain_text
from omgim.formats.messages.icu import is_icu
from omgim.formats.registry import Format
from omgim.text.language_tags import serves

_BEFORE_ROOT = regex.compile(rb"<!--.*?-->|<(?P<root>[\w.:-]*xliff)[\s>]", regex.DOTALL)
_LABEL = regex.compile(rb"source\b[^<>]{0,100}+>(?:<!\[CDATA\[)?([^<>\]]{0,200}+)(?=[<\]])")
_WRAPPED = regex.compile(r"(?<=\S)[ \t]*\n\s*(?=\S)")
# Tags that open and close a span without enclosing it: the closing tag's name for each opening one.
_CLOSED_BY = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em", "x": "x"}


def edits(text: str, name: str, format: Format, drafter: Drafter) -> Iterator[Edit]:
    document = _Document(text.encode("utf-8"), drafter)
    byte_edits: list[Edit] = []
    for _, unit in groupby(format.parser.segments([text], name), key=lambda segment: segment.unit.start):
        empty = [segment for segment in unit if segment.is_untranslated and not segment.locked]
        if empty:
            _check_languages(empty[0], name, drafter)
            byte_edits += document.fill(empty)
    if any(edit.draft and edit.draft.is_written for edit in byte_edits):
        byte_edits += document.target_language()
    return document.in_characters(byte_edits)


def _check_languages(segment: Segment, name: str, drafter: Drafter) -> None:
    sides = (segment.source_lang, drafter.source_lang), (segment.target_lang, drafter.target_lang)
    if any(declared and not serves(declared, own) for declared, own in sides):
        raise InputError(
            f"{name}, line {segment.unit.line}: the file is for {segment.source_lang or '?'} to "
            f"{segment.target_lang or '?'}, but the model translates {drafter.source_lang} to {drafter.target_lang}. "
            "Use a model for that pair, or correct the file's languages."
        )


class _Document(Tags):
    def __init__(self, data: bytes, drafter: Drafter) -> None:
        super().__init__(data)
        self._drafter = drafter
        self._markers = markers_in(unescape(label.decode()) for label in _LABEL.findall(data))
        self._language = drafter.target_lang.replace("_", "-")

    def target_language(self) -> list[Edit]:
        """XLIFF 2 may hold targets only if its root names their language."""
        start = next(found.start() for found in _BEFORE_ROOT.finditer(self.data) if found["root"])
        tag = self.raw(start, self.tag_end(start))
        attributes = {attribute[1]: attribute for attribute in ATTRIBUTE.finditer(tag)}
        stated = attributes.get("trgLang")
        if "srcLang" not in attributes or (stated and stated[0][-2] not in "\"'"):
            return []
        first, last = stated.span() if stated else (attributes["srcLang"].end(),) * 2
        language = spelled({"trgLang": self._language})
        return [Edit(start + len(tag[:first].encode()), start + len(tag[:last].encode()), language)]

    def fill(self, empty: list[Segment]) -> Iterator[Edit]:
        drafts = []
        for segment in empty:
            source = segment.holder.child("seg-source") or segment.source
            draft = self._draft(source, segment.preserves_space).vetted(self._drafter.min_quality)
            if not draft.is_written:
                if draft.source.strip():
                    yield Edit(source.start, source.start, "", draft)
                continue
            drafts.append(draft)
            if segment.is_version_2:
                yield self.with_attributes(segment.holder, {"state": "translated", "subState": REVIEW_SUBSTATE})
            yield self._target(segment, source, draft)
        if drafts:
            yield self._note(empty[0], escape(review_note(Draft.joined("", "", drafts))))

    def _draft(self, source: Element, preserves_space: bool) -> Draft:
        """The draft's text is XML, ready to be the content of a target."""
        if source.tag == "seg-source" and (marks := list(source.segment_marks().values())):
            drafts = [self._draft(mark, preserves_space) for mark in marks]
            pieces, position = [], self.inside(source)
            for mark, draft in zip(marks, drafts, strict=True):
                pieces += [self.raw(position, self.inside(mark)), draft.text]
                position = self.inside(mark) if self.is_empty_tag(mark) else mark.close
            return Draft.joined(plain_text(source), "".join(pieces) + self.raw(position, source.close), drafts)
        if all(isinstance(part, str) for part in source.content):
            draft = draft_message(source.text(), self._markers, self._drafter, rewraps=not preserves_space)
            return draft.saying(escape_text(draft.text))
        stand_ins = StandIns(source.text())
        hidden = self._hide(source, stand_ins)
        hidden = hidden if preserves_space else _WRAPPED.sub(" ", hidden)
        if is_icu(hidden):
            draft = translate_icu(hidden, self._drafter)
            draft = draft.saying(stand_ins.reveal(draft.text, escape_text))
        else:
            draft = stand_ins.translate(hidden, self._drafter, escape_text)
        return replace(draft, source=self.raw(self.inside(source), source.close))

    def _hide(self, element: Element, stand_ins: StandIns) -> str:
        closers = self._closers(element)
        pieces: list[str] = []
        closing: list[tuple[Element, str]] = []
        for part in element.content:
            if isinstance(part, str):
                pieces.append(part)
            elif closing and closing[-1][0] is part:
                pieces.append(closing.pop()[1])
            elif closer := closers.get(part.start):
                opening, closed = stand_ins.pair(self.whole(part), self.whole(closer))
                pieces.append(opening)
                closing.append((closer, closed))
            elif part.is_code or not part.content:
                pieces.append(stand_ins.single(self.whole(part)))
            else:
                tags = self.raw(part.start, self.inside(part)), self.raw(part.close, self.end(part))
                opening, closed = stand_ins.pair(*tags)
                pieces += [opening, self._hide(part, stand_ins), closed]
        return "".join(pieces)

    @staticmethod
    def _closers(element: Element) -> dict[int, Element]:
        """For each opening tag, by position, the sibling that closes it. Overlapping spans are left unpaired."""
        closers: dict[int, Element] = {}
        opened: list[Element] = []
        for part in element.content:
            if isinstance(part, str):
                continue
            # Angular writes both ends of an HTML element as <x/>, with ids such as START_LINK and CLOSE_LINK.
            role = part.attributes.get("id", "").partition("_")[0] if part.tag == "x" else None
            if opened and part.tag == _CLOSED_BY[opened[-1].tag] and role in (None, "CLOSE"):
                opener = opened.pop()
                if role or _span_id(part) == _span_id(opener):
                    closers[opener.start] = part
            elif part.tag in _CLOSED_BY and role in (None, "START"):
                opened.append(part)
        return closers

    def _target(self, segment: Segment, source: Element, draft: Draft) -> Edit:
        marks = {}
        if not segment.is_version_2:
            qualifier = "leveraged-tm" if draft.origin == "memory" else "mt-suggestion"
            marks = {"state": "needs-review-translation", "state-qualifier": qualifier}
        if target := segment.target:
            opening = self.with_attributes(target, marks).text
            return Edit(target.start, self.end(target), f"{opening}{draft.text}</{target.name}>", draft)
        tag = _sibling_name(source, "target")
        if not segment.is_version_2 and not segment.target_lang:
            marks = {"xml:lang": self._language} | marks
        if space := source.attributes.get("xml:space"):
            marks["xml:space"] = space
        element = f"<{tag}{spelled(marks)}>{draft.text}</{tag}>"
        return Edit(self.end(source), self.end(source), self.indent(source) + element, draft)

    def _note(self, segment: Segment, note: str) -> Edit:
        unit, tag = segment.unit, _sibling_name(segment.unit, "note")
        children = [part for part in unit.content if not isinstance(part, str)]
        if not segment.is_version_2:
            last = [child for child in children if child.name == _sibling_name(unit, child.tag)][-1]
            element = f'<{tag} from="omgim">{note}</{tag}>'
            return Edit(self.end(last), self.end(last), self.indent(last) + element)
        element = f'<{tag} category="omgim">{note}</{tag}>'
        if (notes := unit.child("notes")) and (others := notes.children("note")):
            return Edit(self.end(others[-1]), self.end(others[-1]), self.indent(others[-1]) + element)
        first = next(child for child in children if child.tag in ("originalData", "segment", "ignorable"))
        return Edit(first.start, first.start, f"<{tag}s>{element}</{tag}s>{self.indent(first)}")


def _span_id(element: Element) -> str | None:
    attributes = element.attributes
    return attributes.get("rid") or attributes.get("startRef") or attributes.get("id")


def _sibling_name(element: Element, tag: str) -> str:
    return element.name.removesuffix(element.tag) + tag
