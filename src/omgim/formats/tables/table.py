"""Rows of text cells: the common shape of delimited text, sheets, JSON records and Parquet."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from omgim.errors import InputError
from omgim.formats.limits import MAX_COLUMNS, MAX_NESTING, nested_too_deeply

SAMPLE_ROWS = 500  # a table's layout is worked out from its first rows

Row = tuple[int, list[str]]  # the line or row it starts on, counted from 1, and its cells


@dataclass(frozen=True)
class Table:
    name: str
    kind: str  # for messages, such as "CSV with semicolons"
    rows: Iterator[Row]
    column_names: list[str] | None = None  # None if any header is still among the rows
    separator: str | None = None  # for delimited text; a row with too many cells has one inside a sentence


def table_of_records(name: str, kind: str, records: Iterable[tuple[int, Any]]) -> Table:
    """Objects become rows with a column for each key (`translation.en` when nested); lists are rows already."""
    records = iter(records)
    sample = list(islice(records, SAMPLE_ROWS))
    records = chain(sample, records)
    if sample and isinstance(sample[0][1], list):
        return Table(name, kind, _list_rows(name, records))
    names = list(dict.fromkeys(key for line, record in sample for key in _fields(name, line, record)))
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{name}: its records have over {MAX_COLUMNS:,} keys. Give each pair a record of its own.")
    return Table(name, kind, _object_rows(name, records, names), names)


def _list_rows(name: str, records: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    for line, record in records:
        if not isinstance(record, list):
            raise InputError(f"{name}, record {line}: not a list like the first record. Give all the same shape.")
        yield line, [_text(value) for value in record]


def _object_rows(name: str, records: Iterable[tuple[int, Any]], names: list[str]) -> Iterator[Row]:
    for line, record in records:
        fields = _fields(name, line, record)
        yield line, [fields.get(key, "") for key in names]


def _fields(name: str, line: int, record: Any, prefix: str = "", depth: int = 0) -> dict[str, str]:
    if not isinstance(record, Mapping):
        raise InputError(f'{name}, record {line}: not an object. Write each pair as {{"source": …, "target": …}}.')
    if depth > MAX_NESTING:
        raise nested_too_deeply(f"{name}, record {line}")
    if isinstance(record.get("language"), list) and isinstance(record.get("translation"), list):
        record = dict(zip(map(str, record["language"]), record["translation"], strict=False))  # the Hub's other form
    fields = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields.update(_fields(name, line, value, f"{prefix}{key}.", depth + 1))
        else:
            fields[f"{prefix}{key}"] = _text(value)
    return fields


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):  # of several accepted translations, the first is taken
        return value[0] if value and isinstance(value[0], str) else ""
    return "" if value is None or isinstance(value, dict | bytes) else str(value)
