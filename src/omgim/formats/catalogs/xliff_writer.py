"""Writing targets into an XLIFF file, with the states and notes that ask for a review."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby

import regex

from omgim.formats.catalogs.notes import review_note
from omgim.formats.catalogs.xliff import REVIEW_SUBSTATE, Element, Segment, fragment
from omgim.formats.catalogs.xliff_tags import Tags, escape_text
from omgim.formats.edits import Edit
from omgim.formats.unit import Id, Unit
from omgim.formats.xml_tree import ATTRIBUTE, spelled

_BEFORE_ROOT = regex.compile(rb"<!--.*?-->|<(?P<root>[\w.:-]*xliff)[\s>]", regex.DOTALL)
_PREVIOUS = re.compile(rb"<!-- omgim: was: (?P<source>.*?) \xe2\x86\x92 (?P<target>.*) -->\s*", re.DOTALL)


def previous_comment(tags: Tags, unit: Element) -> re.Match[bytes] | None:
    """The comment before a revised unit, which shows the translation that the draft has replaced."""
    if not tags.data[max(0, unit.start - 200) : unit.start].rstrip().endswith(b"-->"):
        return None
    return _PREVIOUS.fullmatch(tags.data, tags.data.rfind(b"<!--", 0, unit.start), unit.start)


def own_note(unit: Element) -> Element | None:
    """omgim's note, or the whole `<notes>` element if it has no other note."""
    holder = unit.child("notes") or unit
    notes = holder.children("note")
    own = next((n for n in notes if "omgim" in (n.attributes.get("from"), n.attributes.get("category"))), None)
    return holder if own and holder is not unit and len(notes) == 1 else own


class Writer(Tags):
    def __init__(self, data: bytes, language: str) -> None:
        super().__init__(data)
        self._language = language.replace("_", "-")

    def written(self, present: Mapping[Id, Segment], units: Mapping[Id, Unit]) -> str:
        edits: list[Edit] = []
        for _, group in groupby(present, key=lambda id: id[:-1]):
            ids = list(group)
            if found := [(present[id], units[id]) for id in ids if id in units and units[id].targets]:
                edits += (edit for segment, unit in found for edit in self._target(segment, unit))
                drafts = [unit for _, unit in found if unit.state == "draft"]
                if drafts or not any(present[id].needs_review for id in ids if id not in units):
                    edits += self._remarks(found[0][0], drafts)
        return self.edited([*edits, *self._target_language()] if edits else [])

    def _target_language(self) -> list[Edit]:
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

    def _target(self, segment: Segment, unit: Unit) -> Iterator[Edit]:
        is_draft, (text,), source = unit.state == "draft", unit.targets, segment.shown_source
        marks: dict[str, str | None] = {}
        if segment.is_version_2:
            state, substate = ("translated", REVIEW_SUBSTATE) if is_draft else ("reviewed", None)
            yield self.with_attributes(segment.holder, {"state": state, "subState": substate})
        else:
            qualifier = "leveraged-tm" if unit.origin in ("memory", "") else "mt-suggestion"
            state = "needs-review-translation" if is_draft else "translated"
            marks = {"state": state, "state-qualifier": qualifier if is_draft else None}
            if "approved" in segment.unit.attributes:
                yield self.with_attributes(segment.unit, {"approved": "no" if is_draft else "yes"})
        if unit.syntax.kind == "xliff":
            fragment(text)  # raises if it is not well-formed
        elif segment.target and text == segment.target.text():
            text = self.content(segment.target)
        else:
            text = escape_text(text)
        if target := segment.target:
            opening = self.with_attributes(target, marks).text
            yield Edit(target.start, self.end(target), f"{opening}{text}</{target.name}>")
            return
        tag = _sibling_name(source, "target")
        if not segment.is_version_2 and not segment.target_lang:
            marks = {"xml:lang": self._language, **marks}
        marks["xml:space"] = source.attributes.get("xml:space")
        yield Edit(self.end(source), self.end(source), f"{self.indent(source)}<{tag}{spelled(marks)}>{text}</{tag}>")

    def _remarks(self, segment: Segment, drafts: Sequence[Unit]) -> Iterator[Edit]:
        """omgim's comment and note on the whole unit. They are removed once the unit has no drafts."""
        unit, old = segment.unit, previous_comment(self, segment.unit)
        comment = ""
        if earlier := [
            draft.previous for draft in drafts if draft.previous and draft.previous.sources != draft.sources
        ]:
            sides = (
                " ".join(text for one in earlier for text in getattr(one, side)) for side in ("sources", "targets")
            )
            comment = f"<!-- omgim: was: {re.sub('-(?=-)', '- ', ' → '.join(sides))} -->{self.indent(unit)}"
        yield Edit(old.start() if old else unit.start, unit.start, comment)
        note, least = own_note(unit), min(drafts, key=lambda draft: draft.quality or 0, default=None)
        if not least:
            if note:
                yield self.removal(note)
            return
        words = escape(review_note(least._replace(flags=tuple(dict.fromkeys(f for d in drafts for f in d.flags)))))
        if note:
            note = note.child("note") or note
            yield Edit(note.start, self.end(note), f"{self.with_attributes(note, {}).text}{words}</{note.name}>")
        else:
            yield self._new_note(segment, words)

    def _new_note(self, segment: Segment, note: str) -> Edit:
        unit, tag = segment.unit, _sibling_name(segment.unit, "note")
        children = [part for part in unit.content if not isinstance(part, str)]
        if not segment.is_version_2:
            last = [child for child in children if child.name == _sibling_name(unit, child.tag)][-1]
            return Edit(self.end(last), self.end(last), f'{self.indent(last)}<{tag} from="omgim">{note}</{tag}>')
        element = f'<{tag} category="omgim">{note}</{tag}>'
        if (notes := unit.child("notes")) and (others := notes.children("note")):
            return Edit(self.end(others[-1]), self.end(others[-1]), self.indent(others[-1]) + element)
        first = next(child for child in children if child.tag in ("originalData", "segment", "ignorable"))
        return Edit(first.start, first.start, f"<{tag}s>{element}</{tag}s>{self.indent(first)}")


def _sibling_name(element: Element, tag: str) -> str:
    return element.name.removesuffix(element.tag) + tag
