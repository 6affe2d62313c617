"""Android's string resources. The text is read as aapt reads it."""

import html
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from xml.parsers import expat

import regex

from omgim.formats.edits import Edit
from omgim.formats.messages.keyed import KeyedFile, Kind, Node
from omgim.formats.unit import NoMessagesError
from omgim.formats.xml_tree import TAG, Element, parse_xml
from omgim.text.directives import PRINTF

_MARKUP = regex.compile(
    rf"<!--.*?-->|<!\[CDATA\[(?P<data>.*?)\]\]>|<xliff:g\b[^<>]*>(?P<field>{PRINTF})</xliff:g>"
    rf"|(?P<tag><xliff:g\b[^<>]*(?<!/)>.*?</xliff:g>|{TAG}|&(?!(?:amp|lt|gt|quot|apos);)[\w.-]+;)"
    r"|(?P<text>(?:[^<&]++|&(?:#\w+|amp|lt|gt|quot|apos);)++)",
    regex.DOTALL,
)
_SIGN = regex.compile(r'\\u(?P<code>[0-9a-fA-F]{4})|\\(?P<escaped>.)|"|(?P<space>[ \t\r\n]+)', regex.DOTALL)
_REFERENCE = regex.compile(r"\s*[@?]\S*\s*", regex.ASCII)
_PADDING = regex.compile(r"^\s*(<!\[CDATA\[)?\s*|(?<![\s\\])\s*+(\]\]>)?\s*+\Z", regex.ASCII)
_NAMESPACE = regex.compile(r"""\bxmlns:([\w.-]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_QUANTITY = regex.compile(r"""\bquantity\s*=\s*["'](\w+)""")
_KINDS: dict[str, Kind] = {"string": "message", "plurals": "group", "string-array": "list", "array": "list"}
_ESCAPES = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t", "@": "\\@", "?": "\\?"}
_NEEDS_ESCAPE = regex.compile("""[\\\\'"\x00-\x1f\xa0\ufffe\uffff]|^[@? ]| \\Z|(?<= ) """)
_UNTRANSLATED_FILE = regex.compile(r"(?i)do[-_]?not[-_]?translate|(?:un|no[nt][-_]?)translatable")
_LITERAL = regex.compile(r"#\p{AHex}+|-?[\d.]+(?:dp|dip|sp|px|pt|%p?)?|true|false")  # a plain array holds any type
_FIGURE = regex.compile(r"\d[\d.]*(?:p\d*|[Kx%])?")  # such as 1080p
# The names of resources that hold a preference's key, or the stored values of its choices.
_SETTING_NAME = regex.compile(r"string/.*(?:_key|Key)|(?:string-)?array/.*(?:_|(?=[A-Z]))(?i:values|keys)")
_IDENTIFIER = regex.compile(r"[a-z\d-][\w.-]*|[A-Z]+_\w+", regex.ASCII)
_OTHER_XML = "of .xml files only Android's <resources> are read. If it is TMX or XLIFF, end its name in .tmx or .xlf."


def parse(text: str, name: str) -> KeyedFile:
    file, root = KeyedFile(name, text), parse_xml(text, name, "resources", _OTHER_XML, allows_entities=True)
    if root.attributes.get("translatable") == "false" or _UNTRANSLATED_FILE.search(PurePath(name).name):
        raise NoMessagesError(f"{name}: its name or its <resources> says that it is not to be translated.")
    file.root = _node("", "group", root, text)
    for element in root.children():
        file.add(file.root, _resource(element, file))
    return file


def _resource(element: Element, file: KeyedFile) -> Node:
    attributes = element.attributes
    tag = "string" if (element.tag, attributes.get("type")) == ("item", "string") else element.tag
    name = "/".join(filter(None, (tag, attributes.get("name", str(element.start)), attributes.get("product"))))
    kind = _KINDS.get(tag, "private") if attributes.get("translatable") != "false" else "private"
    node = _node(name, kind, element, file.text)
    node.is_plural = tag == "plurals"
    for item in element.children("item") if kind in ("group", "list") else ():
        child = _node(str(len(node.children)), "message", item, file.text)
        if quantity := _QUANTITY.search(file.text, item.start, item.inside):
            child.name, child.label = quantity[1], quantity.span(1)
        if tag == "array" and _LITERAL.fullmatch(child.text):
            child.kind = "setting"
        file.add(node, child)
    texts = [message.text for _, message in node.messages()]
    is_setting = texts and _SETTING_NAME.fullmatch(name) and all(map(_IDENTIFIER.fullmatch, texts))
    if (
        is_setting
        or node.kind == "setting"
        or (kind == "list" and node.children and all(map(_FIGURE.fullmatch, texts)))
    ):
        node.kind = "private"
    return node


def _node(name: str, kind: Kind, element: Element, text: str) -> Node:
    node = Node(name, kind, element.start, element.end, value=(element.inside, element.close))
    if kind == "message" and _REFERENCE.fullmatch(text, *node.value):
        node.kind = "setting"
    elif kind == "message":
        node.text = "".join(_read(text[slice(*node.value)]))
    return node


def _read(written: str) -> Iterator[str]:
    """Tags stay in the text. Outside double quotes, any run of white space is one space."""
    is_quoted = False

    def read_sign(sign: regex.Match[str]) -> str:
        nonlocal is_quoted
        if sign["space"]:
            return sign[0] if is_quoted else " "
        is_quoted ^= sign[0] == '"'
        escaped = sign["escaped"] or ""
        return chr(int(sign["code"], 16)) if sign["code"] else {"n": "\n", "t": "\t"}.get(escaped, escaped)

    for part in _MARKUP.finditer(_PADDING.sub(r"\1\2", written)):
        words = _SIGN.sub(read_sign, part["data"] or html.unescape(part["text"] or ""))
        yield part["field"] or part["tag"] or words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def quote(message: str, like: str) -> str:
    """Markup that `like` has is written as markup. Any other `<` is escaped."""
    if like.lstrip().startswith("<![CDATA[") and "]]>" not in message:
        return f"<![CDATA[{_escape(message)}]]>"
    markup = {part["field"] or part["tag"]: part[0] for part in _MARKUP.finditer(like) if part["field"] or part["tag"]}
    if not markup:
        return html.escape(_escape(message), quote=False)
    pieces = regex.split(f"({'|'.join(map(regex.escape, sorted(markup, key=len, reverse=True)))})", f"x{message}x")
    is_nested = _is_nested([piece for piece in pieces[1::2] if piece.startswith("<")])
    # Each piece is padded, so that spaces beside markup are not escaped as those at the message's ends are.
    texts = [html.escape(_escape(f"x{piece}x")[1:-1], quote=False) for piece in pieces[::2]]
    tags = [markup[piece] if is_nested or not piece.startswith("<") else "" for piece in pieces[1::2]]
    written = "".join(text + tag for text, tag in zip(texts, [*tags, ""], strict=True))[1:-1]
    return regex.sub(r"^[@? ]| \Z", lambda sign: _escape(sign[0]), written)


def further_edits(source: KeyedFile, target: KeyedFile, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Adds the namespace declarations that new entries need to the target's `<resources>`. aapt requires them."""
    wanted, present = (
        {found[1]: found[0] for found in _NAMESPACE.finditer(file.text, file.root.start, file.root.value[0])}
        for file in (source, target)
    )
    if target.root.value[1] != target.root.end:  # an empty `<resources/>` is replaced by the source's tag anyway
        for name in wanted:
            if name not in present and any(f"{name}:" in edit.text for edit in edits):
                yield Edit(target.root.value[0] - 1, target.root.value[0] - 1, f" {wanted[name]}")


def _escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda sign: _ESCAPES.get(sign[0]) or f"\\u{ord(sign[0]):04X}", text)


def _is_nested(tags: list[str]) -> bool:
    try:
        expat.ParserCreate().Parse(regex.sub(r"&[\w.-]+;", "", f"<a>{''.join(tags)}</a>"), True)
    except expat.ExpatError:
        return False
    return True
