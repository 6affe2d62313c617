"""A record as JSON Lines. It has one entry on each line, sorted, so that branches merge line by line."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from omgim.errors import InputError
from omgim.formats.unit import CODE, CORRECTED, MESSAGE, UNALIGNED, Flag, Unit
from omgim.storage.files import json_line
from omgim.units.record import Record

FORMAT_VERSION = 2
DAMAGE = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
# The values of "state"; a draft has a field of its own, and approved is the default.
_STATES = ("missing", "stale", "ignored")


class Header(NamedTuple):
    lang: str
    source: str  # the source's path from the folder that holds `.omgim`


def dump(record: Record, header: Header) -> bytes:
    entries = [
        *((unit.id, 0, _current_line(_bare(unit))) for unit in record.current),
        *((unit.id, 1, _line(unit._replace(neighbours=()), past=True)) for unit in record.past),
        *((unit.id, 1, _line(unit, digest=digest)) for digest, unit in record.digests),
    ]
    lines = dict.fromkeys(line for *_, line in sorted(entries))
    order = [json_line({"order": " ".join(record.order)})] if record.order else []
    head = json_line({"format_version": FORMAT_VERSION, **header._asdict()})
    return "".join([head, *order, *lines]).encode("utf-8", "backslashreplace")


def _bare(unit: Unit) -> Unit:
    """The unit without its positions in the files. An edit elsewhere changes those, which would defeat the cache."""
    previous, syntax = unit.previous and _bare(unit.previous), CODE if unit.syntax.kind == "code" else MESSAGE
    return Unit(*unit[:4], previous, (), unit.origin, unit.quality, unit.flags, unit.neighbours, syntax=syntax)


def _line(unit: Unit, **more: object) -> str:
    return json_line({"id": unit.id} | _fields(unit) | more)


_current_line = lru_cache(100_000)(_line)  # cached, because a review writes the whole record for each approval


def _fields(unit: Unit) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, texts in (("source", unit.sources), ("target", unit.targets)):
        if texts:
            fields[name] = texts[0] if len(texts) == 1 else texts
    if unit.state == "draft":
        fields["draft"] = True
    elif unit.state in _STATES:
        fields["state"] = unit.state
    if unit.origin:
        fields["origin"] = unit.origin
    if unit.quality is not None:
        fields["quality"] = unit.quality
    if unit.flags:
        fields["flags"] = dict(unit.flags)
    if unit.neighbours and unit.state == "draft":
        fields["neighbours"] = unit.neighbours
    if unit.syntax.kind == "code":
        fields["code"] = True
    if unit.previous and unit.state != "approved":
        fields["was"] = _fields(unit.previous._replace(previous=None, neighbours=()))
    return fields


def rows(content: bytes, path: Path, latest: int = FORMAT_VERSION) -> Iterator[tuple[int, Any]]:
    """Each line's number and fields.

    Both sides of a merge conflict are read, and the translation decides between them.
    """
    has_header = False
    for number, line in enumerate(content.decode("utf-8-sig", "replace").split("\n"), 1):
        if not line.strip() or line.startswith(_CONFLICT_MARKS):
            continue
        try:
            fields = json.loads(line)
            is_newer = fields.get("format_version", 0) > latest
        except DAMAGE:
            raise damaged(path, number) from None
        if is_newer:
            raise InputError(
                f"{path}: format version {fields['format_version']} is newer than this omgim reads. Upgrade omgim."
            )
        if not (has_header := has_header or "format_version" in fields):
            raise damaged(path, number)
        yield number, fields


def damaged(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: this record of drafts is damaged. Restore it from version control, or delete it to "
        "have every translation count as a person's."
    )


def read_header(path: Path) -> Header | None:
    with path.open("rb") as stream:
        start = b"".join(stream.readline() for _ in range(2))  # the first line may be a conflict marker
    try:
        return next(Header(str(fields["lang"]), str(fields["source"])) for _, fields in rows(start, path))
    except (StopIteration, *DAMAGE):
        return None


def load(content: bytes, path: Path, record: Record) -> Record:
    """The record with this file's entries added."""
    current, past, digests, order = [*record.current], [*record.past], [*record.digests], record.order
    for number, fields in rows(content, path):
        try:
            if "order" in fields:
                order = fields["order"].split()
            elif "digest" in fields:
                digests.append((fields["digest"].strip(), _unit(fields)))
            elif "format_version" not in fields:
                (past if fields.get("past") else current).append(_unit(fields, is_entry=True))
        except DAMAGE:
            raise damaged(path, number) from None
    # If one branch approved a text that the other still has as a draft, the approval wins.
    current.sort(key=lambda unit: unit.state != "approved")
    return replace(record, current=current, past=past, digests=digests, order=order)


def _unit(fields: Any, is_entry: bool = False) -> Unit:
    state: Any = "draft" if fields.get("draft") else fields.get("state", "approved")
    id, sources, targets = texts(fields["id"] if is_entry else fields.get("id", ())), *_sides(fields)
    if len(fields) == 3 and sources and targets and is_entry:  # a fast path for the usual entry
        return Unit(id, sources, targets)
    if state not in ("draft", "approved", *_STATES):
        raise ValueError
    flags = tuple(Flag(name, texts(words)) for name, words in fields.get("flags", {}).items())
    unit = Unit(id, sources, targets, state, flags=flags, syntax=CODE if fields.get("code") else MESSAGE)
    # A person may have approved it by deleting `"draft": true`, so the other fields are dropped.
    if state == "approved":
        return unit._replace(flags=tuple(flag for flag in flags if flag in (UNALIGNED, CORRECTED)))
    quality, previous = fields.get("quality"), fields.get("was")
    return unit._replace(
        origin=fields.get("origin", "").strip(),
        quality=None if quality is None else float(quality),
        neighbours=tuple(
            (source, target, origin) for source, target, origin in map(texts, fields.get("neighbours", ()))
        ),
        previous=_unit(previous) if previous else None,
    )


def _sides(fields: Any) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return texts(fields.get("source", ())), texts(fields.get("target", ()))


def texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        return (value,)
    "".join(value)  # raises TypeError unless every item is a string
    return tuple(value)
