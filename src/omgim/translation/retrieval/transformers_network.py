"""The inner states of any model that transformers runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from omgim.models.families import family_of
from omgim.translation.engines.transformers_engine import TransformersEngine, mind_fork
from omgim.translation.retrieval.network import Network, States, Step, padded


class TransformersNetwork(Network):
    def __init__(self, engine: TransformersEngine) -> None:
        self._model, self._tokenizer, self._engine = engine.model, engine.tokenizer, engine
        if family_of(self._model).layout != "scratch":  # fused attention keeps no weights
            for part in (self._model, self._model.get_decoder()):
                part.set_attn_implementation("eager")
        self.prompt, self.end, self.positions = engine.prompt, self._tokenizer.eos_token_id, engine.positions
        self.empty = self.encode([""])[0]
        self.output_weights = _array(self._model.get_output_embeddings().weight)
        self.output_bias = _array(getattr(self._model, "final_logits_bias", torch.zeros(1, 1))[0])

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self._engine.encode(sources)

    def encode_targets(self, targets: Sequence[str]) -> list[list[int]]:
        encoded = self._tokenizer(text_target=list(targets))["input_ids"] if targets else []
        tag = self.prompt[1:]
        return [ids[len(tag) :] if ids[: len(tag)] == tag else ids for ids in encoded]

    def pieces(self, source: list[int]) -> list[str]:
        return self._tokenizer.convert_ids_to_tokens(source)

    @torch.inference_mode()
    def force(self, sources: Sequence[list[int]], inputs: Sequence[list[int]]) -> States:
        return self._decode(padded(inputs)[0], *self._encode(sources), use_cache=False)[0]

    @torch.inference_mode()
    def begin(self, sources: Sequence[list[int]]) -> Step:
        (encoded, mask), cache = self._encode(sources), None

        @torch.inference_mode()
        def step(parents: np.ndarray, tokens: np.ndarray) -> States:
            nonlocal encoded, mask, cache
            rows = torch.from_numpy(parents).to(encoded.device)
            encoded, mask = encoded[rows], mask[rows]
            if cache is not None:
                cache.reorder_cache(rows)
            states, output = self._decode(tokens[:, None], encoded, mask, use_cache=True, cache=cache)
            cache = output.cache
            return States(*(part[:, 0] for part in states))

        return step

    def _encode(self, sources: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        mind_fork()
        ids, is_real = (torch.from_numpy(array).to(self._model.device) for array in padded(sources))
        return self._model.get_encoder()(input_ids=ids, attention_mask=is_real.long())[0], is_real.long()

    def _decode(self, ids: np.ndarray, encoded: Tensor, mask: Tensor, **options: Any) -> tuple[States, Any]:
        last: list[Tensor] = []

        def take(_: Any, inputs: tuple[Tensor]) -> Tensor:
            last.append(inputs[0])
            return inputs[0][:, :0]  # no logits are needed of a neighbour, and they cost as much as all the layers

        with self._model.get_output_embeddings().register_forward_pre_hook(take):
            output = self._model(
                encoder_outputs=BaseModelOutput(last_hidden_state=encoded),
                attention_mask=mask,
                decoder_input_ids=torch.from_numpy(ids).to(encoded.device),
                output_attentions=True,
                **options,
            )
        attention = torch.stack([layer.mean(1) for layer in output.cross_attentions]).mean(0)
        return States(*map(_array, (last[0], attention @ encoded, attention))), output


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().float().cpu().numpy()
