"""An XML file's elements with their positions, so that texts can be spliced in. No entity is ever expanded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import NoReturn
from xml.parsers import expat

import regex

from omgim.errors import InputError
from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.unit import NoMessagesError

TAG = r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
ATTRIBUTE = regex.compile(r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
NOT_XML = regex.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TAG = regex.compile(TAG)


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    start: int
    inside: int  # where the start tag ends
    close: int  # where the end tag starts; for `<empty/>`, this and `end` equal `inside`
    end: int
    content: list["Element | str"] = field(default_factory=list)

    def children(self, tag: str = "") -> Iterator["Element"]:
        return (child for child in self.content if not isinstance(child, str) and tag in ("", child.tag))

    def child(self, tag: str) -> "Element | None":
        return next(self.children(tag), None)

    @property
    def text(self) -> str:
        """Its own text, without its children's."""
        return "".join([part for part in self.content if isinstance(part, str)])


def parse_xml(text: str, name: str, root: str, otherwise: str, allows_entities: bool = False) -> Element:
    """`otherwise` ends the message for a file whose root is not `root`."""
    data, parser = text.encode(), expat.ParserCreate("utf-8")  # the text is decoded already, whatever it declares
    opened = [Element("", {}, 0, 0, 0, 0, 0)]
    in_bytes = in_characters = 0

    def position() -> int:
        nonlocal in_bytes, in_characters
        in_characters += len(data[in_bytes : parser.CurrentByteIndex].decode())
        in_bytes = parser.CurrentByteIndex
        return in_characters

    def tag_end(start: int) -> int:
        tag = _TAG.match(text, start)
        assert tag  # the parser has seen one here
        return tag.end()

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(opened) == 1 and tag != root:
            raise NoMessagesError(f"{name}: starts with <{tag}>, but {otherwise}")
        if len(opened) > MAX_NESTING:
            raise nested_too_deeply(f"{name}, line {parser.CurrentLineNumber}")
        inside = tag_end(at := position())
        element = Element(tag, attributes, parser.CurrentLineNumber, at, inside, inside, inside)
        opened[-1].content.append(element)
        opened.append(element)

    def end(_: str) -> None:
        element = opened.pop()
        if not text.endswith("/>", 0, element.inside):
            element.close = position()
            element.end = tag_end(element.close)

    def refuse_entity(entity: str, *_: object) -> NoReturn:
        raise InputError(
            f"{name}, line {parser.CurrentLineNumber}: the entity &{entity}; is not supported. "
            "Write its text in its place."
        )

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda words: opened[-1].content.append(words)
    parser.DefaultHandler = lambda _: None  # with a default handler, expat does not expand entities
    parser.ExternalEntityRefHandler = lambda *_: 1
    if not allows_entities:
        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise InputError(f"{name}, line {error.lineno}: not well-formed XML ({problem}). Repair it there.") from None
    return next(opened[0].children())


def with_attributes(tag: str, attributes: Mapping[str, str | None]) -> str:
    """The start tag with these attributes set, or removed where the value is None. The others stay as written."""
    tag = ATTRIBUTE.sub(lambda old: "" if old[1] in attributes else old[0], tag.removesuffix(">").removesuffix("/"))
    return f"{tag.rstrip()}{spelled(attributes)}>"


def spelled(attributes: Mapping[str, str | None]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value is not None)
