"""An encoder-decoder Transformer, written out: pre-norm, rotary positions, one tied embedding.

This file is saved beside the weights, so it needs only torch and transformers.
Shapes: B sentences, S source positions, T target positions, D width, H heads, V vocabulary.
"""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import GenerationMixin, PreTrainedConfig, PreTrainedModel, initialization
from transformers.cache_utils import DynamicCache, EncoderDecoderCache
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput

IGNORED_LABEL = -100


class ScratchConfig(PreTrainedConfig):
    model_type = "omgim_scratch"
    attribute_map: ClassVar = {
        "hidden_size": "d_model",
        "num_attention_heads": "num_heads",
        "num_hidden_layers": "decoder_layers",
    }

    vocab_size: int = 5000
    d_model: int = 128
    num_heads: int = 4
    ffn_dim: int = 384
    encoder_layers: int = 4
    decoder_layers: int = 2
    dropout: float = 0.1
    rope_base: float = 1000.0
    max_position_embeddings: int = 512
    causal_mask: bool = True  # off, each position sees the token it is asked to predict
    pad_token_id: int | None = None
    eos_token_id: int | None = None
    decoder_start_token_id: int | None = None
    is_encoder_decoder: bool = True
    tie_word_embeddings: bool = True
    use_cache: bool = True


def rotary_turns(config: ScratchConfig, start: int, length: int, device: torch.device) -> Tensor:
    """One unit complex number for each position and pair of channels: (length, 1, D/H/2)."""
    head_dim = config.d_model // config.num_heads
    speeds = config.rope_base ** -(torch.arange(0, head_dim, 2, device=device) / head_dim)
    angles = torch.arange(start, start + length, device=device)[:, None, None] * speeds
    return torch.polar(torch.ones_like(angles), angles)


def rotate(heads: Tensor, turns: Tensor) -> Tensor:
    """Turn (B, T, H, D/H) by position, so that a query-key product depends on their distance alone."""
    pairs = torch.view_as_complex(heads.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2).to(heads.dtype)


class Attention(nn.Module):
    def __init__(self, config: ScratchConfig) -> None:
        super().__init__()
        self.num_heads = config.num_heads
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (
            nn.Linear(config.d_model, config.d_model, bias=False) for _ in range(4)
        )

    def heads(self, projection: nn.Module, states: Tensor, turns: Tensor | None = None) -> Tensor:
        """(B, T, D) to (B, H, T, D/H)."""
        split = projection(states).unflatten(-1, (self.num_heads, -1))
        return (split if turns is None else rotate(split, turns)).transpose(1, 2)

    def attend(self, query: Tensor, key: Tensor, value: Tensor, sees: Tensor | None, maps: list | None) -> Tensor:
        """Each query averages the values of the keys it may see. `maps` collects the weights, (B, H, T, S)."""
        if maps is None:
            mixed = F.scaled_dot_product_attention(query, key, value, sees)  # the lines below, fused
        else:
            scores = query @ key.mT * query.shape[-1] ** -0.5
            if sees is not None:
                scores = scores.masked_fill(~sees, -torch.inf)
            maps.append(scores.softmax(-1))
            mixed = maps[-1] @ value
        return self.out_proj(mixed.transpose(1, 2).flatten(-2))


class SelfAttention(Attention):
    def forward(
        self,
        states: Tensor,
        turns: Tensor,
        sees: Tensor | None,
        maps: list | None,
        cache: EncoderDecoderCache | None = None,
        layer: int = 0,
    ) -> Tensor:
        query, key = self.heads(self.q_proj, states, turns), self.heads(self.k_proj, states, turns)
        value = self.heads(self.v_proj, states)
        if cache is not None:  # earlier positions' keys and values never change: append the new ones
            key, value = cache.self_attention_cache.update(key, value, layer)
        return self.attend(query, key, value, sees, maps)


class CrossAttention(Attention):
    def forward(
        self,
        states: Tensor,
        source: Tensor,
        sees: Tensor | None,
        maps: list | None,
        cache: EncoderDecoderCache | None,
        layer: int,
    ) -> Tensor:
        if cache is not None and cache.is_updated.get(layer):  # the source is projected once, at the first step
            stored = cache.cross_attention_cache.layers[layer]
            key, value = stored.keys, stored.values
        else:
            key, value = self.heads(self.k_proj, source), self.heads(self.v_proj, source)
            if cache is not None:
                key, value = cache.cross_attention_cache.update(key, value, layer)
                cache.is_updated[layer] = True
        return self.attend(self.heads(self.q_proj, states), key, value, sees, maps)


class FeedForward(nn.Module):
    def __init__(self, config: ScratchConfig) -> None:
        super().__init__()
        self.fc1 = nn.Linear(config.d_model, config.ffn_dim, bias=False)
        self.fc2 = nn.Linear(config.ffn_dim, config.d_model, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        return self.fc2(F.relu(self.fc1(states)))


class EncoderLayer(nn.Module):
    def __init__(self, config: ScratchConfig) -> None:
        super().__init__()
        self.self_norm, self.self_attention = nn.LayerNorm(config.d_model), SelfAttention(config)
        self.feed_norm, self.feed_forward = nn.LayerNorm(config.d_model), FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, turns: Tensor, sees: Tensor | None, maps: list | None) -> Tensor:
        states = states + self.dropout(self.self_attention(self.self_norm(states), turns, sees, maps))
        return states + self.dropout(self.feed_forward(self.feed_norm(states)))


class DecoderLayer(nn.Module):
    def __init__(self, config: ScratchConfig, index: int) -> None:
        super().__init__()
        self.index = index
        self.self_norm, self.self_attention = nn.LayerNorm(config.d_model), SelfAttention(config)
        self.cross_norm, self.cross_attention = nn.LayerNorm(config.d_model), CrossAttention(config)
        self.feed_norm, self.feed_forward = nn.LayerNorm(config.d_model), FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self,
        states: Tensor,
        turns: Tensor,
        sees_target: Tensor | None,
        source: Tensor,
        sees_source: Tensor | None,
        cache: EncoderDecoderCache | None,
        self_maps: list | None,
        cross_maps: list | None,
    ) -> Tensor:
        past = self.self_attention(self.self_norm(states), turns, sees_target, self_maps, cache, self.index)
        states = states + self.dropout(past)
        read = self.cross_attention(self.cross_norm(states), source, sees_source, cross_maps, cache, self.index)
        states = states + self.dropout(read)
        return states + self.dropout(self.feed_forward(self.feed_norm(states)))


def hide_padding(attention_mask: Tensor | None) -> Tensor | None:
    """(B, S) of ones and zeros to a (B, 1, 1, S) table of the keys that every query may see."""
    return None if attention_mask is None else attention_mask.bool()[:, None, None, :]


class Stack(nn.Module):
    """What the encoder and the decoder share: an embedding before the layers and a norm after them."""

    def __init__(self, config: ScratchConfig, layers: list[nn.Module]) -> None:
        super().__init__()
        self.config = config
        self.embed_tokens = nn.Embedding(config.vocab_size, config.d_model)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(config.d_model)

    def embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embed_tokens(ids) * self.config.d_model**0.5)


class Encoder(Stack):
    main_input_name = "input_ids"

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, output_attentions: bool = False, **_: Any
    ) -> BaseModelOutput:
        """(B, S) to (B, S, D). Every source position sees every other."""
        states, sees = self.embed(input_ids), hide_padding(attention_mask)
        turns = rotary_turns(self.config, 0, input_ids.shape[1], input_ids.device)
        maps: list | None = [] if output_attentions else None
        for layer in self.layers:
            states = layer(states, turns, sees, maps)
        return BaseModelOutput(last_hidden_state=self.norm(states), attentions=tuple(maps) if maps else None)


class Decoder(Stack):
    def forward(
        self,
        ids: Tensor,
        source: Tensor,
        attention_mask: Tensor | None,
        cache: EncoderDecoderCache | None,
        self_maps: list | None,
        cross_maps: list | None,
    ) -> Tensor:
        """(B, T) to (B, T, D). With a cache, `ids` holds only the positions that are not in it yet."""
        past, new = (0 if cache is None else cache.get_seq_length()), ids.shape[1]
        sees_target = None
        if self.config.causal_mask:  # query i sees key j when j <= i
            positions = torch.arange(past + new, device=ids.device)
            sees_target = positions[None, :] <= positions[past:, None]
        states, sees_source = self.embed(ids), hide_padding(attention_mask)
        turns = rotary_turns(self.config, past, new, ids.device)
        for layer in self.layers:
            states = layer(states, turns, sees_target, source, sees_source, cache, self_maps, cross_maps)
        return self.norm(states)


class ScratchForTranslation(PreTrainedModel, GenerationMixin):
    config_class = ScratchConfig
    _tied_weights_keys: ClassVar = {
        "decoder.embed_tokens.weight": "encoder.embed_tokens.weight",
        "lm_head.weight": "encoder.embed_tokens.weight",
    }

    def __init__(self, config: ScratchConfig) -> None:
        super().__init__(config)
        self.encoder = Encoder(config, [EncoderLayer(config) for _ in range(config.encoder_layers)])
        self.decoder = Decoder(config, [DecoderLayer(config, index) for index in range(config.decoder_layers)])
        self.lm_head = nn.Linear(config.d_model, config.vocab_size, bias=False)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            initialization.normal_(module.weight, std=self.config.d_model**-0.5)
        elif isinstance(module, nn.Linear):
            initialization.normal_(module.weight, std=0.02)
        elif isinstance(module, nn.LayerNorm):
            initialization.ones_(module.weight)
            initialization.zeros_(module.bias)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.embed_tokens

    def set_input_embeddings(self, embeddings: nn.Embedding) -> None:
        self.encoder.embed_tokens = self.decoder.embed_tokens = embeddings

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        """Teacher forcing: the answer shifted by one, so that position i reads token i-1 and predicts token i."""
        start = torch.full_like(labels[:, :1], self.config.decoder_start_token_id)
        shifted = torch.cat([start, labels[:, :-1]], dim=1)
        return shifted.masked_fill(shifted == IGNORED_LABEL, self.config.pad_token_id)

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: BaseModelOutput | None = None,
        cache: EncoderDecoderCache | None = None,
        labels: Tensor | None = None,
        use_cache: bool | None = None,
        output_attentions: bool = False,
        **_: Any,
    ) -> Seq2SeqLMOutput:
        """Logits (B, T, V): of all positions at once in training, of the newest one in cached generation."""
        if encoder_outputs is None:
            encoder_outputs = self.encoder(input_ids, attention_mask, output_attentions)
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("Pass labels or decoder_input_ids.")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if use_cache and cache is None:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        self_maps: list | None = [] if output_attentions else None
        cross_maps: list | None = [] if output_attentions else None
        source = encoder_outputs[0]
        logits = self.lm_head(self.decoder(decoder_input_ids, source, attention_mask, cache, self_maps, cross_maps))
        return Seq2SeqLMOutput(
            loss=None if labels is None else F.cross_entropy(logits.flatten(0, 1), labels.flatten()),
            logits=logits,
            cache=cache,
            encoder_last_hidden_state=source,
            encoder_attentions=getattr(encoder_outputs, "attentions", None),
            decoder_attentions=tuple(self_maps) if self_maps else None,
            cross_attentions=tuple(cross_maps) if cross_maps else None,
        )
