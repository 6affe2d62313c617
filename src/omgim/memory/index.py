"""An inverted index from words to the texts that contain them. It takes a second to build, so it is not stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from omgim.text.words import LENGTH_BITS, terms_of

# the weight of the prior in `rarities`, as a number of texts
_PRIOR_TEXTS = 200


@dataclass(frozen=True)
class WordIndex:
    size: int  # how many texts
    terms: np.ndarray  # sorted
    starts: np.ndarray  # where each term's rows start, and then where the last term's end
    rows: np.ndarray

    @classmethod
    def of_terms(cls, texts: Sequence[Sequence[int]]) -> "WordIndex":
        terms, numbers = np.unique(np.fromiter(chain.from_iterable(texts), np.int64), return_inverse=True)
        return cls._of(len(texts), terms, numbers, np.repeat(np.arange(len(texts)), list(map(len, texts))))

    @classmethod
    def of_column(cls, texts: Any) -> "WordIndex":
        """Indexes an Arrow array. Python handles each distinct space-separated word once, and Arrow does the rest."""
        import pyarrow as pa
        import pyarrow.compute as pc

        split = pc.utf8_split_whitespace(texts)
        stretches = pc.dictionary_encode(pc.list_flatten(split))
        known = pa.array(map(terms_of, stretches.dictionary.to_pylist()), pa.list_(pa.int64()))
        terms, numbers = np.unique(known.values.to_numpy(), return_inverse=True)
        found = pa.ListArray.from_arrays(known.offsets, numbers.astype(np.int32)).take(stretches.indices)
        rows = pc.list_parent_indices(split).take(pc.list_parent_indices(found))
        return cls._of(len(texts), terms, pc.list_flatten(found).to_numpy(), rows.to_numpy())

    @classmethod
    def _of(cls, size: int, terms: np.ndarray, numbers: np.ndarray, rows: np.ndarray) -> "WordIndex":
        entries = np.sort(numbers.astype(np.int64) << 32 | rows.astype(np.int64))
        entries = entries[np.diff(entries, prepend=-1) > 0]
        return cls(size, terms, np.searchsorted(entries >> 32, np.arange(len(terms) + 1)), entries & 0xFFFFFFFF)

    def rows_with(self, terms: np.ndarray) -> list[np.ndarray]:
        return [self.rows[start:end] for start, end in zip(*self._ranges(terms), strict=True)]

    def rarities(self, terms: np.ndarray) -> np.ndarray:
        """Inverse document frequencies. If there are too few texts to tell, short words count as common."""
        starts, ends = self._ranges(terms)
        prior = 10.0 ** (-0.5 * (terms & (1 << LENGTH_BITS) - 1).clip(2, 8))
        return -np.log((ends - starts + _PRIOR_TEXTS * prior + 0.5) / (self.size + _PRIOR_TEXTS + 1))

    def totals(self, weights: np.ndarray) -> np.ndarray:
        """For each text, the sum of its terms' weights."""
        return np.bincount(self.rows, weights.repeat(np.diff(self.starts)), self.size).astype(np.float32)

    def _ranges(self, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.starts[np.searchsorted(self.terms, terms)], self.starts[np.searchsorted(self.terms, terms, "right")]
