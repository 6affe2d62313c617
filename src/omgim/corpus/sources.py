"""What a CORPUS argument stands for: a file, a folder, the stem of two aligned files, or a dataset."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from omgim.corpus.aligned import AlignedFiles, find_aligned
from omgim.corpus.counterparts import Counterparts, format_of
from omgim.corpus.hub import HubDataset, SavedDataset, is_saved_dataset
from omgim.corpus.regions import foreign_catalogs
from omgim.corpus.report import Report, some_of
from omgim.errors import InputError, did_you_mean
from omgim.formats.options import ReadOptions
from omgim.formats.packing import plain_name
from omgim.formats.registry import CORPUS_FORMATS, corpus_format
from omgim.text.normalize import normalize
from omgim.units.project_file import ProjectFile
from omgim.units.project_reader import read_project_file
from omgim.units.store import PROJECT_FILE

log = logging.getLogger(__name__)

HELD_OUT_NAME = re.compile(r"(?:test|valid|validation|dev)[\d._-]*(?:\..*)?", re.IGNORECASE)

Source = Path | Counterparts | AlignedFiles | SavedDataset | HubDataset | ProjectFile


def path_of(spec: str) -> Path:
    return Path(os.path.expanduser(spec))  # noqa: PTH111 (Path.expanduser raises on an Office lock file's `~$`)


def find_sources(spec: str, options: ReadOptions, report: Report) -> list[Source]:
    if not spec.strip():
        raise InputError("the name of a corpus is empty. Give a file, a folder or a dataset.")
    path = path_of(spec)
    if path.name == PROJECT_FILE and path.is_file():
        return [read_project_file(path)]
    if path.is_dir():
        return [SavedDataset(path)] if is_saved_dataset(path) else _in_folder(path, options, report)
    if path.exists() and not path.is_file():
        raise InputError(f"{spec}: a corpus is read twice, which a pipe or device cannot be. Save it to a file first.")
    if path.is_file() and corpus_format(path) and plain_name(path).suffix.lower() != ".txt":
        if reason := foreign_catalogs([path], path.parent, options.languages).get(path):
            raise InputError(f"{spec}: is a catalog {reason}. Check the path and --target_lang.")
        return [path]
    if files := _aligned_at(path, options):
        return [files]
    if path.is_file():
        return [path]
    folder, _, split = str(path).rpartition(":")
    if folder and is_saved_dataset(Path(folder)):
        return [SavedDataset(Path(folder), split)]
    hub = HubDataset.parse(spec)
    if hub and not path.parent.is_dir() and not corpus_format(path):
        return [hub]
    raise _not_found(path, [file.name for file in _neighbours(path)], options)


def paths_read(specs: Iterable[str], options: ReadOptions) -> list[Path]:
    """The files and folders that these arguments stand for, so that no output replaces one."""
    paths = []
    for path in map(path_of, filter(None, specs)):
        files, folder = _aligned_at(path, options), Path(str(path).rpartition(":")[0] or path)
        paths += [path, files.source, files.target] if files else [folder if is_saved_dataset(folder) else path]
    return paths


def _neighbours(path: Path) -> list[Path]:
    return sorted(file for file in path.parent.iterdir() if file.is_file()) if path.parent.is_dir() else []


def _aligned_at(path: Path, options: ReadOptions) -> AlignedFiles | None:
    """The pair of aligned files that has this path as its stem, or as one of its two files."""
    stem = path.parent / normalize(path.name).rstrip("._-")
    found = find_aligned(_neighbours(path), options)
    return next((files for files in found if stem == files.stem or path in (files.source, files.target)), None)


def _not_found(path: Path, neighbours: list[str], options: ReadOptions) -> InputError:
    same_stem = [name for name in neighbours if name.startswith(f"{path.name}.")]
    if same_stem and not any(corpus_format(Path(name)) for name in same_stem):
        return InputError(
            f"{path}: expected {path.name}.{options.source_lang} and {path.name}.{options.target_lang}, but found "
            f"{some_of(same_stem)}. Add the missing file, or set --source_lang and --target_lang."
        )
    return InputError(f"{path}: no such file or folder.{did_you_mean(path.name, neighbours) or ' Check the path.'}")


def _in_folder(folder: Path, options: ReadOptions, report: Report) -> list[Source]:
    entries = list(_walk(folder))
    files = [entry for entry in entries if isinstance(entry, Path)]
    aligned = {files.source: files for files in find_aligned(files, options)}
    partners = {files.target for files in aligned.values()}
    foreign = foreign_catalogs(files, folder, options.languages)
    sources: list[Source] = []
    for entry in entries:
        if not isinstance(entry, Path):
            sources.append(entry)
        elif entry in aligned:
            sources.append(aligned[entry])
        elif entry in partners:
            continue
        elif entry in foreign:
            report.skipped_files[str(entry)] = foreign[entry]
        elif corpus_format(entry) or format_of(entry):
            sources.append(entry)
        else:
            report.skipped_files[str(entry)] = "not a corpus format"
    if not sources and foreign:
        file, reason = next(iter(foreign.items()))
        raise InputError(f"{file}: is a catalog {reason}. Check the path and --target_lang.")
    if not sources:
        raise no_corpus_files(folder, options)
    held_out = [file.name for file in files if file.parent == folder and HELD_OUT_NAME.fullmatch(file.name)]
    if held_out and any(file.name.lower().startswith("train") for file in files):
        log.warning(
            f"all of {folder} is read as one corpus, including {some_of(held_out)}. Name one file to keep them apart."
        )
    return sources


def no_corpus_files(folder: Path, options: ReadOptions) -> InputError:
    return InputError(
        f"{folder}: holds no corpus files. Expected names that end in {', '.join(CORPUS_FORMATS)}, "
        f"or in .{options.source_lang} and .{options.target_lang}, or a project's files in both languages."
    )


def _walk(folder: Path) -> Iterator[Path | SavedDataset]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$", "__MACOSX", "node_modules")):  # hidden files, and those of other tools
            continue
        if entry.is_file():
            yield entry
        elif is_saved_dataset(entry):
            yield SavedDataset(entry)
        elif entry.is_dir() and not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            yield from _walk(entry)
