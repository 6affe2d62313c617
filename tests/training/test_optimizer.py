import copy

import pytest
import torch

from omgim.training.optimizer import MuonAdamW, orthogonalise, parameter_groups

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


def ours(muon):
    return lambda ps: MuonAdamW([{"params": ps, "muon": muon}], torch.float32, betas=(0.9, 0.98), eps=1e-8, **OPTIONS)


def test_adamw_groups_move_as_with_torch():
    shapes = [(4, 6), (5,)]
    expected = after_steps(lambda ps: torch.optim.AdamW(ps, betas=(0.9, 0.98), **OPTIONS), shapes)
    torch.testing.assert_close(after_steps(ours(muon=False), shapes), expected)


def test_batched_muon_moves_as_torchs_own():
    shapes = [(16, 48), (48, 16), (16, 48), (16, 16)]
    expected = after_steps(
        lambda ps: torch.optim.Muon(ps, momentum=0.9, adjust_lr_fn="match_rms_adamw", **OPTIONS), shapes
    )
    for found, wanted in zip(after_steps(ours(muon=True), shapes), expected, strict=True):
        assert (found - wanted).norm() < 0.05 * wanted.norm()  # torch's is computed in bf16


def test_orthogonalising_evens_out_singular_values():
    torch.manual_seed(0)
    skewed = torch.randn(3, 16, 40) * torch.logspace(0, -1.5, 16)[:, None]
    assert torch.linalg.svdvals(orthogonalise(skewed)).flatten().tolist() == pytest.approx([0.95] * 48, abs=0.35)


def test_every_trainable_parameter_is_in_one_group_and_embeddings_take_adamw(new_model, architecture):
    model = new_model(architecture)
    groups = parameter_groups(model, 0.01, muon=True)
    grouped = sorted(id(parameter) for group in groups for parameter in group["params"])
    assert grouped == sorted(id(parameter) for parameter in model.parameters() if parameter.requires_grad)
    with_muon = {parameter for group in groups if group.get("muon") for parameter in group["params"]}
    assert len(with_muon) == 2 * 6 + 2 * 10
    assert model.get_input_embeddings().weight not in with_muon
