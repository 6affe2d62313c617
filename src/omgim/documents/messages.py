"""Keyed files: the messages are translated, and keys, other values and the layout stay."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from omgim.documents.accelerators import markers_in
from omgim.documents.directives import DIRECTIVE, directives_agree, with_source_directives
from omgim.documents.drafts import Draft, Drafter, Edit, apply_edits
from omgim.documents.interface_text import draft_message
from omgim.documents.layout import Layout
from omgim.documents.quoting import HALF_CHARACTER, Quoter
from omgim.documents.revisions import draft_revision
from omgim.formats.messages.icu import is_icu
from omgim.formats.messages.keyed import Key, Node
from omgim.formats.messages.matching import Match, Matcher
from omgim.formats.registry import Format

Earlier = Mapping[Key, tuple[str, str] | None]  # the stale messages, each with the source and translation to build on


def edits(text: str, name: str, format: Format, drafter: Drafter) -> list[Edit]:
    matcher = Matcher(format, format.parser.parse(text, name), None, (drafter.source_lang, drafter.target_lang))
    writer = MessageWriter(format, matcher, drafter)
    return writer.fill({}) if matcher.target else list(writer.translate_file())


class MessageWriter:
    def __init__(self, format: Format, matcher: Matcher, drafter: Drafter, is_update: bool = False) -> None:
        self._format, self._matcher, self._drafter = format, matcher, drafter
        self._is_update = is_update
        self._source = Layout(matcher.source)
        self._target = Layout(matcher.target) if matcher.target else self._source
        self._markers = markers_in(node.text for _, node in matcher.source.root.messages())
        self._quote = Quoter(format, self._target, is_translation=matcher.target is not None)
        self.drafts: dict[Key, tuple[Node, Draft]] = {}  # each with its message in the source

    def translate_file(self) -> Iterator[Edit]:
        """Edits of the source that make a new file of it."""
        source, found = self._matcher.source, list(self._translate(self._matcher.source.root, ()))
        if source.locale:
            bar = "_" if source.text[source.root.start] == "{" else "-"  # as ARB and as Rails spell a region
            found.append(Edit(*source.locale, re.sub("[-_]", bar, self._drafter.target_lang)))
        return iter(sorted(found, key=lambda edit: (edit.start, edit.end)))

    def fill(self, stale: Earlier) -> list[Edit]:
        """Edits of the target that add what it lacks and revise what is stale."""
        found: list[Edit] = []
        matches = []
        for match in (match for match in self._matcher.matches() if match.is_missing or match.key in stale):
            count, place = len(self.drafts), match.target or match.parent
            if place and self._withholds(match.source, match.key, stale.get(match.key)):
                found += [Edit(place.start, place.start, "", draft) for draft in self._newest(count)]
            else:
                matches.append(match)
        for (parent, after, target), group in groupby(matches, lambda match: (match.parent, match.after, match.target)):
            count = len(self.drafts)
            if target:
                found += self._replace(match := next(group), target, stale.get(match.key))
            elif parent:
                beside = after or next(iter(parent.children.values()))
                found += self._target.insertion(parent, after, [self._moved(match, beside) for match in group])
            found += [Edit(found[-1].end, found[-1].end, "", draft) for draft in self._newest(count)]
        if self._format.module == "messages.android" and (own := self._matcher.target):
            at, lacking = self._format.parser.lacking_namespaces(self._matcher.source, own, [e.text for e in found])
            found += [Edit(at, at, lacking)] if lacking else []
        return sorted(found, key=lambda edit: (edit.start, edit.end))

    def _withholds(self, node: Node, key: Key, earlier: tuple[str, str] | None = None) -> bool:
        """Whether an entry is left out for its quality. The items of a list and the forms of a plural go together."""
        if not self._drafter.min_quality:
            return False
        found = {
            own: (message, self._draft(message, earlier))
            for own, message in self._matcher.wanted_messages(node, key)
            if message.text.strip()
        }
        is_whole = node.kind == "list" or self._matcher.is_plural_message(node)
        if not found or not (any if is_whole else all)(draft.origin == "withheld" for _, draft in found.values()):
            return False
        self.drafts |= {own: (message, draft.withheld()) for own, (message, draft) in found.items()}
        return True

    def _newest(self, count_before: int) -> list[Draft]:
        newest = zip(range(len(self.drafts) - count_before), reversed(self.drafts.values()), strict=False)
        return [draft for _, (_, draft) in newest][::-1]

    def _replace(self, match: Match, target: Node, earlier: tuple[str, str] | None) -> Iterator[Edit]:
        start, end = target.value
        written = self._target.text[start:end]
        if target.kind == match.source.kind != "message" and 0 < end < target.end:
            yield self._filled_brackets(match, target)
            return
        if not target.kind == match.source.kind == "message" or not written:
            # An entry with nothing in it, such as `key:` or `<string/>`, gives way to the source's.
            follows_comment = target.start == target.end and self._target.indent(target) is None
            yield Edit(target.start, target.end, self._target.newline * follows_comment + self._moved(match, target))
            return
        draft = self._draft(match.source, earlier)
        self.drafts[match.key] = match.source, draft
        like = self._written(match.source)
        if (
            self._format.module == "messages.rails"
        ):  # a block is indented for its own place, and quotes are the translator's
            like = written
        yield Edit(start, end, self._quote(draft.text, like))
        if target.mark:
            yield Edit(*target.mark, self._format.parser.DRAFT_MARK)

    def _filled_brackets(self, match: Match, target: Node) -> Edit:
        """The comments in an empty group stay."""
        (start, end), node, entry = target.value, match.source, self._entry(match.source, match.key)
        inner = entry[node.value[0] - node.start : len(entry) - (node.end - node.value[1])]
        inner = self._target.moved(inner, self._source, node, target)
        comments = self._target.text[start:end].rstrip()
        return Edit(
            start + len(comments), end, self._target.newline * bool(comments and inner[0] not in "\r\n") + inner
        )

    def _written(self, node: Node) -> str:
        return self._source.text[node.value[0] : node.value[1]]

    def _moved(self, match: Match, beside: Node) -> str:
        entry = self._entry(match.source, match.key)
        if self._format.module == "messages.rails" and match.parent and match.parent.separator:
            indent = self._source.indent(match.source) or ""
            entry = self._format.parser.in_flow_style(indent + entry, match.parent.kind == "list") or entry
        return self._target.moved(entry, self._source, match.source, beside)

    def _entry(self, node: Node, key: Key) -> str:
        """The source's entry, translated, and renamed if it is to be another plural form."""
        found = list(self._translate(node, key) if key else self.translate_file())
        if key and key[-1] != node.name and node.label[1]:
            label = self._source.text[slice(*node.label)]
            category = node.name.rpartition("_")[2]
            at = node.label[0] + label.rindex(category)
            found.insert(0, Edit(at, at + len(category), key[-1].rpartition("_")[2]))
        shifted = (Edit(edit.start - node.start, edit.end - node.start, edit.text) for edit in found)
        return apply_edits(self._source.text[node.start : node.end], shifted)

    def _translate(self, node: Node, key: Key) -> Iterator[Edit]:
        if node.kind in ("group", "list"):
            yield from self._translate_children(node, key)
        elif node.kind == "message" and node.text.strip() and not HALF_CHARACTER.search(node.text):
            (start, end), draft = node.value, self._draft(node, None)
            self.drafts[key] = node, draft
            assignment = self._target.assignment if self._target is not self._source and node.label[1] else None
            if assignment and self._source.text[node.label[1] : start].strip() in ("=", ":"):
                yield Edit(node.label[1], start, assignment)
            if not draft.is_written:
                yield Edit(start, start, "", draft)
            else:
                yield Edit(start, end, self._quote(draft.text, self._written(node)), draft)

    def _translate_children(self, group: Node, key: Key) -> Iterator[Edit]:
        wanted = self._matcher.wanted(group)
        kept = [n for name, n in group.children.items() if wanted.get(name) is n]
        if self._is_update:  # an item of a list cannot go without moving the others
            kept = [n for n in kept if n.kind != "private"]
            kept = [n for n in kept if group.kind == "list" or not self._withholds(n, (*key, n.name))]
        added: dict[Node, list[str]] = {}
        for name, node in wanted.items():
            if name != node.name:
                added.setdefault(node, []).append(name)
        staying, previous = set(kept), None
        for name, child in group.children.items():
            if child not in staying:
                yield self._source.removal(child, previous, bool(kept) and child.start < kept[-1].start)
            else:
                for form in added.get(child, ()):
                    entry = self._entry(child, (*key, form)) + group.separator + self._source.gap(group, child)
                    yield Edit(child.start, child.start, entry, self.drafts.get((*key, form), (None, None))[1])
                yield from self._translate(child, (*key, name))
            previous = child

    def _draft(self, node: Node, earlier: tuple[str, str] | None) -> Draft:
        draft = draft_revision(earlier, node.text, self._translate_message, self._drafter)
        if self._format.is_printf and draft.origin != "kept" and DIRECTIVE.search(node.text):
            draft = draft.saying(with_source_directives(draft.text, node.text, can_number=True))
            is_format = "%" not in DIRECTIVE.sub("", node.text)
            draft = draft.flagged("bad_syntax") if is_format and not directives_agree(draft.text, node.text) else draft
        return draft.vetted(self._drafter.min_quality)

    def _translate_message(self, message: str) -> Draft:
        if HALF_CHARACTER.search(message):
            return Draft.kept(message)
        # Vue separates a message's plural forms with bars.
        parts = [message] if is_icu(message) or self._drafter.recall(message) else message.split(" | ")
        drafts = [draft_message(part, self._markers, self._drafter) for part in parts]
        return Draft.joined(message, " | ".join(part.text for part in drafts), drafts)
