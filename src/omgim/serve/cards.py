"""The fields of a card for the review page, with the reason why it needs review."""

import re
from collections.abc import Sequence
from typing import Any

from omgim.formats.catalogs.notes import gap_remark
from omgim.formats.unit import UNCONFIRMED, Unit
from omgim.project.approving import texts_to_edit
from omgim.project.review import Approved, Card
from omgim.text.sequences import matcher
from omgim.units.pairs import Pair

_TOKEN = re.compile(r"\w+|\s+|.")
_MOST_NEIGHBOURS = 3


def card_fields(card: Card, similar: Sequence[Pair]) -> dict[str, Any]:
    unit, earlier = card.unit, _earlier(card.unit)
    neighbours = [pair[:2] for pair in unit.neighbours[:_MOST_NEIGHBOURS]]
    return {
        "key": card.key,
        "version": card.version,
        "status": card.status,
        "file": card.file_name,
        "line": unit.target_line,
        "name": "" if " " in unit.name and unit.name in (*unit.sources, *unit.syntax.plural_forms) else unit.name,
        "notes": unit.notes,
        "sources": unit.sources,
        "other_forms": [form for form in dict.fromkeys(unit.syntax.plural_forms) if form not in unit.sources],
        "texts": texts_to_edit(unit),
        "quality": unit.quality,
        "flags": card.flags,
        "words": dict(unit.flags),
        "neighbours": neighbours,
        "similar": [pair for pair in similar if pair not in neighbours],
        "why": _why(card, earlier),
        "source_changes": _changes(earlier.sources, unit.sources) if earlier else [],
        "text_changes": _changes(earlier.targets, unit.targets) if earlier and earlier.targets != unit.targets else [],
    }


def offer_fields(card: Card, texts: tuple[str, ...]) -> dict[str, Any]:
    return {"key": card.key, "version": card.version, "texts": texts, "changes": _changes(card.unit.targets, texts)}


def approval_fields(approved: Approved) -> dict[str, Any]:
    after = approved.approval.after
    return {"id": approved.id, "sources": after.sources, "texts": after.targets}


def _earlier(unit: Unit) -> Unit | None:
    previous = unit.previous
    return previous if previous and previous.sources and previous.sources != unit.sources else None


def _why(card: Card, earlier: Unit | None) -> str:
    unit = card.unit
    if card.status == "approved":
        return ""
    if card.status == "broken":
        return f"This text is broken. {card.problem}"
    if card.status == "stale":
        return "Its source has changed since this was written. Bring it up to date, or approve it if it still fits."
    if gap := gap_remark(unit):
        return gap
    if UNCONFIRMED in unit.flags:
        if not unit.sources:
            return "A person wrote this, but no block of the source seems to match it. Approve it to keep it as a note."
        return "A person wrote this, but perhaps for another source or an earlier one. Check that it fits this one."
    if unit.origin == "revised":
        if not earlier:
            return "Made from a person's translation of a similar text. Check the words in which the two differ."
        kept = sum(len(text) for change, text in _changes(earlier.targets, unit.targets) if change == "same")
        share = 100 * kept // max(len("\n".join(unit.targets)), 1)
        return f"{share}% of this draft is a person's earlier translation. Check the rest against the source's changes."
    if unit.origin == "memory":
        return "A person translated the same words elsewhere. Check that they fit here."
    return "" if unit.origin else "This is marked for review, or is a person's earlier text that was restored."


def _changes(old: tuple[str, ...], new: tuple[str, ...]) -> list[tuple[str, str]]:
    """The words of both, each run as "same", "removed" or "added"."""
    before, after = _TOKEN.findall("\n".join(old)), _TOKEN.findall("\n".join(new))
    runs = []
    for change, start, end, new_start, new_end in matcher(before, after).get_opcodes():
        gone, come = "".join(before[start:end]), "".join(after[new_start:new_end])
        runs += [("same", gone)] if change == "equal" else [("removed", gone), ("added", come)]
    return [run for run in runs if run[1]]
