"""Filling a file's units, each with an existing translation that has moved, or else with a draft."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from omgim.drafting.accelerators import markers_in
from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.units import draft_unit
from omgim.formats.unit import CORRECTED, Id, Unit
from omgim.units.opening import TranslatedFile
from omgim.units.place import same_source

_MOST_NEIGHBOURS = 3  # the most neighbours that the record keeps for a draft


@dataclass(frozen=True)
class Filled:
    file: TranslatedFile
    units: list[Unit]  # as they will be written
    changed: set[Id]
    drafts: list[tuple[int, Draft]]  # each with its line in the source


async def fill(
    file: TranslatedFile, drafter: Drafter, is_due: Callable[[Unit], bool], keeps_source: bool = False
) -> Filled:
    """With `keeps_source`, a message whose draft is withheld is written untranslated. A page's block always is."""
    format, due = file.source.format, list(filter(is_due, file.units))
    markers = "" if format.is_page or not due else markers_in(text for unit in file.units for text in unit.sources)
    drafter = replace(drafter, markup=format.markup, markers=markers)
    results = dict(zip((unit.id for unit in due), await together(_filled(u, drafter) for u in due), strict=True))
    # If one item of a list or one form of a plural is withheld, so are the others.
    held = {new.syntax.group for new, _ in results.values() if new.origin == "withheld" and not keeps_source} - {None}
    units, changed, drafts = [], set(), []
    for unit in file.units:
        new, found = results.get(unit.id, (unit, []))
        if new.origin == "withheld" or unit.syntax.group in held:
            new, found = unit, [draft.withheld() for draft in found]
            if unit.state == "missing" and (format.is_page or (keeps_source and format.is_keyed)):
                new = unit._replace(targets=unit.sources, origin="withheld")
        elif format.is_catalog and found and not unit.targets and not any(draft.is_written for draft in found):
            new = unit._replace(state="ignored", origin="kept")
        is_new_entry = format.is_catalog and unit.id in results and not unit.span
        if (
            (new is not unit and new.targets)
            or is_new_entry
            or (_has_left(unit, format.is_page) and unit.syntax.group not in held)
        ):
            changed.add(unit.id)
        units.append(new)
        if unit.syntax.kind != "code" or format.is_catalog:
            shown = found if format.is_page or len(found) < 2 else [Draft.joined(found[0].source, found[0].text, found)]
            drafts += [(unit.line, draft) for draft in shown if draft.source.strip()]
    return Filled(file, units, changed, drafts)


def _has_left(unit: Unit, is_page: bool) -> bool:
    """Whether to remove a text whose source is gone. An unused key is harmless, but a block or list item is shown."""
    is_known = unit.state == "obsolete" and unit.previous is not None and bool(unit.previous.sources)
    return is_known and (is_page or unit.syntax.group is not None)


async def _filled(unit: Unit, drafter: Drafter) -> tuple[Unit, list[Draft]]:
    if unit.is_due and (donor := unit.previous) and same_source(donor, unit) and donor.targets:
        moved = unit._replace(
            targets=donor.targets,
            state=donor.state,
            previous=donor.previous if donor.origin else donor,
            origin=donor.origin,
            quality=donor.quality,
            neighbours=donor.neighbours,
            flags=tuple(flag for flag in donor.flags if flag != CORRECTED),
        )
        return moved, [Draft(*pair, origin="memory") for pair in zip(unit.sources, donor.targets, strict=False)]
    drafts = [draft.vetted(drafter.min_quality) for draft in await draft_unit(unit, drafter.about(unit))]
    whole, texts = Draft.joined("", "", drafts), tuple(draft.text for draft in drafts)
    if whole.origin == "kept":
        return unit._replace(targets=texts, state="approved", previous=None, origin="", flags=()), drafts
    previous = None if unit.previous and unit.previous.origin else unit.previous
    new = unit._replace(targets=texts, state="draft", previous=previous, origin=whole.origin)
    return new._replace(
        quality=whole.quality, flags=whole.named_flags, neighbours=whole.neighbours[:_MOST_NEIGHBOURS]
    ), drafts
