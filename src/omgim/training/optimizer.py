"""Muon for the layers' matrices and AdamW for everything else, as one optimizer.

`torch.optim.Muon` orthogonalises one matrix at a time and always in bf16, which most laptop CPUs emulate.
Here matrices of one shape go as a batch, in the precision that is fast on the machine.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # the quintic of Jordan et al., "Muon", 2024
_NEWTON_SCHULZ_STEPS = 5


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of each of (N, rows <= columns) matrices to about 1."""
    a, b, c = _NEWTON_SCHULZ
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class MuonAdamW(torch.optim.Optimizer):
    """Groups with `muon=True` take Muon steps, scaled to AdamW's size so that one learning rate serves both."""

    def __init__(self, groups: list[dict[str, Any]], precision: torch.dtype, **defaults: Any) -> None:
        super().__init__([group for group in groups if group["params"]], {"muon": False, **defaults})
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            parameters = [parameter for parameter in group["params"] if parameter.grad is not None]
            (self._muon_step if group["muon"] else self._adamw_step)(parameters, group)

    def _muon_step(self, parameters: list[Tensor], group: dict[str, Any]) -> None:
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[tuple(sorted(parameter.shape))].append(parameter)
        for (rows, columns), alike in by_shape.items():
            updates = torch.empty(len(alike), rows, columns, dtype=self.precision, device=alike[0].device)
            for parameter, update in zip(alike, updates, strict=True):
                gradient: Any = parameter.grad
                state = self.state[parameter]
                if not state:
                    state["momentum"] = torch.zeros_like(parameter)
                state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
                _shaped_like(parameter, update).copy_(gradient.lerp(state["momentum"], _MOMENTUM))
            for parameter, update in zip(alike, orthogonalise(updates), strict=True):
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.add_(_shaped_like(parameter, update), alpha=-group["lr"] * 0.2 * columns**0.5)

    def _adamw_step(self, parameters: list[Tensor], group: dict[str, Any]) -> None:
        states = [self.state[parameter] for parameter in parameters]
        for parameter, state in zip(parameters, states, strict=True):
            if not state:
                state["step"] = torch.zeros((), device=parameter.device)
                state["mean"], state["square"] = torch.zeros_like(parameter), torch.zeros_like(parameter)
            state["step"] = state["step"].to(parameter.device)  # loading a checkpoint leaves it on the CPU
        adamw(
            parameters,
            [parameter.grad for parameter in parameters if parameter.grad is not None],
            [state["mean"] for state in states],
            [state["square"] for state in states],
            [],
            [state["step"] for state in states],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=group["betas"][0],
            beta2=group["betas"][1],
            lr=group["lr"],
            weight_decay=group["weight_decay"],
            eps=group["eps"],
        )


def _shaped_like(parameter: Tensor, wide: Tensor) -> Tensor:
    return wide if wide.shape == parameter.shape else wide.T


def parameter_groups(model: Any, learning_rate: float, muon: bool) -> list[dict[str, Any]]:
    """One rate for all, corrected where an architecture keeps its weights at another scale."""
    embedding = model.get_input_embeddings().weight
    output_layer = set(model.get_output_embeddings().parameters())
    linear = {name: m.weight for name, m in model.named_modules() if isinstance(m, nn.Linear)}
    matrices = set(linear.values()) - output_layer
    # T5 folds attention's 1/sqrt(head width) into its query weights, and its embeddings are not scaled on the way in.
    is_t5 = hasattr(model.config, "d_kv")
    queries = {weight for name, weight in linear.items() if is_t5 and name.endswith(".q")}
    query_scale = model.config.d_kv**-0.5 if is_t5 else 1.0
    embedding_scale = embedding.shape[1] ** 0.5 * round(embedding[:256].std().item()) if is_t5 else 1.0

    def group(belongs: Callable[[Tensor], bool], scale: float = 1.0, **options: Any) -> dict[str, Any]:
        members = [parameter for parameter in model.parameters() if parameter.requires_grad and belongs(parameter)]
        return {"params": members, "lr": learning_rate * scale, **options}

    def is_embedding(parameter: Tensor) -> bool:
        return parameter.ndim == 2 and parameter not in matrices and parameter.shape[1] == embedding.shape[1]

    return [
        group(lambda p: p in matrices and p not in queries, muon=muon),
        group(lambda p: p in queries, query_scale, muon=muon),
        group(is_embedding, max(embedding_scale, 1.0), **({"weight_decay": 0.0} if is_t5 else {})),
        group(lambda p: p not in matrices and not is_embedding(p), weight_decay=0.0),
    ]
