"""How far to trust each candidate token: a small network that all models share, and a few offsets of a run's own."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from omgim.translation.retrieval.datastore import NEAREST_KEYS, Candidates
from omgim.translation.retrieval.features import FEATURES

SHARED_FILE = Path(__file__).with_name("trust.json")  # written by benchmarks/trust.py
# The features whose weights a run corrects. A few hundred validation pairs are enough for only so many.
FITTED = ("is_key", "project", "last", "same_word", "recall", "log_probability", "votes", "usual_project")
_PULL = 20.0  # the strength of the L2 penalty on the offsets
_ROUNDS = 8


@dataclass(frozen=True)
class Trust:
    layers: list[tuple[np.ndarray, np.ndarray]]
    offsets: np.ndarray  # a weight for each feature

    def with_offsets(self, offsets: Mapping[str, float]) -> "Trust":
        return replace(self, offsets=np.array([offsets.get(name, 0) for name in FEATURES], np.float32))

    def chances(self, candidates: Candidates) -> np.ndarray:
        """The probability of each candidate. The rest of a row's probability belongs to the model's other tokens."""
        return _softmax(self._scores(candidates) if candidates.owners.size else candidates.start, candidates.rest)[
            :, :-1
        ]

    def _scores(self, candidates: Candidates) -> np.ndarray:
        x = features = candidates.features.reshape(-1, len(FEATURES))
        for weights, bias in self.layers[:-1]:
            x = np.maximum(x @ weights + bias, 0)
        weights, bias = self.layers[-1]
        return candidates.start + (x @ weights[:, 0] + bias + features @ self.offsets).reshape(candidates.start.shape)

    def fit(self, forced: Sequence[tuple[Candidates, np.ndarray]]) -> dict[str, float]:
        """The offsets that make the references likeliest, given each position's candidates and right token."""
        if not (steps := [(own, right) for own, right in forced if own.owners.shape[1] == NEAREST_KEYS]):
            return {}
        columns = [FEATURES.index(name) for name in FITTED]
        scores = np.concatenate([self._scores(own) for own, _ in steps])
        rest = np.concatenate([own.rest for own, _ in steps])
        table = np.pad(np.concatenate([own.features[..., columns] for own, _ in steps]), ((0, 0), (0, 1), (0, 0)))
        is_right = np.concatenate([own.tokens == right[:, None] for own, right in steps])
        is_right = np.column_stack([is_right, ~is_right.any(1)])
        offsets = np.zeros(len(columns))
        for _ in range(_ROUNDS):  # EM: each round fixes the shares of the right candidates and takes a Newton step
            chances = _softmax(scores + table[:, :-1] @ offsets, rest)
            wanted = chances * is_right + 1e-30 * is_right
            slope = np.einsum("rc,rcf->f", wanted / wanted.sum(1, keepdims=True) - chances, table) - _PULL * offsets
            spread = (table - np.einsum("rc,rcf->rf", chances, table)[:, None]).reshape(-1, len(columns))
            curvature = (spread.T * chances.ravel()) @ spread + _PULL * np.eye(len(columns))
            offsets += np.linalg.solve(curvature, slope)
        return dict(zip(FITTED, offsets.round(4).tolist(), strict=True))


@cache
def shared_trust(path: Path = SHARED_FILE) -> Trust:
    stored = json.loads(path.read_bytes())
    layers = [(np.array(own["weights"], np.float32), np.array(own["bias"], np.float32)) for own in stored["layers"]]
    first = np.zeros((len(FEATURES), len(layers[0][1])), np.float32)
    first[[FEATURES.index(name) for name in stored["features"]]] = layers[0][0]
    return Trust([(first, layers[0][1]), *layers[1:]], np.zeros(len(FEATURES), np.float32))


def _softmax(scores: np.ndarray, rest: np.ndarray) -> np.ndarray:
    scores = np.column_stack([scores, rest])
    powers = np.exp(scores - scores.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)
