"""Label-smoothed cross-entropy straight from hidden states, a slice of positions at a time.

The plain loss keeps several (positions, vocabulary) tensors alive and walks each more than once. This one
skips padding and turns each slice's probabilities into its gradients while they are still in the CPU's cache.
"""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from omgim.models.new_rows import rows_of

IGNORED_LABEL = -100
_LOGITS_AT_ONCE = 4_000_000
_ROW_STEP = 64
_COLUMN_STEP = 128
_DRAWN_TOKENS = 600


def summed_loss(hidden: Tensor, weight: Tensor, bias: Tensor | None, labels: Tensor, smoothing: float) -> Tensor:
    """The sum over real positions of cross-entropy(hidden @ weight.T + bias, labels).

    hidden (B, T, D), weight (V, D), bias (V,) and constant, labels (B, T). Computed in `hidden`'s precision.
    """
    padding = (labels == IGNORED_LABEL).flatten()
    # A little padding stays, so that the slices come in few shapes, for the reason given in `Batches`.
    kept = padding.argsort(stable=True)[: math.ceil((~padding).sum().item() / _ROW_STEP) * _ROW_STEP]
    states = hidden.flatten(0, 1).index_select(0, kept)
    return _SummedLoss.apply(states, weight, bias, labels.flatten()[kept], smoothing)


class SampledSoftmax:
    """Scores the batch's own target tokens and a draw from the others, weighted to stand for them all.

    A batch uses a small part of the vocabulary, and the output layer is otherwise the slowest part of a step.
    """

    def __init__(self, token_counts: Tensor) -> None:
        weights = (token_counts + 1.0).sqrt()
        self._chances = (_DRAWN_TOKENS * weights / weights.sum()).clamp_max(1)

    def loss(
        self,
        hidden: Tensor,
        layer: Any,
        bias: Tensor | None,
        labels: Tensor,
        smoothing: float,
        random: torch.Generator | None = None,
    ) -> Tensor:
        real = labels != IGNORED_LABEL
        chances = self._chances.to(labels.device).index_fill(0, labels[real], 1)
        odds = torch.empty_like(chances).uniform_(generator=random) / chances
        # Rounded up to one of a few sizes, for the reason given in `Batches`.
        size = min(len(chances), math.ceil((odds < 1).sum().item() / _COLUMN_STEP) * _COLUMN_STEP)
        ids = odds.topk(size, largest=False, sorted=False).indices.sort().values
        offsets = -chances[ids].log() if bias is None else bias[ids] - chances[ids].log()
        places = torch.where(real, torch.searchsorted(ids, labels), labels)
        return summed_loss(hidden, rows_of(layer, ids), offsets, places, smoothing)


class _SummedLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor | None, labels: Tensor, smoothing: float
    ) -> Tensor:
        vocabulary = weight.shape[0]
        layer = weight.to(hidden.dtype)
        mean_logit = hidden.float() @ weight.float().mean(0) + (0 if bias is None else bias.mean())
        loss = torch.zeros((), device=hidden.device)
        hidden_gradient = torch.empty_like(hidden)
        weight_gradient = torch.zeros_like(weight) if ctx.needs_input_grad[1] else None
        rows = max(4, _LOGITS_AT_ONCE // vocabulary // _ROW_STEP) * _ROW_STEP if hidden.is_cpu else 8192
        for start in range(0, len(labels), rows):
            part = slice(start, start + rows)
            right, real = labels[part, None].clamp_min(0), labels[part, None] != IGNORED_LABEL
            logits = F.linear(hidden[part], layer, None if bias is None else bias.to(layer.dtype))
            errors = logits.softmax(-1)
            right_probability = errors.gather(1, right).float()
            surprise = -right_probability.clamp_min(torch.finfo(torch.float32).tiny).log()
            # The smoothed part is logsumexp - mean logit, and logsumexp is the right token's logit plus its loss.
            loss += (real * (surprise + smoothing * (logits.gather(1, right) - mean_logit[part, None]))).sum()
            errors.scatter_(1, right, (right_probability - (1 - smoothing)).to(errors.dtype))
            errors -= smoothing / vocabulary
            hidden_gradient[part] = errors @ layer * real
            if weight_gradient is not None:
                weight_gradient += ((hidden[part] * real).T @ errors).T
        ctx.gradients = hidden_gradient, weight_gradient
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        hidden_gradient, weight_gradient = ctx.gradients
        return hidden_gradient * scale, None if weight_gradient is None else weight_gradient * scale, None, None, None
