"""The model under inspection, without the pipeline's sentence splitting, protected spans, beams or retries."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import LogitsProcessor, LogitsProcessorList

from omgim.errors import InputError
from omgim.models.loading import choose_device, load_for
from omgim.models.tagging import shift_right
from omgim.storage.run_info import RunInfo
from omgim.text.normalize import normalize
from omgim.translation.engines.engine import Search
from omgim.translation.engines.transformers_engine import TransformersEngine

Ids = list[int]
Script = Mapping[int, int]  # from a step, counted from 1, to the token that must be chosen there
NO_LABEL = -100


class FollowScripts(LogitsProcessor):
    """Forces a token at each step that a sentence's script names."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.scripts = scripts

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        step = input_ids.shape[1]
        due = [(row, script[step]) for row, script in enumerate(self.scripts) if step in script]
        if due:
            scores = scores.clone()
        for row, token in due:
            scores[row] = -torch.inf
            scores[row, token] = 0
        return scores


class Subject:
    def __init__(self, model: Any, tokenizer: Any, info: RunInfo) -> None:
        self.model, self.tokenizer, self.info = model, tokenizer, info
        self.start_token: int = model.config.decoder_start_token_id
        self.end_token: int = tokenizer.eos_token_id
        self._engine = TransformersEngine(model, tokenizer, info.source_prefix)
        self._overhead = len(self._engine.encode([""])[0])

    @classmethod
    def load(
        cls, folder: Path, info: RunInfo, device: str | None = None, with_attention: bool = False, trusted: bool = False
    ) -> "Subject":
        chosen = choose_device(device)
        options = {"attn_implementation": "eager"} if with_attention else {}  # fused attention keeps no weights
        model, tokenizer = load_for(folder, info, trusted, **options)
        return cls(model.to(chosen), tokenizer, info)

    def source_ids(self, text: str) -> Ids:
        """With the model's task prefix and the end token."""
        return self._engine.encode([normalize(text).strip()])[0]

    def target_ids(self, text: str) -> Ids:
        """With the end token."""
        return self.tokenizer(text_target=normalize(text).strip())["input_ids"]

    def word_ids(self, text: str) -> Ids:
        """Without a language tag or the end token."""
        return self.target_ids(text)[len(self._engine.settings.prefix) : -1]

    def pieces(self, ids: Ids) -> list[str]:
        """T5 has more output rows than its tokenizer has pieces, and may choose one of them."""
        named = zip(ids, self.tokenizer.convert_ids_to_tokens(ids), strict=True)
        return [piece or f"<id {index}>" for index, piece in named]

    def text(self, ids: Ids) -> str:
        return self.tokenizer.decode(ids, skip_special_tokens=True).strip()

    def fits(self, ids: Ids) -> bool:
        return len(ids) <= self._engine.max_source_tokens

    def fitting(self, ids: Ids, what: str) -> Ids:
        if not self.fits(ids):
            most = self._engine.max_source_tokens
            raise InputError(f"{what} has {len(ids):,} tokens, and at most {most} can be inspected. Give one sentence.")
        return ids

    def token_limit(self, source: Ids, max_new_tokens: int | None = None) -> int:
        """The limit that translating would use."""
        search = Search(max_new_tokens=max_new_tokens)
        return search.token_limit(len(source) - self._overhead, self._engine.longest_output)

    def shifted(self, target: Ids) -> Ids:
        """The decoder's input under teacher forcing."""
        return [self.start_token, *target[:-1]]

    @torch.inference_mode()
    def teacher_force(self, sources: Sequence[Ids], targets: Sequence[Ids], **options: Any) -> Any:
        """One parallel pass as in training. Its logits are (sentences, target positions, vocabulary)."""
        labels = pad_sequence([torch.tensor(ids) for ids in targets], batch_first=True, padding_value=NO_LABEL)
        decoder_ids = shift_right(self.model, labels).to(self.model.device)
        return self.model(**self._padded(sources), decoder_input_ids=decoder_ids, use_cache=False, **options)

    @torch.inference_mode()
    def generate(self, sources: Sequence[Ids], steps: int, *processors: LogitsProcessor, **options: Any) -> Any:
        """The model's own greedy `generate()`."""
        return self.model.generate(
            **self._padded(sources),
            max_new_tokens=steps,
            num_beams=1,
            do_sample=False,
            forced_eos_token_id=None,
            logits_processor=LogitsProcessorList(processors),
            # Without a causal mask, earlier positions change at each step, so they cannot be cached.
            use_cache=getattr(self.model.config, "causal_mask", True),
            return_dict_in_generate=True,
            **options,
        )

    def run_freely(self, sources: Sequence[Ids], scripts: Sequence[Script] | None = None) -> list[Ids]:
        """Each source's output up to its own limit. The end token is there only if the model chose it."""
        limits = [self.token_limit(source) for source in sources]
        ended = [
            {**script, limit + 1: self.end_token}
            for script, limit in zip(scripts or [{}] * len(sources), limits, strict=True)
        ]
        rows = self.generate(sources, max(limits) + 1, FollowScripts(ended)).sequences[:, 1:].tolist()
        return [row[: min(row.index(self.end_token) + 1, limit)] for row, limit in zip(rows, limits, strict=True)]

    def wait(self) -> None:
        """A GPU keeps working after a call returns, so call this before reading a clock."""
        if self.model.device.type != "cpu":
            torch.accelerator.synchronize(self.model.device)

    def _padded(self, sources: Sequence[Ids]) -> Any:
        return self.tokenizer.pad({"input_ids": list(sources)}, return_tensors="pt").to(self.model.device)
