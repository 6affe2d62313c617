"""Pairs from any corpus, as they are written. Text files are read without `datasets`, so a glossary loads fast."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from omgim.corpus import headers, hub
from omgim.corpus.aligned import AlignedFiles, read_aligned
from omgim.corpus.columns import NoPairsError
from omgim.corpus.options import ReadOptions
from omgim.corpus.report import FileReport, Report
from omgim.corpus.sources import Source, find_sources, format_of
from omgim.corpus.tables import read_table
from omgim.errors import InputError
from omgim.formats import delimited, json_records, parquet, workbook
from omgim.formats.limits import MAX_TEXT_CHARACTERS
from omgim.formats.packing import plain_name
from omgim.formats.table import Table
from omgim.text.normalize import normalize

log = logging.getLogger(__name__)

_BILINGUAL_FORMATS = ("po", "tmx", "xliff")
_TO_SAVE_AGAIN = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as xlsx or CSV."),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"), "Unpack it and give the folder."),
    **dict.fromkeys((".doc", ".docx", ".pdf", ".hwp", ".hwpx"), "Copy the pairs into two columns of a spreadsheet."),
    ".mo": "Give the PO file it was compiled from, or convert it with msgunfmt.",
    ".pot": "A template has no translations; give the PO files made from it.",
    ".xml": "If it is TMX or XLIFF, end its name in .tmx or .xlf.",
    ".arrow": "Give the folder of the saved dataset.",
}

TextPair = tuple[str, str]  # source and target, without their place in a file


class Pair(NamedTuple):
    source: str
    target: str
    file: str
    line: int  # from 1: the line, the row of a sheet, or the number of a record


def iter_pairs(
    spec: str, options: ReadOptions, *, allow_one_column: bool = False, report: Report | None = None
) -> Iterator[Pair]:
    """Every pair, in NFC and without space around it, but never cleaned: either side may be empty.

    With `allow_one_column`, a plain list of terms gives pairs with an empty target.
    """
    return iter_all_pairs([spec], options, Report() if report is None else report, allow_one_column)


def iter_all_pairs(
    specs: Sequence[str], options: ReadOptions, report: Report, allow_one_column: bool = False
) -> Iterator[Pair]:
    # All are looked up first, so that a mistyped last name is not found out minutes later.
    sources = {str(spec): find_sources(str(spec), options, report) for spec in specs}
    seen: set[Source] = set()  # `train.*` names two aligned files twice
    for spec, found in sources.items():
        if unread := [source for source in found if source not in seen]:
            seen.update(unread)
            yield from _Reader(options, report, allow_one_column).read(spec, unread)


class _Reader:
    """Reads the sources of one CORPUS argument, of which some may hold no pairs, but not all."""

    def __init__(self, options: ReadOptions, report: Report, allow_one_column: bool) -> None:
        self.options = options
        self.report = report
        self.allow_one_column = allow_one_column
        self.skipped: Counter[str] = Counter()
        self.without_pairs: dict[str, NoPairsError] = {}
        self.found_pairs = False

    def read(self, spec: str, sources: list[Source]) -> Iterator[Pair]:
        for source in sources:
            if isinstance(source, AlignedFiles):
                yield from self._read_aligned(source)
            elif isinstance(source, Path) and (name := format_of(source)) in _BILINGUAL_FORMATS:
                yield from self._read_bilingual(source, str(name))
            else:
                for table in self._tables(source):
                    yield from self._read_table(table)
        if not self.found_pairs:
            raise self._nothing_found(spec)
        self.report.skipped.update(self.skipped)
        for name, error in self.without_pairs.items():
            self.report.skipped_files[name] = str(error)
            log.warning(f"passed over {error}")

    def _read_aligned(self, files: AlignedFiles) -> Iterator[Pair]:
        try:
            rows = read_aligned(files, self.options)
        except NoPairsError as error:
            self.without_pairs[str(files.stem)] = error
            return
        options = self.options
        layout = f"{options.source_lang} from {files.source.name}, {options.target_lang} from {files.target.name}"
        yield from self._pairs(str(files.stem), f"line-aligned; {layout}", rows)

    def _read_bilingual(self, path: Path, format_name: str) -> Iterator[Pair]:
        module = import_module(f"omgim.formats.{format_name}")  # on demand, as XML parsers are slow to import
        options, skipped = self.options, Counter[str]()
        rows = module.read_pairs(path, options.source_lang, options.target_lang, options.encoding, skipped)
        yield from self._pairs(str(path), format_name.upper(), rows)
        self.skipped.update(skipped)

    def _read_table(self, table: Table) -> Iterator[Pair]:
        try:
            layout, rows = read_table(table, self.options, self.skipped, self.allow_one_column)
        except NoPairsError as error:
            self.without_pairs[table.name] = error
            return
        yield from self._pairs(table.name, layout, rows)

    def _tables(self, source: Path | hub.SavedDataset | hub.HubDataset) -> Iterable[Table]:
        options = self.options
        if isinstance(source, hub.SavedDataset):
            return [hub.read_saved(source, options)]
        if isinstance(source, hub.HubDataset):
            return [hub.read_hub(source, options)]
        if remedy := _TO_SAVE_AGAIN.get(suffix := plain_name(source).suffix.lower()):
            raise InputError(f"{source}: {suffix} files are not read as a corpus. {remedy}")
        match format_of(source):
            case "xlsx":
                return workbook.read_tables(source)
            case "parquet":
                return [parquet.read_table(source)]
            case "json":
                return [json_records.read_table(source, options.encoding, self._is_column_name)]
            case _:
                return [delimited.read_table(source, options.encoding, options.quoting, self.allow_one_column)]

    def _is_column_name(self, name: str) -> bool:
        options = self.options
        asked = (options.source_column, options.target_column)
        return name in asked or headers.names_a_side(name, options.languages)

    def _pairs(self, name: str, layout: str, rows: Iterable[tuple[str, str, int]]) -> Iterator[Pair]:
        name = name.encode("utf-8", "backslashreplace").decode()  # a file's name need not be valid text
        file = FileReport(name, layout)
        self.report.files.append(file)
        for source, target, line in rows:
            if len(source) > MAX_TEXT_CHARACTERS or len(target) > MAX_TEXT_CHARACTERS:
                raise InputError(
                    f"{name}, line {line}: a text is longer than {MAX_TEXT_CHARACTERS:,} characters. "
                    "Give each sentence or paragraph a row of its own."
                )
            file.pairs += 1
            yield Pair(normalize(source).strip(), normalize(target).strip(), name, line)
        self.found_pairs = self.found_pairs or file.pairs > 0

    def _nothing_found(self, spec: str) -> InputError:
        if self.without_pairs and not self.skipped:
            return next(iter(self.without_pairs.values()))
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common())
        return NoPairsError(
            f"{spec}: holds no pairs from {self.options.source_lang} to {self.options.target_lang} "
            f"({f'entries: {reasons}' if reasons else 'it is empty'}). Check the file, --source_lang and --target_lang."
        )
