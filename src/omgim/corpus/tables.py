"""Reading pairs from a table's chosen columns, below any title and header."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode

from omgim.corpus.columns import Columns, NoPairsError, choose_columns
from omgim.corpus.content import Column
from omgim.errors import InputError
from omgim.formats.limits import MAX_COLUMNS
from omgim.formats.options import ReadOptions
from omgim.formats.tables import headers
from omgim.formats.tables.headers import SOURCE, TARGET
from omgim.formats.tables.table import SAMPLE_ROWS, Row, Table
from omgim.text.languages import script_share

log = logging.getLogger(__name__)

_MOST_TITLE_ROWS = 20
_LIST_HEADINGS = ("term", "terms", "용어", "원문")


def read_table(table: Table, options: ReadOptions, skipped: Counter[str]) -> tuple[str, Iterator[tuple[str, str, int]]]:
    """A description of the layout, and the source, target and line of each row."""
    rows = (row for row in table.rows if table.column_names or any(map(str.strip, row[1])))
    sample = list(islice(rows, SAMPLE_ROWS))
    for line, cells in sample:
        if len(cells) > MAX_COLUMNS:
            raise InputError(f"{table.name}, line {line}: over {MAX_COLUMNS:,} columns. Put each pair on its own row.")
    names, titles, header = table.column_names or [], 0, []
    if table.column_names is None and sample:
        titles, has_header = _find_top(sample, options)
        header = names = sample[titles][1] if has_header else []
        sample = sample[titles + has_header :]
    if not sample:
        raise NoPairsError(f"{table.name}: {'has only a header' if header else 'is empty'}. Add one pair to each row.")
    columns = choose_columns(table.name, names, [cells for _, cells in sample], options)
    if titles:
        skipped["above the table"] += titles
    width = len(names) or mode([len(cells) for _, cells in sample if len(cells) > 1] or [1])
    pairs = _pairs(table, chain(sample, rows), columns, header, width, skipped)
    return f"{table.kind}; {columns.description}", pairs


def _pairs(
    table: Table, rows: Iterator[Row], columns: Columns, header: list[str], width: int, skipped: Counter[str]
) -> Iterator[tuple[str, str, int]]:
    source, target = columns.source, columns.target
    needed = max(source, target or 0) + 1
    wide_lines = []
    for line, cells in rows:
        if cells == header:
            skipped["repeating the header"] += 1
            continue
        if len(cells) > width and table.separator and any(map(str.strip, cells[width:])):
            if table.separator in ",;":
                raise InputError(
                    f"{table.name}, line {line}: has {len(cells)} cells where the table has {width}. "
                    f'Wrap text that holds a "{table.separator}" in quotes.'
                )
            wide_lines.append(line)
        if len(cells) < needed:
            cells = cells + [""] * needed
        yield cells[source], "" if target is None else cells[target], line
    if wide_lines:
        log.warning(
            f"{table.name}: rows with more than {width} cells: {len(wide_lines):,}, first on line {wide_lines[0]}. "
            "The extra cells are not read; if they belong to a sentence, remove the separator inside it."
        )


def _find_top(sample: list[Row], options: ReadOptions) -> tuple[int, bool]:
    """How many rows stand above the table, and whether its first row is a header."""
    rows = [cells for _, cells in sample]
    if options.header != "no":
        for index, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
            if _names_both_sides(cells, options) and (index == 0 or _may_be_titles(sample, index, options)):
                return index, True
    # In a glossary, a lone cell is not a title but a term to leave untranslated.
    titles = 0 if options.allow_one_column and options.header != "yes" else _count_titles(sample)
    if options.header != "auto":
        return titles, options.header == "yes"
    return titles, _is_odd_header(rows[titles], rows[titles + 1 :], options)


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _may_be_titles(sample: list[Row], count: int, options: ReadOptions) -> bool:
    """Whether the rows above a header are titles: they are set apart from it, or do not look like pairs.

    Otherwise they are pairs, as when two files were joined.
    """
    header_line, header = sample[count]
    if header_line > sample[count - 1][0] + 1:
        return True
    return not all(
        len(_filled(cells)) >= len(_filled(header))
        and all(script_share(" ".join(cells), lang) != 0 for lang in options.languages)
        for _, cells in sample[:count]
    )


def _count_titles(sample: list[Row]) -> int:
    """Counts the lone cells above the first full row.

    A row with a separator and no gap below it is not a title, but a pair that lacks a side.
    """
    first = next((index for index, (_, cells) in enumerate(sample) if len(_filled(cells)) > 1), 0)
    if not 0 < first <= _MOST_TITLE_ROWS:
        return 0
    set_apart = sample[first][0] > sample[first - 1][0] + 1
    return first if set_apart or all(len(cells) == 1 for _, cells in sample[:first]) else 0


def _names_both_sides(cells: list[str], options: ReadOptions) -> bool:
    languages = options.languages
    found = []
    for side, asked in enumerate((options.source_column, options.target_column)):
        if asked and not asked.isdecimal() and headers.plain(asked) in map(headers.plain, cells):
            return True
        found.append({index for index, cell in enumerate(cells) if headers.strength(cell, side, languages)})
    return bool(found[SOURCE] and found[TARGET]) and len(found[SOURCE] | found[TARGET]) > 1


def _is_odd_header(first: list[str], rest: list[list[str]], options: ReadOptions) -> bool:
    """Whether the row is a header, though it does not name both sides. `English, 영어` is a pair, not a header."""
    cells = _filled(first)
    if any(len(cell.split()) > 4 or cell[-1] in "?!" or (cell[-1] == "." and len(cell) > 3) for cell in cells):
        return False
    ours = [cell for cell in cells if headers.names_a_side(cell, options.languages, at_least=headers.BY_LANGUAGE)]
    if len(cells) == 1:
        return bool(ours) or headers.plain(cells[0]) in _LIST_HEADINGS
    if len(set(map(headers.plain, cells))) == 1:
        return False
    in_one_script = len({script_share(cell, "en") for cell in cells}) == 1
    if in_one_script and (len(ours) == 1 or sum(map(headers.names_a_language, cells)) > 1):
        return True
    telling = sum(headers.names_a_side(cell, options.languages) or headers.is_bookkeeping(cell) for cell in cells)
    if len(cells) > 2 and telling > 1:
        return True
    if options.allow_one_column and not ours and telling < 2:
        return False
    return bool(rest) and len(first) <= max(map(len, rest)) and _breaks_with_its_columns(first, rest, options.languages)


def _breaks_with_its_columns(first: list[str], rest: list[list[str]], languages: tuple[str, str]) -> bool:
    """Whether a cell is a word above numbers, or in another script than nearly all the cells below it."""
    for index, cell in enumerate(first):
        below = Column([row[index] for row in rest if index < len(row)])
        if not below.cells or not Column([cell]).has_words:
            continue
        if not below.has_words:
            return True
        for lang in () if cell.isupper() else languages:  # an acronym can appear in any language's column
            in_script = sum(bool(script_share(text, lang)) for text in below.cells) / len(below.cells)
            if script_share(cell, lang) == 0 and in_script >= 0.9 and below.script_fit(lang) > 0.5:
                return True
    return False
