"""The fast engine: an export run by CTranslate2, one worker a core. Imports neither torch nor transformers.

The export names each token by its id, since pieces may hold spaces and line breaks.
"""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2

from omgim.cores import usable_cores
from omgim.run import RunInfo
from omgim.tokenization.light import load_light_tokenizer
from omgim.translation.engine import LONGEST_SOURCE, Hypothesis, Search
from omgim.translation.manifest import Manifest

_BATCH_TOKENS = 2048  # source tokens times beams
_CEILING_STEP = 1.25

Names = list[str]  # a sentence's tokens as the export names them


class CTranslate2Engine:
    def __init__(
        self,
        export: Path,
        manifest: Manifest,
        info: RunInfo,
        device: tuple[str, int] = ("cpu", 0),
        shortlist: bool = False,
    ) -> None:
        self._tokenizer = load_light_tokenizer(export)
        self._source_prefix, self.knows_masks = info.source_prefix, info.knows_masks
        self._longest_output = manifest.positions - 2
        self._overhead = len(self._encode([""])[0])
        self.max_source_tokens = min(LONGEST_SOURCE, manifest.positions - self._overhead)
        self._end, self._pad, self._shortlist = str(manifest.end_token), str(manifest.pad_token), shortlist
        # These matrices are too small to share among threads, so each core gets batches of its own.
        self._workers = _worker_count() if device[0] == "cpu" else 1
        self._model = ctranslate2.Translator(
            str(export),
            device[0],
            device_index=device[1],
            inter_threads=self._workers,
            intra_threads=1,
            max_queued_batches=-1,
        )

    def _encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self._tokenizer.encode([self._source_prefix + source for source in sources])

    def count_tokens(self, sources: Sequence[str]) -> list[int]:
        return [len(ids) - self._overhead for ids in self._encode(sources)]

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        """CTranslate2 takes one token limit a batch, and a sentence's limit must not come from its neighbours.

        So each is decoded under a ceiling that follows from its own limit, and the few that pass it are done again.
        """
        search = replace(search, num_beams=max(search.num_beams, search.n_best))
        encoded = [list(map(str, ids)) for ids in self._encode(sources)]
        limits = [search.token_limit(len(names) - self._overhead, self._longest_output) for names in encoded]
        ceilings = limits if search.max_new_tokens else [min(_ceiling(n), self._longest_output) for n in limits]
        results = self._search(encoded, ceilings, search)
        long = [i for i, found in enumerate(results) if any(len(one.tokens) >= limits[i] for one in found)]
        if long:
            stopped = [results[i] for i in long]
            if search.num_beams > 1:
                every_beam = replace(search, n_best=search.num_beams)
                stopped = self._search([encoded[i] for i in long], [limits[i] for i in long], every_beam)
            for index, found in zip(long, stopped, strict=True):
                results[index] = self._end_at_limit(encoded[index], found, limits[index])[: search.n_best]
        return results

    def _search(self, encoded: list[Names], ceilings: list[int], search: Search) -> list[list[Hypothesis]]:
        """All batches are queued at once, and the early ones are turned into text while the later ones run."""
        pending: list[tuple[int, Any]] = []
        for batch in self._batches(encoded, ceilings, search):
            futures = self._model.translate_batch(
                [encoded[index] for index in batch],
                asynchronous=True,
                beam_size=search.num_beams,
                num_hypotheses=search.n_best,
                max_input_length=0,
                max_decoding_length=ceilings[batch[0]],
                min_decoding_length=min(search.min_new_tokens, ceilings[batch[0]]),
                no_repeat_ngram_size=search.no_repeat_ngram_size,
                suppress_sequences=[[self._pad]],
                use_vmap=self._shortlist,
                return_scores=True,
                return_end_token=True,
            )
            pending += zip(batch, futures, strict=True)
        results = {index: self._hypotheses(future.result()) for index, future in pending}
        return [results[index] for index in range(len(encoded))]

    def _batches(self, encoded: list[Names], ceilings: list[int], search: Search) -> Iterator[list[int]]:
        """Longest first, so that the workers end together. A batch has one ceiling."""
        order = sorted(range(len(encoded)), key=lambda index: -len(encoded[index]))
        for _, members in groupby(order, key=ceilings.__getitem__):
            group = list(members)
            tokens = search.num_beams * sum(len(encoded[index]) for index in group)
            size = search.batch_size or math.ceil(len(group) / math.ceil(tokens / _BATCH_TOKENS))
            for start in range(0, len(group), size):
                yield group[start : start + size]

    def _hypotheses(self, result: Any) -> list[Hypothesis]:
        outputs = [[int(name) for name in names if name != self._end] for names in result.hypotheses]
        texts = self._tokenizer.decode(outputs)
        return [Hypothesis(*fields, "end") for fields in zip(texts, outputs, result.scores, strict=True)]

    def _end_at_limit(self, source: Names, found: list[Hypothesis], limit: int) -> list[Hypothesis]:
        """Cut hypotheses at the limit and charge them for the end token that they did not choose. Best first."""
        cut = [one.tokens[:limit] for one in found if len(one.tokens) >= limit]
        scored = self._model.score_batch([source] * len(cut), [list(map(str, ids)) for ids in cut], max_input_length=0)
        ended = [
            Hypothesis(text, tokens, sum(steps.log_probs) / (limit + 1), "limit")
            for text, tokens, steps in zip(self._tokenizer.decode(cut), cut, scored, strict=True)
        ]
        return sorted([one for one in found if len(one.tokens) < limit] + ended, key=lambda one: -one.score)


def _ceiling(limit: int) -> int:
    """The limit rounded up, so that sentences of about the same length can share a batch."""
    return max(limit, math.ceil(_CEILING_STEP ** math.ceil(math.log(limit, _CEILING_STEP))))


def _worker_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else usable_cores()
