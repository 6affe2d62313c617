import copy

import pytest
import torch

from omgim.training.loop.optimizer import MuonAdamW, parameter_groups
from omgim.training.loop.orthogonalising import orthogonalise

OPTIONS = {"lr": 0.01, "weight_decay": 0.1}


def after_steps(make_optimizer, shapes):
    torch.manual_seed(0)
    parameters = [torch.randn(shape, requires_grad=True) for shape in shapes]
    start, optimizer = copy.deepcopy(parameters), make_optimizer(parameters)
    for _ in range(3):
        for parameter in parameters:
            parameter.grad = torch.randn_like(parameter)
        optimizer.step()
    return [new - old for new, old in zip(parameters, start, strict=True)]


def ours(muon, precision=torch.float32):
    return lambda ps: MuonAdamW([{"params": ps, "muon": muon}], precision, betas=(0.9, 0.98), eps=1e-8, **OPTIONS)


def test_adamw_groups_move_as_with_torch():
    shapes = [(4, 6), (5,)]
    expected = after_steps(lambda ps: torch.optim.AdamW(ps, betas=(0.9, 0.98), **OPTIONS), shapes)
    torch.testing.assert_close(after_steps(ours(muon=False), shapes), expected)


# torch's is computed in bf16, and with the five steps that omgim takes only there.
@pytest.mark.parametrize(("precision", "tolerance"), [(torch.bfloat16, 0.05), (torch.float32, 0.4)])
def test_batched_muon_moves_as_torchs_own(precision, tolerance):
    shapes = [(16, 48), (48, 16), (16, 48), (16, 16)]
    expected = after_steps(
        lambda ps: torch.optim.Muon(ps, momentum=0.9, adjust_lr_fn="match_rms_adamw", **OPTIONS), shapes
    )
    for found, wanted in zip(after_steps(ours(True, precision), shapes), expected, strict=True):
        assert (found - wanted).norm() < tolerance * wanted.norm()


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("columns", [24, 40])
def test_orthogonalising_evens_out_singular_values(precision, columns):
    torch.manual_seed(0)
    skewed = torch.randn(3, 16, columns) * torch.logspace(0, -1.5, 16)[:, None]
    evened = orthogonalise(skewed.to(precision)).float()
    assert torch.linalg.svdvals(evened).flatten().tolist() == pytest.approx([0.95] * 48, abs=0.3)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("size", [0, 1e-30, 1e-12, 1e-9, 1, 1e9])
@pytest.mark.parametrize(("rank", "columns"), [(1, 16), (1, 40), (2, 40), (16, 16)])
def test_orthogonalising_never_blows_up(precision, size, rank, columns):
    torch.manual_seed(0)
    matrices = size * torch.randn(20, 16, rank) @ torch.randn(20, rank, columns)
    assert torch.linalg.svdvals(orthogonalise(matrices.to(precision)).float()).max() < 1.25


def test_every_trainable_parameter_is_in_one_group_and_embeddings_take_adamw(new_model, architecture):
    model = new_model(architecture)
    groups = parameter_groups(model, 0.01, muon=True)
    grouped = sorted(id(parameter) for group in groups for parameter in group["params"])
    assert grouped == sorted(id(parameter) for parameter in model.parameters() if parameter.requires_grad)
    with_muon = {parameter for group in groups if group.get("muon") for parameter in group["params"]}
    assert len(with_muon) == 2 * 6 + 2 * 10
    assert model.get_input_embeddings().weight not in with_muon
