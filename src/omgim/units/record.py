"""What omgim has seen in one translated file: which source each text belongs to, and who wrote it.

A record only grows. So it recognises a text that comes back, and two branches' records merge by their union.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from omgim.formats.unit import CORRECTED, Id, Resource, Unit
from omgim.text.wording import wording


@dataclass(frozen=True)
class Record:
    current: Sequence[Unit] = ()  # the units when the file was last written; a merge can leave several for one id
    past: Sequence[Unit] = ()
    order: Sequence[str] = ()  # the order of a page's source blocks, as digests of their words
    digests: Sequence[tuple[str, Unit]] = ()  # from version 1, which kept only the digest of a translation
    # Looks up a wording in the records of the language's other files, since texts also move between files.
    elsewhere: Callable[[str], Sequence[Unit]] | None = None

    def __bool__(self) -> bool:
        return bool(self.current or self.past or self.digests)

    def __contains__(self, text: object) -> bool:
        return text in self._by_text

    def at(self, id: Id) -> Sequence[Unit]:
        return self._by_id.get(id, ())

    def earlier_at(self, id: Id) -> Sequence[Unit]:
        return self._past_by_id.get(id, ())

    def with_text(self, text: str) -> Sequence[Unit]:
        """The entries whose translation has this wording, with the current ones first."""
        return self._by_text.get(text, ())

    def with_source(self, source: str) -> Sequence[Unit]:
        return self._by_source.get(source, ())

    def is_current(self, entry: Unit) -> bool:
        return any(entry is other for other in self.at(entry.id))

    @cached_property
    def _by_id(self) -> dict[Id, list[Unit]]:
        return grouped(self.current, lambda entry: entry.id)

    @cached_property
    def _past_by_id(self) -> dict[Id, list[Unit]]:
        return grouped(self.past, lambda entry: entry.id)

    @cached_property
    def _by_text(self) -> dict[str, list[Unit]]:
        return grouped((e for e in (*self.current, *self.past) if e.targets), lambda entry: wording(entry.targets))

    @cached_property
    def _by_source(self) -> dict[str, list[Unit]]:
        return grouped((e for e in (*self.current, *self.past) if e.sources), lambda entry: wording(entry.sources))

    def after(self, units: Sequence[Unit], source: Resource) -> "Record":
        """The record once the file has these units."""
        current = [unit for unit in units if _is_worth_keeping(unit, source)]
        kept = {unit[:4] for unit in current}
        corrected = {
            unit[:2] for unit in units if unit.span and not unit.origin and unit.state in ("approved", "missing")
        }
        replaced = (
            entry._replace(flags=(*entry.flags, CORRECTED)) if entry[:2] in corrected and not entry.origin else entry
            for entry in self.current
            if entry[:4] not in kept
        )
        past = _distinct([*replaced, *self.past, *self._built_on(units)], current, source.is_page)
        order = [unit.id[0] for unit in source.units] if source.is_page else []
        # The source may have changed order, and the translation has not followed yet.
        has_moved = any(unit.state == "stale" for unit in units)
        return replace(self, current=current, past=past, order=self.order if has_moved and self.order else order)

    def _built_on(self, units: Iterable[Unit]) -> Iterator[Unit]:
        """The earlier translations that the units build on.

        One without an id was read from a record, and is new here only if that was another file's record.
        """
        for unit in units:
            if (previous := unit.previous) and (previous.id or wording(previous.targets) not in self):
                yield previous._replace(id=previous.id or unit.id)

    def without(self, unit: Unit) -> "Record":
        """A copy of the record without this translation."""
        current, past = ([entry for entry in part if entry[:4] != unit[:4]] for part in (self.current, self.past))
        return replace(self, current=current, past=past)

    def expecting(self, units: Iterable[Unit], source: Resource) -> "Record":
        """A copy of the record that also has these texts, which are about to be written."""
        return replace(self, past=_distinct([*units, *self.past], self.current, source.is_page))


def grouped(units: Iterable[Unit], key: Callable[[Unit], object]) -> dict:
    groups = defaultdict(list)
    for unit in units:
        groups[key(unit)].append(unit)
    return dict(groups)


def _is_worth_keeping(unit: Unit, source: Resource) -> bool:
    if unit.state == "ignored":
        return unit.origin == "kept"  # it was found to need no translation
    return unit.state != "obsolete" and (bool(unit.origin) or not source.has_source_ids)


def _distinct(entries: Sequence[Unit], current: Sequence[Unit], is_page: bool) -> list[Unit]:
    """Drops each entry that says nothing new about its text."""

    def place(entry: Unit) -> tuple[Id, str]:
        return () if is_page else entry.id, wording(entry.targets)

    texts = sorted((entry for entry in entries if entry.targets), key=lambda entry: entry.state == "stale")
    ids = {entry.id for entry in texts}
    said = grouped((entry for entry in current if entry.targets and (is_page or entry.id in ids)), place)
    kept = []
    for entry in texts:
        others = said.setdefault(place(entry), [])
        if not any(entry.state == "stale" or wording(other.sources) == wording(entry.sources) for other in others):
            others.append(entry)
            kept.append(entry)
    return kept
