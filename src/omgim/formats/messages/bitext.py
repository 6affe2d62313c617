"""A keyed file and its translation, message by message."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property, lru_cache

from omgim.formats.document import Document
from omgim.formats.messages.keyed import Key, KeyedFile, Node
from omgim.formats.messages.matching import Match, Matcher
from omgim.formats.messages.writer import Writer
from omgim.formats.unit import UNCONFIRMED, Id, Resource, Syntax, Unit
from omgim.text.language_tags import is_same_language, serves
from omgim.text.normalize import has_letters

_COMMENT = re.compile(
    r"^[ \t]*(?:(?:#|//)(?P<line>.*)|/\*(?P<c>(?s:.*?))\*/|<!--(?P<xml>(?s:.*?))-->)[ \t]*\r?\n", re.M
)
_NUMBERED = re.compile(r"%\d\$[.\d]*l*[sdf@]")  # one such directive shows that the program accepts numbered ones
_INDENT = re.compile(r"[ \t]*")
_shared_syntax = lru_cache(16)(Syntax)  # most messages of a file have the same


@lru_cache(4)  # every language of a project has the same source
def _parse_source(source: Document) -> tuple[KeyedFile, dict[int, tuple[str, ...]]]:
    file = source.format.parser.parse(source.text, source.name)
    messages = [node for _, node in file.root.messages()]
    empty = [node for node in messages if not node.text]
    if 2 * len(empty) > len(messages) and any(" " in node.name for node in empty):
        for node in empty:  # the keys are the texts, as i18next's extractor leaves them
            node.text = node.name if has_letters(node.name) else ""
    return file, _comments(source.text)


def _comments(text: str) -> dict[int, tuple[str, ...]]:
    """The comments, by the position of the entry right below them."""
    found: dict[int, tuple[str, ...]] = {}
    for comment in _COMMENT.finditer(text):
        start, end = (indent.end() for at in comment.span() if (indent := _INDENT.match(text, at)))
        found[end] = (*found.pop(start, ())[-20:], (comment["line"] or comment["c"] or comment["xml"] or "").strip())
    return found


class Bitext:
    def __init__(
        self, source: Document, target: Document | None, languages: tuple[str, str], known: Container[str] = ()
    ) -> None:
        self._format, self._languages = source.format, languages
        self._original, self._comments = _parse_source(source)
        existing = self._format.parser.parse(target.text, target.name) if target else None
        self._matcher = matcher = Matcher(self._format, self._original, existing, languages)
        for file, language, fits in (
            (matcher.source, languages[0], is_same_language),
            (existing, languages[1], serves),
        ):
            if file and file.locale and not fits(named := file.text[slice(*file.locale)], language):
                raise file.error(file.locale[0], f"names the language {named}, not {language}. Check path and model.")
        texts = source.text, target.text if target else ""
        self._numbers_directives = self._format.is_printf or any(map(_NUMBERED.search, texts))
        self._missing: list[Match] = []
        self._present: dict[Key, Match] = {}
        wanted = [self._source_unit(match) for match in self._leaves()]
        own = [self._target_unit(match) for match in self._present.values()]
        self.source, self.target = Resource(wanted), Resource([*own, *self._strays()])

    def _leaves(self) -> Iterator[Match]:
        for match in self._matcher.matches():
            if not match.is_missing and match.source.kind in ("message", "setting"):
                self._present[match.key] = match
                yield match
            elif match.is_missing:
                self._missing.append(match)
                for leaf in self._matcher.leaves(match):
                    if not leaf.target and (twin := self._dotted.get(".".join(leaf.key))):
                        self._present[leaf.key] = leaf._replace(target=twin)
                    elif leaf.target and not leaf.is_misfit:  # it is empty
                        self._present[leaf.key] = leaf
                    yield leaf

    @cached_property
    def _dotted(self) -> dict[str, Node]:
        """The translations whose keys the source lacks, by dotted key.

        One file may nest what the other joins with dots.
        """
        if not (target := self._matcher.target) or self._format.is_bilingual:
            return {}
        wanted = dict(self._matcher.source.root.messages())
        return {".".join(key): node for key, node in target.root.messages() if key not in wanted and node.text}

    def _syntax(self, match: Match) -> Syntax:
        printf = "numbered" if self._numbers_directives else ""
        kind = "code" if match.source.kind == "setting" else "message"
        return _shared_syntax(kind, printf, plural_forms=match.plural_forms, group=match.group)

    def _source_unit(self, match: Match) -> Unit:
        node, file = match.source, self._matcher.source
        if self._format.is_bilingual:
            name, entry = self._format.parser.describe(self._original, match.key)
            line, notes = self._original.line(entry.start), [_text_of(entry.children.get("comment"))]
        else:
            written = node if file is self._original else _nearest(self._original.root, match.key)
            name, start = ".".join(match.key), written.label[0] or written.start
            line, notes = self._original.line(start), [node.note, *self._comments.get(start, ())]
        said, syntax = _said(node, file, node), self._syntax(match)
        return Unit(match.key, (said,), notes=tuple(filter(None, notes)), name=name, line=line, syntax=syntax)

    def _target_unit(self, match: Match) -> Unit:
        node, file = match.target, self._matcher.target
        assert node and file
        mark = node.mark or (node.start, node.end)
        return Unit(
            match.key,
            targets=() if match.is_missing else (_said(node, file, match.source),),
            state="draft" if node.is_draft else "approved",
            flags=() if match.is_sure else (UNCONFIRMED,),
            target_line=file.line(node.label[0] or node.start),
            span=(min(node.start, mark[0]), max(node.end, mark[1])),
            is_marked=node.mark is not None,
        )

    def _strays(self) -> Iterator[Unit]:
        """The translation's messages that the source lacks. Inside a list, settings count too."""
        if not (file := self._matcher.target) or self._format.is_bilingual:
            return
        present = {match.target for match in self._present.values()}
        lists = {key for key, node in _shared(self._matcher.source.root, file.root) if node.kind == "list"}
        for key, node in _values(file.root):
            if node in present or node.is_empty:
                continue
            group = next((key[:depth] for depth in range(len(key)) if key[:depth] in lists), None)
            is_setting = (wanted := self._matcher.source.root.find(key)) is not None and wanted.kind == "setting"
            if (node.kind == "message" and not is_setting) or group is not None:
                unit = self._target_unit(match := Match(key, node, node, group=group))
                yield unit._replace(name=".".join(key), syntax=self._syntax(match))

    def splice(self, units: Sequence[Unit], changed: Container[Id]) -> str:
        written = {unit.id: unit for unit in units if unit.id in changed and unit.state != "obsolete"}
        writer, target = Writer(self._format, self._matcher, written), self._matcher.target
        if not target:
            return writer.new_file(self._languages[1])
        unknown = {
            unit.id for unit in units if unit.state == "obsolete" and not (unit.previous and unit.previous.sources)
        }
        for match in filter(writer.has_written, self._missing):
            own = match.target.messages(match.key) if match.target and match.is_misfit else ()
            if match.target and any(key in unknown for key, _ in own):
                raise target.error(
                    match.target.start,
                    f"{'.'.join(match.key) or 'the file'} is not nested as in {self._original.name}. "
                    "Nest it the same way, or remove it.",
                )
        text = writer.filled(self._present, self._missing)
        if removed := {unit.id for unit in units if unit.id in changed and unit.state == "obsolete"}:
            text = writer.without(self._format.parser.parse(text, target.name), removed)
        return text


def _said(node: Node, file: KeyedFile, source: Node) -> str:
    """A setting is copied as it is written, with any quotes."""
    is_setting = source.kind == "setting" or (node.kind == "setting" and not node.text)
    return file.text[slice(*node.value)] if is_setting else node.text


def _nearest(node: Node, key: Key) -> Node:
    """The entry itself or, if it comes from a YAML alias, that alias or its group."""
    return _nearest(node.children[key[0]], key[1:]) if key and key[0] in node.children and not node.anchor else node


def _text_of(node: Node | None) -> str:
    return node.text if node else ""


def _values(node: Node, key: Key = ()) -> Iterator[tuple[Key, Node]]:
    if node.kind in ("message", "setting"):
        yield key, node
    elif node.kind in ("group", "list"):
        for name, child in node.children.items():
            yield from _values(child, (*key, name))


def _shared(source: Node, target: Node, key: Key = ()) -> Iterator[tuple[Key, Node]]:
    """The groups and lists that both have."""
    if source.kind == target.kind and source.kind in ("group", "list"):
        yield key, source
        for name, child in source.children.items():
            if child.kind != "message" and (own := target.children.get(name)):
                yield from _shared(child, own, (*key, name))
