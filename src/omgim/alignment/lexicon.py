"""IBM Model 1 (Brown et al., 1993) on token ids: how likely each source token is, given a target token."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from omgim.alignment.arrays import load_arrays, save_arrays
from omgim.storage.run_info import LEXICON_FILE

MOST_MEETINGS = 12_000_000  # co-occurrences of a source and a target token; bounds the time and the memory
_ROUNDS = 5
_LEAST_KEPT = 0.005
_TARGET_BITS = 20
_PLACE_BITS = 24  # enough to number every source token within that bound


@dataclass(frozen=True)
class Lexicon:
    keys: np.ndarray  # sorted; each is a source id with a target id in its low bits
    probabilities: np.ndarray

    @property
    def sources(self) -> np.ndarray:
        return self.keys >> _TARGET_BITS

    @property
    def targets(self) -> np.ndarray:
        return self.keys & (1 << _TARGET_BITS) - 1

    def look_up(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The probability of each source given each target, broadcast as NumPy does. 0 if there is no entry."""
        wanted = sources << _TARGET_BITS | targets
        places = self.keys[:-1].searchsorted(wanted)  # never past the last key
        return np.where(self.keys[places] == wanted, self.probabilities[places], 0)

    def entries_of(self, source: int) -> tuple[np.ndarray, np.ndarray]:
        """The target tokens that go with one source token, and their probabilities."""
        own = slice(*np.searchsorted(self.keys, [source << _TARGET_BITS, source + 1 << _TARGET_BITS]))
        return self.keys[own] & (1 << _TARGET_BITS) - 1, self.probabilities[own]

    def joined(self, other: "Lexicon") -> "Lexicon":
        """Both lexicons as one, with the higher probability where both have an entry."""
        keys, places = np.unique(np.concatenate([self.keys, other.keys]), return_inverse=True)
        probabilities = np.zeros(len(keys), np.float32)
        np.maximum.at(probabilities, places, np.concatenate([self.probabilities, other.probabilities]))
        return Lexicon(keys, probabilities)

    def save(self, folder: Path) -> None:
        save_arrays(self, folder / LEXICON_FILE)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon | None":
        return load_arrays(cls, folder / LEXICON_FILE)


def learn_lexicon(batches: Iterable[tuple[np.ndarray, np.ndarray]]) -> Lexicon:
    """Learns from batches of source and target ids, padded with -1. The end token serves as the model's null word."""
    meetings, seen = [], 0
    for sources, targets in batches:
        real = (sources >= 0)[:, :, None] & (targets >= 0)[:, None, :]
        pairs = (sources[:, :, None] << _TARGET_BITS | targets[:, None, :])[real]
        numbers = seen + np.cumsum(sources >= 0).reshape(*sources.shape, 1)
        # Packing the source token's position into the low bits lets a plain sort replace the slower argsort.
        meetings.append((pairs << _PLACE_BITS | np.broadcast_to(numbers, real.shape)[real]).view(np.uint64))
        seen = numbers.max()
    ordered = np.concatenate(meetings)
    del meetings
    ordered.sort()
    place = (ordered & (1 << _PLACE_BITS) - 1).view(np.int64)
    ordered >>= _PLACE_BITS
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    keys, repeats = ordered[starts].view(np.int64), np.diff(starts, append=len(ordered))
    del ordered
    probabilities = np.ones(len(keys))
    target = Lexicon(keys, probabilities).targets
    for _ in range(_ROUNDS):
        totals = np.bincount(place, probabilities.repeat(repeats))
        counts = probabilities * np.add.reduceat((1 / totals.clip(1e-30))[place], starts)
        # Add-one smoothing, or a token that was seen once would seem a certain translation of its whole sentence.
        probabilities = counts / (np.bincount(target, counts)[target] + 1)
    kept = probabilities >= min(_LEAST_KEPT, probabilities.max())
    return Lexicon(keys[kept], probabilities[kept].astype(np.float32))
