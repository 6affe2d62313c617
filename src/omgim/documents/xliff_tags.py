"""The tags of an XLIFF file as they are written. Positions count bytes, as the XML parser's do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from html import escape

import regex

from omgim.documents.drafts import Edit
from omgim.formats.catalogs.xliff import Element

_TAG = regex.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
ATTRIBUTE = regex.compile(r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_NOT_XML = regex.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Tags:
    def __init__(self, data: bytes) -> None:
        self.data = data

    def raw(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8")

    def in_characters(self, edits: Iterable[Edit]) -> Iterator[Edit]:
        position = characters = 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            start = characters + len(self.raw(position, edit.start))
            position, characters = edit.end, start + len(self.raw(edit.start, edit.end))
            yield replace(edit, start=start, end=characters)

    def with_attributes(self, element: Element, attributes: Mapping[str, str | None]) -> Edit:
        """The start tag with these attributes set, or removed for None, and its others as they were written."""
        tag = self.raw(element.start, self.inside(element)).removesuffix(">").removesuffix("/")
        tag = ATTRIBUTE.sub(lambda old: "" if old[1] in attributes else old[0], tag)
        return Edit(element.start, self.inside(element), f"{tag.rstrip()}{spelled(attributes)}>")

    def indent(self, element: Element) -> str:
        """The line break and indentation before an element, or nothing if it does not start a line."""
        before = regex.search(rb"\r?\n[ \t]*\Z", self.data[max(element.start - 200, 0) : element.start])
        return before[0].decode() if before else ""

    def tag_end(self, start: int) -> int:
        tag = _TAG.match(self.data, start)
        assert tag  # the parser has seen one here
        return tag.end()

    def inside(self, element: Element) -> int:
        return self.tag_end(element.start)

    def is_empty_tag(self, element: Element) -> bool:
        return self.data.endswith(b"/>", 0, self.inside(element))

    def end(self, element: Element) -> int:
        return self.inside(element) if self.is_empty_tag(element) else self.tag_end(element.close)

    def whole(self, element: Element) -> str:
        return self.raw(element.start, self.end(element))


def spelled(attributes: Mapping[str, str | None]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value is not None)


def escape_text(text: str) -> str:
    return escape(_NOT_XML.sub("", text), quote=False).replace("\r", "&#13;")
