"""Training an adapter's new embedding rows without PEFT's copy of the whole table at every call."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def speed_up_new_rows(model: Any) -> None:
    """Patches only this model's layers, not their classes."""
    embeddings = []
    for layer in model.modules():
        if _is_token_adapter(layer):
            is_embedding = isinstance(layer.base_layer, nn.Embedding)
            layer.forward = partial(_embed if is_embedding else _project, layer)
            if is_embedding:
                embeddings.append(layer)
    # PEFT gives an untied model's encoder and decoder separate new rows, though they share one table.
    for layer in embeddings[1:]:
        layer.trainable_tokens_delta["default"] = embeddings[0].trainable_tokens_delta["default"]


def rows_of(layer: Any, ids: Tensor) -> Tensor:
    """`layer.weight[ids]`, for a plain layer or an adapter's."""
    layer = getattr(layer, "token_adapter", layer)
    if not _is_token_adapter(layer):
        return F.embedding(ids, layer.weight)
    first, new = _new_rows(layer)
    is_new = (ids >= first) & (ids < first + len(new))
    return torch.where(
        is_new[..., None], F.embedding((ids - first) * is_new, new), F.embedding(ids, layer.base_layer.weight)
    )


def _is_token_adapter(layer: Any) -> bool:
    """Whether it is an adapter for new tokens with consecutive ids, as omgim makes them."""
    ids = layer.token_indices["default"] if type(layer).__name__ == "TrainableTokensLayer" else []
    return bool(ids) and ids == list(range(ids[0], ids[0] + len(ids)))


def _new_rows(layer: Any) -> tuple[int, Tensor]:
    return layer.token_indices["default"][0], layer.trainable_tokens_delta["default"]


def _embed(layer: Any, ids: Tensor) -> Tensor:
    return rows_of(layer, ids) * getattr(layer.base_layer, "embed_scale", 1)


def _project(layer: Any, states: Tensor) -> Tensor:
    first, new = _new_rows(layer)
    old = layer.base_layer.weight
    return torch.cat([F.linear(states, rows) for rows in (old[:first], new, old[first + len(new) :])], -1)
