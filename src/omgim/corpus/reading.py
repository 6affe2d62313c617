"""Pairs from any corpus, as they are written. Text files are read without `datasets`, so a glossary loads fast."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from omgim.corpus import hub
from omgim.corpus.aligned import AlignedFiles, read_aligned
from omgim.corpus.columns import NoPairsError
from omgim.corpus.counterparts import Counterparts
from omgim.corpus.pairing import with_counterparts
from omgim.corpus.projects import counterparts_of, read_catalog, read_counterparts, without_drafts
from omgim.corpus.provenance import RECORD_SUFFIX
from omgim.corpus.report import FileReport, Report, by_reason
from omgim.corpus.sources import Source, find_sources
from omgim.corpus.tables import read_table
from omgim.errors import InputError
from omgim.formats.limits import MAX_TEXT_CHARACTERS
from omgim.formats.options import ReadOptions
from omgim.formats.packing import open_bytes, plain_name
from omgim.formats.registry import CORPUS_FORMATS, DOCUMENT_FORMATS, Format, corpus_format
from omgim.formats.tables.table import Table
from omgim.formats.unit import NoMessagesError
from omgim.text.normalize import normalize
from omgim.units.opening import Opener
from omgim.units.project_file import ProjectFile

log = logging.getLogger(__name__)

_TO_SAVE_AGAIN = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as xlsx or CSV."),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".bz2", ".xz", ".zst"), "Unpack it and give the folder."),
    **dict.fromkeys((".doc", ".docx", ".pdf", ".hwp", ".hwpx"), "Copy the pairs into two columns of a spreadsheet."),
    ".pot": "A template has no translations; give the PO files made from it.",
    ".xml": "If it is TMX, TBX or XLIFF, end its name in .tmx, .tbx or .xlf.",
    ".arrow": "Give the folder of the saved dataset.",
}

TextPair = tuple[str, str]  # source and target, without their place in a file


class Pair(NamedTuple):
    source: str
    target: str
    file: str
    line: int  # from 1: the line, the row of a sheet, or the number of a record


def iter_pairs(spec: str, options: ReadOptions, report: Report | None = None) -> Iterator[Pair]:
    """Every pair, in NFC and without space around it, but never cleaned: either side may be empty."""
    return iter_all_pairs([spec], options, Report() if report is None else report)


def iter_all_pairs(specs: Sequence[str], options: ReadOptions, report: Report) -> Iterator[Pair]:
    # All are looked up first, so that a mistyped last name is not discovered minutes later.
    sources = {str(spec): find_sources(str(spec), options, report) for spec in specs}
    sources = with_counterparts(sources, options, report)
    seen: set[Source] = set()  # `train.*` names two aligned files twice
    for spec, found in sources.items():
        if unread := [source for source in found if source not in seen]:
            seen.update(unread)
            yield from _Reader(options, report).read(spec, unread)


class _Reader:
    """Reads the sources of one CORPUS argument. At least one of them must have pairs."""

    def __init__(self, options: ReadOptions, report: Report) -> None:
        self.options = options
        self.report = report
        self.skipped: Counter[str] = Counter()
        self.without_pairs: dict[str, NoPairsError] = {}
        self.found_pairs = False
        self._opener = Opener(Path(), options)

    def read(self, spec: str, sources: list[Source]) -> Iterator[Pair]:
        files = {source for source in sources if isinstance(source, Path)}
        for source in sources:
            if isinstance(source, Path) and (reason := _accompanies(source, files)):
                self.report.skipped_files[str(source)] = reason
            elif isinstance(source, Counterparts):
                yield from self._read_counterparts(source, self._opener)
            elif isinstance(source, ProjectFile):
                opener = Opener(Path(), self.options, source.ignore.has_key)
                for pair in counterparts_of(source, self.options.languages):
                    yield from self._read_counterparts(pair, opener)
            elif isinstance(source, AlignedFiles):
                yield from self._read_aligned(source)
            elif isinstance(source, Path):
                yield from self._read_file(source, corpus_format(source) or _unknown_format(source))
            elif isinstance(source, hub.SavedDataset):
                yield from self._read_table(hub.read_saved(source, self.options))
            else:
                yield from self._read_table(hub.read_hub(source, self.options))
        if not self.found_pairs:
            raise self._nothing_found(spec)
        self.report.skipped.update(self.skipped)
        for name, error in self.without_pairs.items():
            self.report.skipped_files[name] = str(error)
            log.warning(f"skipped {error}")

    def _read_aligned(self, files: AlignedFiles) -> Iterator[Pair]:
        try:
            rows = read_aligned(files, self.options)
        except NoPairsError as error:
            self.without_pairs[str(files.stem)] = error
            return
        options = self.options
        layout = f"{options.source_lang} from {files.source.name}, {options.target_lang} from {files.target.name}"
        kept = without_drafts(rows, files, options, self.skipped)
        yield from self._pairs(str(files.stem), f"line-aligned; {layout}", kept)

    def _read_counterparts(self, files: Counterparts, opener: Opener) -> Iterator[Pair]:
        format = DOCUMENT_FORMATS[files.target.suffix.lower()]
        try:
            rows = read_counterparts(files, opener, self.options, self.skipped)
        except NoMessagesError as error:
            self.report.skipped_files[str(files.target)] = str(error)
            return
        layout = f"{format.name}, paired by {'block' if format.is_page else 'key'}"
        yield from self._pairs(str(files.target), layout, rows)

    def _read_file(self, path: Path, format: Format) -> Iterator[Pair]:
        if format.corpus == "pairs":
            rows = read_catalog(path, format, self._opener, self.options, self.skipped)
            yield from self._pairs(str(path), format.name, rows)
        else:
            for table in format.parser.read_tables(path, self.options):
                yield from self._read_table(table)

    def _read_table(self, table: Table) -> Iterator[Pair]:
        try:
            layout, rows = read_table(table, self.options, self.skipped)
        except NoPairsError as error:
            self.without_pairs[table.name] = error
            return
        yield from self._pairs(table.name, layout, rows)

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
        reasons = by_reason(self.skipped)
        return NoPairsError(
            f"{spec}: holds no pairs from {self.options.source_lang} to {self.options.target_lang} "
            f"({f'entries: {reasons}' if reasons else 'it is empty'}). Check the file, --source_lang and --target_lang."
        )


def _accompanies(path: Path, files: set[Path]) -> str | None:
    """Why a file adds nothing to the one beside it, if that is so."""
    if path.suffix in (".mo", ".gmo") and path.with_suffix(".po") in files:
        return "compiled from the PO file beside it"  # it may also be older than the PO file
    if path.name.endswith(RECORD_SUFFIX) and Path(str(path).removesuffix(RECORD_SUFFIX)) in files:
        return "the record of a gathered corpus"
    return None


def _unknown_format(path: Path) -> Format:
    if remedy := _TO_SAVE_AGAIN.get(suffix := plain_name(path).suffix.lower()):
        raise InputError(f"{path}: {suffix} files are not read as a corpus. {remedy}")
    with open_bytes(path) as stream:  # an XML file must be refused, or a glossary would read its lines as terms
        if stream.read(64).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n").startswith((b"<?xml", b"<martif")):
            raise InputError(f"{path}: XML under this name is not read as a corpus. {_TO_SAVE_AGAIN['.xml']}")
    return CORPUS_FORMATS[".txt"]
