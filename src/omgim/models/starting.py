"""Initial weights that already do what a model would otherwise spend its first minutes learning."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

if TYPE_CHECKING:
    from omgim.alignment.lexicon import Lexicon

_POSITION_BASE = 100  # with the usual 10,000, half of the sines barely change across a sentence
_OUTPUT_GAIN = 2.0
_CONTEXT_TOKENS = 1500  # this many of the commonest tokens are the contexts that describe all the others
_CONTEXT_SHARE = 0.8  # the rest of an embedding stays random, to tell apart tokens that have the same contexts


def start_attending(attention: Any, copies: bool) -> None:
    """Start the layer attending to similar tokens and positions.

    With `copies`, it also passes on what it attends to unchanged, which is how names and numbers get copied.
    """
    torch.nn.init.orthogonal_(attention.q_proj.weight, gain=0.7)
    attention.k_proj.weight.copy_(attention.q_proj.weight)
    if copies:
        torch.nn.init.orthogonal_(attention.v_proj.weight)
        attention.out_proj.weight.copy_(0.75 * attention.v_proj.weight.T)


@torch.no_grad()
def start_with_neighbours(model: Any) -> None:
    """Give Pegasus heads that attend to the neighbouring tokens. Models with rotary positions learn those easily."""
    half = model.config.d_model // 2
    rates = _POSITION_BASE ** -(torch.arange(half) / half)
    for stack, offsets in ((model.model.encoder, (-1, 1)), (model.model.decoder, (-1,))):
        angles = torch.arange(len(stack.embed_positions.weight))[:, None] * rates
        stack.embed_positions.weight.copy_(torch.cat([angles.sin(), angles.cos()], 1))
        for layer in stack.layers:
            for head, offset in enumerate(offsets[: layer.self_attn.num_heads // 2]):
                _look_at(layer.self_attn, head, rates * offset)
    model.model.decoder.layer_norm.weight.fill_(_OUTPUT_GAIN)


def _look_at(attention: Any, head: int, turns: Tensor) -> None:
    """The head's key is some of the position's sines and cosines, and its query is those rotated by `turns`."""
    size, half = attention.head_dim, len(turns)
    query, key = (layer.weight.split(size)[head].zero_() for layer in (attention.q_proj, attention.k_proj))
    rows = torch.arange(0, size - 1, 2)
    sines, cosines, turns = rows, half + rows, turns[rows]
    key[rows, sines] = key[rows + 1, cosines] = 1
    query[rows, sines] = query[rows + 1, cosines] = turns.cos()
    query[rows, cosines], query[rows + 1, sines] = turns.sin(), -turns.sin()


@torch.no_grad()
def start_from_contexts(model: Any, streams: Iterable[np.ndarray]) -> None:
    """Give similar embeddings to tokens that occur in similar contexts. A stream is the token ids of many texts.

    These are the leading singular vectors of the positive pointwise mutual information (Levy and Goldberg, 2014).
    """
    table = model.get_input_embeddings().weight
    counts = _neighbour_counts(torch.from_numpy(np.concatenate(list(streams))).long(), len(table))
    expected = counts.sum(0) ** 0.75
    counts /= counts.sum(1, keepdim=True).clamp_min(1)
    information = counts.div_((expected / expected.sum().clamp_min(1e-9)).clamp_min(1e-9)).clamp_min_(1).log_()
    vectors, values, _ = torch.svd_lowrank(F.normalize(information), min(table.shape[1] + 1, *information.shape))
    vectors = (vectors * values.sqrt())[:, 1:]  # the first is much the same for every token
    turned = vectors @ torch.nn.init.orthogonal_(torch.empty(vectors.shape[1], table.shape[1]))
    _move_towards(table, turned, _CONTEXT_SHARE)


def _neighbour_counts(ids: Tensor, vocabulary: int) -> Tensor:
    """(vocabulary, common tokens on the right and on the left). A token two places away counts half."""
    common = ids.bincount(minlength=vocabulary).argsort(descending=True, stable=True)[:_CONTEXT_TOKENS]
    columns = torch.full((vocabulary,), -1).index_put_((common,), torch.arange(len(common)))
    counts = torch.zeros(vocabulary, 2, len(common))
    for distance in (1, 2):
        before, after = ids[:-distance], ids[distance:]
        for side, (own, other) in enumerate(((before, columns[after]), (after, columns[before]))):
            places = ((2 * own + side) * len(common) + other)[other >= 0]
            counts.view(-1).index_add_(0, places, torch.full((len(places),), 1 / distance))
    return counts.flatten(1)


@torch.no_grad()
def start_from_lexicon(model: Any, lexicon: "Lexicon") -> None:
    """Move each token's embedding towards those that it translates, so that copying already translates a little."""
    table = model.get_input_embeddings().weight
    parts = table[lexicon.sources] * table.new_tensor(lexicon.probabilities)[:, None]
    _move_towards(table, torch.zeros(table.shape).index_add_(0, torch.tensor(lexicon.targets), parts), 2 / 3)


@torch.no_grad()
def start_from_frequencies(model: Any, token_counts: np.ndarray) -> None:
    """Set the output layer's fixed bias from each target token's frequency, so the embeddings need not encode that."""
    logs = np.log(token_counts + 1.0)
    model.final_logits_bias.copy_(torch.from_numpy(logs - logs.mean()))


def _move_towards(table: Tensor, others: Tensor, share: float) -> None:
    """Each row keeps its length, so the padding's stays zero."""
    table.copy_(F.normalize(F.normalize(table).lerp(F.normalize(others), share)) * table.norm(dim=1, keepdim=True))
