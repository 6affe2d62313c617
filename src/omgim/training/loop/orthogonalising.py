"""Muon's Newton-Schulz iteration: odd quintics, applied to a matrix, that push its singular values to about 1."""

import torch
from torch import Tensor

Quintic = tuple[float, float, float]  # the factors of x, x³ and x⁵

_GENTLE: Quintic = (3.4445, -4.7750, 2.0315)  # of Jordan et al., "Muon", 2024
# Each is fitted to the range that the one before leaves, by the method of Amsel et al., "The Polar Express", 2025.
# Together they map 0.012 to 1 onto 0.76 to 1.24. They leave too little room for bf16's rounding.
_STEEP: tuple[Quintic, ...] = ((7.6667, -20.4436, 14.4887), (3.532, -2.587, 0.5036), (2.5585, -1.8626, 0.4269))


def orthogonalise(matrices: Tensor) -> Tensor:
    """Takes (N, rows <= columns). Products are slow in float32, so three steep steps replace five gentle ones."""
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    return _steep_steps(x) if x.dtype == torch.float32 else _gentle_steps(x)


def _gentle_steps(x: Tensor) -> Tensor:
    a, b, c = _GENTLE
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def _steep_steps(x: Tensor) -> Tensor:
    gram = x @ x.mT
    squared = gram @ gram
    # The steps start higher when the largest singular value is nearly 1, and these products give a close bound on it.
    scale = squared.norm(dim=(1, 2), keepdim=True).clamp_min(1e-14) ** -0.25
    x, gram, squared = x.mul_(scale), gram.mul_(scale**2), squared.mul_(scale**4)
    step = _step_matrix(gram, squared, _STEEP[0])
    if x.shape[2] < 2 * x.shape[1]:
        for quintic in _STEEP[1:]:
            x = step @ x
            gram = x @ x.mT
            step = _step_matrix(gram, gram @ gram, quintic)
        return step @ x
    all_steps = step  # a wide matrix is slow to multiply, so the steps are gathered on its short side
    for quintic in _STEEP[1:]:
        gram = step @ gram @ step
        step = _step_matrix(gram, gram @ gram, quintic)
        all_steps = step @ all_steps
    return all_steps @ x


def _step_matrix(gram: Tensor, squared: Tensor, quintic: Quintic) -> Tensor:
    """What a matrix with this Gram matrix is multiplied by. `squared` is overwritten."""
    a, b, c = quintic
    step = squared.mul_(c).add_(gram, alpha=b)
    step.diagonal(dim1=1, dim2=2).add_(a)
    return step
