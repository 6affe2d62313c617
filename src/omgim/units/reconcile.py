"""The state of every text in a translated file. Every job relies on it. It reads no file and asks no model."""

from collections.abc import Iterator, Sequence
from itertools import islice

from omgim.formats.unit import CORRECTED, UNALIGNED, UNCONFIRMED, Id, Resource, Unit
from omgim.text.agreement import agrees
from omgim.text.sequences import similarity
from omgim.text.wording import wording
from omgim.units.blocks import block_places
from omgim.units.keys import key_places
from omgim.units.place import Place, same_source
from omgim.units.record import Record, grouped

_MOST_TWINS = 50  # the most keys with the same source that are compared


def reconcile(source: Resource, target: Resource, record: Record) -> list[Unit]:
    """The units, in the order that the translation should have them.

    A missing or stale unit's `previous` is the translation to start from. If that was made for the same source, as when
    a key was renamed, it only has to be moved. An obsolete unit's `previous` is the pair that it used to be.
    """
    places = list((block_places if source.is_page else key_places)(source, target, record))
    units = [_with_state(place, source, record) for place in places]
    if any(unit.is_due or UNCONFIRMED in unit.flags for unit in units):
        units = _with_moves(units, places, source, record)
    return units


def _with_state(place: Place, source: Resource, record: Record) -> Unit:
    wanted, own, seen, latest = place
    if not wanted:
        assert own
        return _without_source(own, seen, source.is_page)
    if own:
        wanted = wanted._replace(
            targets=own.targets, target_line=own.target_line, span=own.span, is_marked=own.is_marked
        )
    if not own or not own.targets:
        is_omitted = any(entry.state == "ignored" and same_source(entry, wanted) for entry in latest)
        return wanted._replace(state="ignored", origin="kept") if is_omitted else wanted._replace(state="missing")
    if own.state == "stale" or (own.sources and not same_source(own, wanted)):  # the file itself shows that it is stale
        if seen and seen.origin and own.state != "approved":
            return wanted._replace(state="stale", previous=own.previous or seen.previous, origin=seen.origin)
        return wanted._replace(state="stale", previous=own.previous or own)
    if wanted.syntax.kind == "code" and own.targets == wanted.sources and not (seen and seen.state == "stale"):
        return wanted
    if seen and not seen.sources:  # its key had no source when it was written
        return _unconfirmed(wanted)
    if seen and same_source(seen, wanted):
        return _as_recorded(wanted, own, seen)
    is_source_known = any(same_source(entry, wanted) for entry in latest)
    # A translator's tool may approve an old text for the new source.
    if seen and not (own.is_marked and is_source_known):
        was_draft = seen.origin and (own.state == "draft" or not own.is_marked)
        previous = seen.previous if was_draft or seen.state == "stale" else _as_written_by_a_person(seen, own)
        return wanted._replace(state="stale", previous=previous, origin=seen.origin if was_draft else "")
    if own.state == "draft":
        flags = (UNCONFIRMED,) if latest and not is_source_known else own.flags
        return wanted._replace(state="draft", previous=own.previous, quality=own.quality, flags=flags)
    if source.has_source_ids or _is_trusted(wanted, own, latest, is_source_known, record):
        return wanted._replace(flags=(UNALIGNED,)) if UNALIGNED in own.flags else wanted
    return wanted._replace(state="draft", flags=own.flags) if UNCONFIRMED in own.flags else _unconfirmed(wanted)


def _as_recorded(wanted: Unit, own: Unit, seen: Unit) -> Unit:
    """A mark in the file overrides the record, unless the record says that the source has changed."""
    if seen.state in ("stale", "missing"):
        return wanted._replace(state=seen.state, previous=seen.previous, origin=seen.origin)
    if own.is_marked and own.state != seen.state and UNCONFIRMED not in seen.flags:
        return wanted._replace(state=own.state, previous=own.previous)
    if seen.state == "approved":
        return wanted._replace(flags=(UNALIGNED,)) if UNALIGNED in seen.flags else wanted
    flags = tuple(flag for flag in seen.flags if flag != CORRECTED)
    draft = wanted._replace(state="draft", previous=seen.previous, origin=seen.origin, quality=seen.quality)
    return draft._replace(flags=flags, neighbours=seen.neighbours)


def _as_written_by_a_person(seen: Unit, own: Unit) -> Unit:
    return Unit(seen.id, seen.sources, own.targets) if seen.origin else seen._replace(targets=own.targets)


def _is_trusted(wanted: Unit, own: Unit, latest: Sequence[Unit], is_source_known: bool, record: Record) -> bool:
    """Whether a text that is not in the record can be trusted as a person's translation of this source."""
    sources = (*wanted.sources, *wanted.syntax.plural_forms)
    # It may be the stale text with a small edit.
    if is_source_known and all(entry.state == "stale" for entry in latest):
        return not _is_item(wanted) and _agrees(wanted, sources, own)
    # It was written since the source last changed. Trust it unless it fits an earlier source better.
    if is_source_known:
        earlier = (entry for entry in record.earlier_at(wanted.id) if not same_source(entry, wanted))
        return not any(agrees(entry.sources, own.targets) for entry in earlier) or _agrees(wanted, sources, own)
    if UNCONFIRMED in own.flags or (latest and not own.is_marked and own.targets != wanted.sources):
        return False
    return wanted.syntax.kind == "code" or not any(wanted.sources) or _agrees(wanted, sources, own)


def _agrees(wanted: Unit, sources: Sequence[str], own: Unit) -> bool:
    """A plural form may show the number or leave it out."""
    if not wanted.syntax.plural_forms:
        return agrees(wanted.sources, own.targets)
    return any(agrees([source], own.targets) for source in sources) or agrees(sources, (*own.targets, sources[-1]))


def _unconfirmed(unit: Unit) -> Unit:
    return unit._replace(state="draft", flags=(UNCONFIRMED,))


def _without_source(own: Unit, seen: Unit | None, is_page: bool) -> Unit:
    if is_page and not (seen and seen.sources):  # a translator's note
        return _unconfirmed(own) if UNCONFIRMED in own.flags else own._replace(flags=())
    if own.sources:
        is_draft = seen and seen.origin and not own.is_marked
        seen = own if own.targets and own.state == "approved" and not is_draft else None
    elif not seen:
        seen = Unit(own.id, (), own.targets)
    return own._replace(state="obsolete", previous=seen, flags=(), quality=None)


def _with_moves(units: list[Unit], places: Sequence[Place], source: Resource, record: Record) -> list[Unit]:
    """Gives each missing or stale unit an existing translation of the same source, if one has lost its place."""
    units = list(_with_edits_in_transit(units, places))
    settled = (entry for entry in _loose(units, places, source, record) if entry.targets and not entry.is_due)
    loose = grouped(settled, lambda entry: wording(entry.sources))
    taken: set[int] = set()
    due = [at for at, unit in enumerate(units) if unit.is_due and not _is_moving(unit)]
    for at in due:
        unit = units[at]
        offered = [entry for entry in loose.get(wording(unit.sources), ()) if same_source(entry, unit)] if loose else []
        if offered:
            # Of two keys with the same source, each gets its own translation back.
            spare = list(islice((entry for entry in offered if id(entry) not in taken), _MOST_TWINS)) or offered[:1]
            donor = max(spare, key=lambda entry: _kinship(entry.id, unit.id)) if len(spare) > 1 else spare[0]
            taken.add(id(donor))
            units[at] = unit._replace(previous=donor)
        elif earlier := _earlier_translation(unit, places[at], source, record):
            units[at] = unit._replace(previous=earlier)
    moved = {(entry.id, entry.sources) for entries in loose.values() for entry in entries if id(entry) in taken}
    for at in due:  # a text that has moved away is not an earlier version of the one that took its place
        if (previous := units[at].previous) and not _is_moving(units[at]) and (previous.id, previous.sources) in moved:
            units[at] = units[at]._replace(previous=None)
    return units


def _is_moving(unit: Unit) -> bool:
    return unit.previous is not None and same_source(unit.previous, unit)


def _with_edits_in_transit(units: Sequence[Unit], places: Sequence[Place]) -> Iterator[Unit]:
    """If a person edited a list's item while the source's list shifted, the edit moves with it and is flagged."""
    homeless = {unit.sources for unit in units if unit.is_due or UNCONFIRMED in unit.flags}
    has_shifted = {unit.syntax.group for unit in units if unit.is_due and _is_item(unit)}
    for unit, place in zip(units, places, strict=True):
        if not place.seen and UNCONFIRMED in unit.flags and unit.syntax.group in has_shifted:
            for entry in place.latest:
                if entry.sources != unit.sources and entry.sources in homeless:
                    edited = _unconfirmed(Unit(entry.id, entry.sources, unit.targets))
                    unit = unit._replace(state="stale", flags=(), previous=edited)
        yield unit


def _is_item(unit: Unit) -> bool:
    """Whether it is an item of a list, and so is identified only by its position."""
    return unit.syntax.group is not None and not unit.syntax.plural_forms


def _loose(units: Sequence[Unit], places: Sequence[Place], source: Resource, record: Record) -> Iterator[Unit]:
    """The translations whose place now has another source, or no longer exists."""
    for unit, place in zip(units, places, strict=True):
        if unit.state == "stale":
            held = place.seen if place.seen and place.seen.origin and place.seen.state == "draft" else unit.previous
            if held:
                yield held
        elif unit.state == "obsolete" and unit.previous and unit.previous.sources and not source.has_source_ids:
            may_move = source.is_page or unit.syntax.group is not None or place.latest
            if may_move:
                yield unit.previous
    if not source.is_page:
        present = {unit.id for unit in units}
        yield from (entry for entry in record.current if entry.id not in present)


def _earlier_translation(unit: Unit, place: Place, source: Resource, record: Record) -> Unit | None:
    """What a person once wrote here for this source. If a person removed it, it comes back only as a draft."""
    if unit.span and not unit.targets:  # a person has emptied it, to ask for a new draft
        return None
    for entry in place.latest:
        if same_source(entry, unit) and entry.is_due and entry.previous and same_source(entry.previous, unit):
            return entry.previous
        if same_source(entry, unit) and entry.targets and not entry.is_due and not entry.origin:
            return entry if unit.syntax.kind == "code" else entry._replace(state="draft")
    past = record.with_source(wording(unit.sources)) if source.is_page else record.earlier_at(unit.id)
    usable = (e for e in past if e.state == "approved" and CORRECTED not in e.flags and not record.is_current(e))
    return next((entry for entry in usable if same_source(entry, unit)), None)


def _kinship(one: Id, other: Id) -> tuple[int, float]:
    """How many parts two keys share, and then how similar their spelling is."""
    return len(set(one) & set(other)), similarity(".".join(one), ".".join(other))
