"""Ranking the hypotheses of a retrieval search. The usual reranker would penalise a term that its lexicon lacks."""

from collections.abc import Sequence

import numpy as np

from omgim.translation.retrieval.datastore import Datastore
from omgim.translation.retrieval.search import Ended

# Weights of the terms that are added to the mean log-probability, fitted for chrF on six projects' held-out strings.
_COVERAGE, _TOTAL, _AGREEMENT, _LENGTH = 1.0, 0.65, 0.7, 0.9
_SHARPNESS = 3  # of the weights in the agreement


def ranked(store: Datastore, ended: Sequence[Ended], texts: Sequence[str], length_penalty: float) -> list[int]:
    """The hypotheses' indexes, best first."""
    totals = np.array([one.total for one in ended])
    scores = totals / np.array([len(one.tokens) + 1 for one in ended]) ** length_penalty
    if store.neighbours and len(ended) > 1:
        letters = [text.replace(" ", "") for text in texts]
        scores = (
            scores
            + _COVERAGE * np.array([store.coverage(one.tokens) for one in ended])
            + _TOTAL * totals / len(store.source.ids)
            + _AGREEMENT * _agreement(letters, scores)
            + _LENGTH * np.log1p(list(map(len, letters)))
        )
    return np.argsort(-scores, kind="stable").tolist()


def _agreement(texts: Sequence[str], scores: np.ndarray) -> np.ndarray:
    """Minimum Bayes risk: roughly each text's expected chrF, if one of the texts is the reference."""
    grams = [{text[i : i + n] for n in range(1, 5) for i in range(len(text) - n + 1)} for text in texts]
    alike = np.array([[5 * len(own & other) / (len(own) + 4 * len(other) or 1) for other in grams] for own in grams])
    weights = np.exp(_SHARPNESS * (scores - scores.max()))
    return alike @ weights / weights.sum()
