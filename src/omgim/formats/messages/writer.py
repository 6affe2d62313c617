"""Writing messages into a keyed file. A new entry is copied from the source, so its key and layout are kept."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby

from omgim.formats.edits import Edit, apply_edits, edited_part
from omgim.formats.messages.keyed import Key, KeyedFile, Node
from omgim.formats.messages.layout import Layout
from omgim.formats.messages.matching import Match, Matcher
from omgim.formats.messages.quoting import Quoter
from omgim.formats.pages.plain import Span
from omgim.formats.registry import Format
from omgim.formats.unit import Unit


class Writer:
    def __init__(self, format: Format, matcher: Matcher, units: Mapping[Key, Unit]) -> None:
        """`units` are those to be written."""
        self._parser, self._matcher, self._units = format.parser, matcher, dict(units)
        self._source = Layout(matcher.source)
        self._target = Layout(matcher.target) if matcher.target else self._source
        self._quote = Quoter(format, self._target, is_translation=matcher.target is not None)
        self._anchored: dict[Node, str] = {}  # the texts of a new file's messages, for the aliases that repeat them
        self._marked: set[Span] = set()

    def new_file(self, language: str) -> str:
        return apply_edits(self._source.text, self._file_edits(language))

    def _file_edits(self, language: str) -> Iterator[Edit]:
        source = self._matcher.source
        if source.locale:
            yield Edit(*source.locale, self._parser.spell_locale(language, source))
        yield from self._translate(source.root, ())

    def filled(self, present: Mapping[Key, Match], missing: Sequence[Match]) -> str:
        """The translation with its messages replaced, and with the entries that it lacks."""
        source, target = self._matcher.source, self._matcher.target
        assert target
        edits: list[Edit] = []
        for key, match in present.items():
            if key in self._units and match.target and match.target.value[0] < match.target.value[1]:
                edits += self._replace(match, match.target, self._units.pop(key))
        wanted = filter(self.has_written, missing)
        for (parent, after, own), group in groupby(wanted, lambda match: (match.parent, match.after, match.target)):
            if own:
                edits.append(self._replace_entry(next(group), own))
            elif parent:
                beside = after or next(iter(parent.children.values()))
                edits += self._target.insertion(parent, after, [self._moved(match, beside) for match in group])
        if hasattr(self._parser, "further_edits"):
            edits += self._parser.further_edits(source, target, list(edits))
        return apply_edits(target.text, edits)

    def has_written(self, match: Match) -> bool:
        return any(leaf.key in self._units for leaf in self._matcher.leaves(match))

    def without(self, file: KeyedFile, keys: Container[Key]) -> str:
        """The file without the entries that have these keys."""

        def removals(group: Node, source: Node, key: Key) -> Iterator[Edit]:
            gone, wanted = set(), self._matcher.wanted(source, group.children)
            for name, child in group.children.items():
                if name in wanted:
                    if child.kind in ("group", "list"):
                        yield from removals(child, wanted[name], (*key, name))
                elif any(own in keys for own, _ in child.nodes((*key, name))):
                    gone.add(child)
            yield from _removals(layout, group, gone)

        layout = Layout(file)
        return apply_edits(file.text, removals(file.root, self._matcher.source.root, ()))

    def _replace(self, match: Match, target: Node, unit: Unit) -> Iterator[Edit]:
        file = self._matcher.target
        assert file
        if unit.targets[0] != target.text or target.anchor:
            like = file.text[slice(*target.value)] if file.quotes_by_place else self._written(match.source)
            yield Edit(*target.value, self._spelled(unit, like))
        if target.mark and (unit.state == "draft" or not target.shares_mark) and target.mark not in self._marked:
            self._marked.add(target.mark)
            yield Edit(*target.mark, self._mark(unit))

    def _mark(self, unit: Unit) -> str:
        return self._parser.DRAFT_MARK if unit.state == "draft" else self._parser.APPROVED_MARK

    def _spelled(self, unit: Unit, like: str) -> str:
        if unit.syntax.kind == "code":
            return unit.targets[0]
        spelling = None if unit.origin else self._own_spellings.get(unit.targets[0])
        return spelling or self._quote(unit.targets[0], like)

    @cached_property
    def _own_spellings(self) -> dict[str, str]:
        """A person's text that moves to another key keeps its markup and escapes."""
        if not (file := self._matcher.target) or file.quotes_by_place:
            return {}
        return {node.text: file.text[slice(*node.value)] for _, node in file.root.messages() if node.text}

    def _replace_entry(self, match: Match, target: Node) -> Edit:
        """Replaces an empty entry, such as `key:` or `<string/>`, or one of another shape, with the source's."""
        if target.kind == match.source.kind != "message" and 0 < target.value[1] < target.end:
            return self._filled_brackets(match, target)
        follows_comment = target.start == target.end and self._target.indent(target) is None
        newline = self._target.newline if follows_comment else ""
        return Edit(target.start, target.end, newline + self._moved(match, target))

    def _filled_brackets(self, match: Match, target: Node) -> Edit:
        """Fills an empty group, and keeps any comments inside it."""
        (start, end), node, entry = target.value, match.source, self._entry(match.source, match.key)
        inner = entry[node.value[0] - node.start : len(entry) - (node.end - node.value[1])]
        inner = self._target.moved(inner, self._source, node, target)
        comments = self._target.text[start:end].rstrip()
        newline = self._target.newline if comments and inner[0] not in "\r\n" else ""
        return Edit(start + len(comments), end, newline + inner)

    def _written(self, node: Node) -> str:
        return self._source.text[slice(*node.value)]

    def _moved(self, match: Match, beside: Node) -> str:
        entry = self._entry(match.source, match.key)
        if hasattr(self._parser, "in_flow_style") and match.parent and match.parent.separator:
            indent = self._source.indent(match.source) or ""
            entry = self._parser.in_flow_style(indent + entry, match.parent.kind == "list") or entry
        return self._target.moved(entry, self._source, match.source, beside)

    def _entry(self, node: Node, key: Key) -> str:
        """The source's entry, translated, and renamed if it is to be another plural form."""
        found = list(self._translate(node, key) if key else self._file_edits(self._matcher.target_lang))
        if key and key[-1] != node.name and node.label[1]:
            stem = key[-1].rpartition("_")[0]  # only the part after the stem changes, and that needs no escapes
            old, new = (name.removeprefix(stem) for name in (node.name, key[-1]))
            label = self._source.text[slice(*node.label)]
            at = node.label[0] + (label.rindex(old) if old else len(label.rstrip("\"'")))
            found.append(Edit(at, at + len(old), new))
        return edited_part(self._source.text, node.start, node.end, found)

    def _translate(self, node: Node, key: Key, in_list: bool = False) -> Iterator[Edit]:
        if node.kind in ("group", "list"):
            yield from self._translate_children(node, key, in_list or node.kind == "list")
        elif node.kind != "note" and (unit := self._units.get(key)):
            start, (text,) = node.value[0], unit.targets
            assignment = self._target.assignment if self._target is not self._source and node.label[1] else None
            if assignment and self._source.text[node.label[1] : start].strip() in ("=", ":"):
                yield Edit(node.label[1], start, assignment)
            needs_text = self._anchored.get(node.anchor) != text if node.anchor else unit.targets != unit.sources
            if needs_text:
                yield Edit(*node.value, self._spelled(unit, self._written(node)))
            if not self._matcher.target:
                self._anchored[node] = text
            if node.mark:
                yield Edit(*node.mark, self._mark(unit))

    def _translate_children(self, group: Node, key: Key, in_list: bool) -> Iterator[Edit]:
        names: dict[Node, list[str]] = {}
        for name, child in self._matcher.wanted(group).items():
            # An item of a list cannot be left out without moving the others.
            is_kept = in_list or child.kind in ("note", "setting") or child.is_empty
            if child.kind != "private" and (is_kept or self.has_written(Match((*key, name), child, None))):
                names.setdefault(child, []).append(name)
        yield from _removals(self._source, group, {child for child in group.children.values() if child not in names})
        for child, (*added, last) in names.items():
            for name in added:
                entry = self._entry(child, (*key, name)) + group.separator + self._source.gap(group, child)
                yield Edit(child.start, child.start, entry)
            if last == child.name:
                yield from self._translate(child, (*key, last), in_list)
            else:
                yield Edit(child.start, child.end, self._entry(child, (*key, last)))


def _removals(layout: Layout, group: Node, gone: Container[Node]) -> Iterator[Edit]:
    children = list(group.children.values())
    last_kept = max((at for at, child in enumerate(children) if child not in gone), default=-1)
    for at, child in enumerate(children):
        if child in gone:
            yield layout.removal(child, children[at - 1] if at else None, at < last_kept)
