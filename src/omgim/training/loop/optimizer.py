"""Muon for the layers' matrices and AdamW for everything else, as one optimizer.

`torch.optim.Muon` orthogonalises one matrix at a time and always in bf16, which most laptop CPUs emulate.
Here matrices of one shape go as a batch, in the precision that is fast on the machine.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from omgim.models.families import family_of
from omgim.training.loop.orthogonalising import orthogonalise
from omgim.training.loop.products import fast_products

_MOMENTUM = 0.9


class MuonAdamW(torch.optim.Optimizer):
    """Groups with `muon=True` take Muon steps, scaled to AdamW's size so that one learning rate serves both."""

    def __init__(self, groups: list[dict[str, Any]], precision: torch.dtype, **defaults: Any) -> None:
        super().__init__([group for group in groups if group["params"]], {"muon": False, **defaults})
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            parameters = [parameter for parameter in group["params"] if parameter.grad is not None]
            with fast_products():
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


def parameter_groups(model: Any, learning_rate: float, muon: bool, with_sines: bool = False) -> list[dict[str, Any]]:
    """Parameters grouped by how they are trained: with which method, at what rate, and whether they decay.

    `with_sines` includes the frozen position tables, since stored checkpoints of a full fine-tune list them.
    """
    output_layer = set(model.get_output_embeddings().parameters())
    matrices = {module.weight for module in model.modules() if isinstance(module, nn.Linear)} - output_layer
    embedding = model.get_input_embeddings().weight
    family, groups = family_of(model), defaultdict(list)
    for name, parameter in model.named_parameters():
        if not parameter.requires_grad and not (with_sines and "embed_positions" in name):
            continue
        if parameter in matrices:
            layer = name.split(".")[-2]
            rate = family.muon_rates.get(layer, 1.0) if muon else 1.0
            kind = (muon, model.config.d_kv**-0.5 if layer == "q" and not family.scales_queries else rate, True)
        elif not family.scales_embeddings and parameter.shape[1:] == embedding.shape[1:]:
            kind = (False, embedding.shape[1] ** 0.5 * max(1, round(embedding[:256].std().item())), False)
        else:
            kind = (False, family.embedding_rate if parameter is embedding else 1.0, parameter.ndim > 1)
        groups[kind].append(parameter)
    return [
        {"params": members, "muon": with_muon, "lr": learning_rate * rate} | ({} if decays else {"weight_decay": 0.0})
        for (with_muon, rate, decays), members in groups.items()
    ]
