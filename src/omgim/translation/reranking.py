"""Choosing among a beam's hypotheses by how much of the source each one accounts for.

A small model's commonest mistake is to leave a word out, and its own score does not mind that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from omgim.alignment.lexicon import Lexicon
from omgim.translation.engines.engine import AroundEngine, Batch, Engine, Hypothesis, Search, in_order, stream

_WEIGHT = 0.35  # of the coverage, which is added to the mean log-probability
FLOOR = 0.001
COPY_SHARE = 0.02  # discounts a copied token, or untranslated words would have the best coverage


class Reranker(AroundEngine):
    """Reorders each beam by coverage, and gives each hypothesis its beam. Without a lexicon, the order is kept."""

    def __init__(self, engine: Engine, lexicon: Lexicon | None) -> None:
        super().__init__(engine)
        self._lexicon = lexicon

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        return in_order(self.stream(sources, search))

    def stream(self, sources: Sequence[str], search: Search) -> Iterator[Batch]:
        beams = max(search.num_beams, search.n_best)
        for batch in stream(self._engine, sources, replace(search, n_best=beams)):
            yield self._reranked(sources, batch, search.n_best) if beams > 1 else batch

    def _reranked(self, sources: Sequence[str], batch: Batch, n_best: int) -> Batch:
        if self._lexicon:
            encoded = zip(batch, self.encode([sources[index] for index in batch]), strict=True)
            batch = {index: _ranked(self._lexicon, ids, batch[index]) for index, ids in encoded}
        return {index: [replace(one, beam=beam) for one in beam[:n_best]] for index, beam in batch.items()}


def _ranked(lexicon: Lexicon, source: list[int], beam: list[Hypothesis]) -> list[Hypothesis]:
    if beam[0].retrieved:  # the retrieval search has already ranked them, with its neighbours
        return beam
    columns: dict[int, int] = {}  # the hypotheses share most of their tokens, so each is looked up once
    places = [columns.setdefault(token, len(columns)) for one in beam for token in (*one.tokens, source[-1])]
    starts = list(accumulate((len(one.tokens) + 1 for one in beam[:-1]), initial=0))
    sources, targets = np.array(source)[:, None], np.array(list(columns))
    table = lexicon.look_up(sources, targets) * np.where(sources == targets, COPY_SHARE, 1)
    # For each source token and hypothesis, the target token that explains it best.
    coverage = np.log(FLOOR + np.maximum.reduceat(table[:, places], starts, axis=1)).mean(0)
    scores = np.array([hypothesis.score for hypothesis in beam]) + _WEIGHT * coverage
    return [beam[index] for index in np.argsort(-scores, kind="stable")]
