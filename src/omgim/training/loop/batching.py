"""An endless, seeded stream of length-sorted batches, which can be sharded and resumed at any point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice

import numpy as np
import torch
from torch import Tensor

from omgim.training.examples import Examples
from omgim.training.loop.loss import IGNORED_LABEL

# The widths that a batch may have, each about a tenth above the last.
_WIDTHS = np.unique(np.ceil(4 * 1.1 ** np.arange(100)).astype(int))


@dataclass(frozen=True)
class Batches:
    """Each update's pairs are chosen first and then dealt out, so they do not depend on how the work is divided.

    Batches come in a few dozen shapes. On a CPU, bf16 compiles and keeps a kernel for every matrix shape it meets,
    and with free shapes that took gigabytes and most of the time.
    """

    examples: Examples
    pad_id: int
    tokens: int  # on the target side of one batch, padding included
    sentences: int | None = None  # a fixed number a batch instead
    mask_share: float = 0.0
    seed: int = 0
    accumulation: int = 1
    processes: int = 1
    rank: int = 0
    skip: int = 0  # batches that this process has already trained on

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        parts = self.accumulation * self.processes
        updates = chain.from_iterable(map(self.epoch, count()))
        shares = ((rows, part) for rows in updates for part in range(self.rank, parts, self.processes))
        for rows, part in islice(shares, self.skip, None):
            # With fewer pairs than parts, a process still has to take its step: on a pair without labels.
            yield self.collate(rows[part::parts]) if part < len(rows) else self.collate(rows[:1], counted=False)

    @cached_property
    def _source_ratio(self) -> float:
        """How much wider than the target side the source side is laid out. Near 1, both share their kernels."""
        ratio = self.examples.sources.lengths().sum() / self.examples.targets.lengths().sum()
        return 1.0 if 0.93 < ratio < 1.07 else ratio

    @cached_property
    def _widths(self) -> np.ndarray:
        """For each row, the narrowest batch that holds it."""
        source, target = self.examples.sources.lengths(), self.examples.targets.lengths()
        return _WIDTHS[np.searchsorted(_WIDTHS, np.maximum(source / self._source_ratio, target))]

    def epoch(self, number: int) -> list[np.ndarray]:
        """The rows of each update in one pass over the pairs."""
        random, examples = np.random.default_rng([self.seed, number]), self.examples
        masked = random.random(len(examples)) < self.mask_share
        rows = random.permutation(np.where(masked, examples.masked_rows, examples.raw_rows))
        rows = rows[np.argsort(-self._widths[rows], kind="stable")]
        updates, start, parts = [], 0, self.accumulation * self.processes
        while start < len(rows):
            size = self.sentences * parts if self.sentences else self.tokens * parts // self._widths[rows[start]]
            size -= size % 2 if not self.sentences else 0  # so that both halves have one shape
            updates.append(rows[start : start + max(size, 1)])
            start += len(updates[-1])
        return [updates[index] for index in random.permutation(len(updates))]

    def updates_in(self, epochs: float) -> int:
        whole, part = divmod(epochs, 1)
        return sum(len(self.epoch(number)) for number in range(int(whole))) + math.ceil(
            part * len(self.epoch(int(whole)))
        )

    @property
    def epoch_tokens(self) -> float:
        """The target tokens in an average pass."""
        masked = self.examples.targets.lengths()[self.examples.masked_rows].sum()
        return float(self.mask_share * masked + (1 - self.mask_share) * self.examples.target_tokens)

    def collate(self, rows: np.ndarray, counted: bool = True) -> dict[str, Tensor]:
        width = self._widths[rows].max()
        source = torch.from_numpy(self.examples.sources.padded(rows, -1, math.ceil(width * self._source_ratio)))
        labels = torch.from_numpy(self.examples.targets.padded(rows, IGNORED_LABEL, width))
        return {
            "input_ids": source.where(source >= 0, self.pad_id),
            "attention_mask": (source >= 0).long(),
            "labels": labels if counted else torch.full_like(labels, IGNORED_LABEL),
        }
