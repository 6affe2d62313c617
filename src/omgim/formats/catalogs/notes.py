"""What a reviewer is told beside a draft, in a catalog's comment or on a terminal."""

import re
from collections.abc import Iterable

from omgim.formats.unit import GAP, Flag, Unit

_ORIGINS = {"memory": "from the translation memory", "revised": "revised from an earlier translation"}
_MOST_NAMED = 8  # the most words that a note names for one flag
_QUALITY = re.compile(r"(?:^|; )quality ([01]\.\d+)")
_FLAG = re.compile(r"(\w+)(?: \(([^()]*)\))?")


def review_note(unit: Unit) -> str:
    origin = _ORIGINS.get(unit.origin or "memory", "machine translation")
    return "; ".join([f"omgim: {origin}", *remarks(unit.quality, unit.flags)])


def remarks(quality: float | None, flags: Iterable[Flag]) -> list[str]:
    named = ", ".join(f"{name} ({' '.join(words[:_MOST_NAMED])})" if words else name for name, words in flags)
    found = [] if quality is None else [f"quality {quality:.2f}"]
    return [*found, f"check: {named}"] if named else found


def gap_remark(unit: Unit) -> str:
    words = next((" ".join(flag.words) for flag in unit.flags if flag.name == GAP), "")
    remedy = "Add a translation of that, or approve this block to leave it out."
    if not words:
        return ""
    return f"Beside this block, the page lacks the source's text that begins “{words}”. {remedy}"


def with_remarks(unit: Unit, note: str) -> Unit:
    """Reads the quality and flags back from a note, for a draft from an old record or one without a record."""
    quality, flags = _QUALITY.search(note), _FLAG.findall(note.partition("check: ")[2])
    found = tuple(Flag(name, tuple(words.split())) for name, words in flags)
    return unit._replace(quality=float(quality[1]) if quality else None, flags=found)
