"""Matrix products in float32, by whichever of PyTorch's two libraries is fast on this CPU."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch


def fast_products() -> AbstractContextManager[None]:
    """For updates only: oneDNN compiles a kernel for each shape, and generation has new ones at every token."""
    return _through_onednn() if prefers_onednn() else nullcontext()


@cache
def prefers_onednn() -> bool:
    """MKL, the default, leaves AVX-512 unused on AMD's CPUs. oneDNN is twice as fast there."""
    cpu = torch.cpu.get_capabilities()
    return "AMD" in cpu.get("cpu_name", "") and cpu.get("avx512_f", False) and _keeps_float32()


@contextmanager
def _through_onednn() -> Iterator[None]:
    """PyTorch uses oneDNN for float32 only if it may round. Without a matrix unit, oneDNN does not round."""
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    try:
        yield
    finally:
        matmul.fp32_precision = before


def _keeps_float32() -> bool:
    thirds = torch.full((256, 256), 1 / 3)
    with _through_onednn():
        return torch.equal(thirds @ torch.eye(256), thirds)
