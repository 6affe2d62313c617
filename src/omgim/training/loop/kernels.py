"""Precision and faster CPU forms of two operations, for the length of a training step only."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

_POOL_SIZE = 1 << 22
_VECTOR = 16  # a softmax along fewer values than one vector holds is ten times slower


def prefers_bf16(device: torch.device) -> bool:
    """Only on a GPU that has it. On a CPU that has it, a run of equal minutes scores no higher than in float32."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def fast_kernels(
    device: torch.device, precision: torch.dtype, replace: bool = True, random: torch.Generator | None = None
) -> Iterator[None]:
    with (
        torch.autocast(device.type, precision) if precision != torch.float32 else nullcontext(),
        _CpuKernels(precision, random) if replace and device.type == "cpu" else nullcontext(),
    ):
        yield


@cache
def _dropout_pool(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(2 * _POOL_SIZE, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)


def dropout_mask(states: Tensor, rate: float, random: torch.Generator | None) -> Tensor:
    """Taken from a random place in one long mask: drawing a number for each value is 50 times slower."""
    if states.numel() > _POOL_SIZE:
        return torch.empty_like(states).bernoulli_(1 - rate, generator=random).div_(1 - rate)
    start = int(torch.randint(_POOL_SIZE, (), generator=random))
    return _dropout_pool(rate, states.dtype)[start : start + states.numel()].view(states.shape)


def short_softmax(scores: Tensor) -> Tensor:
    if (keys := scores.shape[-1]) < _VECTOR:
        return F.pad(scores, (0, _VECTOR - keys), value=-torch.inf).softmax(-1)[..., :keys]
    return scores.softmax(-1)


class _CpuKernels(TorchFunctionMode):
    def __init__(self, precision: torch.dtype, random: torch.Generator | None) -> None:
        super().__init__()
        self.precision, self._random = precision, random

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        if func is F.dropout:
            func = self._dropout
        elif func is F.scaled_dot_product_attention:
            func = self._attention
        return func(*args, **kwargs or {})

    def _dropout(self, states: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
        states = states.to(self.precision)  # the first dropout follows the embedding, so residuals are narrow too
        return states * dropout_mask(states, p, self._random) if training and p else states

    def _attention(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        attn_mask: Tensor | None = None,
        dropout_p: float = 0.0,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
    ) -> Tensor:
        """Two batched products. The fused kernel is built for long sequences, and on sentences is far slower."""
        query, key, value = (part.to(self.precision).contiguous() for part in (query, key, value))
        scores = query @ key.mT
        if is_causal:
            attn_mask = torch.ones(scores.shape[-2:], dtype=torch.bool).tril()
        if attn_mask is None:
            attn_mask = torch.zeros(())
        elif attn_mask.dtype == torch.bool:
            attn_mask = torch.where(attn_mask, 0.0, -torch.inf)
        scale = query.shape[-1] ** -0.5 if scale is None else scale
        scores = attn_mask.to(scores.dtype).add(scores, alpha=scale)
        return self._dropout(short_softmax(scores), dropout_p) @ value
