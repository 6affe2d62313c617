"""Pegasus's teacher-forced pass on a CPU, computed straight from its weights.

In so small a model, calling the modules takes a good part of an update, and holds Python's lock against the other
half of the batch. This gives the same states in fewer and larger operations.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import PreTrainedModel

from omgim.models.families import family_of
from omgim.training.loop.kernels import dropout_mask, short_softmax

_UNUSED_RATES = ("attention_dropout", "activation_dropout", "encoder_layerdrop", "decoder_layerdrop")


def has_direct_pass(model: Any) -> bool:
    """Not for a wrapped model, such as one with an adapter, nor for kinds of dropout that omgim never sets."""
    if not isinstance(model, PreTrainedModel) or not family_of(model).has_direct_pass:
        return False
    return model.device.type == "cpu" and not any(getattr(model.config, name) for name in _UNUSED_RATES)


@dataclass(frozen=True)
class DirectPass:
    """States are (sentences × positions, width) throughout."""

    model: Any
    precision: torch.dtype
    random: torch.Generator | None

    def hidden_states(self, source_ids: Tensor, attention_mask: Tensor, decoder_ids: Tensor) -> Tensor:
        encoder, decoder, config = self.model.model.encoder, self.model.model.decoder, self.model.config
        sentences, length = decoder_ids.shape
        padding = torch.where(attention_mask.bool(), 0.0, -torch.inf).to(self.precision)[:, None]
        future = torch.full((length, length), -torch.inf, dtype=self.precision).triu(1)

        states, hidden = self._embed(encoder, source_ids), padding.repeat_interleave(config.encoder_attention_heads, 0)
        for layer in encoder.layers:
            states = self._feed_forward(layer, self._attend_to_self(layer, states, sentences, hidden))
        source = _normalise(encoder.layer_norm, states)

        states, hidden = self._embed(decoder, decoder_ids), padding.repeat_interleave(config.decoder_attention_heads, 0)
        for layer in decoder.layers:
            states, cross = self._attend_to_self(layer, states, sentences, future), layer.encoder_attn
            normalised = _normalise(layer.encoder_attn_layer_norm, states)
            query = self._heads(cross, normalised, sentences, cross.q_proj).squeeze(0)
            key, value = self._heads(cross, source, sentences, cross.k_proj, cross.v_proj)
            states = self._add(layer, states, self._attend(cross, query, key, value, hidden))
            states = self._feed_forward(layer, states)
        return _normalise(decoder.layer_norm, states).view(sentences, length, -1)

    def _embed(self, stack: Any, ids: Tensor) -> Tensor:
        states = stack.embed_positions.weight[: ids.shape[1]].add(stack.embed_tokens(ids), alpha=stack.embed_scale)
        states = states.flatten(0, 1).to(self.precision)
        return states * dropout_mask(states, stack.dropout, self.random) if stack.training and stack.dropout else states

    def _attend_to_self(self, layer: Any, states: Tensor, sentences: int, hidden: Tensor) -> Tensor:
        own, normalised = layer.self_attn, _normalise(layer.self_attn_layer_norm, states)
        query, key, value = self._heads(own, normalised, sentences, own.q_proj, own.k_proj, own.v_proj)
        return self._add(layer, states, self._attend(own, query, key, value, hidden))

    def _heads(self, attention: Any, states: Tensor, sentences: int, *projections: Any) -> Tensor:
        """(projections, sentences × heads, positions, head width), from one product."""
        shape = (sentences, -1, len(projections), attention.num_heads, attention.head_dim)
        return self._project(states, *projections).view(shape).permute(2, 0, 3, 1, 4).flatten(1, 2)

    def _attend(self, attention: Any, query: Tensor, key: Tensor, value: Tensor, hidden: Tensor) -> Tensor:
        mixed = torch.bmm(short_softmax(torch.baddbmm(hidden, query, key.mT, alpha=attention.scaling)), value)
        merged = mixed.unflatten(0, (-1, attention.num_heads)).transpose(1, 2).reshape(-1, attention.embed_dim)
        return self._project(merged, attention.out_proj)

    def _feed_forward(self, layer: Any, states: Tensor) -> Tensor:
        inner = layer.activation_fn(self._project(_normalise(layer.final_layer_norm, states), layer.fc1))
        return self._add(layer, states, self._project(inner, layer.fc2))

    def _add(self, layer: Any, states: Tensor, change: Tensor) -> Tensor:
        if layer.training and layer.dropout:
            return torch.addcmul(states, change, dropout_mask(change, layer.dropout, self.random))
        return states + change

    def _project(self, states: Tensor, *layers: Any) -> Tensor:
        weight, bias = layers[0].weight, layers[0].bias
        if len(layers) > 1:
            weight, bias = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
        return F.linear(states, weight.to(self.precision), bias.to(self.precision))


def _normalise(norm: Any, states: Tensor) -> Tensor:
    return F.layer_norm(states, norm.normalized_shape, norm.weight, norm.bias, norm.eps)
