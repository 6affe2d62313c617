import pytest
import torch
from torch.nn import functional as F

from omgim.models.adapting import add_lora, set_dropout
from omgim.training.loop import loss as loss_module
from omgim.training.loop.forward import TeacherForcing
from omgim.training.loop.kernels import fast_kernels
from omgim.training.loop.loss import summed_loss
from omgim.training.loop.products import fast_products


def gradients(model, loss):
    trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
    return dict(zip(trained, torch.autograd.grad(loss, list(trained.values())), strict=True))


def plain_loss(model, batch, smoothing):
    logits = model(**batch).logits
    return F.cross_entropy(logits.flatten(0, 1), batch["labels"].flatten(), label_smoothing=smoothing, reduction="sum")


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_slices_add_up_to_the_plain_loss(monkeypatch, smoothing):
    monkeypatch.setattr(loss_module, "_LOGITS_AT_ONCE", 1)
    torch.manual_seed(0)
    hidden, weight = torch.randn(9, 40, 8, requires_grad=True), torch.randn(50, 8, requires_grad=True)
    bias, labels = torch.randn(50), torch.randint(50, (9, 40))
    labels[::2, 30:] = -100
    fast = summed_loss(hidden, weight, bias, labels, smoothing) / 7
    plain = F.cross_entropy((hidden @ weight.T + bias).mT, labels, label_smoothing=smoothing, reduction="sum") / 7
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(
        torch.autograd.grad(fast, [hidden, weight]), torch.autograd.grad(plain, [hidden, weight])
    )


@pytest.mark.parametrize("lora", [False, True])
def test_the_fast_pass_equals_the_models_own(new_model, batch, architecture, lora):
    model = new_model(architecture).train()
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_()
    if lora:
        model = add_lora(model, 4, 8, 0.0, [], range(300, 320))
    fast, plain = TeacherForcing(model).loss(model, batch, 0.1), plain_loss(model, batch, 0.1)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(gradients(model, fast), gradients(model, plain), atol=1e-4, rtol=1e-3)


def test_the_faster_library_keeps_float32_and_is_used_only_meanwhile():
    left, right, before = torch.randn(300, 200), torch.randn(200, 100), torch.backends.mkldnn.matmul.fp32_precision
    with fast_products():
        torch.testing.assert_close(left @ right, (left.double() @ right.double()).float(), atol=1e-3, rtol=0)
    assert torch.backends.mkldnn.matmul.fp32_precision == before


def test_dropout_changes_the_loss_only_in_training(new_model, batch, architecture):
    model = new_model(architecture)
    forcing, without = TeacherForcing(model), plain_loss(model, batch, 0).item()
    set_dropout(model, 0.3)
    assert forcing.loss(model.eval(), batch).item() == pytest.approx(without, rel=1e-4)
    assert forcing.loss(model.train(), batch).item() != pytest.approx(without, rel=1e-4)


def test_bf16_gradients_point_the_same_way(new_model, batch, architecture):
    model = new_model(architecture).train()
    narrow, wide = TeacherForcing(model, torch.bfloat16).loss(model, batch, 0.1), plain_loss(model, batch, 0.1)
    flat = [torch.cat([g.flatten() for g in gradients(model, loss).values()]) for loss in (narrow, wide)]
    assert narrow.item() == pytest.approx(wide.item(), rel=0.01)
    assert F.cosine_similarity(*flat, dim=0) > 0.99


def test_pooled_dropout_keeps_the_rate_and_the_mean_and_varies():
    torch.manual_seed(0)
    with fast_kernels(torch.device("cpu"), torch.float32):
        first, second = (F.dropout(torch.ones(200, 500), 0.25) for _ in range(2))
        untouched = F.dropout(torch.ones(5), 0.25, training=False)
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.25**2, abs=0.01)
    assert untouched.eq(1).all()


def test_scheduled_sampling_feeds_each_position_the_guess_made_before_it(new_model, batch):
    model = new_model("scratch")
    gold = model.prepare_decoder_input_ids_from_labels(batch["labels"])
    guesses = model(**batch).logits.argmax(-1)
    mixed = TeacherForcing(model).mix_in_guesses(batch, gold, share=1.0)
    real = batch["labels"][:, 1:] != -100
    assert mixed[:, 1:][real].equal(guesses[:, :-1][real])
    assert mixed[:, 0].equal(gold[:, 0])
    assert mixed[:, 1:][~real].equal(gold[:, 1:][~real])


def test_a_sampled_softmax_stands_for_the_whole_one():
    torch.manual_seed(0)
    layer, hidden = torch.nn.Linear(16, 6000, bias=False), torch.randn(4, 8, 16)
    labels = torch.randint(6000, (4, 8)).masked_fill(torch.rand(4, 8) < 0.2, -100)
    sampled = loss_module.SampledSoftmax(torch.randint(50, (6000,)))
    losses = [sampled.loss(hidden, layer, None, labels, 0.0) for _ in range(30)]
    whole = summed_loss(hidden, layer.weight, None, labels, 0.0)
    assert torch.stack(losses).mean().item() == pytest.approx(whole.item(), rel=0.02)
    losses[0].backward()
    assert layer.weight.grad.any(1).sum() < 1000
