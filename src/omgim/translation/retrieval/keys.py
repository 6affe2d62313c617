"""A retrieved pair as the model reads it: a key for each target position, whose value is the token there."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from omgim.text.particles import PARTICLE
from omgim.text.words import term_of, words_of
from omgim.translation.retrieval.network import Network, States, forced_states

if TYPE_CHECKING:  # importing the corpus readers would slow every start
    from omgim.corpus.reading import TextPair

HISTORY = 3  # how many tokens before a key are compared
_INSIDE = re.compile(r"[^\W\d_]|<0x")
_LONGEST = 160  # tokens of either side
_MOST_CACHED = 25_000_000  # numbers


@dataclass(frozen=True, slots=True)
class Source:
    ids: list[int]
    wording: list[int]  # the term of each word
    terms: np.ndarray  # the distinct ones
    belonging: np.ndarray  # (tokens, terms): 1 where a token is a piece of such a word
    words: np.ndarray  # for each token, the number of the word that it is a piece of, or -1

    @classmethod
    def of(cls, network: Network, text: str, ids: list[int]) -> Source:
        words = words_of(text)
        wording = list(map(term_of, words))
        owners = [number for number, word in enumerate(words) for _ in word]
        numbers, letters, done = np.full(len(ids), -1), "".join(words), 0
        prefix = next((row for row, (a, b) in enumerate(zip(ids, network.empty, strict=False)) if a != b), 0)
        for row, piece in enumerate(network.pieces(ids[prefix:]), prefix):
            piece = piece.lstrip(" ▁")
            # A letter that the tokenizer spells in bytes is stepped over.
            if piece.isalpha() and (found := letters.find(piece, done, done + len(piece) + 3)) >= 0:
                numbers[row], done = owners[found], found + len(piece)
        terms = np.array(list(dict.fromkeys(wording)), np.int64)
        belonging = np.array([*wording, -1])[numbers, None] == terms
        return cls(ids, wording, terms, belonging.astype(np.float32), numbers)

    def attention_by_term(self, states: States) -> np.ndarray:
        """The attention to each term, renormalised, since much of it goes to the end token and to punctuation."""
        attention = states.attention @ self.belonging
        return attention / (attention.sum(-1, keepdims=True) + 0.1)


@dataclass(frozen=True, slots=True)
class Keys:
    source: Source
    values: np.ndarray
    before: np.ndarray  # (keys, HISTORY): the tokens before each, the nearest first, and -1 before the start
    vectors: np.ndarray  # (kinds, keys, width), of length 1
    attention: np.ndarray  # (keys, the source's terms)
    expected: np.ndarray  # how well the model would have known each value by itself
    is_inside: np.ndarray  # whether each value goes on with a word
    is_particle: np.ndarray  # or starts a Korean particle, which is joined to a term but chosen by the sentence


def vectors_of(states: States) -> np.ndarray:
    return unit(np.stack([states.last, states.context]))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + 1e-9)


def tokens_before(tokens: np.ndarray) -> np.ndarray:
    """(positions, positions + HISTORY): at each position all tokens before it, the nearest first, and then -1."""
    places = np.arange(len(tokens))[:, None] - 1 - np.arange(len(tokens) + HISTORY)
    return np.where(places >= 0, tokens[places.clip(0)], -1)


class KeyMaker:
    """Computes the keys of pairs, and caches the most recent. `mask` turns a pair into the form that the model sees."""

    def __init__(self, network: Network, mask: Callable[[str, str], TextPair | None] | None) -> None:
        self._network, self._mask = network, mask
        self._cache: OrderedDict[TextPair, Keys | None] = OrderedDict()
        self._cached = 0

    def __call__(self, pairs: Sequence[TextPair]) -> dict[TextPair, Keys | None]:
        """The keys of each pair, or None for a pair that is too long."""
        found = {pair: self._cache.pop(pair) for pair in dict.fromkeys(pairs) if pair in self._cache}
        made = self._make([pair for pair in dict.fromkeys(pairs) if pair not in found])
        self._cached += sum(map(_size, made.values()))
        self._cache |= (found := found | made)
        while self._cached > _MOST_CACHED and self._cache:
            self._cached -= _size(self._cache.popitem(last=False)[1])
        return found

    def shown(self, pair: TextPair) -> TextPair:
        return (self._mask and self._mask(*pair)) or pair

    def _make(self, pairs: list[TextPair]) -> dict[TextPair, Keys | None]:
        network, made = self._network, dict.fromkeys(pairs)
        shown = list(map(self.shown, pairs))
        sources, targets = network.encode([s for s, _ in shown]), network.encode_targets([t for _, t in shown])
        longest = min(_LONGEST, network.positions - len(network.prompt))
        fitting = [i for i in range(len(pairs)) if max(len(sources[i]), len(targets[i])) <= longest]
        found = forced_states(network, [sources[i] for i in fitting], [targets[i] for i in fitting])
        for index, states in zip(fitting, found, strict=True):
            source, values = Source.of(network, shown[index][0], sources[index]), np.array(targets[index])
            vectors = vectors_of(states)
            expected = np.einsum("ij,ij->i", vectors[0], unit(network.output_weights[values]))
            before = tokens_before(values)[:, :HISTORY].copy()
            is_inside, is_particle = places_in_words(network.pieces(targets[index]))
            attention = source.attention_by_term(states)
            made[pairs[index]] = Keys(source, values, before, vectors, attention, expected, is_inside, is_particle)
        return made


def places_in_words(pieces: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """`Keys.is_inside` and `Keys.is_particle`."""
    text, starts = "".join(pieces), list(accumulate(map(len, pieces[:-1]), initial=0))
    is_joined, is_particle = (np.array([bool(kind.match(text, at)) for at in starts]) for kind in (_INSIDE, PARTICLE))
    return is_joined & ~is_particle, is_particle


def _size(keys: Keys | None) -> int:
    return 500 + (keys.vectors.size if keys else 0)
