"""The resource files of .NET and Windows apps. Only string data are messages."""

import re
from html import escape

from omgim.formats.edits import LINE_END, line_end
from omgim.formats.messages.keyed import KeyedFile, Node
from omgim.formats.xml_tree import NOT_XML, Element, parse_xml

# The form designer's notes on a control, and the properties that are written as strings but are not text.
_SETTING = re.compile(
    r">>.*|.*\.(?:(?:Selected)?ImageKey|Mask|CustomFormat|HelpKeyword|FontFamily|FontWeight|FlowDirection|Visibility"
    r"|(?:Horizontal|Vertical|Text)Alignment|NavigateUri|Glyph|Foreground|Background|Key|Modifiers)"
)


def parse(text: str, name: str) -> KeyedFile:
    root = parse_xml(text, name, "root", "a resource file starts with <root>. Save it in Visual Studio.")
    file = KeyedFile(name, text, has_literal_lines=True)
    file.root = Node("", "group", root.start, root.end, value=(root.inside, root.close))
    for element in root.children():
        if element.tag == "data":
            file.add(file.root, _data(element))
        else:  # every file needs the schema and the headers
            key = f"<{element.tag}> {element.attributes.get('name', '')}"
            key += f" {element.start}" if key in file.root.children else ""
            file.add(
                file.root, Node(key, "private" if element.tag == "metadata" else "note", element.start, element.end)
            )
    return file


def _data(element: Element) -> Node:
    name, comment = element.attributes.get("name", ""), element.child("comment")
    note, kind = comment.text.strip() if comment else "", element.attributes.get("type", "System.String")
    is_string = kind.partition(",")[0].strip() == "System.String" and "mimetype" not in element.attributes
    if not is_string or _SETTING.fullmatch(name) or "{Locked}" in note:
        return Node(name, "private", element.start, element.end)
    value = element.child("value") or (None if comment else element)
    node = Node(name, "message", element.start, element.end, note=note)
    if value:
        node.value, node.text = (value.inside, value.close), value.text
    return node


def quote(message: str, like: str) -> str:
    """.NET keeps line ends as they are written."""
    return LINE_END.sub(line_end(like), escape(NOT_XML.sub("", message), quote=False))
