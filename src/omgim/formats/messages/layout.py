"""How a keyed file is laid out, so that entries can be added and removed in its own style."""

import re
from collections import Counter
from functools import cached_property
from itertools import islice, pairwise

from omgim.formats.edits import LINE_END, Edit, line_end
from omgim.formats.messages.keyed import KeyedFile, Node

_LEAD = re.compile(r"(?:\A|[\r\n])([ \t]*(?:- +)*)\Z")  # YAML's dash counts as indentation
_REST_OF_LINE = re.compile(
    r"(?P<comma>[ \t]*,)?[ \t]*(?:(?:#|//)[^\r\n]*|/\*.*?\*/[ \t]*|<!--.*?-->[ \t]*)?(?![^\r\n])"
)
_COMMA = re.compile(r"\s*,")
_ASSIGNMENT = re.compile(r"[ \t]*[=:][ \t]*")
_INDENTED = re.compile(r"(\r\n?|\n)([ \t]*)(?![ \t\r\n])")
_YAML_ALIGNMENT = re.compile(r"^\s*- |: +[|>]", re.MULTILINE)
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}")
_LONGEST_INDENT = 200
_SAMPLE = 200


class Layout:
    def __init__(self, file: KeyedFile) -> None:
        self.text, self._root, self._has_escapes = file.text, file.root, file.has_escapes
        self.newline, self._has_literal_lines = line_end(file.text), file.has_literal_lines

    def indent(self, node: Node) -> str | None:
        """None for an entry that shares its line with another."""
        start = max(0, node.start - _LONGEST_INDENT)
        lead = _LEAD.search(f"{'.' if start else ''}{self.text[start : node.start]}")
        return lead[1].replace("-", " ") if lead else None

    @cached_property
    def step(self) -> str | None:
        """One level of indentation."""
        groups = (self._root, *self._root.children.values())
        for group in (group for group in groups if group.kind == "group" and group.children):
            outer, inner = self.indent(group), self.indent(next(iter(group.children.values())))
            if outer is not None and inner and len(inner) > len(outer):
                return inner[len(outer) :]
        return None

    @cached_property
    def assignment(self) -> str | None:
        """What usually stands between a key and its message."""
        gaps = (self.text[node.label[1] : node.value[0]] for _, node in self._root.messages() if node.label[1])
        usual = Counter(gap for gap in islice(gaps, _SAMPLE) if _ASSIGNMENT.fullmatch(gap)).most_common(1)
        return usual[0][0] if usual else None

    @cached_property
    def escapes_letters(self) -> bool:
        return self._has_escapes and self.text.isascii() and _ESCAPED_LETTER.search(self.text) is not None

    @cached_property
    def _has_blank_lines(self) -> bool:
        entries = list(islice(self._root.children.values(), _SAMPLE))
        apart = sum(bool(re.search(r"\n\s*\n", self.text[one.end : other.start])) for one, other in pairwise(entries))
        return 2 * apart >= len(entries) > 1

    def gap(self, parent: Node, beside: Node) -> str:
        """The white space between an entry and its neighbour."""
        if (indent := self.indent(beside)) is None:
            return "" if self.assignment == ":" else " "
        has_blank_line = parent is self._root and self._has_blank_lines
        return self.newline * (2 if has_blank_line else 1) + indent

    def moved(self, entry: str, source: "Layout", node: Node, beside: Node) -> str:
        """Re-indents an entry from `node` in the source, so that it fits next to `beside`."""
        if self._has_literal_lines:
            return LINE_END.sub(self.newline, entry)
        old, new = source.indent(node) or "", self.indent(beside)
        if new is None and self.text.startswith('"', beside.start) and "//" not in entry:
            return _INDENTED.sub("", entry)  # JSON on one line
        # In YAML, the lines of a list's item or of a block must stay aligned with each other.
        steps = (source.step, self.step) if source.step and self.step and not _YAML_ALIGNMENT.search(entry) else None

        def indented(line: re.Match[str]) -> str:
            deeper = line[2].removeprefix(old)
            return self.newline + (new or "") + (deeper.replace(*steps) if steps else deeper)

        return LINE_END.sub(self.newline, _INDENTED.sub(indented, entry))

    def insertion(self, parent: Node, after: Node | None, entries: list[str]) -> list[Edit]:
        beside = after or next(iter(parent.children.values()))
        gap, comma = self.gap(parent, beside), parent.separator
        written = (comma + gap).join(entries)
        if after is None:
            return [Edit(beside.start, beside.start, written + comma + gap)]
        rest = _REST_OF_LINE.match(self.text, after.end)
        if not rest or "\n" not in gap.replace("\r", "\n"):
            return [Edit(after.end, after.end, comma + gap + written)]
        # A comment stays on the line of its entry.
        if rest["comma"]:
            return [Edit(rest.end(), rest.end(), gap + written + comma)]
        return [Edit(after.end, after.end, comma), Edit(rest.end(), rest.end(), gap + written)]

    def removal(self, node: Node, previous: Node | None, is_followed: bool) -> Edit:
        """`is_followed` says whether a later entry stays. If none does, the comma before this entry is removed."""
        start = node.start
        while start and self.text[start - 1].isspace():
            start -= 1
        rest = _REST_OF_LINE.match(self.text, node.end) or _COMMA.match(self.text, node.end)
        if is_followed or not previous or not _COMMA.match(self.text, previous.end):
            return Edit(start, rest.end() if rest else node.end, "")
        return Edit(previous.end, node.end, "")
