"""The source words and word bigrams that a model saw in training. Only their hashes are stored."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from zlib import crc32

import numpy as np

from omgim.alignment.arrays import load_arrays, save_arrays
from omgim.storage.run_info import WORDS_FILE
from omgim.text.words import words_of

_MOST_BIGRAMS = 3_000_000
_TEXTS_AT_ONCE = 4096


def word_hash(word: str) -> int:
    return crc32(word.casefold().encode())


def bigram_hashes(hashes: np.ndarray) -> np.ndarray:
    """A hash of each word with the next. Texts are separated by a 0, so their first and last words count too."""
    return hashes[:-1] * np.uint32(0x9E3779B1) + hashes[1:]


@dataclass(frozen=True)
class SeenWords:
    words: np.ndarray  # sorted hashes
    counts: np.ndarray  # over all the model's training data, its base model's included
    own_counts: np.ndarray  # in the last run's corpus alone
    bigrams: np.ndarray  # sorted hashes

    def count(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How often each word occurred in all training data, and how often in the last run's corpus."""
        places = np.searchsorted(self.words, hashes).clip(max=len(self.words) - 1)
        found = self.words[places] == hashes
        return self.counts[places] * found, self.own_counts[places] * found

    def sightings(self, words: Sequence[str]) -> dict[str, int]:
        counts, _ = self.count(np.array(list(map(word_hash, words)), np.uint32))
        return dict(zip(words, counts.tolist(), strict=True))

    def has_bigrams(self, hashes: np.ndarray) -> np.ndarray:
        return self.bigrams[np.searchsorted(self.bigrams, hashes).clip(max=len(self.bigrams) - 1)] == hashes

    def after(self, base: "SeenWords") -> "SeenWords":
        words = np.union1d(self.words, base.words)
        own = self.count(words)[0]
        return SeenWords(words, own + base.count(words)[0], own, np.union1d(self.bigrams, base.bigrams))

    def save(self, folder: Path) -> None:
        save_arrays(self, folder / WORDS_FILE)

    @classmethod
    def load(cls, folder: Path) -> "SeenWords | None":
        return load_arrays(cls, folder / WORDS_FILE)


def learn_words(texts: Iterable[str]) -> SeenWords:
    counts: Counter[str] = Counter()
    stream, waiting = array("I", [0]), iter(texts)
    while batch := list(islice(waiting, _TEXTS_AT_ONCE)):
        words = [words_of(text) for text in batch]
        counts.update(chain.from_iterable(words))
        if len(stream) < _MOST_BIGRAMS:
            stream.extend(hash_stream(words)[1:].tolist())
    hashes, places = np.unique(np.array([0, *map(word_hash, counts)], np.uint32), return_inverse=True)
    totals = np.bincount(places, [0, *counts.values()]).astype(np.uint32)
    return SeenWords(hashes, totals, totals.copy(), np.unique(bigram_hashes(np.array([*stream, 0], np.uint32))))


def hash_stream(texts: Sequence[Sequence[str]]) -> np.ndarray:
    """The hashes of the texts' words, with a 0 on both sides of each text."""
    known = {word: word_hash(word) for word in set(chain.from_iterable(texts))} | {"": 0}
    return np.array([0, *(known[word] for words in texts for word in (*words, ""))], np.uint32)
