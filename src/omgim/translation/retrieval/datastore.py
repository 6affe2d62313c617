"""One sentence's neighbours: the tokens that they propose at each step of the search, and the features of each."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from omgim.memory.library import Found, Neighbour
from omgim.translation.retrieval.associations import Associations, Explanations, on_log_scale
from omgim.translation.retrieval.features import FEATURES, ORIGINS
from omgim.translation.retrieval.keys import HISTORY, Keys, Source, vectors_of
from omgim.translation.retrieval.network import States

NEAREST_KEYS = 24
MODEL_TOKENS = 8
# The weights of a key's nearness, which is used only to choose the candidates and to weigh their votes.
_LAST, _CONTEXT, _SAME_WORD, _FOLLOWS, _OVERLAP = 1.3, 0.7, 0.5, 0.25, 0.2
_BY_ORIGIN = np.array([0.2, 0.12, 0.0], np.float32)
_TEMPERATURE = 0.15
_PLACES = {name: place for place, name in enumerate(FEATURES)}


class Candidates(NamedTuple):
    """For each row, the nearest keys and then the model's likeliest tokens."""

    tokens: np.ndarray
    features: np.ndarray  # (rows, candidates, FEATURES)
    start: np.ndarray  # 0 for a key, and the log-probability of a token of the model's
    rest: np.ndarray  # for each row, the log-probability of all the model's other tokens
    owners: np.ndarray  # the neighbour that each key is from


class Datastore:
    """`keys` has an entry for each of `found.neighbours`. It is None for a pair that is too long for the model."""

    def __init__(
        self, source: Source, found: Found, keys: Sequence[Keys | None], end: int, explanations: Explanations | None
    ) -> None:
        kept, pairs = [index for index, own in enumerate(keys) if own], [own for own in keys if own]
        self.source, self._end, self._explanations = source, end, explanations
        self.neighbours: list[Neighbour] = [found.neighbours[index] for index in kept]
        if not pairs:
            return
        self._rarities = (found.rarities / 10).astype(np.float32)
        self._owners = owners = np.repeat(np.arange(len(pairs)), [len(own.values) for own in pairs])
        self._values = np.concatenate([own.values for own in pairs])
        self._before = np.concatenate([own.before for own in pairs])
        self._vectors = np.concatenate([own.vectors for own in pairs], 1).swapaxes(1, 2)
        shared = [(own.source.terms[:, None] == source.terms).astype(np.float32) for own in pairs]
        self._attention = np.concatenate([own.attention @ match for own, match in zip(pairs, shared, strict=True)])
        origins = np.array([ORIGINS.index(neighbour.origin) for neighbour in self.neighbours])
        overlaps = np.array([found.overlaps[index] for index in kept], np.float32)
        self._facts = self._facts_of(pairs, origins, overlaps)
        self._bonus = (_BY_ORIGIN[origins] + _OVERLAP * overlaps.prod(1))[owners]
        self._is_own = (origins != ORIGINS.index("background"))[owners]
        has_term = np.array([match.any(0) for match in shared], np.float32)
        self._associations = Associations(source, self._values, owners, self._attention, has_term, origins, end)
        places = self._associations.places(self._values)
        self._is_stray = np.append(np.bincount(places, self._facts["foreign_word"]) / np.bincount(places), 0)

    def _facts_of(self, pairs: Sequence[Keys], origins: np.ndarray, overlaps: np.ndarray) -> dict[str, np.ndarray]:
        """The features of each key that are the same at every step."""
        wording, on_shared = self.source.wording, self._attention.sum(1)
        bigrams = set(pairwise([0, *wording, 0]))
        of_pairs = {
            "approved": origins == ORIGINS.index("approved"),
            "project": origins == ORIGINS.index("project"),
            "recall": overlaps[:, 0],
            "precision": overlaps[:, 1],
            "bigrams": [len(bigrams & set(pairwise([0, *own.source.wording, 0]))) / len(bigrams) for own in pairs],
            "same": [own.source.wording == wording for own in pairs],
        }
        return {name: np.asarray(values, np.float32)[self._owners] for name, values in of_pairs.items()} | {
            "shared_word": on_shared,  # the model's attention to words that the sentence has too
            "foreign_word": np.concatenate([own.attention.sum(1) for own in pairs]) - on_shared,
            "expected": np.concatenate([own.expected for own in pairs]),
            "copied_there": np.concatenate([(own.values[:, None] == own.source.ids).any(1) for own in pairs]),
            "inside": np.concatenate([own.is_inside for own in pairs]),
            "particle": np.concatenate([own.is_particle for own in pairs]),
        }

    def _tied(self, tokens: np.ndarray) -> np.ndarray:
        """For each source token, how surely one of these tokens, along their last axis, translates its word."""
        return self._associations.ties[self._associations.places(tokens)].max(-2) @ self.source.belonging.T

    def coverage(self, tokens: list[int]) -> float:
        """From 0 to 1: how well the tokens account for the source, by the neighbours or by the lexicon."""
        covered = on_log_scale(self._tied(np.array([*tokens, self._end])) ** 2)
        if self._explanations:
            covered = np.maximum(covered, self._explanations.table[[*tokens, -1]].max(0))
        return float(covered.mean())

    def candidates(
        self,
        states: States,
        model: np.ndarray,
        before: np.ndarray,
        attended: np.ndarray,
        surprise: np.ndarray,
        width: int = MODEL_TOKENS,
    ) -> Candidates:
        """The candidate tokens for one step. Each argument has a row for each hypothesis.

        `model` holds the log-probabilities, `before` the tokens so far with the last first, and `attended` the total
        attention that each term has had. `surprise` is how unlikely the model found the last token: after an unlikely
        one, its own predictions are less reliable.
        """
        rows, likeliest = np.arange(len(model))[:, None], _best(model, width)
        rest = np.log((1 - np.exp(model[rows, likeliest]).sum(1)).clip(1e-6))
        if not self.neighbours:
            nothing = np.zeros((*likeliest.shape, len(FEATURES)), np.float32)
            return Candidates(likeliest, nothing, model[rows, likeliest], rest, likeliest[:, :0])
        attention, done = self.source.attention_by_term(states), np.minimum(attended, 1)
        keys, near, of_keys = self._nearest(states, attention, before, done)
        tokens, count = np.concatenate([self._values[keys], likeliest], 1), keys.shape[1]
        logs, places, left = model[rows, tokens], self._associations.places(tokens), (1 - done) * self._rarities
        others = {
            "probability": np.exp(logs),
            "log_probability": logs.clip(-15) / 5,
            "confidence": np.exp(logs[:, count : count + 1]),
            "surprise": surprise[:, None].clip(0, 15) / 5,
            "ends": tokens == self._end,
            "written": (tokens[:, :, None] == before[:, None]).any(-1),
            "repeats": ((tokens[:, :, None] == before[:, None, :-1]) & (before[:, 1:] == before[:, :1])[:, None]).any(
                -1
            ),
            "is_stray": self._is_stray[places],  # the neighbours wrote it for words that the sentence lacks
            "first": before[:, :1] < 0,
            "length": np.minimum((before >= 0).sum(1, keepdims=True) / len(self.source.ids), 2),
            "words": np.log(len(self.source.wording)) / 2,
            "rarity": attention @ self._rarities[:, None],
            "left": left.sum(1, keepdims=True) / self._rarities.sum(),
            "most_left": left.max(1, keepdims=True),
            **self._voting(tokens, near, self._is_own[keys], of_keys),
            **self._copying(tokens, before[:, :1]),
            **self._associations.features(places, before, attention, self._rarities),
        }
        if self._explanations:
            others |= self._explanations.features(tokens, before, states.attention, self._tied(before))
        features = np.zeros((len(FEATURES), *tokens.shape), np.float32)
        for name, feature in of_keys.items():
            features[_PLACES[name], :, :count] = feature
        for name, feature in others.items():
            features[_PLACES[name]] = feature
        start = np.where(np.arange(tokens.shape[1]) < count, np.float32(0), logs)
        return Candidates(tokens, features.transpose(1, 2, 0), start, rest, self._owners[keys])

    def _nearest(
        self, states: States, attention: np.ndarray, before: np.ndarray, done: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
        """For each row the nearest keys, their nearness, and their features."""
        last, context = vectors_of(states) @ self._vectors
        same_word, follows = attention @ self._attention.T, before[:, :1] == self._before[:, 0]
        nearness = _LAST * last + _CONTEXT * context + _SAME_WORD * same_word + _FOLLOWS * follows + self._bonus
        rows, keys = np.arange(len(before))[:, None], _best(nearness, NEAREST_KEYS)
        near, history = nearness[rows, keys], np.cumprod(before[:, None, :HISTORY] == self._before[keys], -1)
        features = {
            "is_key": 1,
            "last": last[rows, keys],
            "context": context[rows, keys],
            "same_word": same_word[rows, keys],  # the model looks at the same word here as it did there
            "done_word": (self._attention[keys] @ done[:, :, None])[..., 0],
            "behind": near - near[:, :1],
            "rank": 1 / np.arange(1, keys.shape[1] + 1),
            **{f"history{length + 1}": history[..., length] for length in range(HISTORY)},
            **{name: values[keys] for name, values in self._facts.items()},
        }
        return keys, near, features

    @staticmethod
    def _voting(tokens: np.ndarray, near: np.ndarray, is_own: np.ndarray, of_keys: dict[str, Any]) -> dict[str, Any]:
        """The keys' combined votes for each token, and whether the keys are in the middle of a word."""
        agrees = (tokens[:, :, None] == tokens[:, None, : near.shape[1]]).astype(np.float32)
        votes, follows = np.exp(of_keys["behind"] / _TEMPERATURE), of_keys["history1"]
        votes /= votes.sum(1, keepdims=True)
        sums = agrees @ np.stack([votes, np.ones_like(votes), follows, follows * is_own], -1)
        goes_on, history = follows * of_keys["inside"], sum(of_keys[f"history{n + 1}"] for n in range(HISTORY))
        return {
            "votes": sums[..., 0],
            "count": np.log1p(sums[..., 1]),
            "follows": np.log1p(sums[..., 2]),
            "follows_own": np.log1p(sums[..., 3]),
            "best_key": (agrees * near[:, None]).max(-1),
            "nearest": near[:, :1],
            "word_goes_on": (goes_on * votes).sum(1, keepdims=True),
            "own_word_goes_on": (goes_on * is_own * history * of_keys["same_word"]).max(1, keepdims=True),
        }

    def _copying(self, tokens: np.ndarray, last: np.ndarray) -> dict[str, Any]:
        """Whether each token starts to copy a word of the source, goes on, starts in its middle, or stops there."""
        ids, words = np.array(self.source.ids), self.source.words
        is_later = (words >= 0) & (words == np.roll(words, 1))
        same, is_due = tokens[:, :, None] == ids, is_later & (last == np.roll(ids, 1))
        starts, goes_on = same & (words >= 0) & ~is_later, (same & is_due[:, None]).any(-1)
        return {
            "copied": same[..., :-1].any(-1),
            "copies_start": starts.any(-1),
            "copies_on": goes_on,
            "copies_middle": (same & is_later).any(-1) & ~goes_on,
            "breaks_off": is_due.any(-1, keepdims=True) & ~goes_on,
            "copies_known": (starts * (self.source.belonging @ self._associations.is_translated)).max(-1),
        }


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """For each row the columns with the highest scores, the best first."""
    rows = np.arange(len(scores))[:, None]
    columns = np.argpartition(scores, -min(count, scores.shape[1]))[:, -count:]
    return columns[rows, np.argsort(-scores[rows, columns], kind="stable")]
