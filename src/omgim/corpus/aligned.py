"""Two files in which line N of one translates line N of the other."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from omgim.corpus.columns import NoPairsError
from omgim.corpus.content import Column, are_swapped
from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.options import ReadOptions
from omgim.formats.tables.headers import SOURCE, TARGET, strength
from omgim.formats.tables.table import SAMPLE_ROWS
from omgim.text.languages import english_name
from omgim.text.normalize import normalize

# train.en, train.en-US.txt, train_en.txt, English.txt and train.src, each perhaps gzipped
_ENDING = re.compile(r"(?:\.txt)?(?:\.gz)?$", re.IGNORECASE)
_TAGGED_NAMES = (
    re.compile(r"(?:(?P<stem>.*)[._-])?(?P<tag>[A-Za-z]{2,3}[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|\d{3}))"),
    re.compile(r"(?:(?P<stem>.*)[._-])?(?P<tag>[^\W\d_]{2,})"),
)


@dataclass(frozen=True)
class AlignedFiles:
    stem: Path
    source: Path
    target: Path


def find_aligned(files: Iterable[Path], options: ReadOptions) -> list[AlignedFiles]:
    """The files that differ only in the language they are named after."""
    sides: dict[Path, tuple[list[Path], list[Path]]] = {}
    for file in files:
        for side in (SOURCE, TARGET):
            stem, fit = _named(file, side, options)
            if fit:
                sides.setdefault(stem, ([], []))[side].append(file)
    found = []
    for stem, (sources, targets) in sides.items():
        if sources and targets:
            source = _likeliest(sources, SOURCE, options)
            if others := [target for target in targets if target != source]:
                found.append(AlignedFiles(stem, source, _likeliest(others, TARGET, options)))
    return found


def _named(file: Path, side: int, options: ReadOptions) -> tuple[Path, int]:
    """The path without its language, and how strongly the name indicates this side."""
    for pattern in _TAGGED_NAMES:
        match = pattern.fullmatch(_ENDING.sub("", normalize(file.name), count=1))
        if match and (fit := strength(match["tag"], side, options.languages)):
            return file.parent / (match["stem"] or ""), fit
    return file, 0


def _likeliest(files: list[Path], side: int, options: ReadOptions) -> Path:
    return min(files, key=lambda file: (-_named(file, side, options)[1], len(file.name), file.name))


def read_aligned(files: AlignedFiles, options: ReadOptions) -> Iterator[tuple[str, str, int]]:
    source, target = TextFile(files.source, options), TextFile(files.target, options)
    (source_used, source_all), (target_used, target_all) = _count_lines(source), _count_lines(target)
    # Blank lines at the end may differ.
    if source_used != target_used and source_all != target_all:
        raise InputError(
            f"{files.source} has {source_used:,} lines but {files.target} has {target_used:,}. "
            "Line N of one must translate line N of the other: look for a missing line or a stray line break."
        )
    if not source_used and not target_used:
        raise NoPairsError(f"{files.source} and {files.target} are empty. Put one sentence on each line.")
    samples = [Column(list(islice(file.lines(), SAMPLE_ROWS))) for file in (source, target)]
    if are_swapped(samples[0], samples[1], options.languages):
        raise InputError(
            f"{files.source} holds {english_name(options.target_lang)} and {files.target} holds "
            f"{english_name(options.source_lang)}. Swap the names of the files, or --source_lang and --target_lang."
        )
    return zip(source.lines(), target.lines(), range(1, max(source_used, target_used) + 1), strict=False)


def _count_lines(file: TextFile) -> tuple[int, int]:
    """The number of the last line that holds text, and of the last line."""
    last_used = number = 0
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            last_used = number
    return last_used, number
