"""The reference engine: `model.generate`, over length-sorted batches."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor, LogitsProcessorList

from omgim.models.measuring import position_limit
from omgim.translation.engine import LONGEST_SOURCE, Hypothesis, Search

_BATCH_TOKENS = 2048  # source tokens times beams; a larger batch waits longer for its slowest sentence
_KEPT_SCORES = 60_000_000  # beam search holds every step's scores in order to report the last


class EndAtLimit(LogitsProcessor):
    """Gives each sentence of a batch its own token limit, and notes the log-probability of each step's best token."""

    def __init__(self, limits: Tensor, end_token: int, keep_best: bool) -> None:
        self.limits, self.end_token, self.keep_best = limits, end_token, keep_best
        self.best: list[Tensor] = []

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        total = scores.logsumexp(-1) if self.keep_best else None
        full = self.limits < input_ids.shape[1]
        if full.any():
            ending = scores[full, self.end_token].clamp_min(-100)
            scores = scores.masked_fill(full[:, None], -torch.inf)
            scores[full, self.end_token] = ending
        if total is not None:
            self.best.append(scores.amax(-1) - total)
        return scores


class TransformersEngine:
    def __init__(self, model: Any, tokenizer: Any, source_prefix: str = "", knows_masks: bool = False) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.source_prefix, self.knows_masks = source_prefix, knows_masks
        positions = position_limit(model)
        self.longest_output = positions - 2
        self._overhead = len(self.encode([""])[0])
        self.max_source_tokens = min(LONGEST_SOURCE, positions - self._overhead)

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self.tokenizer([self.source_prefix + source for source in sources])["input_ids"] if sources else []

    def count_tokens(self, sources: Sequence[str]) -> list[int]:
        return [len(ids) - self._overhead for ids in self.encode(sources)]

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        encoded = self.encode(sources)
        limits = [search.token_limit(len(ids) - self._overhead, self.longest_output) for ids in encoded]
        results: dict[int, list[Hypothesis]] = {}
        for batch in self._batches(encoded, limits, search):
            found = self._generate_batch([encoded[i] for i in batch], [limits[i] for i in batch], search)
            results.update(zip(batch, found, strict=True))
        return [results[index] for index in range(len(sources))]

    def _batches(self, encoded: list[list[int]], limits: list[int], search: Search) -> Iterator[list[int]]:
        order = sorted(range(len(encoded)), key=lambda index: -len(encoded[index]))
        beams, start = max(search.num_beams, search.n_best), 0
        while start < len(order):
            longest = order[start]
            rows = _BATCH_TOKENS // len(encoded[longest])
            if beams > 1:
                rows = min(rows, _KEPT_SCORES // (limits[longest] * self.model.config.vocab_size))
            size = search.batch_size or max(1, rows // beams)
            yield order[start : start + size]
            start += size

    @torch.inference_mode()
    def _generate_batch(self, encoded: list[list[int]], limits: list[int], search: Search) -> list[list[Hypothesis]]:
        device, end_token = self.model.device, self.tokenizer.eos_token_id
        beams = max(search.num_beams, search.n_best)
        inputs = self.tokenizer.pad({"input_ids": encoded}, return_tensors="pt").to(device)
        ender = EndAtLimit(torch.tensor(limits, device=device).repeat_interleave(beams), end_token, beams == 1)
        output = self.model.generate(
            **inputs,
            max_new_tokens=max(limits) + 1,
            min_new_tokens=search.min_new_tokens or None,
            no_repeat_ngram_size=search.no_repeat_ngram_size,
            num_beams=beams,
            num_return_sequences=search.n_best,
            do_sample=False,
            forced_eos_token_id=None,
            logits_processor=LogitsProcessorList([ender]),
            # A decoder without its causal mask rewrites the past at each step, so the past cannot be cached.
            use_cache=getattr(self.model.config, "causal_mask", True),
            return_dict_in_generate=True,
            output_scores=beams > 1,
        )
        outputs = [row[1 : [*row, end_token].index(end_token, 1)] for row in output.sequences.tolist()]
        if beams > 1:
            scores = output.sequences_scores.tolist()
        else:
            steps = torch.stack(ender.best, dim=1)
            scores = [steps[row, : len(tokens) + 1].mean().item() for row, tokens in enumerate(outputs)]
        texts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        hypotheses = [
            Hypothesis(text, tokens, score, "limit" if len(tokens) >= limits[row // search.n_best] else "end")
            for row, (text, tokens, score) in enumerate(zip(texts, outputs, scores, strict=True))
        ]
        return [hypotheses[start : start + search.n_best] for start in range(0, len(hypotheses), search.n_best)]
