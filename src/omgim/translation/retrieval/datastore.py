"""One sentence's neighbours: which tokens they propose at a step of the search, and what speaks for each."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from omgim.alignment.lexicon import Lexicon
from omgim.memory.library import Found, Neighbour
from omgim.translation.reranking import COPY_SHARE, FLOOR
from omgim.translation.retrieval.keys import HISTORY, Keys, Source, vectors_of
from omgim.translation.retrieval.network import States

NEAREST_KEYS = 24
MODEL_TOKENS = 8
_NEARNESS = np.array([1.3, 0.7], np.float32)  # of the likeness of each kind of vector
_ORIGINS = ("approved", "project", "background")
_BONUS = np.array([0.2, 0.12, 0.0], np.float32)  # by origin
_TEMPERATURE = 0.15

# What is known of a candidate: as a key, as a token, and of the step that it is proposed at.
PAIR_FEATURES = ("approved", "project", "recall", "precision", "bigrams", "same")
KEY_FEATURES = (
    *("is_key", "last", "context", "behind", "history1", "history2", "history3", "same_word", "done_word"),
    *PAIR_FEATURES,
    *("shared_word", "foreign_word", "expected", "copied_there", "inside", "rank"),
)
LEXICON_FEATURES = ("has_lexicon", "covers", "explains", "explains_attended", "uncovered", "most_uncovered")
TOKEN_FEATURES = (
    *("probability", "log_probability", "votes", "best_key", "count", "written", "ends", "copied", "fresh", "tie"),
    *(f"{kind}_{origin}" for kind in ("usual", "aligned") for origin in _ORIGINS),
    *("follows", "follows_own"),
    *("copies_start", "copies_on", "copies_middle", "breaks_off", "copies_known", "repeats", "is_stray"),
    *LEXICON_FEATURES,
)
STEP_FEATURES = (
    *("confidence", "nearest", "first", "left", "most_left", "unmet", "most_unmet", "rarity", "length", "words"),
    *("surprise", "word_goes_on", "own_word_goes_on"),
    *(f"known_{origin}" for origin in _ORIGINS),
)
FEATURES = (*KEY_FEATURES, *TOKEN_FEATURES, *STEP_FEATURES)


class Candidates(NamedTuple):
    """For each row, the nearest keys and then the model's likeliest tokens."""

    tokens: np.ndarray
    features: np.ndarray  # (rows, candidates, FEATURES)
    start: np.ndarray  # 0 for a key, and the log-probability of a token of the model's
    rest: np.ndarray  # for each row, the log-probability of all the model's other tokens
    owners: np.ndarray  # the neighbour that each key is from


class Datastore:
    def __init__(
        self, source: Source, found: Found, keys: Sequence[Keys | None], end: int, explains: np.ndarray | None
    ) -> None:
        kept = [index for index, own in enumerate(keys) if own]
        pairs = [own for own in keys if own]
        self.source, self._end = source, end
        self.neighbours: list[Neighbour] = [found.neighbours[index] for index in kept]
        if not pairs:
            return
        self._explains, self._explicable = explains, 0 if explains is None else explains.max(0)
        self._rarities = (found.rarities / 10).astype(np.float32)
        self._owners = np.repeat(np.arange(len(pairs)), [len(own.values) for own in pairs])
        self._values = np.concatenate([own.values for own in pairs])
        self._before = np.concatenate([own.before for own in pairs])
        self._vectors = np.concatenate([own.vectors for own in pairs], 1).swapaxes(1, 2)
        shared = [(own.source.terms[:, None] == source.terms).astype(np.float32) for own in pairs]
        self._attention = np.concatenate([own.attention @ match for own, match in zip(pairs, shared, strict=True)])
        origins = np.array([_ORIGINS.index(neighbour.origin) for neighbour in self.neighbours])
        overlaps = np.array([found.overlaps[index] for index in kept], np.float32)
        bigrams = set(pairwise([0, *source.wording, 0]))
        order = [len(bigrams.intersection(pairwise([0, *own.source.wording, 0]))) / len(bigrams) for own in pairs]
        same = [own.source.wording == source.wording for own in pairs]
        by_pair = np.column_stack([origins == 0, origins == 1, overlaps, order, same])
        on_shared = self._attention.sum(1)
        self._facts = np.column_stack(
            [
                by_pair[self._owners],
                on_shared,
                np.concatenate([own.attention.sum(1) for own in pairs]) - on_shared,
                np.concatenate([own.expected for own in pairs]),
                np.concatenate([(own.values[:, None] == own.source.ids).any(1) for own in pairs]),
                np.concatenate([own.is_inside for own in pairs]),
            ]
        ).astype(np.float32)
        self._bonus = (_BONUS[origins] + 0.2 * overlaps.prod(1))[self._owners]
        self._is_own = (origins < 2)[self._owners]
        self._associate(np.array([match.any(0) for match in shared], np.float32), origins)

    def _associate(self, has_term: np.ndarray, origins: np.ndarray) -> None:
        """Which tokens go with each word of the sentence, by the pairs that have it. The last row is for others."""
        self._vocabulary, places = np.unique(self._values, return_inverse=True)
        has_token = np.zeros((len(self._vocabulary) + 1, len(origins)), np.float32)
        has_token[places, self._owners] = 1
        by_origin = has_term * (origins == np.arange(len(_ORIGINS))[:, None])[:, :, None]
        counts, together = by_origin.sum(1, keepdims=True), has_token @ by_origin
        aligned = np.zeros_like(together)
        np.add.at(aligned, (origins[self._owners], places), self._attention)
        self._tables = np.concatenate([together, aligned]) / (np.tile(counts, (2, 1, 1)) + 0.5)
        self._known = (counts / (counts + 0.5))[:, 0].T
        dice = 2 * together.sum(0) / (counts.sum(0) + has_token.sum(1, keepdims=True) + 0.5)
        strength = dice * aligned.sum(0)
        self._ties = dice * strength / (strength.max(0) + 1e-6)
        self._ties[self._place(np.array(self._end))] = 0
        self._is_tied = self._ties.max(0)
        is_copied = np.isin(self._vocabulary, self.source.ids)
        self._is_translated = self._ties[:-1][~is_copied].max(0, initial=0) - self._ties[:-1][is_copied].max(
            0, initial=0
        )
        # How much of the attention lay on words that the sentence lacks, wherever a neighbour wrote the token.
        foreign = np.bincount(places, self._facts[:, len(PAIR_FEATURES) + 1]) / np.bincount(places)
        self._is_stray = np.append(foreign, 0)

    def coverage(self, tokens: list[int]) -> float:
        """From 0 to 1: how well the tokens account for the source, by the lexicon or by the neighbours."""
        local = self._ties[self._place(np.array([*tokens, self._end]))].max(0) @ self.source.belonging.T
        covered = _on_log_scale(local**2)
        return float(
            np.mean(covered if self._explains is None else np.maximum(covered, self._explains[[*tokens, -1]].max(0)))
        )

    def _copying(self, tokens: np.ndarray, last: np.ndarray) -> tuple[np.ndarray, ...]:
        """Whether each token starts to copy a word of the source, goes on, starts in its middle, or stops there."""
        ids, words = np.array(self.source.ids), self.source.words
        is_later = (words >= 0) & (words == np.roll(words, 1))
        same, is_due = tokens[:, :, None] == ids, is_later & (last == np.roll(ids, 1))
        starts, goes_on = same & (words >= 0) & ~is_later, (same & is_due[:, None]).any(-1)
        return (
            starts.any(-1),
            goes_on,
            (same & is_later).any(-1) & ~goes_on,
            is_due.any(-1, keepdims=True) & ~goes_on,
            (starts * (self.source.belonging @ self._is_translated)).max(-1),
        )

    def _covering(self, tokens: np.ndarray, before: np.ndarray, attention: np.ndarray) -> tuple[Any, ...]:
        """By the model's lexicon, how much of the source each token would account for, and how much is still open."""
        if self._explains is None:
            return (0,) * len(LEXICON_FEATURES)
        explains, covered = self._explains[tokens], self._explains[before].max(1)
        uncovered = self._explicable - covered
        return (
            1,
            np.maximum(explains - covered[:, None], 0).sum(-1),
            explains.max(-1),
            (explains @ attention[:, :, None])[..., 0],
            uncovered.mean(1, keepdims=True),
            uncovered.max(1, keepdims=True),
        )

    def _place(self, tokens: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self._vocabulary, tokens)
        return np.where(self._vocabulary.take(places, mode="clip") == tokens, places, -1)

    def candidates(
        self,
        states: States,
        model: np.ndarray,
        before: np.ndarray,
        attended: np.ndarray,
        surprise: np.ndarray,
        width: int = MODEL_TOKENS,
    ) -> Candidates:
        """`model` has its log-probabilities, and `attended` sums the attention that each term has had so far.

        `surprise` is how unlikely the model found the last token. After an unlikely one, it has lost its way.
        """
        rows, attention = np.arange(len(model))[:, None], self.source.attention_by_term(states)
        if not self.neighbours:
            tokens = _best(model, width)
            nothing = np.zeros((*tokens.shape, len(FEATURES)), np.float32)
            return Candidates(tokens, nothing, model[rows, tokens], _rest(model[rows, tokens]), tokens[:, :0])
        likeness = vectors_of(states) @ self._vectors
        same_word, follows = attention @ self._attention.T, before[:, :1] == self._before[:, 0]
        nearness = np.einsum("k,kij->ij", _NEARNESS, likeness) + 0.5 * same_word + 0.25 * follows + self._bonus
        keys, likeliest = _best(nearness, NEAREST_KEYS), _best(model, width)
        tokens, count = np.concatenate([self._values[keys], likeliest], 1), keys.shape[1]
        near, logs = nearness[rows, keys], model[rows, tokens]
        done = np.minimum(attended, 1)

        features = np.zeros((len(FEATURES), *tokens.shape), np.float32)
        history = np.cumprod(before[:, None, :HISTORY] == self._before[keys], -1)
        as_keys = (
            1,
            *likeness[:, rows, keys],
            near - near[:, :1],
            *history.transpose(2, 0, 1),
            same_word[rows, keys],
            (self._attention[keys] @ done[:, :, None])[..., 0],
            *self._facts[keys].transpose(2, 0, 1),
            1 / np.arange(1, count + 1),
        )
        for place, feature in enumerate(as_keys):
            features[place, :, :count] = feature

        agrees = (tokens[:, :, None] == tokens[:, None, :count]).astype(np.float32)
        votes = np.exp((near - near[:, :1]) / _TEMPERATURE)
        places = self._place(tokens)
        unmet = (self._is_tied - self._ties[self._place(before)].sum(1)).clip(0)
        left, ties = (1 - done) * self._rarities, self._ties[places]
        follows = follows[rows, keys].astype(np.float32)
        sums = agrees @ np.stack([votes, np.ones_like(votes), follows, follows * self._is_own[keys]], -1)
        known, goes_on = attention @ self._known, follows * self._facts[keys, -1]
        others = (
            np.exp(logs),
            logs.clip(-15) / 5,
            sums[..., 0] / votes.sum(1, keepdims=True),
            (agrees * near[:, None]).max(-1),
            np.log1p(sums[..., 1]),
            (tokens[:, :, None] == before[:, None]).any(-1),
            tokens == self._end,
            (tokens[:, :, None] == self.source.ids[:-1]).any(-1),
            (ties * unmet[:, None]).max(-1),
            ties.max(-1),
            *(self._tables[:, places] @ attention[:, :, None])[..., 0],
            np.log1p(sums[..., 2]),
            np.log1p(sums[..., 3]),
            *self._copying(tokens, before[:, :1]),
            ((tokens[:, :, None] == before[:, None, :-1]) & (before[:, 1:] == before[:, :1])[:, None]).any(-1),
            self._is_stray[places],
            *self._covering(tokens, before, states.attention),
            np.exp(logs[:, count : count + 1]),
            near[:, :1],
            before[:, :1] < 0,
            left.sum(1, keepdims=True) / self._rarities.sum(),
            left.max(1, keepdims=True),
            unmet @ self._rarities[:, None] / self._rarities.sum(),
            (unmet * self._rarities).max(1, keepdims=True),
            attention @ self._rarities[:, None],
            np.minimum((before >= 0).sum(1, keepdims=True) / len(self.source.ids), 2),
            np.log(len(self.source.wording)) / 2,
            surprise[:, None].clip(0, 15) / 5,
            (goes_on * votes).sum(1, keepdims=True) / votes.sum(1, keepdims=True),
            (goes_on * self._is_own[keys] * history.sum(-1) * same_word[rows, keys]).max(1, keepdims=True),
            *known.T[:, :, None],
        )
        for place, feature in enumerate(others, len(KEY_FEATURES)):
            features[place] = feature

        start = np.where(np.arange(tokens.shape[1]) < count, np.float32(0), logs)
        return Candidates(tokens, features.transpose(1, 2, 0), start, _rest(logs[:, count:]), self._owners[keys])


def explanations(lexicon: Lexicon, source: list[int], vocabulary: int) -> np.ndarray:
    """(vocabulary + 1, source tokens), from 0 to 1: how well a target token accounts for each. The last row is 0."""
    table = np.zeros((vocabulary + 1, len(source)), np.float32)
    for column, token in enumerate(source[:-1]):
        targets, probabilities = lexicon.entries_of(token)
        shares = np.where(targets == token, COPY_SHARE, 1) * (targets < vocabulary)
        table[targets.clip(max=vocabulary), column] = _on_log_scale(probabilities * shares)
    return table


def _on_log_scale(probabilities: np.ndarray) -> np.ndarray:
    return np.log1p(probabilities / FLOOR) / np.log1p(1 / FLOOR)


def _rest(logs: np.ndarray) -> np.ndarray:
    return np.log((1 - np.exp(logs).sum(1)).clip(1e-6))


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """For each row the columns with the highest scores, the best first."""
    rows = np.arange(len(scores))[:, None]
    columns = np.argpartition(scores, -min(count, scores.shape[1]))[:, -count:]
    return columns[rows, np.argsort(-scores[rows, columns], kind="stable")]
