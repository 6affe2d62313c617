"""The fast engine: an export run by CTranslate2, one worker a core. Imports neither torch nor transformers.

The export names each token by its id, since pieces may hold spaces and line breaks.
"""

import ctypes
import json
import logging
import math
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any
from weakref import WeakSet

import ctranslate2

from omgim.cores import usable_cores
from omgim.errors import OmgimError
from omgim.storage.run_info import RunInfo
from omgim.tokenization.light import load_light_tokenizer
from omgim.translation.engines.engine import DEFAULT_BEAMS, LONGEST_SOURCE, Batch, Engine, Hypothesis, Search, in_order
from omgim.translation.engines.generation_settings import GENERATION_FILE, GenerationSettings, warn_ignored
from omgim.translation.engines.manifest import Manifest

log = logging.getLogger(__name__)

_BATCH_TOKENS = 2048  # source tokens times beams
_RULED_OUT = -1e9  # CTranslate2 fills a beam with such hypotheses after a prefix

Names = list[str]  # a sentence's tokens as the export names them
Scored = tuple[float, Names]  # with the summed log-probability


class CTranslate2Engine(Engine):
    def __init__(
        self,
        export: Path,
        manifest: Manifest,
        info: RunInfo,
        device: tuple[str, int] = ("cpu", 0),
        shortlist: bool = False,
        settings: GenerationSettings | None = None,
    ) -> None:
        """`settings` are by default those of the model folder that holds the export."""
        self.settings = settings = settings or GenerationSettings.load(export.parent)
        if manifest.target_tag is not None:  # a multilingual checkpoint's own settings name no language
            self.settings = settings = replace(settings, prefix=[manifest.target_tag])
        remedy = (
            f" --backend transformers honours {', '.join(settings.generate_only)}." if settings.generate_only else ""
        )
        warn_ignored("ctranslate2", settings.generate_only + settings.no_engine, remedy)
        if settings.named_tokens - {manifest.pad_token}:
            settings.check_tokens(_target_vocabulary_size(export))
            if shortlist:  # CTranslate2 would look for them where the first batch's shortlist had them
                log.warning(f"The shortlist is not used, as {GENERATION_FILE} forces or suppresses tokens.")
                shortlist = False
        self._prefix, self._shortlist = list(map(str, settings.prefix)), shortlist
        self._suppressed = [list(map(str, ids)) for ids in ([manifest.pad_token], *settings.suppressed)]
        self._tokenizer = load_light_tokenizer(export)
        self._source_prefix, self.knows_masks = info.source_prefix, info.knows_masks
        self._longest_output = manifest.positions - 2 - len(self._prefix)
        self._overhead = len(self.encode([""])[0])
        self.max_source_tokens = min(LONGEST_SOURCE, manifest.positions - self._overhead)
        # These matrices are too small to share among threads, so each core gets batches of its own.
        self._workers = _worker_count() if device[0] == "cpu" else 1
        self._export, self._manifest, self._device = export.absolute(), manifest, device
        self._opened_with = self._export, manifest, info, device, shortlist, settings
        self._loaded: Any = self._load()
        _ENGINES.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Process pools, and so `datasets.map`, send their function to the workers as a pickle."""
        return type(self), self._opened_with

    def _load(self) -> Any:
        kind, index = self._device
        options = {"inter_threads": self._workers, "intra_threads": 1, "max_queued_batches": -1}
        # Loading sets the calling thread's OpenMP thread count to 1, and torch would then train on a single core.
        with ThreadPoolExecutor(1) as loader:
            return loader.submit(
                ctranslate2.Translator, str(self._export), kind, device_index=index, **options
            ).result()

    @property
    def _model(self) -> Any:
        if self._loaded is None:
            if self._device[0] != "cpu":
                raise OmgimError("a GPU cannot be used after a fork. Make the Translator in the child process.")
            if (now := Manifest.load(self._export)) is None or now.made_from != self._manifest.made_from:
                raise OmgimError(f"{self._export} has changed since it was opened. Make the Translator again.")
            self._loaded = self._load()
        return self._loaded

    def _abandon_workers(self) -> None:
        """A fork copies no threads. Freeing their model would wait for them for ever, even at exit, so it stays."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._loaded))
        self._loaded = None

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self._tokenizer.encode([self._source_prefix + source for source in sources])

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        return in_order(self.stream(sources, search))

    def stream(self, sources: Sequence[str], search: Search) -> Iterator[Batch]:
        search = replace(search, num_beams=max(search.num_beams, search.n_best))
        encoded = [list(map(str, ids)) for ids in self.encode(sources)]
        model, pending = self._model, deque[Future[Batch]]()

        def translate(batch: list[int]) -> Batch:
            return dict(zip(batch, self._translate(model, [encoded[index] for index in batch], search), strict=True))

        # CTranslate2's queue is first in, first out. These threads keep it short, so that a retry for an early batch
        # does not wait for all the later ones. The extra thread has a batch ready for the next free worker.
        feeders = ThreadPoolExecutor(self._workers + 1)
        try:
            pending.extend(feeders.submit(translate, batch) for batch in self._batches(encoded, search))
            while pending:
                yield pending.popleft().result()
        finally:
            feeders.shutdown(cancel_futures=True)

    def _batches(self, encoded: list[Names], search: Search) -> Iterator[list[int]]:
        """Batches of sources with exactly the same length, longest first so that the workers finish together.

        Without padding, and with int8 activations scaled row by row, a sentence is computed exactly as it would be
        alone. Padding changes the order of sums in attention, which can change a score and, rarely, a word.
        """
        order = sorted(range(len(encoded)), key=lambda index: -len(encoded[index]))
        budget = min(_BATCH_TOKENS / search.num_beams, sum(map(len, encoded)) / self._workers)
        for length, members in groupby(order, key=lambda index: len(encoded[index])):
            group = list(members)
            size = search.batch_size or math.ceil(len(group) / math.ceil(len(group) * length / budget))
            for start in range(0, len(group), size):
                yield group[start : start + size]

    def _translate(self, model: Any, batch: list[Names], search: Search) -> list[list[Hypothesis]]:
        limit = self.settings.token_limit(search, len(batch[0]) - self._overhead, self._longest_output)
        beam_size, finished = _beam_shape(search)
        results = model.translate_batch(
            batch,
            target_prefix=[self._prefix] * len(batch) if self._prefix else None,
            beam_size=beam_size,
            # With a length penalty, CTranslate2 stops once any `beam_size` hypotheses have ended, though the best
            # may be mid-sentence. Without one it waits for the best, so the ranking by length is left to `_best`.
            length_penalty=0,
            num_hypotheses=finished,
            patience=finished / beam_size,  # or it refuses to return more hypotheses than it has beams
            max_input_length=0,
            max_decoding_length=len(self._prefix) + limit,
            min_decoding_length=len(self._prefix) + min(self.settings.least_tokens(search), limit),
            no_repeat_ngram_size=search.no_repeat_ngram_size or self.settings.no_repeat_ngram_size,
            repetition_penalty=self.settings.repetition_penalty,
            suppress_sequences=self._suppressed,
            use_vmap=self._shortlist,
            return_scores=True,
        )
        return [self._best(result, source, limit, search.n_best) for result, source in zip(results, batch, strict=True)]

    def _best(self, result: Any, source: Names, limit: int, count: int) -> list[Hypothesis]:
        """The `count` hypotheses that rank highest under the length penalty."""
        totals = zip(result.hypotheses, result.scores, strict=True)
        found = self._ranked([(total, names[len(self._prefix) :]) for names, total in totals if total > _RULED_OUT])
        if any(len(names) >= limit for _, names in found[:count]):
            # Those that reach the limit are charged for the end token that they did not choose.
            cut = [names for _, names in found if len(names) >= limit]
            ended = [(total, names) for total, names in found if len(names) < limit]
            found = self._ranked(self._scored(source, cut) + ended)
        found = found[:count]
        if self.settings.repetition_penalty != 1:
            found = self._scored(source, [names for _, names in found])
        outputs = [list(map(int, names)) for _, names in found]
        return [
            Hypothesis(text, tokens, total / (len(tokens) + 1), "limit" if len(tokens) >= limit else "end")
            for text, tokens, (total, _) in zip(self._tokenizer.decode(outputs), outputs, found, strict=True)
        ]

    def _ranked(self, found: list[Scored]) -> list[Scored]:
        penalty = self.settings.length_penalty
        return sorted(found, key=lambda own: (own[0] / (len(own[1]) + 1) ** penalty, own[1]), reverse=True)

    def _scored(self, source: Names, targets: list[Names]) -> list[Scored]:
        # One at a time: scoring holds a logit for every position and token, which would set the peak memory.
        whole = [self._prefix + names for names in targets]
        scored = self._model.score_batch([source] * len(whole), whole, max_batch_size=1, max_input_length=0)
        return [(sum(own.log_probs[len(self._prefix) :]), names) for own, names in zip(scored, targets, strict=True)]


def _beam_shape(search: Search) -> tuple[int, int]:
    """How many hypotheses to extend at each step, and how many must end before the search stops.

    The reranker asks for the whole beam, and gains most from the hypotheses that end late. A narrower beam that goes
    on for longer gives it as good a choice, by chrF and BLEU, for less work. A beam of 2 does not.
    """
    if search.num_beams == search.n_best == DEFAULT_BEAMS and not search.is_beam_fixed:
        return 3, 5
    return search.num_beams, search.num_beams


def _after_fork() -> None:
    for engine in _ENGINES:
        engine._abandon_workers()


_ENGINES: WeakSet[CTranslate2Engine] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _target_vocabulary_size(export: Path) -> int:
    shared = export / "shared_vocabulary.json"
    return len(json.loads((shared if shared.is_file() else export / "target_vocabulary.json").read_bytes()))


def _worker_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else usable_cores()
