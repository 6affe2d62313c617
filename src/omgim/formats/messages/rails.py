"""Locale files in YAML, as Rails and Symfony have them. PyYAML gives the positions."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import yaml

from omgim.errors import InputError
from omgim.formats.edits import Edit, apply_edits, line_end
from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.messages.keyed import Key, KeyedFile, Kind, Node, flat_file
from omgim.formats.messages.settings import mark_identifiers
from omgim.formats.unit import NoMessagesError
from omgim.text.locale_names import is_locale, locale_in_name

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_RESOLVER: Any = yaml.resolver.Resolver()
_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s+|$))*")  # an anchor or a tag
_SETTING = re.compile(r":\w+|ltr|rtl")  # Ruby's symbols, and the direction of writing
_SETTING_KEY = re.compile(r"date\.order\.|i18n\.|number\..*\.round_mode$")  # keys that Rails itself reads as settings
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"^[\W\d_]|[\s:]$|:\s|\s#|\n")
_MOST_REPEATED = 2**20  # characters that expanding aliases may add
_FLOW_SIGNS = re.compile(r"[,\[\]{}]")


def parse(text: str, name: str) -> KeyedFile:
    file = flat_file(text, name)
    file.quotes_by_place = True
    try:
        top = _Reader(file).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        begun = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        raise InputError(f"{name}, line {line}: not valid YAML ({error.problem}{begun}). Repair it there.") from None
    except yaml.YAMLError:
        odd = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        raise file.error(odd.start() if odd else 0, "holds a character that YAML forbids. Remove it.") from None
    roots = [node for node in top.children.values() if is_locale(node.name.lstrip(":"))] if top else []
    if top and len(top.children) == len(roots) == 1 and (roots[0].kind == "group" or roots[0].is_empty):
        file.root, language = roots[0], roots[0].name.lstrip(":")
        file.root.kind = "group"
        file.locale = (start := text.index(language, file.root.start)), start + len(language)
        file.usual_forms = ("one",)  # without the rails-i18n gem's plural rules, Rails asks for `one` even in Korean
    elif top and (not locale_in_name(PurePath(name).stem) or top.kind not in ("group", "list")):
        raise NoMessagesError(
            f"{name}: only YAML files of one language's messages are read. Put its keys under the language, "
            "as in `en:`, or name the file after it, as in messages.en.yml."
        )
    elif top:
        file.root = top
    mark_identifiers(file.root)
    for key, node in file.root.messages():
        node.kind = "setting" if node.text and _SETTING_KEY.match(".".join(key)) else node.kind
    return file


def spell_locale(language: str, file: KeyedFile) -> str:
    """Quotes a tag that YAML would not read as a string, such as `no`."""
    tag, is_bare = language.replace("_", "-"), file.text[file.root.start].isalpha()
    return f'"{tag}"' if is_bare and not _plain_tag(tag).endswith("str") else tag


def without_aliases(source: KeyedFile, target: KeyedFile) -> KeyedFile:
    """The source with each aliased group written out, unless the translation has an alias there too."""
    added = 0
    while "*" in source.text and (edits := list(_expansions(source, target, source.root, ()))):
        if (added := added + sum(len(edit.text) for edit in edits)) > _MOST_REPEATED:
            raise InputError(f"{source.name}: its aliases repeat over 1 MB. Add them to {target.name} by hand.")
        source = parse(apply_edits(source.text, edits), source.name)
    return source


def _expansions(source: KeyedFile, target: KeyedFile, group: Node, key: Key) -> Iterator[Edit]:
    own, text = target.root.find(key), source.text
    if own and own.anchor:
        return
    named = set(group.children)
    for name, child in group.children.items():
        if name.startswith("<< "):
            if own and any(other.startswith("<< ") for other in own.children):
                continue
            entries = []
            for part in (child,) if child.anchor or text[child.end - 1] == "}" else child.children.values():
                for entry in part.children.values():
                    if entry.name not in named or entry.name.startswith("<< "):
                        named.add(entry.name)
                        entries.append(f"{text[slice(*entry.label)]}: {_spelled_out(entry, text)}")
            column = child.start - text.rfind("\n", 0, child.start) - 1
            gap = ", " if group.separator else line_end(text) + " " * column
            if entries or not group.separator:
                yield Edit(child.start, child.end, gap.join(entries))
        elif not child.anchor:
            if child.children:
                yield from _expansions(source, target, child, (*key, name))
        elif child.kind != "message" and not (own and (twin := own.children.get(name)) and twin.anchor):
            yield Edit(*child.value, _spelled_out(child.anchor, text))


class _Reader:
    def __init__(self, file: KeyedFile) -> None:
        self._file = file
        self._events: Iterator[Any] = yaml.parse(file.text, _LOADER)
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node | None:
        tops = [self._node("", next(self._events), 0) for e in self._events if isinstance(e, yaml.DocumentStartEvent)]
        if len(tops := [top for top in tops if not top.is_empty]) > 1:
            raise NoMessagesError(str(self._file.error(tops[1].start, "a second document. Give it a file of its own.")))
        return tops[0] if tops else None

    def _node(self, name: str, event: Any, depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            if not (anchored := self._anchors.get(str(event.anchor))):
                raise self._file.error(start, f"*{event.anchor} has no anchor. Add &{event.anchor} to what it repeats.")
            kind: Kind = "message" if anchored.kind == "message" else "note"
            alias = Node(name, kind, start, end, value=(start, end), text=anchored.text, anchor=anchored)
            alias.children = anchored.children
            return alias
        if depth > MAX_NESTING:
            raise nested_too_deeply(self._file.name)
        node = self._scalar(name, event) if isinstance(event, yaml.ScalarEvent) else self._nested(name, event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, name: str, event: Any) -> Node:
        text, start = self._file.text, event.start_mark.index
        end = start + len(text[start : event.end_mark.index].rstrip(" \t\r\n"))
        properties = _PROPERTIES.match(text, start, end)
        tag = event.tag or ("str" if event.style else _plain_tag(event.value))
        is_text = tag.endswith(("str", "null")) or tag == "!"
        kind: Kind = "message" if is_text and not _SETTING.fullmatch(event.value) else "setting"
        said = "" if tag.endswith("null") else event.value
        return Node(name, kind, start, end, value=(properties.end() if properties else start, end), text=said)

    def _nested(self, name: str, opening: Any, depth: int) -> Node:
        kind: Kind = "list" if isinstance(opening, yaml.SequenceStartEvent) else "group"
        node = Node(name, kind, opening.start_mark.index, opening.start_mark.index)
        node.separator = "," if opening.flow_style else ""
        event: Any
        while type(event := next(self._events)) not in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            if kind == "list":
                child = self._node(str(len(node.children)), event, depth + 1)
                child.start = child.start if node.separator else self._file.text.rindex("-", node.start, child.start)
            else:
                key = self._node("", event, depth + 1)
                child = self._node(getattr(event, "value", f"?{key.start}"), next(self._events), depth + 1)
                child.start, child.label = key.start, (key.start, key.end)
            if child.name == "<<":
                child.name, child.kind = f"<< {len(node.children)}", "note"  # there may be several
            self._file.add(node, child)
            node.end = child.end
        node.end = event.end_mark.index if node.separator else node.end
        return node


def _plain_tag(value: str) -> str:
    return str(_RESOLVER.resolve(yaml.ScalarNode, value, (True, False)))


def quote(message: str, like: str) -> str:
    """In the style of `like` wherever that can hold the message, and otherwise in double quotes."""
    if not _UNPRINTABLE.search(message):
        if like.startswith(("|", ">")) and (block := _block(message, like)):
            return block
        if like.startswith("'") and "\n" not in message:
            return "'" + message.replace("'", "''") + "'"
        fits = not _NOT_PLAIN.search(message) and (_FLOW_SIGNS.search(like) or not _FLOW_SIGNS.search(message))
        if fits and not like.startswith(('"', "|", ">")) and _plain_tag(message).endswith("str"):
            return message
    return _UNPRINTABLE.sub(lambda odd: f"\\u{ord(odd[0]):04x}", json.dumps(message, ensure_ascii=False))


def _block(message: str, like: str) -> str | None:
    """Keeps the block's header, which decides how the final line breaks are read."""
    layout = re.match(r"([^\r\n]*)(\r?\n)(?:[ \r]*\n)*( +)", like)
    is_folded = like[0] == ">"
    if not layout or re.match(r".[+-]?\d", like) or re.search(r"^\s|\n " if is_folded else r"^\s", message):
        return None
    header, newline, indent = layout.groups()
    words = re.sub(r"\n+", r"\g<0>\n" if is_folded else r"\g<0>", message.rstrip("\n"))
    return newline.join([header, *(indent + line if line else "" for line in words.split("\n"))])


def further_edits(source: KeyedFile, target: KeyedFile, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Writes out an alias whose anchor changes, so that it keeps its text, unless the source has that alias too."""
    changes, repeated = sorted(edit[:2] for edit in edits), {key for key, node in source.root.nodes() if node.anchor}

    def is_changed(start: int, end: int) -> bool:
        at = bisect_left(changes, (start, start))
        return at < len(changes) and changes[at][1] <= end

    for key, alias in target.root.nodes():
        anchor, is_own = alias.anchor, alias.kind == "message" or key not in repeated
        if anchor and is_own and is_changed(anchor.start, anchor.end) and not is_changed(*alias.value):
            yield Edit(*alias.value, _spelled_out(anchor, target.text))


def _spelled_out(node: Node, text: str) -> str:
    if node.kind == "message":
        return quote(node.text, '"')
    if node.anchor or node.kind == "setting":
        return text[slice(*node.value)]
    children = list(node.children.values())
    if children and not children[0].label[1]:
        return f"[{', '.join(_spelled_out(child, text) for child in children)}]"
    return f"{{{', '.join(f'{text[slice(*child.label)]}: {_spelled_out(child, text)}' for child in children)}}}"


def in_flow_style(entry: str, is_item: bool) -> str | None:
    """An entry in YAML's flow style, for use between brackets."""
    try:
        events: list[Any] = list(yaml.parse(f"- {entry}" if is_item and not re.match(r"\s*-\s", entry) else entry))
    except yaml.YAMLError:
        return None
    events[2].flow_style = True  # after the starts of the stream and the document
    for event in events:
        if isinstance(event, yaml.ScalarEvent) and "\n" in event.value:
            event.style = '"'
    return str(yaml.emit(events, allow_unicode=True, width=2**30)).strip()[1:-1]
