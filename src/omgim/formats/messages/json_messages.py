"""JSON message files, including ARB: finding the strings that a person would translate."""

import json
import re
from collections.abc import Iterator, Sequence

from omgim.errors import InputError
from omgim.formats.edits import Edit
from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.messages.keyed import KeyedFile, Node
from omgim.formats.messages.layout import Layout
from omgim.formats.messages.settings import mark_identifiers

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)|[{}\[\]]|[\w.+-]+', re.DOTALL)
_COMMENT = re.compile("/[/*]")
_MESSAGE_KEYS = {"message", "defaultMessage"}
# Browser extensions and FormatJS keep these beside a message, for its translator.
_NOTE_KEYS = {"description", "placeholders", "id", "meaning"}


def parse(text: str, name: str) -> KeyedFile:
    file = parse_json(text, name)
    file.has_plural_suffixes = file.has_escapes = True
    if (locale := file.root.children.get("@@locale")) and locale.text:
        file.locale = locale.value[0] + 1, locale.value[1] - 1
    described: list[Node] = []
    # Descriptions are notes only if every message has this shape. Otherwise they are the application's own texts.
    if _mark_metadata(file.root, described):
        for group in described:
            for key in _NOTE_KEYS.intersection(group.children):
                group.children[key].kind = "note"
            for key in _MESSAGE_KEYS.intersection(group.children):
                group.children[key].note = _description(group)
    for key, node in file.root.children.items():
        if key.startswith("@") and (message := file.root.children.get(key[1:])):
            message.note = _description(node)
    mark_identifiers(file.root)
    return file


def spell_locale(language: str, file: KeyedFile) -> str:
    return language.replace("-", "_")


def _description(group: Node) -> str:
    return node.text if (node := group.children.get("description")) else ""


def further_edits(source: KeyedFile, target: KeyedFile, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Copies a message's placeholders along. A browser refuses an extension whose message uses an undefined one."""
    texts, layout = {edit.start: edit.text for edit in edits}, Layout(target)
    for name, entry in source.root.children.items():
        wanted, own = entry.children.get("placeholders"), target.root.children.get(name)
        message = own and own.children.get("message")
        if wanted and own and message and "$" in texts.get(message.value[0], ""):
            present = own.children.get("placeholders")
            written = layout.moved(source.text[wanted.start : wanted.end], Layout(source), wanted, present or message)
            yield from (
                [Edit(present.start, present.end, written)] if present else layout.insertion(own, message, [written])
            )


def quote(message: str, like: str) -> str:
    return json.dumps(message, ensure_ascii=False)


def _mark_metadata(node: Node, described: list[Node]) -> bool:
    """Collects the objects that describe one message, and returns whether every string is inside such an object."""
    keys = node.children.keys()
    if not keys.isdisjoint(_MESSAGE_KEYS) and keys <= _MESSAGE_KEYS | _NOTE_KEYS:
        described.append(node)
        return True
    all_described = node.kind != "message" or not node.text
    for key, child in node.children.items():
        if key.startswith("@") or key == "$schema":  # ARB's metadata
            child.kind = "note"
        else:
            all_described &= _mark_metadata(child, described)
    return all_described


def parse_json(text: str, name: str) -> KeyedFile:
    """Every string is read as a message, and `null` as an empty one."""
    plain = _TOKEN.sub(_without_comment, text) if _COMMENT.search(text) else text
    _check_syntax(plain, name)
    file, rest = KeyedFile(name, text), _TOKEN.finditer(plain)
    file.root = _value("", next(rest), rest, file, 0)
    return file


def _value(name: str, token: re.Match[str], rest: Iterator[re.Match[str]], file: KeyedFile, depth: int) -> Node:
    start, end = span = token.span()
    if (written := token[0])[0] == '"' or written == "null":
        return Node(name, "message", start, end, (0, 0), span, "" if written == "null" else _unquote(written))
    if written not in ("{", "["):
        return Node(name, "setting", start, end, value=span)
    if depth >= MAX_NESTING:
        raise nested_too_deeply(file.name)
    node = Node(name, "group" if token[0] == "{" else "list", start, end, separator=",")
    while (token := next(rest))[0] not in ("}", "]"):
        if node.kind == "list":
            child = _value(str(len(node.children)), token, rest, file, depth + 1)
        else:
            child = _value(_unquote(token[0]), next(rest), rest, file, depth + 1)
            child.start, child.label = token.start(), token.span()
        file.add(node, child)
    node.value, node.end = (node.end, token.start()), token.end()
    return node


def _unquote(string: str) -> str:
    return json.loads(string) if "\\" in string else string[1:-1]


def _without_comment(token: re.Match[str]) -> str:
    """Replaces a comment with spaces, so that no position changes."""
    return re.sub(".", " ", token[0]) if token[0][0] == "/" else token[0]


def _check_syntax(text: str, name: str) -> None:
    try:
        json.loads(text, parse_int=str)
    except RecursionError:
        raise nested_too_deeply(name) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg.lower()}). Repair it there."
        ) from None
