"""Which target tokens go with the words of one sentence: by its neighbours, and by the model's lexicon."""

from typing import Any

import numpy as np

from omgim.alignment.lexicon import Lexicon
from omgim.translation.reranking import COPY_SHARE, FLOOR
from omgim.translation.retrieval.features import ORIGINS
from omgim.translation.retrieval.keys import Source

_TABLES = [f"{kind}_{origin}" for kind in ("usual", "aligned") for origin in ORIGINS]


class Associations:
    """Statistics over the neighbours, of how strongly each target token goes with each term of the source.

    The tables have a row for each token of a neighbour, a last row for all other tokens, and a column for each term.
    """

    def __init__(
        self,
        source: Source,
        values: np.ndarray,
        owners: np.ndarray,
        attention: np.ndarray,
        has_term: np.ndarray,
        origins: np.ndarray,
        end: int,
    ) -> None:
        """`values`, `owners` and `attention` have a row for each key, and the next two for each pair."""
        self._vocabulary, places = np.unique(values, return_inverse=True)
        has_token = np.zeros((len(self._vocabulary) + 1, len(origins)), np.float32)
        has_token[places, owners] = 1
        by_origin = has_term * (origins == np.arange(len(ORIGINS))[:, None])[:, :, None]
        counts, together = by_origin.sum(1, keepdims=True), has_token @ by_origin
        aligned = np.zeros_like(together)
        np.add.at(aligned, (origins[owners], places), attention)
        # For each origin, two shares of the pairs that have a term: those that also have the token, and those in which
        # the model attended to the term while writing the token.
        self._tables = np.concatenate([together, aligned]) / (np.tile(counts, (2, 1, 1)) + 0.5)
        self._known = (counts / (counts + 0.5))[:, 0].T
        dice = 2 * together.sum(0) / (counts.sum(0) + has_token.sum(1, keepdims=True) + 0.5)
        strength = dice * aligned.sum(0)
        self.ties = dice * strength / (strength.max(0) + 1e-6)  # from 0 to 1: how surely the token translates it
        self.ties[self.places(np.array(end))] = 0
        self._strongest, is_copy = self.ties.max(0), np.isin(self._vocabulary, source.ids)
        translated, copied = (self.ties[:-1][rows].max(0, initial=0) for rows in (~is_copy, is_copy))
        self.is_translated = translated - copied  # for each term, from -1 to 1

    def places(self, tokens: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self._vocabulary, tokens)
        return np.where(self._vocabulary.take(places, mode="clip") == tokens, places, -1)

    def features(
        self, places: np.ndarray, before: np.ndarray, attention: np.ndarray, rarities: np.ndarray
    ) -> dict[str, Any]:
        """A term counts as unmet until the hypothesis has a token that is tied to it."""
        unmet, ties = (self._strongest - self.ties[self.places(before)].sum(1)).clip(0), self.ties[places]
        return {
            "fresh": (ties * unmet[:, None]).max(-1),
            "tie": ties.max(-1),
            "unmet": unmet @ rarities[:, None] / rarities.sum(),
            "most_unmet": (unmet * rarities).max(1, keepdims=True),
            **dict(zip(_TABLES, (self._tables[:, places] @ attention[:, :, None])[..., 0], strict=True)),
            **{f"known_{origin}": attention @ self._known[:, [column]] for column, origin in enumerate(ORIGINS)},
        }


class Explanations:
    """From 0 to 1, how well each token of the vocabulary accounts for each token of the source."""

    def __init__(self, lexicon: Lexicon, source: list[int], vocabulary: int) -> None:
        self.table = np.zeros((vocabulary + 1, len(source)), np.float32)  # the last row is for no token
        for column, token in enumerate(source[:-1]):
            targets, probabilities = lexicon.entries_of(token)
            shares = np.where(targets == token, COPY_SHARE, 1) * (targets < vocabulary)
            self.table[targets.clip(max=vocabulary), column] = on_log_scale(probabilities * shares)
        self._best = self.table.max(0)

    def features(
        self, tokens: np.ndarray, before: np.ndarray, attention: np.ndarray, tied: np.ndarray
    ) -> dict[str, Any]:
        """How much more of the source each token would account for, and how much is still open.

        `tied` is what the tokens before account for by the neighbours. Where the lexicon disagrees, they spell a term
        that is new to the model, which will want to write its usual word as well.
        """
        explains, covered = self.table[tokens], self.table[before].max(1)
        uncovered = self._best - covered
        by_new_term = tied * uncovered
        return {
            "has_lexicon": 1,
            "covers": np.maximum(explains - covered[:, None], 0).sum(-1),
            "explains": explains.max(-1),
            "explains_attended": (explains @ attention[:, :, None])[..., 0],
            "uncovered": uncovered.mean(1, keepdims=True),
            "most_uncovered": uncovered.max(1, keepdims=True),
            "says_again": (explains * by_new_term[:, None]).max(-1),
            "after_new_term": by_new_term.max(1, keepdims=True),
        }


def on_log_scale(probabilities: np.ndarray) -> np.ndarray:
    return np.log1p(probabilities / FLOOR) / np.log1p(1 / FLOOR)
