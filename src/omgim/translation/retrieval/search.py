"""Beam search over the tokens that the model and a sentence's neighbours propose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from omgim.translation.engines.engine import Search
from omgim.translation.engines.generation_settings import GenerationSettings
from omgim.translation.retrieval.datastore import MODEL_TOKENS, Datastore
from omgim.translation.retrieval.keys import HISTORY
from omgim.translation.retrieval.network import Network, States, log_probabilities
from omgim.translation.retrieval.trust import Trust

_TINY = 1e-30


class Ended(NamedTuple):
    tokens: list[int]  # without the end token
    total: float  # the summed log-probability
    own_total: float  # the same by the model alone
    credit: np.ndarray  # how many of the tokens each neighbour gave
    features: np.ndarray  # summed over the tokens


@dataclass
class _Rows:
    """The unfinished hypotheses, a row for each."""

    before: np.ndarray  # their tokens, the last first, and then -1
    attended: np.ndarray
    totals: np.ndarray
    own_totals: np.ndarray
    surprise: np.ndarray
    credit: np.ndarray
    features: np.ndarray | None = None


class Beam:
    def __init__(self, store: Datastore, limit: int, end: int, search: Search, settings: GenerationSettings) -> None:
        self.store, self.ended = store, list[Ended]()
        self._limit, self._end, self._settings, self._size = limit, end, settings, search.num_beams
        self._least = min(settings.least_tokens(search), limit)
        self._ngram = search.no_repeat_ngram_size or settings.no_repeat_ngram_size
        zeros = np.zeros((1, len(store.source.terms)), np.float32), np.zeros(1), np.zeros(1), np.zeros(1)
        self._rows = _Rows(np.full((1, HISTORY), -1), *zeros, np.zeros((1, len(store.neighbours))))

    def advance(self, states: States, model: np.ndarray, trust: Trust) -> tuple[np.ndarray, np.ndarray]:
        """Takes one step. Returns each new hypothesis's parent row and token, or empty arrays at the search's end."""
        rows, length = self._rows, self._rows.before.shape[1] - HISTORY
        if length >= self._limit:  # they are charged for the end token that they did not choose
            for row, ending in enumerate(model[:, self._end].clip(-100)):
                self._finish(row, rows.totals[row] + ending, rows.own_totals[row] + ending, 0)
            return np.zeros(0, int), np.zeros(0, int)
        ruled_out = self._ruled_out(length)
        for row, token in ruled_out:
            model[row, token] = -1e4
        proposed = self.store.candidates(
            states, model, rows.before, rows.attended, rows.surprise, max(MODEL_TOKENS, self._size + 1)
        )
        tokens, chances = proposed.tokens, trust.chances(proposed)
        agrees = tokens[:, :, None] == tokens[:, None]
        summed = (agrees @ chances[:, :, None])[..., 0] + _TINY
        logs = np.log(summed)
        if self._settings.repetition_penalty != 1:
            logs[(tokens[:, :, None] == rows.before[:, None]).any(-1)] *= self._settings.repetition_penalty
        totals = np.where(agrees.argmax(-1) == np.arange(tokens.shape[1]), rows.totals[:, None] + logs, -np.inf)
        for row, token in ruled_out:
            totals[row, tokens[row] == token] = -np.inf

        parents, places = np.divmod(np.argsort(-totals, None, kind="stable")[: 2 * self._size], tokens.shape[1])
        own_totals = rows.own_totals[parents] + model[parents, tokens[parents, places]]
        is_possible, ends = totals[parents, places] > -np.inf, tokens[parents, places] == self._end
        for rank in np.flatnonzero((ends & is_possible)[: self._size]):
            row, place = parents[rank], places[rank]
            self._finish(row, totals[row, place], own_totals[rank], proposed.features[row, place])
        going = np.flatnonzero(~ends & is_possible)[: self._size]
        parents, places = parents[going], places[going]
        best_ended = max((one.total for one in self.ended), default=-np.inf)
        if not len(going) or (len(self.ended) >= self._size and best_ended >= totals[parents[0], places[0]]):
            return parents[:0], places[:0]

        keys = proposed.owners.shape[1]
        credit = rows.credit[parents]
        shares = (agrees[parents, places] * chances[parents])[:, :keys] / summed[parents, places, None]
        np.add.at(credit, (np.arange(len(going))[:, None], proposed.owners[parents]), shares)
        self._rows = _Rows(
            np.column_stack([tokens[parents, places], rows.before[parents]]),
            (rows.attended + self.store.source.attention_by_term(states))[parents],
            totals[parents, places],
            own_totals[going],
            rows.own_totals[parents] - own_totals[going],
            credit,
            proposed.features[parents, places] + (0 if rows.features is None else rows.features[parents]),
        )
        return parents, tokens[parents, places]

    def _finish(self, row: int, total: float, own_total: float, features: np.ndarray | int) -> None:
        rows = self._rows
        summed = np.asarray(features + (0 if rows.features is None else rows.features[row]))
        tokens = rows.before[row, :-HISTORY][::-1].tolist()
        self.ended.append(Ended(tokens, float(total), float(own_total), rows.credit[row], summed))

    def _ruled_out(self, length: int) -> list[tuple[int, int]]:
        """The (row, token) pairs that the generation settings forbid at this step."""
        found = []
        for row, tokens in enumerate(self._rows.before[:, :length][:, ::-1].tolist()):
            banned = list(self._settings.suppressed)
            if length < self._least:
                banned.append([self._end])
            if self._ngram:
                banned += [tokens[start : start + self._ngram] for start in range(length - self._ngram + 1)]
            found += [(row, last) for *start, last in banned if not start or tokens[-len(start) :] == start]
        return found


def run_beams(network: Network, trust: Trust, beams: Sequence[Beam]) -> None:
    """Runs the searches to their end, with one batched model step for all of them."""
    step = network.begin([beam.store.source.ids for beam in beams])
    parents, going = np.arange(len(beams)), [(beam, 1) for beam in beams]
    for token in network.prompt:
        states = step(parents, np.full(len(beams), token))
    while True:
        model, start, moves = log_probabilities(network, states), 0, []
        for beam, count in going:
            own = slice(start, start + count)
            rows, tokens = beam.advance(states.rows(own, len(beam.store.source.ids)), model[own], trust)
            moves += [(beam, start + rows, tokens)] if len(rows) else []
            start += count
        if not moves:
            return
        going = [(beam, len(rows)) for beam, rows, _ in moves]
        states = step(np.concatenate([rows for _, rows, _ in moves]), np.concatenate([new for _, _, new in moves]))
