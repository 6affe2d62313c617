"""Reading records of format version 1, which lay beside their translation and kept only a digest of each text."""

import glob
import hashlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from omgim.formats.catalogs.notes import with_remarks
from omgim.formats.document import Document
from omgim.formats.unit import Resource, Unit
from omgim.storage.files import json_line, whole_file
from omgim.text.language_tags import serves
from omgim.text.wording import digest, wording
from omgim.units.record import Record, grouped
from omgim.units.record_lines import DAMAGE, damaged, rows, texts

_LONGEST_RUN = 12  # the most blocks that one recorded translation may span


def files_of(translation: Path) -> list[Path]:
    """The valid file comes first.

    If a job died after writing the translation, that is the record which it announced.
    """
    record = translation.with_name(f".{translation.name}.omgim")
    announced = list(translation.parent.glob(f"{glob.escape(record.name)}.after-????????"))
    if announced:
        present = hashlib.blake2b(translation.read_bytes() if translation.is_file() else b"", digest_size=4).hexdigest()
        waiting = [path for path in announced if path.name.endswith(present)]  # their translation was never written
        announced = [*(path for path in announced if path not in waiting), record, *waiting]
    return [path for path in announced or [record] if path.is_file()]


def load(path: Path, source: Document, languages: tuple[str, str], record: Record) -> Record:
    """The record with this file's entries added. Pass it to `resolved` to find their texts."""
    entries = [
        _entry(fields, path, number)
        for number, fields in rows(path.read_bytes(), path, latest=1)
        if "format_version" not in fields and not _is_foreign(fields, source, languages[1])
    ]
    order = record.order
    if source.format.is_page:
        entries = list(_as_blocks(entries, source, languages))
        order = order or [unit.id[0] for _, unit in entries if unit.sources]
    replaced = [unit.previous._replace(id=unit.id) for _, unit in entries if unit.previous]
    # Even if its text is never found, an entry says which source the file was last updated to.
    unseen = [Unit(unit.id, unit.sources, state="missing") for own, unit in entries if own and unit.sources]
    omitted = [unit._replace(state="ignored", origin="kept") for own, unit in entries if not own and unit.sources]
    return replace(
        record,
        current=[*record.current, *unseen, *omitted],
        past=[*record.past, *replaced],
        digests=[*record.digests, *(entry for entry in entries if entry[0])],
        order=order,
    )


def _is_foreign(fields: Any, source: Document, language: str) -> bool:
    """Whether the entry is another language's. A string catalog had one record for all its languages."""
    key = fields.get("key")
    return source.format.is_bilingual and isinstance(key, list) and len(key) > 3 and not serves(str(key[3]), language)


def _entry(fields: Any, path: Path, line: int) -> tuple[str, Unit]:
    try:
        (own,), previous = texts(fields.get("target", "")), texts(fields.get("was", ()))
        unit = Unit(texts(fields.get("key", ())), texts(fields.get("source", "")))
        unit = unit._replace(previous=Unit((), previous[:1], (previous[1],))) if previous else unit
        if fields.get("withheld"):
            return own, unit._replace(state="missing", origin="withheld")
        if fields.get("draft"):
            unit = with_remarks(unit, fields.get("doubts", ""))
            return own, unit._replace(state="draft", origin="revised" if previous else "model")
    except DAMAGE:
        raise damaged(path, line) from None
    return own, unit


def _as_blocks(
    entries: Sequence[tuple[str, Unit]], source: Document, languages: tuple[str, str]
) -> Iterator[tuple[str, Unit]]:
    """An entry stored a block's whole text, which can be parsed only as part of its page."""
    parts = [unit.sources[0] for _, unit in entries]
    blocks = _blocks_by_part(parts, source, languages)
    if joined := [number for number, part in enumerate(parts) if number and part and number not in blocks]:
        # After a merge, no empty line separates the last block of one side from the first block of the other.
        parts = [f"\n\n{part}" if number in joined else part for number, part in enumerate(parts)]
        blocks = _blocks_by_part(parts, source, languages)
    for number, (own, unit) in enumerate(entries):
        if previous := unit.previous:
            sources, targets = (tuple(side[0].split("\n")) for side in (previous.sources, previous.targets))
            previous = previous._replace(sources=sources, targets=targets)
        found = blocks.get(number, [])
        if len(found) == 1:
            yield (
                own,
                unit._replace(id=found[0].id, sources=found[0].sources, previous=previous, syntax=found[0].syntax),
            )
        elif found:  # version 1 stored code as one block, even across blank lines
            yield from ((digest(block.sources[0]), block._replace(previous=None)) for block in found)
        else:
            key = digest(wording(previous.sources)) if previous else own
            yield own, unit._replace(id=(key, "", "1"), sources=(), previous=previous)


def _blocks_by_part(parts: Sequence[str], source: Document, languages: tuple[str, str]) -> dict[int, list[Unit]]:
    filled = [number for number, part in enumerate(parts) if part]
    first_lines = list(accumulate((parts[number].count("\n") for number in filled), initial=1))
    blocks = source.format.reader(replace(source, text="".join(parts)), None, languages).source.units
    return grouped(blocks, lambda block: filled[bisect_right(first_lines, block.line, hi=len(filled)) - 1])


def resolved(record: Record, target: Resource, text: str) -> Record:
    """Turns each digest whose text is in the translation into a full entry."""
    if not record.digests:
        return record
    found = dict(_digests(target, text))
    current, past, left = list(record.current), list(record.past), []
    places = {
        (unit.id, unit.sources): at for at, unit in enumerate(current) if unit.state == "missing" and not unit.targets
    }
    for own, unit in record.digests:
        if own not in found:
            left.append((own, unit))
        elif (at := places.pop((unit.id, unit.sources), None)) is not None:
            current[at] = unit._replace(targets=found[own])
        else:
            past.append(unit._replace(targets=found[own]))
    return replace(record, current=current, past=past, digests=left)


def _digests(target: Resource, text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    units = [unit for unit in target.units if unit.targets]
    for at, unit in enumerate(units):
        if not target.is_page:
            yield digest(unit.targets[0]), unit.targets
            continue
        run = units[at : at + _LONGEST_RUN]
        for size, last in enumerate(run, 1):
            assert unit.span and last.span
            words = " ".join(one.targets[0] for one in run[:size] if one.syntax.passages)
            yield digest(text[unit.span[0] : last.span[1]]), unit.targets if size == 1 else (words,)


def remove(paths: Sequence[Path], source: Document, language: str) -> None:
    """Call this once the entries are saved in the current format. The entries of other languages stay."""
    for path in paths:
        if others := [row for _, row in rows(path.read_bytes(), path, latest=1) if _is_foreign(row, source, language)]:
            with whole_file(path) as stream:
                stream.write(
                    "".join(map(json_line, [{"format_version": 1}, *others])).encode("utf-8", "backslashreplace")
                )
        else:
            path.unlink()
