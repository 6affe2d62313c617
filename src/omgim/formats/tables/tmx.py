"""Translation memories in TMX."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from omgim.formats.catalogs.xliff import TRADOS_CONFIRMED
from omgim.formats.options import ReadOptions
from omgim.formats.tables.xml_units import in_language, languages_of, units

_FORMATTING = ("bpt", "ept", "it", "ut")


def read_pairs(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """Source, target and line of each unit that has both languages. The others are counted in `skipped`."""
    for unit in units(path, options, "TMX", ("tmx",), ("tu",)):
        variants = list(unit.iterchildren("{*}tuv"))
        source = in_language(variants, options.source_lang)
        target = in_language([variant for variant in variants if variant is not source], options.target_lang)
        if source is None or target is None:
            skipped[languages_of(variants)] += 1
        elif _is_unconfirmed(unit, target):
            skipped["unconfirmed"] += 1
        else:
            yield _segment(source), _segment(target), unit.sourceline


def _is_unconfirmed(unit: Any, target: Any) -> bool:
    """Trados exports a confirmation level, and gives a machine translation the author `MT!` until someone edits it."""
    levels = (prop.text for prop in unit.iterchildren("{*}prop") if prop.get("type") == "x-ConfirmationLevel")
    author = target.get("changeid") or unit.get("changeid") or target.get("creationid") or unit.get("creationid")
    return author == "MT!" or any(level not in TRADOS_CONFIRMED for level in levels)


def _segment(variant: Any) -> str:
    segment = variant.find("{*}seg")
    return "" if segment is None else _text(segment)


def _text(element: Any) -> str:
    """The words of a segment, without formatting codes. A placeholder for a field, such as `%s`, is kept."""
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str):  # not a comment
            name, text = etree.QName(child).localname, _text(child)
            is_formatting = name in _FORMATTING or (name == "ph" and text.startswith(("<", "{\\")))
            parts.append("" if is_formatting else text)
        parts.append(child.tail or "")
    return "".join(parts)
