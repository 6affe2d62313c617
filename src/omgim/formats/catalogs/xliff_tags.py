"""The tags of an XLIFF file as they are written. Positions count bytes, as the XML parser's do."""

from collections.abc import Iterable, Mapping
from html import escape

import regex

from omgim.formats.catalogs.xliff import Element
from omgim.formats.edits import Edit, apply_edits
from omgim.formats.xml_tree import NOT_XML, TAG, with_attributes

_TAG = regex.compile(TAG.encode())


class Tags:
    def __init__(self, data: bytes) -> None:
        self.data, self._counted = data, (0, 0)

    def raw(self, start: int, end: int) -> str:
        return self.data[start:end].decode("utf-8")

    def edited(self, edits: Iterable[Edit]) -> str:
        # Decoded as Latin-1, each byte is one character, so byte positions can be used as they are.
        in_bytes = (edit._replace(text=edit.text.encode().decode("latin-1")) for edit in edits)
        return apply_edits(self.data.decode("latin-1"), in_bytes).encode("latin-1").decode()

    def in_characters(self, position: int) -> int:
        """Converts a byte position to a character position. It is fast if positions are asked for in order."""
        done, characters = self._counted if self._counted[0] <= position else (0, 0)
        self._counted = position, characters + len(self.raw(done, position))
        return self._counted[1]

    def with_attributes(self, element: Element, attributes: Mapping[str, str | None]) -> Edit:
        inside = self.inside(element)
        return Edit(element.start, inside, with_attributes(self.raw(element.start, inside), attributes))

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

    def content(self, element: Element) -> str:
        return "" if self.is_empty_tag(element) else self.raw(self.inside(element), element.close)

    def removal(self, element: Element) -> Edit:
        return Edit(element.start - len(self.indent(element)), self.end(element), "")


def escape_text(text: str) -> str:
    return escape(NOT_XML.sub("", text), quote=False).replace("\r", "&#13;")
