"""The segments of an XLIFF file that wait for review. One with inline tags is shown and corrected as XML."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from omgim.documents.document import Document
from omgim.documents.drafts import Edit
from omgim.documents.notes import read_doubts
from omgim.documents.reviewing.pending import Approval, Pending
from omgim.documents.xliff_tags import Tags, escape_text
from omgim.errors import InputError
from omgim.formats.catalogs.xliff import Element, Segment, plain_text, segments

_WAS = re.compile(rb"<!-- omgim: was: (.*?) \xe2\x86\x92 (.*) -->\s*", re.DOTALL)


def pending(document: Document) -> Iterator[Pending]:
    tags, unit_end = Tags(document.text.encode()), 0
    for _, group in groupby(segments([document.text], document.name), key=lambda segment: segment.unit.start):
        unit = (found := list(group))[0].unit
        waiting = [s for s in found if s.needs_review and not s.is_untranslated and not s.locked]
        comment = tags.data.rfind(b"<!-- omgim: was: ", unit_end, unit.start)
        was, note = _WAS.fullmatch(tags.data, comment, unit.start) if comment >= 0 else None, _own_note(unit)
        unit_end = unit.close
        # What is said of the whole unit goes with its last segment.
        removals = [Edit(*was.span(), "")] if was else []
        removals += [Edit(note.start - len(tags.indent(note)), tags.end(note), "")] if note else []
        for segment in waiting:
            assert segment.target
            sides = segment.holder.child("seg-source") or segment.source, segment.target
            is_xml = not all(isinstance(part, str) for side in sides for part in side.content)
            source, text = (tags.raw(tags.inside(side), side.close) if is_xml else side.text() for side in sides)
            yield Pending(
                unit.attributes.get("resname") or unit.attributes.get("id", ""),
                segment.target.line,
                (source,),
                (text,),
                read_doubts(note.text().strip() if note else ""),
                (was[1].decode(), was[2].decode()) if was else None,
                partial(_approve, tags, segment, text, is_xml, removals if segment is waiting[-1] else []),
            )


def _own_note(unit: Element) -> Element | None:
    """With the `<notes>` around it, if those hold no other."""
    holder = unit.child("notes") or unit
    notes = holder.children("note")
    own = next((n for n in notes if "omgim" in (n.attributes.get("from"), n.attributes.get("category"))), None)
    return holder if own and holder is not unit and len(notes) == 1 else own


def _approve(
    tags: Tags, segment: Segment, draft: str, is_xml: bool, removals: list[Edit], texts: Sequence[str]
) -> Approval:
    (text,), target = texts, segment.target
    assert target
    content = text if is_xml else escape_text(text)
    if segment.is_version_2:
        edits = [tags.with_attributes(segment.holder, {"state": "reviewed", "subState": None})]
    else:
        edits = [tags.with_attributes(target, {"state": "translated", "state-qualifier": None})]
        edits += [tags.with_attributes(segment.unit, {"approved": "yes"})] * ("approved" in segment.unit.attributes)
    edits += [Edit(tags.inside(target), target.close, content)] * (text != draft)
    pair = plain_text(segment.source), plain_text(_parsed(content))
    return Approval(list(tags.in_characters([*edits, *removals])), [pair])


def _parsed(content: str) -> Element:
    try:
        (segment,) = segments([f"<xliff><trans-unit><source>{content}</source></trans-unit></xliff>"], "")
        (source,) = segment.unit.content
    except ValueError:
        raise InputError("It is not well-formed XML. Close each tag, and write & as &amp; and < as &lt;.") from None
    assert isinstance(source, Element)
    return source
