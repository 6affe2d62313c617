"""Validation that generates, and keeping the weights that generate best."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from torch import Tensor

from omgim.evaluation.scores import chrf
from omgim.training.examples import encode_pairs, longest_sides
from omgim.training.loop.batching import Batches
from omgim.training.loop.loss import IGNORED_LABEL
from omgim.training.loop.sampling import sample, sample_within
from omgim.training.process import release_freed_memory
from omgim.training.run import TrainingRun
from omgim.translation.engines.engine import Search
from omgim.translation.engines.transformers_engine import TransformersEngine
from omgim.translation.pipeline import Pipeline, Translation

Weights = dict[str, Tensor]
_MOST_CHRF_BEHIND = 2  # weights further from the best only drag an average down
_MOST_PARAMETERS_TO_AVERAGE = 20_000_000  # beyond it, three copies would weigh down every checkpoint


@dataclass(frozen=True)
class Validation:
    loss: float
    chrf: float
    translations: list[str]
    scores: list[float]
    seconds: float


class Validator:
    """Translates the validation pairs through the pipeline that users get. Each process takes its share of them."""

    def __init__(self, run: TrainingRun) -> None:
        plan, info, state = run.plan, run.info, PartialState()
        self.forcing = run.forcing
        self.search = Search(plan.generation_num_beams, 1, plan.generation_max_length, plan.per_device_eval_batch_size)
        self._share = slice(state.process_index, None, state.num_processes)
        self.engine = TransformersEngine(run.model, run.tokenizer, info.source_prefix, info.knows_masks)
        # No second tries: a model early in training would need one for nearly every sentence.
        self._pipeline = Pipeline(
            self.engine, info.source_lang, info.target_lang, retry=False, conventions=info.conventions
        )
        self._run = run
        self.take(plan.max_eval_samples)

    def take(self, size: int) -> None:
        """Validate on a sample of this size from now on."""
        run, self.pairs = self._run, sample(self._run.data.held_out["valid"], size)
        longest = longest_sides(run.plan, run.model)
        share = encode_pairs(self.pairs[self._share], run.tokenizer, run.info.source_prefix, None, longest)
        batches = Batches(share, run.tokenizer.pad_token_id, tokens=2048)
        self._batches = [batches.collate(rows) for rows in batches.epoch(0)] if len(share) else []

    def __call__(self, seconds: float = math.inf) -> Validation:
        """If translating the pairs takes longer than `seconds`, fewer are taken, also from now on."""
        started, model = time.monotonic(), self.forcing.model
        sources = [source for source, _ in self._run.data.held_out["valid"]]
        release_freed_memory()
        results = sample_within(seconds, sources, self._translate_detailed, len(self.pairs))
        release_freed_memory()
        if len(results) < len(self.pairs):
            self.take(len(results))
        summed, tokens = 0.0, 0
        with torch.no_grad():
            for batch in self._batches:
                summed += self.forcing.loss(model, {key: ids.to(model.device) for key, ids in batch.items()}).item()
                tokens += int((batch["labels"] != IGNORED_LABEL).sum())
        sums, counts = zip(*gather_object([(summed, tokens)]), strict=True)
        release_freed_memory()
        translations, scores = [result.translation for result in results], [result.score for result in results]
        score = chrf(translations, [target for _, target in self.pairs])
        return Validation(sum(sums) / max(sum(counts), 1), score, translations, scores, time.monotonic() - started)

    def translate(self, sources: Sequence[str]) -> list[str]:
        return [result.translation for result in self._translate_detailed(sources)]

    def translate_alone(self, sources: Sequence[str]) -> list[str]:
        """Without the other processes."""
        return [result.translation for result in self._pipeline.translate(sources, self.search)]

    def _translate_detailed(self, sources: Sequence[str]) -> list[Translation]:
        self.forcing.model.eval()
        shares = gather_object([self._pipeline.translate(sources[self._share], self.search)])
        return [shares[index % len(shares)][index // len(shares)] for index in range(len(sources))]


@dataclass
class BestWeights:
    """The trainable weights at the few validations with the highest chrF, best first."""

    kept: list[dict[str, Any]] = field(default_factory=list)

    def offer(self, model: Any, step: int, result: Validation) -> None:
        weights = {name: p.detach().cpu().clone() for name, p in model.named_parameters() if p.requires_grad}
        room = 3 if sum(tensor.numel() for tensor in weights.values()) <= _MOST_PARAMETERS_TO_AVERAGE else 1
        self.kept.append({"step": step, "result": vars(result), "weights": weights})
        self.kept = sorted(self.kept, key=lambda entry: (-entry["result"]["chrf"], -entry["step"]))[:room]

    def restore(self, model: Any, validate: Validator, may_average: bool = True) -> tuple[list[int], Validation]:
        """Put the best weights into the model, or the kept ones' average if it scores higher. Returns their steps."""
        best = self.kept[0]
        close = [entry for entry in self.kept if entry["result"]["chrf"] >= best["result"]["chrf"] - _MOST_CHRF_BEHIND]
        if len(close) > 1 and may_average:
            _assign(model, {name: torch.stack([e["weights"][name] for e in close]).mean(0) for name in best["weights"]})
            averaged = validate()
            if averaged.chrf > best["result"]["chrf"]:
                return sorted(entry["step"] for entry in close), averaged
        _assign(model, best["weights"])
        # A checkpoint from the Hub has no text.
        return [best["step"]], Validation(**best["result"]) if best["result"]["translations"] else validate()


@torch.no_grad()
def _assign(model: Any, weights: Weights) -> None:
    for name, parameter in model.named_parameters():
        if name in weights:
            parameter.copy_(weights[name])
