"""Which entries the translation of a keyed file should have, and which of them it has."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from omgim.formats.messages.keyed import Key, KeyedFile, Node
from omgim.formats.messages.plurals import CATEGORIES, PluralForms, plural_categories
from omgim.formats.registry import Format
from omgim.text.normalize import has_letters

_FIELD = re.compile(r"%|\{")


class Match(NamedTuple):
    key: Key
    source: Node  # for a plural form that the source's language lacks, its general form
    target: Node | None
    parent: Node | None = None  # in the target
    after: Node | None = None  # the child of `parent` that a missing entry follows, unless it comes first
    group: Key | None = None  # the outermost list, or the plural, that it is part of
    plural_forms: tuple[str, ...] = ()  # the texts of that plural
    is_sure: bool = True  # False in lists of unequal length, whose items may have shifted

    @property
    def is_misfit(self) -> bool:
        """Whether the two sides have different shapes, such as one text against several."""
        kinds = {self.source.kind, self.target.kind} if self.target and not self.target.is_empty else set()
        return len(kinds) > 1 and kinds != {"message", "setting"}

    @property
    def is_missing(self) -> bool:
        """An empty text counts as missing, unless the source has no letters, as a separator has none."""
        if self.is_misfit:
            return True
        if self.target is None or not self.target.is_empty:
            return self.target is None
        return any(has_letters(node.text) for _, node in self.source.messages())


class Matcher:
    def __init__(self, format: Format, source: KeyedFile, target: KeyedFile | None, languages: tuple[str, str]) -> None:
        """For a bilingual format, `source` is the file itself, and `target` may be an older version of it."""
        if format.is_bilingual:
            target = target or source
            source = format.parser.parse(format.parser.template(source, *languages), source.name)
        elif target and hasattr(format.parser, "without_aliases"):
            source = format.parser.without_aliases(source, target)
        self.source, self.target = source, target
        self._source_lang, self.target_lang = languages
        habit = _usual_forms(target.root) if target and not format.is_bilingual else None
        self._habit = set(source.usual_forms) if habit is None else habit

    def matches(self) -> Iterator[Match]:
        """The values that both have, and the outermost entries that the target lacks, in the source's order."""
        return self._matches(Match((), self.source.root, self.target.root if self.target else None))

    def _matches(self, match: Match) -> Iterator[Match]:
        key, source, target = match[:3]
        if source.kind in ("note", "private"):
            return
        is_value = source.kind == "message" or source.is_identifier
        if not target or target.is_empty or (is_value and target.kind in ("message", source.kind)):
            yield match
        elif source.kind == target.kind != "setting":
            inherited = _inherited(target)
            for child in self._children(match, target):
                if child.target or child.key[-1] not in inherited:
                    yield from self._matches(child)
        elif target.kind == "message" and (single := _single_message(source)):
            yield match._replace(source=single)
        elif source.kind == "message" and target.kind == "group" and _is_plural_group(target):
            for name, form in target.children.items():  # the translator needed a plural where the source has none
                yield from self._matches(Match((*key, name), source, form, target, plural_forms=(source.text,)))
        elif target.kind != "note" and (match.group is not None or (any(source.messages()) and any(target.messages()))):
            yield match  # outside a list, a setting is left to the translator

    def leaves(self, match: Match) -> Iterator[Match]:
        """The messages and settings within an entry that is missing, by their keys in the target."""
        if match.source.kind in ("message", "setting"):
            yield match
        elif match.source.kind in ("group", "list"):
            for child in self._children(match, None):
                yield from self.leaves(child)

    def _children(self, match: Match, target: Node | None) -> Iterator[Match]:
        key, source, after = match.key, match.source, None
        present = target.children if target else {}
        group = key if match.group is None and source.kind == "list" else match.group
        is_sure = match.is_sure and (source.kind != "list" or not target or len(source.children) == len(present))
        plurals = {stem: forms for stem, forms in _families(source) if self._is_plural(source, stem, forms)}
        for name, child in self.wanted(source, present).items():
            own = present.get(name)
            found = Match((*key, name), child, own, target, after, group, match.plural_forms, is_sure)
            if plurals and (forms := plurals.get(stem := _split(name)[0])) and _split(name)[1] in CATEGORIES:
                texts = tuple(message.text for form in forms.values() for _, message in form.messages())
                found = found._replace(group=(*key, stem) if group is None else group, plural_forms=texts)
            yield found
            after = own or after

    def wanted(self, group: Node, present: Mapping[str, Node] = {}) -> dict[str, Node]:
        """A group's children by their names in the target, with the plural forms of its language."""
        if self.source.has_plural_suffixes and any(name.endswith("_plural") for name in group.children):
            return self._numbered_forms(group, present)
        families = {stem: forms for stem, forms in _families(group) if self._is_plural(group, stem, forms)}
        if not families:
            return group.children
        wanted = {}
        for name, child in group.children.items():
            stem, category = _split(name)
            if stem not in families or category not in CATEGORIES:
                wanted[name] = child
                continue
            needed = self._forms(group, stem, families[stem], present)
            if category == "other":
                wanted |= {stem + form: node for form, node in needed.items() if node is child}
            elif needed.get(category) is child:
                wanted[name] = child
        return wanted

    def _numbered_forms(self, group: Node, present: Mapping[str, Node]) -> dict[str, Node]:
        """Before version 21, i18next uses `item` and `item_plural` for two forms, and otherwise `item_0` and so on."""
        forms, wanted = PluralForms.of_language(self.target_lang), {}
        for name, child in group.children.items():
            stem = name.removesuffix("_plural")
            one, other = group.children.get(stem), group.children.get(f"{stem}_plural")
            if not one or not other or forms.count == 2 or (stem in present and f"{stem}_0" not in present):
                wanted[name] = child
            elif child is other:
                wanted |= {f"{stem}_{n}": one if forms.is_only_for_one(n) else other for n in range(forms.count)}
        return wanted

    def _is_plural(self, group: Node, stem: str, forms: dict[str, Node]) -> bool:
        """`step_one`, `step_two` and `step_other` are not the forms of an English plural."""
        own = plural_categories(self._source_lang, stem.endswith("_ordinal_"))
        # Many files lack the forms for zero and for large numbers, so those are not required.
        needed = {form for form, numbers in own.items() if numbers and numbers[0] < 100} - {"zero"}
        may_be = self.source.has_plural_suffixes if stem else group is not self.source.root
        return group.is_plural or (may_be and needed <= forms.keys() <= {*own, "zero"})

    def _forms(self, group: Node, stem: str, forms: dict[str, Node], present: Mapping[str, Node]) -> dict[str, Node]:
        served = plural_categories(self.target_lang, stem.endswith("_ordinal_"))
        extra = {form for form in forms if stem + form in present or (form == "zero" and not group.is_plural)}
        extra |= self._habit.intersection(forms) if stem + "other" not in present else set()
        other = forms["other"]
        needed = {form: forms.get(form, other) for form in CATEGORIES if form in served or form in extra}
        # `one` also serves 0 in French and 21 in Russian, so it is translated from the singular only if that shows the
        # number.
        numbers, own = served.get("one", []), present.get(f"{stem}one")
        # If a translator left the number out of a form for 0 and 1, they translated the singular.
        is_spelled_out = numbers == [0, 1] and own and not own.is_empty and _fields(own) < _fields(other)
        if len(numbers) > 1 and not is_spelled_out and _fields(needed["one"]) < _fields(other):
            needed["one"] = other
        return needed


def _split(name: str) -> tuple[str, str]:
    stem, bar, category = name.rpartition("_")
    return stem + bar, category


def _families(group: Node) -> Iterator[tuple[str, dict[str, Node]]]:
    """Candidates for the forms of one message: all the group's children, or i18next's `item_one` and `item_other`."""
    children = group.children
    for stem, category in (_split(name) for name in children if name.endswith("other")):
        forms = {form: children[stem + form] for form in CATEGORIES if stem + form in children}
        if category == "other" and (stem or len(forms) == len(children)):
            yield stem, forms


def _usual_forms(root: Node) -> set[str] | None:
    """The forms that most plurals of a translation have, if it has any."""
    groups, families = [root], []
    for group in groups:
        groups += [child for child in group.children.values() if child.kind == "group"]
        families += [forms for _, forms in _families(group) if not group.is_plural]
    counts = Counter(form for forms in families for form in forms)
    return {form for form, count in counts.items() if 2 * count > len(families)} if families else None


def _fields(node: Node) -> int:
    return sum(len(_FIELD.findall(message.text)) for _, message in node.messages())


def _single_message(node: Node) -> Node | None:
    """The message to use where the source has a plural or a message with notes, and the translation one plain text."""
    messages = dict(node.messages())
    has_notes = len(messages) == 1 and any(child.kind == "note" for child in node.children.values())
    return next(iter(messages.values())) if has_notes else messages.get(("other",))


def _is_plural_group(node: Node) -> bool:
    return node.children.keys() <= set(CATEGORIES)


def _inherited(group: Node) -> set[str]:
    """The keys that YAML's `<<` brings in."""
    merges = [child for name, child in group.children.items() if name.startswith("<< ") and child.kind == "note"]
    return {name for merge in merges for part in (merge, *merge.children.values()) for name in part.children}
