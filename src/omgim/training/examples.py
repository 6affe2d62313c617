"""Training pairs as token ids, raw and with their spans masked, in flat arrays."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from operator import le
from typing import Any

import numpy as np

from omgim.corpus.reading import TextPair
from omgim.models.measuring import MAX_POSITIONS, position_limit
from omgim.settings.config import LONGEST_SIDE, TrainConfig

_PAIRS_AT_ONCE = 2048
Masker = Callable[[str, str], TextPair | None]


def longest_sides(config: TrainConfig, model: Any) -> tuple[int, int]:
    """The most tokens in a source and in a target. `model` is None for a new one."""
    positions = position_limit(model) if model else config.max_position_embeddings or MAX_POSITIONS
    return min(config.max_source_length, positions), min(config.max_target_length, positions)


class Sequences:
    """Token sequences end to end: a million Python lists would take several times the memory."""

    def __init__(self, longest: int = LONGEST_SIDE) -> None:
        self._longest = longest
        self._ids, self._starts = array("i"), array("q", [0])

    def append(self, ids: Sequence[int]) -> None:
        self._ids.extend(ids)
        self._starts.append(len(self._ids))

    def token_counts(self, vocabulary: int) -> np.ndarray:
        return np.bincount(np.frombuffer(self._ids, np.intc), minlength=vocabulary)

    def stream(self, most: int) -> np.ndarray:
        """The ids end to end. Of too many, a stretch from each of a thousand parts."""
        ids = np.frombuffer(self._ids, np.intc)
        return ids if len(ids) <= most else np.concatenate([part[: most // 1000] for part in np.array_split(ids, 1000)])

    def lengths(self) -> np.ndarray:
        return np.diff(self._starts)

    def padded(self, rows: np.ndarray, filler: int, width: int = 0) -> np.ndarray:
        """(rows, width). Padding never goes past the longest side that is allowed, where positions may end."""
        ids, starts = np.frombuffer(self._ids, np.intc), np.frombuffer(self._starts, np.int64)
        first, end = starts[rows, None], starts[rows + 1, None]
        places = first + np.arange(max((end - first).max(), min(width, self._longest)))
        return np.where(places < end, ids[np.minimum(places, len(ids) - 1)], filler).astype(np.int64)


@dataclass(frozen=True)
class Examples:
    sources: Sequences
    targets: Sequences
    raw_rows: np.ndarray  # for each pair, its row in the two above
    masked_rows: np.ndarray  # and the row of its masked form, which is the same one if it has none
    too_long: list[int]  # which of the given pairs were left out

    def __len__(self) -> int:
        return len(self.raw_rows)

    @property
    def target_tokens(self) -> int:
        return int(self.targets.lengths()[self.raw_rows].sum())

    def repeating(self, counts: np.ndarray) -> "Examples":
        """With each pair so many times in a pass."""
        return replace(self, raw_rows=self.raw_rows.repeat(counts), masked_rows=self.masked_rows.repeat(counts))

    def padded_pairs(self, most_meetings: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The masked forms, padded with -1, and thinned evenly to so many pairs of a source and a target token."""
        rows = np.unique(self.masked_rows)
        meetings = (self.sources.lengths() * self.targets.lengths())[rows]
        if meetings.sum() > most_meetings:
            kept = np.linspace(0, len(rows) - 1, len(rows) * most_meetings // meetings.sum()).astype(int)
            rows, meetings = rows[kept], meetings[kept]
        for batch in np.split(rows[np.argsort(meetings, kind="stable")], range(512, len(rows), 512)):
            yield self.sources.padded(batch, -1), self.targets.padded(batch, -1)


def encode_pairs(
    pairs: Iterable[TextPair],
    tokenizer: Any,
    prefix: str = "",
    mask: Masker | None = None,
    longest: tuple[int, int] = (LONGEST_SIDE, LONGEST_SIDE),
) -> Examples:
    sources, targets = map(Sequences, longest)
    raw_rows, masked_rows, too_long = array("q"), array("q"), []
    numbered, rows = enumerate(pairs), 0
    while batch := list(islice(numbered, _PAIRS_AT_ONCE)):
        forms = [[pair, masked] if mask and (masked := mask(*pair)) else [pair] for _, pair in batch]
        texts = list(chain.from_iterable(forms))
        encoded = zip(
            _token_ids(tokenizer, [prefix + source for source, _ in texts], "text"),
            _token_ids(tokenizer, [target for _, target in texts], "text_target"),
            strict=True,
        )
        for (number, _), pair_forms in zip(batch, forms, strict=True):
            fitting = [ids for ids in islice(encoded, len(pair_forms)) if all(map(le, map(len, ids), longest))]
            if not fitting:
                too_long.append(number)
                continue
            for source, target in fitting:
                sources.append(source)
                targets.append(target)
            raw_rows.append(rows)
            rows += len(fitting)
            masked_rows.append(rows - 1)
    return Examples(sources, targets, np.array(raw_rows), np.array(masked_rows), too_long)


def _token_ids(tokenizer: Any, texts: list[str], side: str) -> list[list[int]]:
    # The backend skips the offsets and masks that the wrapper would work out, but knows only the source's tag.
    if getattr(tokenizer, "is_fast", False) and (side == "text" or not hasattr(tokenizer, "tgt_lang")):
        backend = tokenizer.backend_tokenizer
        backend.no_padding()  # it keeps what the wrapper's last call asked for
        backend.no_truncation()
        return [encoding.ids for encoding in backend.encode_batch_fast(texts)]
    return tokenizer(**{side: texts})["input_ids"]
