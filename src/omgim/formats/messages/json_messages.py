"""JSON message files, ARB among them: where the string values are that a person would translate."""

import json
from collections.abc import Iterator

import regex

from omgim.errors import InputError
from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.messages.keyed import KeyedFile, Node

_TOKEN = regex.compile(
    r'(?P<string>"(?:[^"\\]++|\\.)*+"?)|(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))|[{}\[\]]|[\w.+-]++', regex.DOTALL
)
_MESSAGE_KEYS = {"message", "defaultMessage"}
# Browser extensions and FormatJS keep these beside a message, for its translator.
_NOTE_KEYS = {"description", "placeholders", "id", "meaning"}


def parse(text: str, name: str) -> KeyedFile:
    file = parse_json(text, name)
    file.has_plural_suffixes = True
    if (locale := file.root.children.get("@@locale")) and locale.text:
        file.locale = locale.value[0] + 1, locale.value[1] - 1
    described: list[Node] = []
    # An application's own {"message": …, "description": …} is an exception among its messages, not the rule.
    if _mark_metadata(file.root, described):
        for group in described:
            for key in _NOTE_KEYS.intersection(group.children):
                group.children[key].kind = "note"
    return file


def quote(message: str, like: str) -> str:
    return json.dumps(message, ensure_ascii=False)


def _mark_metadata(node: Node, described: list[Node]) -> bool:
    """Collects the objects that describe one message, and says whether every string lies in one."""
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
    """Every string is a message here, and `null` an empty one."""
    tokens = list(_TOKEN.finditer(text))
    _check_syntax(text, name, tokens)
    file, rest = KeyedFile(name, text), (token for token in tokens if not token["comment"])
    file.root = _value("", next(rest), rest, file)
    return file


def _value(name: str, token: regex.Match[str], rest: Iterator[regex.Match[str]], file: KeyedFile) -> Node:
    start, end = token.span()
    if token["string"] or token[0] == "null":
        return Node(name, "message", start, end, value=(start, end), text=_unquote(token["string"] or '""'))
    if token[0] not in ("{", "["):
        return Node(name, "setting", start, end)
    node = Node(name, "group" if token[0] == "{" else "list", start, end, separator=",")
    while (token := next(rest))[0] not in ("}", "]"):
        if node.kind == "list":
            child = _value(str(len(node.children)), token, rest, file)
        else:
            child = _value(_unquote(token[0]), next(rest), rest, file)
            child.start, child.label = token.start(), token.span()
        file.add(node, child)
    node.value, node.end = (node.end, token.start()), token.end()
    return node


def _unquote(string: str) -> str:
    return json.loads(string) if "\\" in string else string[1:-1]


def _check_syntax(text: str, name: str, tokens: list[regex.Match[str]]) -> None:
    depth = 0
    for token in tokens:
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth > MAX_NESTING:
            raise nested_too_deeply(name)
    if any(token["comment"] for token in tokens):
        text = _TOKEN.sub(lambda token: regex.sub(".", " ", token[0]) if token["comment"] else token[0], text)
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg.lower()}). Repair it there."
        ) from None
