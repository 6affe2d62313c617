"""Translating an XLIFF source with inline tags, which move with their words."""

from dataclasses import replace

import regex

from omgim.drafting.arguments import draft_with_arguments, safe_to_ship
from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.icu import translate_icu
from omgim.drafting.messages import translate_message
from omgim.drafting.revisions import Earlier
from omgim.drafting.stand_ins import StandIns
from omgim.errors import InputError
from omgim.formats.catalogs.xliff import Element, canonical, fragment, wrapped
from omgim.formats.catalogs.xliff_tags import Tags, escape_text
from omgim.formats.messages.icu import is_icu
from omgim.formats.unit import Syntax

_WRAPPED = regex.compile(r"(?<=\S)[ \t]*\n\s*(?=\S)")
_TAG = regex.compile(r"<[^<>]*>")
# Empty tags that mark the two ends of a span: the closing tag's name for each opening one.
_CLOSED_BY = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em", "x": "x"}


async def draft_xml(source: str, earlier: Earlier, syntax: Syntax, drafter: Drafter) -> Draft:
    """The source and the draft's text are both the content of an element."""

    async def translate(xml: str, drafter: Drafter) -> Draft:
        try:
            element = fragment(xml)
        # A revised sentence may hold only one tag of a pair. The invalid "<" makes the check below draft the whole
        # text.
        except InputError:
            return Draft.kept(xml).saying("<")
        return await _Inline(wrapped(xml).encode(), drafter).draft(element, syntax.keeps_lines)

    draft = await draft_with_arguments(earlier, source, translate, syntax, drafter)
    if not _has_tags_of(draft.text, source):
        draft = await draft_with_arguments(None, source, translate, syntax, drafter)
    return safe_to_ship(draft, source)


def _has_tags_of(text: str, source: str) -> bool:
    try:
        own, wanted = (sorted(_TAG.findall(canonical(fragment(xml)))) for xml in (text, source))
    except InputError:
        return False
    return own == wanted


class _Inline(Tags):
    def __init__(self, data: bytes, drafter: Drafter) -> None:
        super().__init__(data)
        self._drafter = drafter

    async def draft(self, source: Element, keeps_lines: bool) -> Draft:
        if source.tag == "source" and (marks := list(source.segment_marks().values())):
            drafts = await together(self.draft(mark, keeps_lines) for mark in marks)
            pieces, position = [], self.inside(source)
            for mark, draft in zip(marks, drafts, strict=True):
                pieces += [self.raw(position, self.inside(mark)), draft.text]
                position = self.inside(mark) if self.is_empty_tag(mark) else mark.close
            return Draft.joined(self.content(source), "".join(pieces) + self.raw(position, source.close), drafts)
        if all(isinstance(part, str) for part in source.content):
            draft = await translate_message(source.text(), self._drafter, keeps_lines)
            return replace(draft, source=self.content(source), text=escape_text(draft.text))
        stand_ins = StandIns(source.text())
        hidden = self._hide(source, stand_ins)
        hidden = hidden if keeps_lines else _WRAPPED.sub(" ", hidden)
        if is_icu(hidden):
            draft = await translate_icu(hidden, self._drafter)
            draft = draft.saying(stand_ins.reveal(draft.text, escape_text))
        else:
            draft = await stand_ins.translate(hidden, self._drafter, escape_text)
        return replace(draft, source=self.content(source))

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


def _span_id(element: Element) -> str | None:
    attributes = element.attributes
    return attributes.get("rid") or attributes.get("startRef") or attributes.get("id")
