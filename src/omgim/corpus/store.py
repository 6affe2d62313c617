"""Pairs as a memory-mapped `datasets.Dataset`, so that a corpus of any size takes little memory."""

import hashlib
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
from datasets import Dataset
from datasets.table import InMemoryTable, MemoryMappedTable

from omgim.corpus.reading import Pair, iter_all_pairs
from omgim.corpus.report import Report
from omgim.formats.options import ReadOptions

_SCHEMA = pa.schema({"source": pa.string(), "target": pa.string(), "file": pa.string(), "line": pa.int64()})
_BATCH_ROWS = 4096


@dataclass(frozen=True)
class Corpus:
    pairs: Dataset  # with the columns source, target, file and line
    report: Report


def read_corpus(specs: Sequence[str], options: ReadOptions, work_dir: Path, most: int | None = None) -> Corpus:
    """The first `most` pairs of the corpora, uncleaned. The dataset is backed by a file in `work_dir`."""
    report = Report()
    return Corpus(store(islice(iter_all_pairs(specs, options, report), most), work_dir), report)


def store(pairs: Iterable[Pair], work_dir: Path) -> Dataset:
    work_dir.mkdir(parents=True, exist_ok=True)
    name = uuid.uuid4().hex  # unique, so that neither an earlier run's file nor its cached results are reused
    path = work_dir / f"pairs-{name}.arrow"
    pairs = iter(pairs)
    with path.open("wb") as stream, pa.ipc.new_stream(stream, _SCHEMA) as writer:
        while batch := list(islice(pairs, _BATCH_ROWS)):
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=_SCHEMA))
    # Windows cannot delete a file that is memory-mapped, so the work folder could not be removed there.
    table = InMemoryTable if sys.platform == "win32" else MemoryMappedTable
    return Dataset(table.from_file(str(path)), fingerprint=name)


def iter_rows(pairs: Dataset, *columns: str) -> Iterator[tuple[Any, ...]]:
    """The values of some columns, row by row; far faster than iterating over the dataset."""
    for batch in pairs.with_format("arrow").iter(_BATCH_ROWS):
        yield from zip(*(batch[column].to_pylist() for column in columns), strict=True)


def fingerprint(pairs: Dataset) -> str:
    """A hash of the text in its order, whatever files it came from."""
    digest = hashlib.sha256()
    for source, target in iter_rows(pairs, "source", "target"):
        digest.update(f"{len(source)} {len(target)} {source}{target}".encode())
    return digest.hexdigest()[:16]
