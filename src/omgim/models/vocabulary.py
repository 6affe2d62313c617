"""Changing which tokens a model has rows for.

`resize_token_embeddings` would tie flan-t5's own output layer to its embeddings, and so lose it.
"""

from typing import Any

import torch
from torch import Tensor

_TOKEN_KEYS = tuple(f"{role}_token_id" for role in ("pad", "bos", "eos", "decoder_start", "forced_bos", "forced_eos"))


def token_tables(model: Any) -> list[Any]:
    """The embeddings' and the output layer's weights, once each."""
    layers = model.get_encoder().embed_tokens, model.get_decoder().embed_tokens, model.get_output_embeddings()
    return list(dict.fromkeys(layer.weight for layer in (model.get_input_embeddings(), *layers)))


def is_tied(model: Any) -> bool:
    return len(token_tables(model)) == 1


def fit_embeddings(model: Any, vocabulary_size: int) -> None:
    """Make room, with zeros, for pieces that were added to the tokenizer."""
    if (added := vocabulary_size - model.get_input_embeddings().num_embeddings) > 0:
        _change_rows(model, lambda table: torch.cat([table, table.new_zeros(added, *table.shape[1:])]))
        # Share one module, as resizing would, because PEFT names an adapter's new rows after that module.
        if is_tied(model):
            model.set_input_embeddings(model.get_input_embeddings())


def keep_rows(model: Any, old_ids: list[int]) -> None:
    """Token `i` becomes what `old_ids[i]` was."""
    _change_rows(model, lambda table: table[old_ids])
    new_id = {old: new for new, old in enumerate(old_ids)}
    for config in (model.config, model.generation_config):
        for key in _TOKEN_KEYS:
            if isinstance(old := getattr(config, key, None), int):
                setattr(config, key, new_id.get(old))
    settings = model.generation_config
    for key in ("suppress_tokens", "begin_suppress_tokens"):
        setattr(settings, key, [new_id[old] for old in getattr(settings, key) or () if old in new_id] or None)
    kept = [words for words in settings.bad_words_ids or () if all(old in new_id for old in words)]
    settings.bad_words_ids = [[new_id[old] for old in words] for words in kept] or None


@torch.no_grad()
def _change_rows(model: Any, change: Any) -> None:
    tables = token_tables(model)
    for table in tables:
        table.data = change(table.data)
    size = len(tables[0])
    for module in model.modules():
        if any(getattr(module, "weight", None) is table for table in tables):
            setattr(module, "num_embeddings" if hasattr(module, "num_embeddings") else "out_features", size)
    bias: Tensor | None = getattr(model, "final_logits_bias", None)
    if bias is not None:
        model.final_logits_bias = change(bias[0])[None]
    for key in ("vocab_size", "decoder_vocab_size"):
        if hasattr(model.config, key):
            setattr(model.config, key, size)
