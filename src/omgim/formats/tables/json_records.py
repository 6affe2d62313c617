"""Corpora in JSON and JSON Lines: records, columns, or one object from source to target."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_JSON_BYTES, nested_too_deeply
from omgim.formats.options import ReadOptions
from omgim.formats.packing import open_bytes
from omgim.formats.tables.headers import names_a_side
from omgim.formats.tables.table import Table, table_of_records

# Numbers stay as they were written: 1.10 is a version, not 1.1.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_SURROGATE_ESCAPES = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..))", re.IGNORECASE)


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """The content decides between JSON and JSON Lines, since the suffixes are often mixed up."""
    file = TextFile(path, options)
    if has_a_record_a_line(file):
        return [table_of_records(str(path), "JSON Lines", _lines(file))]
    with open_bytes(path) as stream:
        if stream.read(MAX_JSON_BYTES + 1)[MAX_JSON_BYTES:]:
            raise InputError(f"{path}: over {MAX_JSON_BYTES >> 20} MB in one JSON document. Save it as JSON Lines.")
    text = "".join(file.chunks())
    records = _records(_parse(text, path, 1), path, options) if text.strip() else []
    return [table_of_records(str(path), "JSON", enumerate(records, 1))]


def is_column_name(name: str, options: ReadOptions) -> bool:
    return name in (options.source_column, options.target_column) or names_a_side(name, options.languages)


def has_a_record_a_line(file: TextFile) -> bool:
    head = "".join(islice(file.chunks(), 2)).lstrip()
    first, _, rest = head.partition(file.line_end)
    try:
        _DECODER.decode(first)
    except (ValueError, RecursionError):
        # Treat it as JSON Lines, so that the error names line 1.
        return first.rstrip().endswith("}") and rest.lstrip().startswith("{")
    return bool(rest.strip())


def _lines(file: TextFile) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            yield number, _parse(line, file.path, number)


def _parse(text: str, path: Path, first_line: int) -> Any:
    if "\\u" in text and (half := _find_half_character(text)):
        line = first_line + text.count("\n", 0, half.start())
        raise InputError(f"{path}, line {line}: {half[0]} is half of a character, such as a cut emoji. Remove it.")
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {first_line + error.lineno - 1}, column {error.colno}: not valid JSON ({error.msg}). "
            "Correct it there, or export the file again."
        ) from None
    except RecursionError:
        raise nested_too_deeply(f"{path}, line {first_line}") from None


def _find_half_character(text: str) -> re.Match[str] | None:
    """JSON allows a lone surrogate, but no encoding can represent one."""
    return next((escape for escape in _SURROGATE_ESCAPES.finditer(text) if escape["half"]), None)


def _records(document: Any, path: Path, options: ReadOptions) -> list[Any]:
    if isinstance(document, list):
        return [[item] if isinstance(item, str) else item for item in document]
    if not isinstance(document, dict):
        return [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict | list)]
    if len(tables) > 1:
        raise InputError(f"{path}: holds several lists of records ({', '.join(tables)}). Save each in its own file.")
    if tables:
        return lists[tables[0]]
    if len(lists) > 1 and any(is_column_name(name, options) for name in lists):
        if len({len(column) for column in lists.values()}) > 1:
            counts = ", ".join(f"{key} has {len(column):,}" for key, column in lists.items())
            raise InputError(f"{path}: its lists differ in length ({counts}). Item N of each must be the same pair.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    named = sum(is_column_name(name, options) for name in document)
    if named >= max(2, len(document) / 4) or isinstance(document.get("translation"), dict):
        return [document]
    if all(isinstance(value, dict) for value in document.values()):
        return list(document.values())  # records under their ids
    return [[key, value] for key, value in document.items()]
