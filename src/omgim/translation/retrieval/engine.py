"""An engine that looks each sentence up, and lets what it finds steer the search."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import ThreadpoolController

from omgim.alignment.lexicon import Lexicon
from omgim.memory.library import Library
from omgim.translation.engines.engine import LONGEST_SOURCE, Batch, Engine, Hypothesis, Retrieved, Search, stream
from omgim.translation.engines.generation_settings import GenerationSettings, warn_ignored
from omgim.translation.retrieval.associations import Explanations
from omgim.translation.retrieval.datastore import Candidates, Datastore
from omgim.translation.retrieval.features import FEATURES
from omgim.translation.retrieval.keys import KeyMaker, Source, tokens_before
from omgim.translation.retrieval.network import Network, batches, forced_states, log_probabilities
from omgim.translation.retrieval.ranking import ranked
from omgim.translation.retrieval.search import Beam, Ended, run_beams
from omgim.translation.retrieval.trust import Trust

if TYPE_CHECKING:  # importing the corpus readers would slow every start
    from omgim.corpus.reading import TextPair

_SENTENCES_AT_ONCE, _TOKENS_AT_ONCE = 32, 512
_MOST_SHOWN = 3  # neighbours of a sentence
_LEAST_CREDIT = 0.25  # tokens that a neighbour must have given, to be shown
_thread_pools = cache(ThreadpoolController)


class RetrievingEngine(Engine):
    """`plain` is the engine for sentences without neighbours. If it is given, the network is opened only when needed.

    `mask` turns a pair into its masked form, for a model that was trained with masks.
    """

    def __init__(
        self,
        open_network: Callable[[], Network],
        library: Library,
        trust: Trust,
        settings: GenerationSettings,
        mask: Callable[[str, str], TextPair | None] | None,
        plain: Engine | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        self.library, self.trust, self.plain, self.knows_masks = library, trust, plain, mask is not None
        self._open_network, self._settings, self._mask, self._lock = open_network, settings, mask, Lock()
        self._lexicon = lexicon
        self._overhead = len(self.encode([""])[0])
        longest = plain.max_source_tokens if plain else self.network.positions - self._overhead
        self.max_source_tokens = min(LONGEST_SOURCE, longest)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (
            self._open_network,
            self.library,
            self.trust,
            self._settings,
            self._mask,
            self.plain,
            self._lexicon,
        )

    @cached_property
    def network(self) -> Network:
        network = self._open_network()
        self._settings.check_tokens(len(network.output_weights))
        warn_ignored("retrieval", self._settings.generate_only + self._settings.no_engine)
        return network

    @cached_property
    def _keys(self) -> KeyMaker:
        return KeyMaker(self.network, self._mask)

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return (self.plain or self.network).encode(sources)

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        if self.plain and not self.library:
            return self.plain.generate(sources, search)
        with self._lock:
            return self._generate(sources, search)

    def stream(self, sources: Sequence[str], search: Search) -> Iterator[Batch]:
        if self.plain and not self.library:
            yield from stream(self.plain, sources, search)
        elif sources:
            yield dict(enumerate(self.generate(sources, search)))

    def _generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        search = replace(search, num_beams=max(search.num_beams, search.n_best))
        longest = self.network.positions - 1 - len(self.network.prompt)
        found: dict[int, list[Hypothesis]] = {}
        for stores in self._datastores(sources, search.batch_size):
            beams = {}
            for index, store in stores.items():
                limit = self._settings.token_limit(search, len(store.source.ids) - self._overhead, longest)
                if store.neighbours or not self.plain:
                    beams[index] = Beam(store, limit, self.network.end, search, self._settings), limit
            if beams:
                run_beams(self.network, self.trust, [beam for beam, _ in beams.values()])
            found |= {index: self._best(beam, limit, search.n_best) for index, (beam, limit) in beams.items()}
        if self.plain and (rest := [index for index in range(len(sources)) if index not in found]):
            found |= zip(rest, self.plain.generate([sources[index] for index in rest], search), strict=True)
        return [found[index] for index in range(len(sources))]

    def forced(self, pairs: Sequence[TextPair]) -> Iterator[tuple[Candidates, np.ndarray]]:
        """For each pair with neighbours other than itself, the candidates at each position and the right tokens."""
        shown = [self._keys.shown(pair) for pair in pairs]
        targets = self.network.encode_targets([target for _, target in shown])
        for stores in self._datastores([source for source, _ in shown], None, hide_itself=True):
            lengths = {i: max(len(s.source.ids), len(targets[i])) for i, s in stores.items() if s.neighbours}
            stores = {index: stores[index] for index, length in lengths.items() if length < self.max_source_tokens}
            read = forced_states(self.network, [s.source.ids for s in stores.values()], [targets[i] for i in stores])
            for (index, store), states in zip(stores.items(), read, strict=True):
                right, attention = np.array(targets[index]), store.source.attention_by_term(states)
                model = log_probabilities(self.network, states)
                surprise = np.append(0, -model[np.arange(len(right)), right][:-1])
                yield (
                    store.candidates(states, model, tokens_before(right), attention.cumsum(0) - attention, surprise),
                    right,
                )

    def _datastores(
        self, sources: Sequence[str], size: int | None, hide_itself: bool = False
    ) -> Iterator[dict[int, Datastore]]:
        """Yields them in batches of similar length. BLAS is limited to one thread until the iteration ends."""
        encoded, most = self.encode(sources), min(size or _SENTENCES_AT_ONCE, _SENTENCES_AT_ONCE)
        # These matrices are too small to gain from threads, and waiting threads waste a core that other programs need.
        with _thread_pools().limit(limits=1, user_api="blas"):
            for batch in batches(list(map(len, encoded)), _TOKENS_AT_ONCE, most):
                looked_up = {index: self.library.look_up(sources[index], hide_itself) for index in batch}
                keys = self._keys([neighbour[:2] for found in looked_up.values() for neighbour in found.neighbours])
                stores, vocabulary = {}, len(self.network.output_weights)
                for index, found in looked_up.items():
                    source = Source.of(self.network, sources[index], encoded[index])
                    own = [keys[neighbour[:2]] for neighbour in found.neighbours]
                    lexical = Explanations(self._lexicon, source.ids, vocabulary) if self._lexicon else None
                    stores[index] = Datastore(source, found, own, self.network.end, lexical)
                yield stores

    def _best(self, beam: Beam, limit: int, count: int) -> list[Hypothesis]:
        texts, found = self.network.decode([one.tokens for one in beam.ended]), []
        for index in ranked(beam.store, beam.ended, texts, self._settings.length_penalty)[:count]:
            one = beam.ended[index]
            score, retrieved = (
                one.total / (len(one.tokens) + 1),
                _retrieved(beam.store, one) if beam.store.neighbours else None,
            )
            found.append(
                Hypothesis(
                    texts[index], one.tokens, score, "limit" if len(one.tokens) >= limit else "end", (), retrieved
                )
            )
        return found


def _retrieved(store: Datastore, ended: Ended) -> Retrieved:
    length, most_used = len(ended.tokens) + 1, np.argsort(-ended.credit, kind="stable")[:_MOST_SHOWN]
    return Retrieved(
        tuple(store.neighbours[index] for index in most_used if ended.credit[index] >= _LEAST_CREDIT),
        ended.own_total / length,
        dict(zip(FEATURES, (ended.features / length).tolist(), strict=True)),
    )
