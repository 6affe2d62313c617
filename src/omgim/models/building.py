"""Building a new model of any architecture from one `Shape`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from pydantic import TypeAdapter, ValidationError
from transformers import (
    GenerationConfig,
    MarianMTModel,
    PegasusForConditionalGeneration,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    T5Config,
    T5ForConditionalGeneration,
)

from omgim.errors import InputError
from omgim.models.families import BY_NAME
from omgim.models.measuring import MAX_POSITIONS, position_limit
from omgim.models.own_code import import_code
from omgim.models.scratch import modeling_scratch
from omgim.models.starting import start_attending, start_with_neighbours


@dataclass(frozen=True)
class Shape:
    d_model: int
    encoder_layers: int
    decoder_layers: int
    ffn_dim: int
    num_heads: int
    dropout: float


def build_model(
    architecture: str,
    shape: Shape,
    tokenizer: PreTrainedTokenizerBase,
    fields: Mapping[str, object] | None = None,
    code: Path | None = None,
) -> PreTrainedModel:
    """`fields` (overrides for its config) and `code` (an edited copy of its code) are only for `scratch`."""
    tokens = {
        "pad_token_id": tokenizer.pad_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        "decoder_start_token_id": tokenizer.pad_token_id,
    }
    own = {"fields": fields, "code": code} if fields or code else {}
    model = _BUILDERS[BY_NAME[architecture].builder](shape, vocab_size=len(tokenizer), **tokens, **own)
    # Without a limit here, plain `generate()` stops at 20 tokens.
    model.generation_config = GenerationConfig(
        max_new_tokens=position_limit(model) // 2, num_beams=4, suppress_tokens=[tokenizer.pad_token_id], **tokens
    )
    return model


def _with_sines(model_class: Any, shape: Shape, **tokens: int) -> PreTrainedModel:
    """Marian, or Pegasus, which differs only in being pre-norm."""
    model = model_class(
        model_class.config_class(
            d_model=shape.d_model,
            encoder_layers=shape.encoder_layers,
            decoder_layers=shape.decoder_layers,
            encoder_attention_heads=shape.num_heads,
            decoder_attention_heads=shape.num_heads,
            encoder_ffn_dim=shape.ffn_dim,
            decoder_ffn_dim=shape.ffn_dim,
            dropout=shape.dropout,
            activation_function="relu",
            scale_embedding=True,
            max_position_embeddings=MAX_POSITIONS,
            forced_eos_token_id=None,
            **tokens,
        )
    )
    with torch.no_grad():
        embedding = model.get_input_embeddings().weight
        embedding.normal_(std=0.5 * shape.d_model**-0.5)  # once scaled, a little smaller than the position embeddings
        embedding[tokens["pad_token_id"]] = 0
        for name, module in model.named_modules():
            if name.endswith("_attn"):
                start_attending(module, copies=name.endswith("encoder_attn"))
    return model


def _pegasus(shape: Shape, **tokens: int) -> PreTrainedModel:
    model = _with_sines(PegasusForConditionalGeneration, shape, **tokens)
    model.config.update({"normalize_before": True, "normalize_embedding": False})  # CTranslate2's converter reads these
    start_with_neighbours(model)
    return model


def _t5(shape: Shape, **tokens: int) -> PreTrainedModel:
    return T5ForConditionalGeneration(
        T5Config(
            d_model=shape.d_model,
            d_kv=shape.d_model // shape.num_heads,
            d_ff=shape.ffn_dim,
            num_layers=shape.encoder_layers,
            num_decoder_layers=shape.decoder_layers,
            num_heads=shape.num_heads,
            dropout_rate=shape.dropout,
            **tokens,
        )
    )


def _scratch(shape: Shape, fields: Mapping[str, object] | None = None, code: Path | None = None, **tokens: Any) -> Any:
    module = import_code(code) if code else modeling_scratch
    settled = vars(shape) | tokens
    kinds = {name: kind for name, kind in module.ScratchConfig.__annotations__.items() if name not in settled}
    for name, value in (fields or {}).items():
        if name not in kinds:
            raise InputError(
                f"--config_overrides: {name} is not a free field of ScratchConfig. Choose from {', '.join(kinds)}."
            )
        try:
            settled[name] = TypeAdapter(kinds[name]).validate_python(value)
        except ValidationError as error:
            raise InputError(f"--config_overrides: {name} cannot be {value!r}. {error.errors()[0]['msg']}.") from None
    return module.ScratchForTranslation(module.ScratchConfig(**settled))


_BUILDERS: dict[str | None, Any] = {
    "marian": partial(_with_sines, MarianMTModel),
    "pegasus": _pegasus,
    "t5": _t5,
    "scratch": _scratch,
}
