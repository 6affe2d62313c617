"""The reference engine: `model.generate`, over length-sorted batches."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessor, LogitsProcessorList

from omgim.models.measuring import position_limit
from omgim.translation.engines.engine import LONGEST_SOURCE, Engine, Hypothesis, Search
from omgim.translation.engines.generation_settings import NO_ENGINE, GenerationSettings, warn_ignored

_BATCH_TOKENS = 2048  # source tokens times beams; a larger batch waits longer for its slowest sentence
_STEP_SCORES = 16_000_000  # beams times vocabulary; a step makes several tensors of this size
_IMPORTED_BY = os.getpid()


def mind_fork() -> None:
    """Uses one thread in a forked process, where torch would wait for ever for OpenMP threads that were not copied."""
    if os.getpid() != _IMPORTED_BY:
        torch.set_num_threads(1)


class EndAtLimit(LogitsProcessor):
    """Gives each sentence of a batch its own token limit, and notes what each row would score if it ended now.

    generate() reports scores only if it may keep the whole vocabulary's for every step.
    """

    def __init__(self, limits: Tensor, end_token: int, beams: int, normalize: bool) -> None:
        self.limits, self.end_token, self.beams, self.normalize = limits, end_token, beams, normalize
        self.endings: list[Tensor] = []  # by step, each row's summed log-probability
        self._last: tuple[Tensor, Tensor, Tensor] | None = None

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        totals = self._totals(input_ids)
        scores = scores.log_softmax(-1) if self.normalize else scores
        full = self.limits <= len(self.endings)
        if full.any():
            ending = scores[full, self.end_token].clamp_min(-100)
            scores = scores.masked_fill(full[:, None], -torch.inf)
            scores[full, self.end_token] = ending
        self.endings.append(totals + scores[:, self.end_token])
        self._last = input_ids.clone(), totals, scores
        return scores

    def _totals(self, input_ids: Tensor) -> Tensor:
        """Each row's summed log-probability. Beam search reorders rows, so each is matched to its parent first."""
        rows = torch.arange(len(input_ids), device=input_ids.device)
        if self._last is None:
            return torch.zeros(len(rows), device=rows.device)
        earlier, totals, scores = self._last
        shape = (-1, self.beams, earlier.shape[1])
        continues = (input_ids[:, :-1].reshape(shape)[:, :, None] == earlier.reshape(shape)[:, None]).all(-1)
        parents = rows - rows % self.beams + continues.int().argmax(-1).flatten()
        return totals[parents] + scores[parents, input_ids[:, -1]]


class TransformersEngine(Engine):
    def __init__(self, model: Any, tokenizer: Any, source_prefix: str = "", knows_masks: bool = False) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.source_prefix, self.knows_masks = source_prefix, knows_masks
        self.settings = GenerationSettings.from_dict(model.generation_config.to_dict())
        self._vocabulary_size = model.get_output_embeddings().weight.shape[0]
        self.settings.check_tokens(self._vocabulary_size)
        warn_ignored("transformers", self.settings.no_engine)
        start = model.generation_config.decoder_start_token_id
        self.prompt = [model.config.decoder_start_token_id if start is None else start, *self.settings.prefix]
        self.positions = positions = position_limit(model)
        self.longest_output = positions - 1 - len(self.prompt)
        self._overhead = len(self.encode([""])[0])
        self.max_source_tokens = min(LONGEST_SOURCE, positions - self._overhead)

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self.tokenizer([self.source_prefix + source for source in sources])["input_ids"] if sources else []

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        mind_fork()
        encoded = self.encode(sources)
        limits = [self.settings.token_limit(search, len(ids) - self._overhead, self.longest_output) for ids in encoded]
        results: dict[int, list[Hypothesis]] = {}
        for batch in self._batches(encoded, search):
            found = self._generate_batch([encoded[i] for i in batch], [limits[i] for i in batch], search)
            results.update(zip(batch, found, strict=True))
        return [results[index] for index in range(len(sources))]

    def _batches(self, encoded: list[list[int]], search: Search) -> Iterator[list[int]]:
        order = sorted(range(len(encoded)), key=lambda index: -len(encoded[index]))
        beams, start = max(search.num_beams, search.n_best), 0
        while start < len(order):
            rows = min(_BATCH_TOKENS // len(encoded[order[start]]), _STEP_SCORES // self._vocabulary_size)
            size = search.batch_size or max(1, rows // beams)
            yield order[start : start + size]
            start += size

    @torch.inference_mode()
    def _generate_batch(self, encoded: list[list[int]], limits: list[int], search: Search) -> list[list[Hypothesis]]:
        device, end_token = self.model.device, self.tokenizer.eos_token_id
        beams = max(search.num_beams, search.n_best)
        inputs = self.tokenizer.pad({"input_ids": encoded}, return_tensors="pt").to(device)
        # Beam search hands over log-probabilities. They are renormalised before the limit, or ending there were free.
        normalize = beams == 1 or bool(self.model.generation_config.renormalize_logits)
        ender = EndAtLimit(torch.tensor(limits, device=device).repeat_interleave(beams), end_token, beams, normalize)
        skipped = len(self.prompt)
        output = self.model.generate(
            **inputs,
            **{key: NO_ENGINE[key] for key in self.settings.no_engine},
            decoder_input_ids=torch.tensor([self.prompt] * len(encoded), device=device),
            max_new_tokens=max(limits) + 1,
            min_length=skipped + min(self.settings.least_tokens(search), max(limits) + 1),
            min_new_tokens=None,
            no_repeat_ngram_size=search.no_repeat_ngram_size or self.settings.no_repeat_ngram_size,
            repetition_penalty=self.settings.repetition_penalty,
            num_beams=beams,
            num_return_sequences=search.n_best,
            eos_token_id=end_token,
            forced_bos_token_id=None,
            forced_eos_token_id=None,
            renormalize_logits=False,
            logits_processor=LogitsProcessorList([ender]),
            # A decoder without its causal mask rewrites the past at each step, so the past cannot be cached.
            use_cache=getattr(self.model.config, "causal_mask", True),
            return_dict_in_generate=True,
            output_scores=False,
        )
        outputs = [row[skipped : [*row, end_token].index(end_token, skipped)] for row in output.sequences.tolist()]
        rows, steps = torch.arange(len(outputs), device=device), torch.tensor([*map(len, outputs)], device=device)
        # If too few hypotheses ended, beam search adds unfinished ones, whose scores `ender` did not record.
        if self.settings.shifts_scores or (beams > 1 and ((output.beam_indices >= 0).sum(1) <= steps).any()):
            scores = [self._score(encoded[row // search.n_best], tokens) for row, tokens in enumerate(outputs)]
        else:
            ended_in = output.beam_indices[rows, steps] if beams > 1 else rows
            scores = (torch.stack(ender.endings)[steps, ended_in] / (steps + 1)).tolist()
        texts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        hypotheses = [
            Hypothesis(text, tokens, score, "limit" if len(tokens) >= limits[row // search.n_best] else "end")
            for row, (text, tokens, score) in enumerate(zip(texts, outputs, scores, strict=True))
        ]
        return [hypotheses[start : start + search.n_best] for start in range(0, len(hypotheses), search.n_best)]

    def _score(self, source: list[int], tokens: list[int]) -> float:
        """The mean log-probability under the model alone."""
        source_ids, ids = (
            torch.tensor([own], device=self.model.device)
            for own in (source, [*self.prompt, *tokens, self.tokenizer.eos_token_id])
        )
        logits = self.model(input_ids=source_ids, decoder_input_ids=ids[:, :-1]).logits[0, len(self.prompt) - 1 :]
        return -torch.nn.functional.cross_entropy(logits.float(), ids[0, len(self.prompt) :]).item()
