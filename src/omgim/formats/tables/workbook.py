"""The visible sheets of an xlsx workbook, with cells as the spreadsheet shows them."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.formats.limits import MAX_COLUMNS, check_unpacked_size
from omgim.formats.options import ReadOptions
from omgim.formats.tables.table import Row, Table

_PADDED_NUMBER = re.compile(r"0+")
_ESCAPED_CONTROL = re.compile(r"_x00([01][0-9A-Fa-f])_")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, SyntaxError, TypeError, ValueError, OSError)


def read_tables(path: Path, options: ReadOptions) -> Iterator[Table]:
    from openpyxl import load_workbook

    with path.open("rb") as stream:
        with _reading(path):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            check_unpacked_size(str(path), path.stat().st_size, unpacked)
            workbook = load_workbook(stream, read_only=True, data_only=True)
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            yield Table(f"{path} [{sheet.title}]" if len(sheets) > 1 else str(path), "xlsx", _rows(path, sheet))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which play no part here
            yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{path}: not a readable xlsx workbook; it may be damaged or have a password. Save it again as xlsx or CSV."
        ) from None


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut rows off
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _reading(path):
            batch = [(number, [_shown(cell) for cell in row[:MAX_COLUMNS]]) for number, row in islice(rows, 1000)]
        if not batch:
            return
        yield from batch


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # an error such as #N/A is not a translation
        return ""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float):
        if cell.number_format.endswith("%"):
            return f"{value * 100:.12g}%"
        if _PADDED_NUMBER.fullmatch(cell.number_format):
            return f"{value:0{len(cell.number_format)}.0f}"
        return f"{value:.15g}"
    return str(value)
