"""Cleaning a stored corpus for training. Test sets and glossaries are never cleaned."""

from contextlib import nullcontext
from copy import deepcopy
from pathlib import Path

from omgim.corpus.filters import filter_pairs
from omgim.corpus.reading import Pair
from omgim.corpus.store import Corpus, iter_rows, store
from omgim.formats.options import ReadOptions
from omgim.storage.files import whole_file


def clean(
    corpus: Corpus, options: ReadOptions, work_dir: Path, dropped_path: Path | None, adapting: bool = False
) -> Corpus:
    """The sentence pairs worth training on. The dropped ones are listed in `dropped_path`, as JSON Lines."""
    report = deepcopy(corpus.report)
    pairs = map(Pair._make, iter_rows(corpus.pairs, *Pair._fields))
    report.dropped_file = str(dropped_path) if dropped_path else None
    with whole_file(dropped_path) if dropped_path else nullcontext() as listing:
        return Corpus(store(filter_pairs(pairs, options, report, listing, adapting), work_dir), report)
