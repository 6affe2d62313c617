"""Termbases in TBX, of the 2008 edition (`martif`) and the 2019 one."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from omgim.formats.options import ReadOptions
from omgim.formats.tables.xml_units import in_language, languages_of, units

_REJECTED = ("deprecated", "superseded", "forbidden", "obsolete", "notrecommended", "not recommended")


def read_pairs(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """Each term for a concept in the source language, with the preferred one in the target language."""
    for concept in units(path, options, "TBX", ("martif", "tbx"), ("termEntry", "conceptEntry")):
        sections = list(concept.iterchildren("{*}langSet", "{*}langSec"))
        source = in_language(sections, options.source_lang)
        target = in_language([section for section in sections if section is not source], options.target_lang)
        sources = _terms(source)
        allowed = [(term, notes) for term, notes in _terms(target) if not any(word in notes for word in _REJECTED)]
        if sources and _is_untranslatable(concept):
            yield from ((term, term, concept.sourceline) for term, _ in sources)
        elif sources and allowed:
            preferred, _ = min(allowed, key=lambda entry: "preferred" not in entry[1])
            yield from ((term, preferred, concept.sourceline) for term, _ in sources)
        elif source is None or target is None:
            skipped[languages_of(sections)] += 1
        else:
            skipped["without an allowed term"] += 1


def _terms(section: Any) -> list[tuple[str, str]]:
    """The section's terms, each with the text of its status notes."""
    found = []
    for term in () if section is None else section.iter("{*}term"):
        notes = term.getparent().iter("{*}termNote", "{*}administrativeStatus", "{*}usageStatus")
        status = " ".join(note.text or "" for note in notes if _is_status(note.get("type", "status")))
        if words := " ".join("".join(term.itertext()).split()):
            found.append((words, status.lower()))
    return found


def _is_status(kind: str) -> bool:
    return "status" in kind.lower() or kind == "normativeAuthorization"


def _is_untranslatable(concept: Any) -> bool:
    notes = (note for note in concept.iter("{*}descrip", "{*}termNote") if "translatable" in note.get("type", ""))
    return any((note.text or "").strip().lower() in ("no", "false") for note in notes)
