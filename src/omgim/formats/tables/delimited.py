"""TSV and CSV, as spreadsheets save them and as people type them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import regex

from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_TEXT_CHARACTERS
from omgim.formats.options import ReadOptions
from omgim.formats.packing import plain_name
from omgim.formats.tables.table import SAMPLE_ROWS, Row, Table

_TAB = "\t"
_KINDS = {_TAB: "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "text with | between cells", "|||": "text with |||"}
_EXCEL_HINT = regex.compile(r"""["']?sep=([\t,;|])["']?[\t,;|]*""", regex.IGNORECASE)
_CELL_BREAK = regex.compile(r"[\t,;|]")
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_EXCEL_CELL = regex.compile(rf'(?:^|\t)({_QUOTED_CELL}|[^"\t]*+)')
_SPACE_AFTER_LAST_QUOTE = regex.compile(r'(?<=[^"]") +$')
_NUMBER = regex.compile(r"[-+.\d]*")


def read_tables(path: Path, options: ReadOptions) -> Iterator[Table]:
    file, quoting = TextFile(path, options), options.quoting
    head = list(islice(file.lines(), SAMPLE_ROWS))
    hint = _EXCEL_HINT.fullmatch(head[0].strip(" ")) if head else None
    separator = hint[1] if hint else _find_separator(head, plain_name(path).suffix.lower(), options.allow_one_column)
    if quoting == "auto":
        quoted = _is_quoted_by_a_program(file) if separator == _TAB else separator != "|||"
    else:
        quoted = quoting == "excel" and len(separator) == 1
    rows = _quoted_rows(file, separator) if quoted else _plain_rows(file, separator)
    kind = _KINDS[separator] + (" with Excel's quoting" if quoted and separator == _TAB else "")
    if file.encoding != "utf-8":
        kind += f" in {file.encoding.upper()}"
    yield Table(str(path), kind, islice(rows, 1 if hint else 0, None), separator=separator)


def _find_separator(head: list[str], suffix: str, allow_one_column: bool) -> str:
    lines = [line for line in head if line.strip()]
    if suffix != ".csv" and (tabbed := sum(_TAB in line for line in lines)):
        if _TAB in lines[0] or 4 * tabbed >= len(lines):  # sentences hold commas and semicolons, but seldom a tab
            return _TAB
        lines = [line for line in lines if _TAB not in line]
    if 2 * sum("|||" in line for line in lines) > len(lines):
        return "|||"
    usual = "," if suffix == ".csv" else _TAB
    # Quotes and title rows are hidden from the sniffer, because quoted speech and titles mislead it.
    rows = [
        row for row in regex.sub(rf"{_QUOTED_CELL}|'", "x", "\n".join(lines)).split("\n") if _CELL_BREAK.search(row)
    ]
    try:
        found = csv.Sniffer().sniff("\n".join(rows[len(rows) // 3 :]), "\t,;|").delimiter
    except csv.Error:
        return usual
    # A list of single terms or sentences must not be cut at its commas.
    needed = 0.6 if allow_one_column or suffix == ".tsv" else 0.9
    return found if suffix == ".csv" or len(rows) >= max(2, needed * len(lines)) else usual


def _is_quoted_by_a_program(file: TextFile) -> bool:
    """Whether every row is exactly what Excel, or a program that quotes every cell, would have written.

    In a hand-typed TSV, quotes are text. Unquoting it would lose them, or swallow the rows up to the next quote.
    """
    if not any('"' in chunk for chunk in file.chunks()):
        return False
    all_quoted = only_as_needed = True
    escapes = bare_commas = False
    for row in _rows_with_balanced_quotes(file.lines()):
        cells = _EXCEL_CELL.findall(row) if '"' in row else row.split(_TAB)
        if _TAB.join(cells) != row:
            return False
        for cell in cells:
            if not cell.startswith('"'):
                all_quoted = all_quoted and _NUMBER.fullmatch(cell) is not None
                bare_commas = bare_commas or "," in cell
            elif _TAB in cell and "\n" in cell:
                return False
            elif any(character in cell[1:-1] for character in '"\t\n'):
                escapes = True
            elif "," not in cell and ";" not in cell:
                only_as_needed = False
    return all_quoted or (only_as_needed and (escapes or not bare_commas))


def _rows_with_balanced_quotes(lines: Iterable[str]) -> Iterator[str]:
    pending: list[str] = []
    quotes = size = 0
    for line in lines:
        pending.append(line)
        quotes += line.count('"')
        size += len(line) + 1
        if quotes % 2 == 0 or size > 2 * MAX_TEXT_CHARACTERS:
            yield "\n".join(pending)
            pending, quotes, size = [], 0, 0
    if pending:
        yield "\n".join(pending)


def _plain_rows(file: TextFile, separator: str) -> Iterator[Row]:
    return ((number, line.split(separator)) for number, line in enumerate(file.lines(), 1))


def _quoted_rows(file: TextFile, separator: str) -> Iterator[Row]:
    # The csv module would end a row at a stray CR, and reject a space after the last quote.
    lines = (_SPACE_AFTER_LAST_QUOTE.sub("", line).replace("\r", " ") + "\n" for line in file.lines())
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != _TAB)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file.path}, line {start}: a quoted cell does not end properly ({error}). "
            'Wrap the cell in quotes and write "" for each quote inside it, or pass --quoting none if quotes are text.'
        ) from None
