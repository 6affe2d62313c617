"""Reading a file together with its counterpart."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from omgim.corpus.aligned import AlignedFiles
from omgim.corpus.content import Column, are_swapped
from omgim.corpus.counterparts import Counterparts
from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.formats.registry import Format
from omgim.formats.tables.table import SAMPLE_ROWS
from omgim.formats.unit import NoMessagesError
from omgim.text.language_tags import serves
from omgim.text.languages import english_name
from omgim.units import record_version_1
from omgim.units.folders import documents_in, named_for_target
from omgim.units.lines import RecordedLines
from omgim.units.opening import Opener
from omgim.units.pairs import approved_pairs, sentence_pairs
from omgim.units.project_file import ProjectFile, is_inside
from omgim.units.store import records_of

Row = tuple[str, str, int]


def read_counterparts(files: Counterparts, opener: Opener, options: ReadOptions, skipped: Counter[str]) -> list[Row]:
    """Source, target and the target's line."""
    # The record belongs to the source file, and its drafts must not be learned as sources either.
    if _runs_backwards(files):
        options = replace(options, source_lang=options.target_lang, target_lang=options.source_lang)
        found = read_counterparts(
            Counterparts(files.target, files.source), Opener(files.source, options), options, skipped
        )
        return [(target, source, line) for source, target, line in found]
    rows = []
    for source, target, line in approved_pairs(opener.open(files.source, files.target).units, skipped):
        if not (pairs := sentence_pairs(source, target)) or not _is_text(source + target):
            skipped["not text" if pairs else "with ICU syntax that cannot be paired"] += 1
        else:
            rows += [(*pair, line) for pair in pairs if all(pair)]
    check_direction(rows, files, options.languages)
    return rows


def counterparts_of(project: ProjectFile, languages: tuple[str, str]) -> Iterator[Counterparts]:
    """The files that have a translation, except those that the project ignores."""
    if not serves(languages[0], project.source_lang):
        raise InputError(
            f"{project.path}: its sources are not in {languages[0]}. Give --source_lang {project.source_lang}."
        )
    lang, root = project.closest_lang(languages[1]) or languages[1], project.path.parent
    for entry, (source, output) in ((entry, paths) for entry in project.entries if (paths := entry.paths(lang))):
        for path in documents_in(source, output) if source.is_dir() else [source]:
            target = named_for_target(output / path.relative_to(source), languages) if source.is_dir() else output
            target = target.with_suffix(".po") if target.suffix == ".pot" else target
            is_own = is_inside(path, root) and is_inside(target, root)
            if target.is_file() and is_own and not project.skips(entry, path, target):
                yield Counterparts(path, target)


def read_catalog(
    path: Path, format: Format, opener: Opener, options: ReadOptions, skipped: Counter[str]
) -> Iterable[Row]:
    """Uses the catalog's record, if any, to skip stale entries. gettext needs none, as a new source is a new entry."""
    if format.bitext and not format.hides_drafts and records_of(path):
        with suppress(NoMessagesError):  # it runs the other way, or holds other languages
            return list(approved_pairs(opener.open(path, path).units, skipped))
    return format.parser.read_pairs(path, options, skipped)


def without_drafts(
    rows: Iterable[Row], files: AlignedFiles, options: ReadOptions, skipped: Counter[str]
) -> Iterator[Row]:
    """Drops the lines that omgim drafted, which may be in either of the two files."""
    backward, forward = map(RecordedLines, (files.source, files.target), options.languages)
    for source, target, line in rows:
        if reason := forward.why_not_learned(source, target) or backward.why_not_learned(target, source):
            skipped[reason] += 1
        else:
            yield source, target, line


def _runs_backwards(files: Counterparts) -> bool:
    def has_record(path: Path) -> bool:
        return bool(records_of(path) or record_version_1.files_of(path))

    return has_record(files.source) and not has_record(files.target)


def _is_text(text: str) -> bool:
    """An escape can produce a lone surrogate, which no encoding can represent."""
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


def check_direction(pairs: Sequence[Sequence], files: Counterparts, languages: tuple[str, str]) -> None:
    sources, targets = (Column([pair[side] for pair in pairs[:SAMPLE_ROWS]]) for side in (0, 1))
    if are_swapped(sources, targets, languages):
        raise InputError(
            f"{files.source} holds {english_name(languages[1])} and {files.target} holds {english_name(languages[0])}. "
            "Swap the two, or the languages."
        )
