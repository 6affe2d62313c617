"""JSON message files: string values are translated, and keys, other values and the layout stay."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from omgim.errors import InputError
from omgim.formats.accelerators import markers_in
from omgim.formats.drafts import Draft, Drafter, Edit
from omgim.formats.icu import is_icu
from omgim.formats.interface_text import draft_message
from omgim.formats.limits import MAX_NESTING, nested_too_deeply

_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+"?)|(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))|[{}\[\],]', re.DOTALL)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell one, but it is not text
_MESSAGE_KEYS = ("message", "defaultMessage")
# Browser extensions and FormatJS keep these beside a message, for its translator.
_NOTE_KEYS = ("description", "placeholders", "id", "meaning")


@dataclass
class _Container:
    is_object: bool
    key: str | None = None
    keys: set[str] = field(default_factory=set)

    @property
    def describes_message(self) -> bool:
        return not self.keys.isdisjoint(_MESSAGE_KEYS) and self.keys <= {*_MESSAGE_KEYS, *_NOTE_KEYS}


@dataclass(frozen=True)
class _Value:
    start: int
    end: int
    path: list[tuple[_Container, str | None]]


def edits(text: str, name: str, drafter: Drafter) -> Iterator[Edit]:
    values = _string_values(text, name)
    # An application's own {"message": …, "description": …} is an exception among its messages, not the rule.
    has_notes = all(any(container.describes_message for container, _ in value.path) for value in values)
    values = [value for value in values if _is_message(value, has_notes)]
    messages = [json.loads(text[value.start : value.end]) for value in values]
    markers = markers_in(messages)
    for value, message in zip(values, messages, strict=True):
        if not message.strip() or _HALF_CHARACTER.search(message):
            continue
        # Vue separates a message's plural forms with bars.
        parts = [message] if is_icu(message) or drafter.recall(message) else message.split(" | ")
        drafts = [draft_message(part, markers, drafter) for part in parts]
        draft = Draft.joined(message, " | ".join(part.text for part in drafts), drafts)
        if draft.origin == "kept":
            yield Edit(value.start, value.start, "", draft)
        else:
            yield Edit(value.start, value.end, json.dumps(draft.text, ensure_ascii=False), draft)


def _is_message(value: _Value, has_notes: bool) -> bool:
    for container, key in value.path:
        if key and (key.startswith("@") or key == "$schema"):  # ARB's metadata
            return False
        if has_notes and container.describes_message:
            return key in _MESSAGE_KEYS
    return True


def _string_values(text: str, name: str) -> list[_Value]:
    _check_syntax(text, name)
    values = []
    containers: list[_Container] = []
    for token in _TOKEN.finditer(text):
        if token["string"] and containers and containers[-1].is_object and containers[-1].key is None:
            containers[-1].key = key = json.loads(token[0])
            containers[-1].keys.add(key)
        elif token["string"]:
            values.append(_Value(token.start(), token.end(), [(container, container.key) for container in containers]))
        elif token[0] in ("{", "["):
            containers.append(_Container(is_object=token[0] == "{"))
        elif token[0] in ("}", "]"):
            containers.pop()
        elif token[0] == ",":
            containers[-1].key = None
    return values


def _check_syntax(text: str, name: str) -> None:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth > MAX_NESTING:
            raise nested_too_deeply(name)
    without_comments = _TOKEN.sub(lambda token: re.sub(".", " ", token[0]) if token["comment"] else token[0], text)
    try:
        json.loads(without_comments, parse_int=str)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg.lower()}). Repair it there."
        ) from None
