"""Messages under keys, with their positions: the one shape in which every keyed format is read.

A keyed format's parser has `parse(text, name) -> KeyedFile` and `quote(message, like)`, which spells a message in the
manner of the value `like`. Where a change has consequences elsewhere in the file, it also has
`further_edits(source, target, edits)`. One whose files name their language has `spell_locale(language, file)`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from omgim.errors import InputError
from omgim.formats.pages.plain import Span

Key = tuple[str, ...]
# A translation copies a "setting" unchanged, may or may not have a "note", and should not have what is "private".
Kind = Literal["message", "group", "list", "setting", "note", "private"]


@dataclass(slots=True, eq=False)
class Node:
    name: str  # an item of a list is named after its index
    kind: Kind
    start: int  # of the whole entry, without a comma after it
    end: int
    label: Span = (0, 0)  # where the name is written
    value: Span = (0, 0)  # where a message is written, with its quotes, or the inside of a group's brackets
    text: str = ""  # what a message says
    children: dict[str, "Node"] = field(default_factory=dict)
    separator: str = ""  # what separates the children, apart from white space
    is_plural: bool = False  # the format declares it a plural, and so picks a form only by the language's rules
    is_identifier: bool = False  # a setting that is the same in every language, and so follows the source's
    mark: Span | None = None  # where the message's state is written, in a format that has states
    shares_mark: bool = False  # its state is shared with the other items of its list
    is_draft: bool = False  # according to that state
    note: str = ""  # for its translator, in a format that has a field for that
    anchor: "Node | None" = None  # what an alias repeats

    def messages(self, key: Key = ()) -> Iterator[tuple[Key, "Node"]]:
        if self.kind == "message":
            yield key, self
        elif self.kind in ("group", "list"):
            for name, child in self.children.items():
                yield from child.messages((*key, name))

    def nodes(self, key: Key = ()) -> Iterator[tuple[Key, "Node"]]:
        """This node and all that are written inside it."""
        yield key, self
        for name, child in () if self.anchor else self.children.items():
            yield from child.nodes((*key, name))

    def find(self, key: Key) -> "Node | None":
        if not key:
            return self
        child = self.children.get(key[0])
        return child.find(key[1:]) if child else None

    @property
    def is_empty(self) -> bool:
        return not self.children if self.kind in ("group", "list") else self.kind == "message" and not self.text


@dataclass
class KeyedFile:
    name: str
    text: str
    root: Node = field(init=False)
    locale: Span | None = None  # where the file names its language
    has_plural_suffixes: bool = False  # `item_one` and `item_other` are forms of one message, as in i18next
    # The forms that a plural needs in any language, unless the translation omits them.
    usual_forms: tuple[str, ...] = ()
    has_escapes: bool = False  # any letter may be written as an escape, and some files escape all non-ASCII letters
    has_literal_lines: bool = False  # indentation inside a message is part of the message
    # A value keeps the translation's style of quoting, as a YAML block's depends on its place.
    quotes_by_place: bool = False

    @cached_property
    def _line_starts(self) -> list[int]:
        return [line_end.end() for line_end in re.finditer(r"\r\n?|\n", self.text)]

    def line(self, position: int) -> int:
        return bisect_right(self._line_starts, position) + 1

    def add(self, parent: Node, child: Node) -> None:
        parent.start = min(parent.start, child.start)
        if (first := parent.children.setdefault(child.name, child)) is not child:
            raise self.error(
                child.label[0] or child.start,
                f"duplicate key {child.name!r}, first on line {self.line(first.label[0] or first.start)}. "
                "Remove one of the two.",
            )

    def error(self, position: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {self.line(position)}: {problem}")


def flat_file(text: str, name: str) -> KeyedFile:
    """For a format without brackets or nesting. Comments before the first entry lie outside the root."""
    file = KeyedFile(name, text)
    file.root = Node("", "group", len(text), len(text))
    return file
