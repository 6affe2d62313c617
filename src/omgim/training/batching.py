"""An endless, seeded stream of length-sorted batches, which can be sharded and resumed at any point."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count, islice

import numpy as np
import torch
from torch import Tensor

from omgim.training.examples import Examples
from omgim.training.loss import IGNORED_LABEL

_LENGTH_CLASS = 1.08  # targets within this ratio count as equally long


@dataclass(frozen=True)
class Batches:
    """Each update's pairs are chosen first and then dealt out, so they do not depend on how the work is divided."""

    examples: Examples
    pad_id: int
    tokens: int  # in one batch, padding included, as the mean of its two sides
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
            # With fewer pairs than parts, a process still has to take its step: on a pair that counts for nothing.
            yield self.collate(rows[part::parts]) if part < len(rows) else self.collate(rows[:1], counted=False)

    def epoch(self, number: int) -> list[np.ndarray]:
        """The rows of each update in one pass over the pairs."""
        random, examples = np.random.default_rng([self.seed, number]), self.examples
        masked = random.random(len(examples)) < self.mask_share
        rows = random.permutation(np.where(masked, examples.masked_rows, examples.raw_rows))
        source, target = examples.sources.lengths()[rows], examples.targets.lengths()[rows]
        length_class = np.unique(np.log(target) // np.log(_LENGTH_CLASS), return_inverse=True)[1]
        # Sources run up in one class and down in the next, so a batch that spans two is not padded for the jump.
        order = np.lexsort((np.where(length_class % 2, -source, source), length_class))
        updates = np.split(rows[order], self._cuts(source[order], target[order]))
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

    def _cuts(self, source: np.ndarray, target: np.ndarray) -> list[int]:
        parts = self.accumulation * self.processes
        if self.sentences:
            return list(range(self.sentences * parts, len(source), self.sentences * parts))
        budget, cuts = 2 * self.tokens * parts, [0]
        while (start := cuts[-1]) < len(source):
            window = slice(start, start + budget // (source[start] + target[start]) + 1)
            widths = np.maximum.accumulate(source[window]) + np.maximum.accumulate(target[window])
            cuts.append(start + max(1, int((widths * np.arange(1, len(widths) + 1) <= budget).sum())))
        return cuts[1:-1]

    def collate(self, rows: np.ndarray, counted: bool = True) -> dict[str, Tensor]:
        source = torch.from_numpy(self.examples.sources.padded(rows, -1))
        labels = torch.from_numpy(self.examples.targets.padded(rows, IGNORED_LABEL))
        return {
            "input_ids": source.where(source >= 0, self.pad_id),
            "attention_mask": (source >= 0).long(),
            "labels": labels if counted else torch.full_like(labels, IGNORED_LABEL),
        }
