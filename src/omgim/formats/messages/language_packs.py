"""The texts, by key, in the files of Mozilla's, Chromium's and LibreOffice's language packs.

Each file holds one language, so these are no corpus formats. A damaged one raises ValueError.
"""

import re
import struct
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

import javaproperties
from fluent.syntax import FluentParser, ast
from lxml import etree, html

Texts = dict[str, str]

_SETTING_KEY = re.compile(r"(?:access|command)key\d*$|[.-](?:key|keycode|style|modifiers|searchkeywords)$", re.I)


def fluent_texts(data: bytes) -> Texts:
    texts: Texts = {}
    for message in FluentParser(with_spans=False).parse(data.decode()).body:
        if isinstance(message, ast.Message):
            parts = {"": message.value} | {f".{part.id.name}": part.value for part in message.attributes}
            texts |= {message.id.name + name: _flatten(value) for name, value in parts.items() if value}
    return _without_settings(texts)


def _flatten(node: ast.BaseNode) -> str:
    """A message as one text, with `{name}` for each variable, and the default variant of each selector."""
    match node:
        case ast.Pattern():
            return "".join(map(_flatten, node.elements))
        case ast.TextElement():
            return node.value
        case ast.Placeable():
            return _flatten(node.expression)
        case ast.StringLiteral() | ast.NumberLiteral():
            return str(node.parse()["value"]) if isinstance(node, ast.StringLiteral) else node.value
        case ast.SelectExpression():
            return _flatten(next(variant.value for variant in node.variants if variant.default))
        case ast.FunctionReference() if node.arguments.positional:
            return _flatten(node.arguments.positional[0])
    assert isinstance(node, ast.VariableReference | ast.TermReference | ast.MessageReference | ast.FunctionReference)
    return "{" + node.id.name.replace("-", "_") + "}"


def properties_texts(data: bytes) -> Texts:
    texts = _without_settings(javaproperties.loads(data.decode()))
    # Mozilla writes plurals as `#1 tab;#1 tabs`, and the last form is the general one.
    return {key: text.rpartition(";")[2] if re.search(r"#1.*;.*#1", text) else text for key, text in texts.items()}


def _without_settings(texts: Texts) -> Texts:
    return {key: text for key, text in texts.items() if not _SETTING_KEY.search(key)}


def pak_texts(data: bytes) -> Texts:
    """Chromium's data pack: a header, the offset of each resource, and aliases for those that are equal."""
    try:
        version, encoding, count, alias_count = struct.unpack_from("<IB3xHH", data)
        if (version, encoding) != (5, 1):
            raise ValueError("not a version 5 data pack of UTF-8 text")
        index = [struct.unpack_from("<HI", data, 12 + 6 * number) for number in range(count + 1)]
        if any(not start <= end <= len(data) for (_, start), (_, end) in pairwise(index)):
            raise ValueError("its index is damaged")
        resources = [(key, data[start:end]) for (key, start), (_, end) in pairwise(index)]
        aliases = [struct.unpack_from("<HH", data, 18 + 6 * count + 4 * number) for number in range(alias_count)]
        resources += [(key, resources[number][1]) for key, number in aliases]
    except (struct.error, IndexError):
        raise ValueError("cut short") from None
    texts = {str(key): resource.decode(errors="replace") for key, resource in resources}
    return {key: text for key, text in texts.items() if "\ufffd" not in text}  # some resources are compressed pages


def help_page_texts(data: bytes) -> Texts:
    """The paragraphs and headings that have an id."""
    try:
        page = html.fromstring(data, parser=html.HTMLParser(encoding="utf-8"))
    except etree.ParserError as error:
        raise ValueError(str(error)) from None
    # A switch has a text for each system or application, such as Command and Ctrl. Only the last, the default, is kept.
    for case in page.xpath("//span[@class='switchinline']/span[following-sibling::span]"):
        case.drop_tree()
    texts: Texts = {}
    seen: Counter[str] = Counter()  # ids can repeat, because embedded pages have their own
    for element in page.xpath("(//p | //h1 | //h2 | //h3 | //h4)[@id]"):
        seen[key := element.get("id")] += 1
        texts[f"{key} {seen[key]}"] = " ".join(element.text_content().split())
    return texts


READERS: dict[str, Callable[[bytes], Texts]] = {
    ".ftl": fluent_texts,
    ".properties": properties_texts,
    ".pak": pak_texts,
    ".html": help_page_texts,
}
