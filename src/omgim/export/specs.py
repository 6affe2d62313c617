"""Describing a loaded model to CTranslate2.

Its own Marian converter drops the last embedding row and starts decoding from zeros, which is right only for
models that Marian itself trained. Here every row is kept and decoding starts from the model's own start token.
"""

from typing import Any

import numpy as np
import torch
from ctranslate2.specs import Activation, TransformerDecoderSpec, TransformerEncoderSpec, TransformerSpec

from omgim.errors import InputError
from omgim.models.families import family_of
from omgim.models.own_code import is_exportable

_ACTIVATIONS = {
    "relu": Activation.RELU,
    "gelu": Activation.GELU,
    "gelu_new": Activation.GELUTanh,
    "gelu_pytorch_tanh": Activation.GELUTanh,
    "silu": Activation.SWISH,
    "swish": Activation.SWISH,
}


def model_spec(model: Any, tokenizer: Any) -> TransformerSpec:
    """The weights in CTranslate2's layout, with each token named by its id."""
    spec = {"bart": _bart, "t5": _t5, "scratch": _scratch}[family_of(model).layout](model)
    start = model.generation_config.decoder_start_token_id
    start = model.config.decoder_start_token_id if start is None else start
    end, unknown = tokenizer.eos_token_id, tokenizer.unk_token_id or 0
    _number_tokens(spec, first=list(dict.fromkeys([end, unknown, start, tokenizer.pad_token_id])))
    spec.config.bos_token = spec.config.decoder_start_token = str(start)
    spec.config.eos_token, spec.config.unk_token = str(end), str(unknown)
    return spec


def _number_tokens(spec: TransformerSpec, first: list[int]) -> None:
    """Names each token by its id, and moves the special tokens' rows to the top.

    There they have the same index in every batch's shortlist. That matters because CTranslate2 looks their indexes up
    in the first batch's shortlist, and uses them for all later batches.
    """

    def reorder(layer: Any) -> list[str]:
        order = first + [index for index in range(len(layer.weight)) if index not in first]
        layer.weight = layer.weight[order]
        if isinstance(getattr(layer, "bias", None), np.ndarray):
            layer.bias = layer.bias[order]
        return list(map(str, order))

    spec.register_source_vocabulary(reorder(spec.encoder.embeddings[0]))
    spec.register_target_vocabulary(reorder(spec.decoder.embeddings))
    reorder(spec.decoder.projection)


def _bart(model: Any) -> TransformerSpec:
    """BART's relatives name their modules alike, and differ in their norms and positions."""
    config, encoder = model.config, model.model.encoder
    layout = {
        "pre_norm": hasattr(encoder, "layer_norm"),
        "layernorm_embedding": hasattr(encoder, "layernorm_embedding"),
        "activation": _activation(config.activation_function),
    }
    spec = TransformerSpec(
        TransformerEncoderSpec(config.encoder_layers, config.encoder_attention_heads, **layout),
        TransformerDecoderSpec(config.decoder_layers, config.decoder_attention_heads, **layout),
    )
    _set_embeddings(spec, model)
    if hasattr(model, "final_logits_bias") and model.final_logits_bias.any():
        spec.decoder.projection.bias = _array(model.final_logits_bias[0])
    for side, stack in _sides(spec, model):
        side.scale_embeddings = bool(config.scale_embedding)
        positions = stack.embed_positions
        table = positions.weights if hasattr(positions, "weights") else positions.weight
        side.position_encodings.encodings = _array(table[getattr(positions, "offset", 0) :])
        for name in ("layer_norm", "layernorm_embedding"):
            if hasattr(stack, name):
                _set_norm(getattr(side, name), getattr(stack, name))
        for target, layer in zip(side.layer, stack.layers, strict=True):
            _set_attention(target.self_attention, layer.self_attn_layer_norm, *_projections(layer.self_attn))
            if side is spec.decoder:
                _set_attention(target.attention, layer.encoder_attn_layer_norm, *_projections(layer.encoder_attn))
            _set_feed_forward(target.ffn, layer.final_layer_norm, layer.fc1, layer.fc2)
    return spec


def _scratch(model: Any) -> TransformerSpec:
    config = model.config
    if not is_exportable(model):
        raise InputError("the fast engine knows only omgim's own layers, and this model's code was edited.")
    if not config.causal_mask:
        raise InputError(
            "a model without its causal mask cannot be exported, as the fast engine never revisits earlier "
            "positions. Translate with it as it is."
        )
    rotary = {"rotary_dim": config.d_model // config.num_heads, "rotary_base": config.rope_base}
    spec = TransformerSpec(
        TransformerEncoderSpec(config.encoder_layers, config.num_heads, rotary_interleave=True, **rotary),
        TransformerDecoderSpec(config.decoder_layers, config.num_heads, rotary_interleave=True, **rotary),
    )
    _set_embeddings(spec, model)
    for side, stack in _sides(spec, model):
        _set_norm(side.layer_norm, stack.norm)
        for target, layer in zip(side.layer, stack.layers, strict=True):
            _set_attention(target.self_attention, layer.self_norm, *_projections(layer.self_attention))
            if side is spec.decoder:
                _set_attention(target.attention, layer.cross_norm, *_projections(layer.cross_attention))
            _set_feed_forward(target.ffn, layer.feed_norm, layer.feed_forward.fc1, layer.feed_forward.fc2)
    return spec


def _t5(model: Any) -> TransformerSpec:
    config = model.config
    layout = {
        "activation": _activation(config.dense_act_fn),
        "ffn_glu": config.is_gated_act,
        "head_dim": config.d_kv,
        "relative_attention_bias": True,
        "rms_norm": True,
    }
    spec = TransformerSpec(
        TransformerEncoderSpec(config.num_layers, config.num_heads, **layout),
        TransformerDecoderSpec(config.num_decoder_layers, config.num_heads, **layout),
    )
    spec.config.layer_norm_epsilon = config.layer_norm_epsilon
    _set_embeddings(spec, model)
    if getattr(config, "scale_decoder_outputs", False):
        spec.decoder.scale_outputs = config.d_model**-0.5
    for side, stack in _sides(spec, model):
        side.scale_embeddings = False
        _set_norm(side.layer_norm, stack.final_layer_norm)
        distance_bias = _array(stack.block[0].layer[0].SelfAttention.relative_attention_bias.weight)
        for target, block in zip(side.layer, stack.block, strict=True):
            _set_t5_attention(target.self_attention, block.layer[0].layer_norm, block.layer[0].SelfAttention)
            target.self_attention.relative_attention_bias = distance_bias  # the first layer's serves them all
            target.self_attention.relative_attention_max_distance = np.int32(config.relative_attention_max_distance)
            if side is spec.decoder:
                _set_t5_attention(target.attention, block.layer[1].layer_norm, block.layer[1].EncDecAttention)
            dense = block.layer[-1].DenseReluDense
            first = dense.wi_0 if config.is_gated_act else dense.wi
            _set_feed_forward(target.ffn, block.layer[-1].layer_norm, first, dense.wo)
            if config.is_gated_act:
                _set_linear(target.ffn.linear_0_noact, dense.wi_1)
    return spec


def _activation(name: str) -> Activation:
    if name not in _ACTIVATIONS:
        raise InputError(f"the fast engine has no {name} activation. Translate with this model as it is.")
    return _ACTIVATIONS[name]


def _sides(spec: TransformerSpec, model: Any) -> list[tuple[Any, Any]]:
    body = getattr(model, "model", model)
    return [(spec.encoder, body.encoder), (spec.decoder, body.decoder)]


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().to("cpu", torch.float32).numpy()


def _set_embeddings(spec: TransformerSpec, model: Any) -> None:
    (_, encoder), (_, decoder) = _sides(spec, model)
    spec.encoder.embeddings[0].weight = _array(encoder.embed_tokens.weight)
    spec.decoder.embeddings.weight = _array(decoder.embed_tokens.weight)
    _set_linear(spec.decoder.projection, model.lm_head)


def _set_linear(target: Any, *layers: Any) -> None:
    """Concatenates layers that read the same input into one."""
    target.weight = _array(torch.cat([layer.weight for layer in layers]))
    if layers[0].bias is not None:
        target.bias = _array(torch.cat([layer.bias for layer in layers]))


def _set_norm(target: Any, norm: Any) -> None:
    target.gamma = _array(norm.weight)
    if getattr(norm, "bias", None) is not None:
        target.beta = _array(norm.bias)


def _projections(attention: Any) -> tuple[Any, Any, Any, Any]:
    return attention.q_proj, attention.k_proj, attention.v_proj, attention.out_proj


def _set_attention(target: Any, norm: Any, query: Any, key: Any, value: Any, output: Any) -> None:
    _set_norm(target.layer_norm, norm)
    reads_itself = len(target.linear) == 2
    groups = [(query, key, value), (output,)] if reads_itself else [(query,), (key, value), (output,)]
    for linear, layers in zip(target.linear, groups, strict=True):
        _set_linear(linear, *layers)


def _set_t5_attention(target: Any, norm: Any, attention: Any) -> None:
    _set_attention(target, norm, attention.q, attention.k, attention.v, attention.o)
    target.queries_scale = 1.0  # T5 does not divide by the square root of a head's width


def _set_feed_forward(target: Any, norm: Any, first: Any, second: Any) -> None:
    _set_norm(target.layer_norm, norm)
    _set_linear(target.linear_0, first)
    _set_linear(target.linear_1, second)
