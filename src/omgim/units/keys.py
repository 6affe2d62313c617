"""The `Place` of each text in a file with keys, with the record's entry that matches the text."""

from collections.abc import Container, Iterator, Mapping

from omgim.formats.unit import UNCONFIRMED, Id, Resource, Unit
from omgim.text.agreement import agrees
from omgim.text.sequences import similarity
from omgim.text.wording import wording
from omgim.units.place import Place, same_source
from omgim.units.record import Record

_FEWEST_TELLING_WORDS = 3  # a shorter text may equal a draft by chance


def key_places(source: Resource, target: Resource, record: Record) -> Iterator[Place]:
    present = {unit.id: unit for unit in target.units}
    is_first_sight = not record and not record.elsewhere
    for wanted in source.units:
        own, latest = present.get(wanted.id), record.at(wanted.id)
        if not own or not own.targets or is_first_sight:
            yield Place(wanted, own, None, latest)
        elif latest and latest[0].targets == own.targets and latest[0].sources == wanted.sources:
            yield Place(wanted, own, latest[0], latest)
        elif source.has_source_ids:
            entries = record.with_text(wording(own.targets)) if latest or record.earlier_at(own.id) else ()
            yield Place(wanted, own, next((entry for entry in entries if entry.id == own.id), None), latest)
        else:
            yield _recognised(wanted, own, present, record)
    wanted_ids = {unit.id for unit in source.units}
    strays = [own for own in target.units if own.id not in wanted_ids]
    sources = {unit.sources for unit in source.units} if strays else set()
    yield from (_stray(own, record, sources) for own in strays)


def _recognised(wanted: Unit, own: Unit, present: Mapping[Id, Unit], record: Record) -> Place:
    text, latest = wording(own.targets), record.at(wanted.id)
    place, entries = Place(wanted, own, None, latest), record.with_text(text)
    here = [entry for entry in entries if entry.id == wanted.id]
    if exact := [entry for entry in here if same_source(entry, wanted)]:
        return place._replace(seen=exact[0])

    def has_left(entry: Unit) -> bool:
        return record.is_current(entry) and not (entry.id in present and wording(present[entry.id].targets) == text)

    entries = entries or (record.elsewhere(text) if record.elsewhere else ())
    alike = [entry for entry in entries if same_source(entry, wanted)]
    if moved := list(filter(has_left, alike)):
        return place._replace(seen=max(moved, key=lambda entry: (len(set(entry.id) & set(wanted.id)), entry.origin)))
    approved = [entry for entry in alike if entry.state == "approved"]
    if here:
        return place._replace(seen=(approved or here)[0])
    moved = [entry for entry in entries if entry.sources and has_left(entry)]
    if any(same_source(entry, wanted) for entry in latest):
        # A person has edited it. If it now has another key's text, that may be a slip or a correction, so it is
        # flagged.
        return _unconfirmed(place) if moved else place
    if alike:
        return place._replace(seen=(approved or alike)[0])
    for entry in moved:
        if entry.origin or similarity(" ".join(entry.sources).split(), " ".join(wanted.sources).split()) >= 0.5:
            return place._replace(seen=entry)
    is_a_draft = len(text.split()) >= _FEWEST_TELLING_WORDS and any(entry.origin for entry in entries)
    return _unconfirmed(place) if moved or is_a_draft else place


def _unconfirmed(place: Place) -> Place:
    assert place.own
    return Place(place.wanted, place.own._replace(flags=(UNCONFIRMED,)))


def _stray(own: Unit, record: Record, sources: Container[tuple[str, ...]]) -> Place:
    """The place of a key that the source lacks. Its text is still the translation of what the key used to say."""
    entries, latest = record.with_text(wording(own.targets)), record.at(own.id)
    seen = next((entry for entry in entries if entry.id == own.id), None)
    if seen and seen.state == "stale":
        seen = seen.previous if seen.previous and seen.previous.targets == seen.targets else seen
    elif not seen and latest and own.targets:
        seen = Unit(own.id, latest[0].sources, own.targets, syntax=latest[0].syntax)
        if seen.sources not in sources or not agrees(seen.sources, seen.targets):  # it was not merely renamed
            seen = seen._replace(state="draft", flags=(UNCONFIRMED,))
    return Place(
        None, own, seen or next((entry._replace(id=own.id) for entry in entries if entry.origin), None), latest
    )
