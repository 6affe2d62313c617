"""Holding out pairs for validation, and finding test sentences that training has seen."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from datasets import Dataset

from omgim.corpus.store import iter_rows
from omgim.text.normalize import normalize


def hold_out(pairs: Dataset, size: int) -> tuple[Dataset, Dataset]:
    """Training and validation pairs that share no source, even in another case or spacing.

    The sources with the lowest hashes are held out. So the order of rows does not matter, and adding pairs barely
    changes the choice. At least one source is left for training.
    """
    hashes = np.fromiter((_hash(source) for (source,) in iter_rows(pairs, "source")), np.uint64, len(pairs))
    distinct, counts = np.unique(hashes, return_counts=True)
    # A source with very many translations would fill the validation set on its own.
    eligible = counts <= max(size // 10, 3)
    if not eligible.any():
        eligible[:] = True
    taken = int(np.searchsorted(np.cumsum(counts[eligible]), size)) + 1 if size > 0 else 0
    held = np.isin(hashes, distinct[eligible][: max(min(taken, len(distinct) - 1), 0)])
    train, valid = (pairs.select(np.flatnonzero(rows), keep_in_memory=True) for rows in (~held, held))
    return train, valid


def count_overlap(train: Dataset, sources: Sequence[str]) -> int:
    """How many of `sources` are among the training sources, even in another case or spacing."""
    keys = [text_key(normalize(source)) for source in sources]
    seen = set(filter(None, keys)).intersection(text_key(source) for (source,) in iter_rows(train, "source"))
    return sum(key in seen for key in keys)


def text_key(source: str) -> str:
    """The same for texts that differ only in case or spacing."""
    return "".join(source.casefold().split())


def _hash(source: str) -> int:
    return int.from_bytes(blake2b(text_key(source).encode(), digest_size=8).digest())
