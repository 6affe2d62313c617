"""Sentences in one language, from plain lines, from documents, or from a project's untranslated strings."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from omgim.corpus.plain_messages import as_text
from omgim.corpus.reading import iter_pairs
from omgim.corpus.sources import path_of
from omgim.corpus.tables import read_table
from omgim.errors import InputError
from omgim.formats.document import Document, document_format
from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_DOCUMENT_BYTES
from omgim.formats.messages.icu import branch_texts
from omgim.formats.options import ReadOptions
from omgim.formats.packing import plain_name
from omgim.formats.pages.plain import paragraphs
from omgim.formats.registry import DOCUMENT_FORMATS, corpus_format
from omgim.formats.tables.headers import BY_LANGUAGE, plain, strength
from omgim.formats.tables.table import SAMPLE_ROWS, Table
from omgim.formats.unit import NoMessagesError, Unit
from omgim.text.language_tags import serves
from omgim.text.languages import english_name
from omgim.text.locale_names import locale_in_folder, locale_in_name
from omgim.text.normalize import has_letters, normalize
from omgim.text.segments import segment
from omgim.text.spans import find_spans
from omgim.text.wording import wording
from omgim.units import record_lines, record_version_1
from omgim.units.folders import documents_in
from omgim.units.pairs import pairs_of
from omgim.units.project_file import is_inside
from omgim.units.project_reader import read_project_file
from omgim.units.record import Record
from omgim.units.store import PROJECT_FILE, records_of

_TEXT_COLUMNS = ("text", "sentence", "sentences")
_MOST_ROWS_ABOVE_TEXT = 3  # a header, and a title above that


class Sentence(NamedTuple):
    text: str
    file: str
    line: int


def sentences_in(text: str) -> list[str]:
    """As a model is asked for them: without a catalog's own syntax, and each on one line."""
    forms = (" ".join(form.split()) for form, _ in as_text(text, text))
    parts = chain.from_iterable(segment(form, find_spans(form)) for form in forms)
    return [part.source for part in parts if not isinstance(part, str) and has_letters(part.source)]


class MonolingualReader:
    """Reads the source language of `options`, or their target language. What it passes over is counted in `skipped`."""

    def __init__(self, options: ReadOptions, is_target: bool, output: Path) -> None:
        self._options, self._side, self._output = options, int(is_target), output
        self.language, self._other = options.languages[self._side], options.languages[1 - self._side]
        self.skipped: Counter[str] = Counter()

    def read(self, specs: Sequence[str]) -> Iterator[Sentence]:
        for spec in specs:
            if not spec.strip() or not (path_of(spec).is_file() or path_of(spec).is_dir()):
                raise InputError(f"{spec}: no such file or folder. Give plain text, a document, or a folder of them.")
        for path in map(path_of, specs):
            for text, file, line in self._texts(path):
                yield from (Sentence(sentence, file, line) for sentence in sentences_in(normalize(text)))

    def _texts(self, path: Path) -> Iterable[Sentence]:
        if path.name == PROJECT_FILE:
            return self._project(path)
        if path.is_dir():
            return self._documents(documents_in(path, self._output), path.parent)
        if serves(plain_name(path).suffix.lower().lstrip(".") or self.language, self._other) and not _is_known(path):
            raise InputError(f"{path}: its name says {english_name(self._other)}. Give {english_name(self.language)}.")
        return self._file(path)

    def _project(self, path: Path) -> Iterator[Sentence]:
        if self._side:
            raise InputError(f"{path}: a project's translations have their sources, so give it as --train.")
        project = read_project_file(path)
        lang = project.closest_lang(self._other) or self._other
        for entry in project.entries:
            for source, target in filter(None, [entry.paths(lang)]):
                for file in documents_in(source, target) if source.is_dir() else [source]:
                    translation = target / file.relative_to(source) if source.is_dir() else target
                    if is_inside(file, path.parent) and not project.skips(entry, file, translation):
                        units = self._units(file, among_others=True)
                        yield from _sentences(file, (u for u in units if not project.ignore.has_key(file, u)))

    def _documents(self, files: Iterable[Path], above: Path) -> Iterator[Sentence]:
        locales = {file: _locales_in(file.relative_to(above)) for file in files}
        named = {file for file, own in locales.items() if any(serves(locale, self.language) for locale in own)}
        for file, own in locales.items():
            # Beside translations that are named for their language, a file that names none is their source.
            is_foreign = file not in named and (own or (self._side and named))
            # A catalog is named after its translation, and holds the source as well.
            if is_foreign and (self._side or not document_format(file).is_catalog):
                self.skipped["files in another language"] += 1
            elif self._side and document_format(file).is_bilingual:
                yield from self._side_of_pairs(file)
            else:
                yield from _sentences(file, self._units(file, among_others=True))

    def _file(self, path: Path) -> Iterable[Sentence]:
        suffix, as_corpus = plain_name(path).suffix.lower(), corpus_format(path)
        if suffix == ".txt" or not _is_known(path):
            document_format(plain_name(path))  # refuses what would be misread as plain text
            return self._lines(path)
        format = DOCUMENT_FORMATS.get(path.suffix.lower())
        if format and not (self._side and format.is_bilingual):
            return _sentences(path, self._units(path))
        if as_corpus and as_corpus.corpus == "tables":
            return chain.from_iterable(map(self._column, as_corpus.parser.read_tables(path, self._options)))
        return self._side_of_pairs(path)

    def _column(self, table: Table) -> Iterator[Sentence]:
        """The column that is named for the language or as text, the only one there is, or one side of pairs."""
        head, options = list(islice(table.rows, SAMPLE_ROWS)), self._options
        chosen = options.target_column if self._side else options.source_column
        tops = [table.column_names] if table.column_names else [cells for _, cells in head[:_MOST_ROWS_ABOVE_TEXT]]
        for number, names in enumerate(tops):
            if columns := [at for at, name in enumerate(names) if self._names_the_text(name, chosen)]:
                rows = chain(head[0 if table.column_names else number + 1 :], table.rows)
                return (
                    Sentence(cells[columns[0]], table.name, line) for line, cells in rows if len(cells) > columns[0]
                )
        if not any(any(map(str.strip, cells[1:])) for _, cells in head):
            return (Sentence(cells[0], table.name, line) for line, cells in chain(head, table.rows) if cells)
        _, pairs = read_table(replace(table, rows=chain(head, table.rows)), options, Counter())
        return (Sentence(target if self._side else source, table.name, line) for source, target, line in pairs)

    def _names_the_text(self, name: str, chosen: str | None) -> bool:
        if chosen:
            return plain(name) == plain(chosen)
        return plain(name) in _TEXT_COLUMNS or strength(name, self._side, self._options.languages) >= BY_LANGUAGE

    def _side_of_pairs(self, path: Path) -> Iterator[Sentence]:
        for source, target, file, line in iter_pairs(str(path), self._options):
            yield Sentence(target if self._side else source, file, line)

    def _lines(self, path: Path) -> Iterator[Sentence]:
        lines, size = [], 0
        for line in TextFile(path, self._options).lines():
            lines.append(line)
            if (size := size + len(line) + 1) > MAX_DOCUMENT_BYTES:
                raise InputError(
                    f"{path}: over {MAX_DOCUMENT_BYTES:,} characters, which is more than a laptop can translate. "
                    "Give a part of it."
                )
        text, record, line_number, counted_to = "\n".join(lines), _record_of(path), 1, 0
        for spans in paragraphs(text):
            line_number += text.count("\n", counted_to, spans[0][0])
            counted_to, paragraph = spans[0][0], " ".join(text[start:end] for start, end in spans)
            if not self._is_draft([paragraph], record):
                yield Sentence(paragraph, str(path), line_number)

    def _units(self, path: Path, among_others: bool = False) -> list[Unit]:
        options = replace(self._options, source_lang=self.language, target_lang=self._other)
        try:
            document = Document.read(path, options)
            units = document.format.reader(document, None, options.languages).source.units
        except NoMessagesError:
            if not among_others:
                raise
            self.skipped["files without messages"] += 1
            return []
        record = Record() if document.format.is_bilingual else _record_of(path)
        return [unit for unit in units if unit.syntax.kind != "code" and not self._is_draft(unit.sources, record)]

    def _is_draft(self, texts: Sequence[str], record: Record) -> bool:
        """A model must not learn omgim's own drafts as if people had written them."""
        entries = record.with_text(wording(texts)) if record else ()
        if entries and entries[0].origin:
            self.skipped["drafts"] += 1
            return True
        return False


def _locales_in(path: Path) -> list[str]:
    names = [locale_in_name(path.stem, path.suffix), *map(locale_in_folder, path.parts[:-1])]
    return [name.locale for name in names if name]


def _is_known(path: Path) -> bool:
    return bool(corpus_format(path)) or path.suffix.lower() in DOCUMENT_FORMATS


def _record_of(path: Path) -> Record:
    if record_version_1.files_of(Path(os.path.realpath(path))):
        raise InputError(f"{path}: it may hold drafts of an earlier omgim. Update it first, so that they are known.")
    record = Record()
    for file in records_of(path):
        record = record_lines.load(file.read_bytes(), file, record)
    return record


def _sentences(path: Path, units: Iterable[Unit]) -> Iterator[Sentence]:
    for unit in units:
        for source, _ in pairs_of(unit._replace(targets=unit.sources)):
            yield from (Sentence(text, str(path), unit.line) for text in (branch_texts(source) or {}).values())
