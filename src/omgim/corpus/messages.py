"""Pairs from keyed files: the messages that have the same key."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from omgim.formats.messages.icu import branch_texts
from omgim.formats.messages.keyed import Key, Node
from omgim.formats.messages.matching import Match, Matcher
from omgim.formats.record import Entry, current_entry


class KeyedTranslation:
    """A keyed file's translation, in the light of its record."""

    def __init__(self, matcher: Matcher, recorded: Iterable[Entry]) -> None:
        self.matcher, self.matches = matcher, list(matcher.matches())
        self.messages = dict(matcher.target.root.messages()) if matcher.target else {}
        self.entries: dict[Key, Entry] = {}
        by_key: dict[Key, list[Entry]] = {}
        for entry in recorded:
            by_key.setdefault(entry.key, []).append(entry)
        sources = {m.key: m.source.text for m in self.matches if m.target and not m.is_missing}
        for key, node in self.messages.items():
            # A message that has left the source is still a translation, which a renamed key can take over.
            source = sources.get(key) or (by_key[key][-1].source if key in by_key else "")
            if source and node.text:
                entry = current_entry(by_key.get(key, ()), key, source, node.text)
                marked = replace(entry, draft=node.is_draft, doubts=entry.doubts * node.is_draft) if node.mark else None
                self.entries[key] = marked or entry
        self._recorded = by_key

    def is_stale(self, match: Match) -> bool:
        return match.key in self.entries and self.entries[match.key].source != match.source.text != ""

    def is_by_omgim(self, key: Key) -> bool:
        """Xcode also marks a person's translation for review, once its source has changed."""
        entry = self.entries[key]
        return entry.draft and any(own.draft and own.target == entry.target for own in self._recorded.get(key, ()))

    def is_changed_on_both_sides(self, match: Match) -> bool:
        """And taken to be up to date."""
        recorded = self._recorded.get(match.key)
        is_new = bool(recorded) and all(entry.source != match.source.text for entry in recorded or ())
        return is_new and match.key in self.entries and not self.is_stale(match)

    def pairs(self, skipped: Counter[str]) -> Iterator[tuple[str, str, Node]]:
        """People's translations, each with the source that it was made from."""
        unsure = {match.key for match in self.matches if not match.is_sure and match.key not in self._recorded}
        skipped.update("untranslated" for m in self.matches if m.is_missing for _ in m.source.messages())
        for key, entry in self.entries.items():
            if entry.draft or key in unsure:
                skipped["drafts" if entry.draft else "in lists of unequal length"] += 1
            else:
                yield entry.source, self.messages[key].text, self.messages[key]

    def strays(self) -> Iterator[tuple[Key, Node]]:
        """The translations whose key the source lacks."""
        return ((key, node) for key, node in self.messages.items() if key not in self.entries and node.text)


def sentence_pairs(source: str, target: str) -> list[tuple[str, str]]:
    """The pair itself or, for an ICU message, the branches that both sides have."""
    sources, targets = branch_texts(source), branch_texts(target)
    if sources is None or targets is None:
        return []
    if "" in targets and "other" in sources:
        return [(sources["other"], targets[""])]
    return [(text, targets[key]) for key, text in sources.items() if key in targets]
