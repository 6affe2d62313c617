"""Pairing up the files of all CORPUS arguments that translate each other, and setting aside the others."""

from pathlib import Path

from omgim.corpus.counterparts import (
    find_counterparts,
    format_of,
    is_in_another_language,
    names_a_language,
    partner_of,
)
from omgim.corpus.report import Report
from omgim.corpus.sources import HELD_OUT_NAME, Source, no_corpus_files, path_of
from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.messages.json_purpose import holds_messages, holds_one_object, holds_table
from omgim.formats.options import ReadOptions

_ALONE = "without its counterpart in the other language"


def with_counterparts(found: dict[str, list[Source]], options: ReadOptions, report: Report) -> dict[str, list[Source]]:
    """Replaces each target file with its pair of files, in the argument that named the target."""
    files = {spec: [source for source in sources if isinstance(source, Path)] for spec, sources in found.items()}
    pairs = find_counterparts([(path_of(spec), own) for spec, own in files.items() if own], options)
    by_target, paired = {pair.target: pair for pair in pairs}, {pair.source for pair in pairs}
    is_project = any(pair.source.stem.upper() != "README" for pair in pairs)
    joined: dict[str, list[Source]] = {}
    for spec, sources in found.items():
        joined[spec], is_folder, left = [], path_of(spec).is_dir(), []
        for source in sources:
            if not isinstance(source, Path):
                joined[spec].append(source)
            elif source in by_target:
                joined[spec].append(by_target[source])
            elif source in paired:
                continue
            elif reason := _why_left_out(source, is_project, is_folder, options):
                report.skipped_files[str(source)] = reason
                if not (pairs and is_in_another_language(source, options.languages)):
                    left.append(source)
            else:
                joined[spec].append(source)
        if left and not joined[spec] and paired.isdisjoint(files[spec]):
            raise _refusal(path_of(spec), left, options)
    return joined


def _why_left_out(file: Path, is_project: bool, in_folder: bool, options: ReadOptions) -> str | None:
    in_project = is_project and in_folder
    if in_project and HELD_OUT_NAME.fullmatch(file.name):
        return "a test set beside a project's files"
    if file.suffix.lower() == ".json":
        is_stray = in_project and not names_a_language(file, options.languages) and not holds_table(file, options)
        is_foreign = is_project and is_in_another_language(file, options.languages) and holds_one_object(file, options)
        return _ALONE if is_stray or is_foreign or holds_messages(file, options) else None
    if format_of(file):
        return _ALONE
    return "not a corpus format" if in_project and file.suffix == ".txt" else None


def _refusal(argument: Path, files: list[Path], options: ReadOptions) -> InputError:
    named = [file for file in files if names_a_language(file, options.languages)]
    keyed = [file for file in files if (format := format_of(file)) and format.is_keyed]
    file = next(iter(named or keyed or files))
    if not (format := format_of(file)) or (argument.is_dir() and not named and not keyed):
        return no_corpus_files(argument, options)
    if format.is_keyed:  # if the file is damaged or holds something else, parsing raises a more useful error
        format.parser.parse("".join(TextFile(file, options, declares=True).chunks()), str(file))
    what = "messages under keys" if format.is_keyed else "a page"
    return InputError(
        f"{file}: holds {what} in one language, and makes pairs only with its counterpart, "
        f"{partner_of(file, options.languages)}. Give both, or the folder that holds them."
    )
