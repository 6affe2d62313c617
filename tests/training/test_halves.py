import time
from dataclasses import replace

import pytest
import torch

from omgim.models.adapting import set_dropout
from omgim.training.loop.forward import TeacherForcing
from omgim.training.loop.halves import Halves, Race
from omgim.training.loop.loss import SampledSoftmax


@pytest.fixture(autouse=True)
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def taken_gradients(model):
    found = {name: p.grad for name, p in model.named_parameters() if p.grad is not None}
    model.zero_grad()
    return found


@pytest.mark.parametrize("rows", [1, 3])
def test_two_halves_give_the_gradients_of_the_whole(new_model, batch, architecture, rows):
    model, batch = new_model(architecture).train(), {name: values[:rows] for name, values in batch.items()}
    forcing, halves = TeacherForcing(model), Halves(model)
    (whole := 2 * forcing.loss(model, batch, 0.1)).backward()
    expected = taken_gradients(model)
    losses = [halves.backward(lambda half, _: forcing.loss(model, half, 0.1), batch) for _ in range(2)]
    torch.testing.assert_close(sum(losses), whole.detach())
    torch.testing.assert_close(taken_gradients(model), expected, atol=1e-4, rtol=1e-3)
    assert torch.get_num_threads() == 2


def test_it_does_not_matter_which_half_is_ahead(new_model, batch, tokenizer):
    model, sampled = new_model("pegasus").train(), SampledSoftmax(torch.ones(len(tokenizer)))
    set_dropout(model, 0.3)

    def gradients(delayed_rows):
        def loss(half, random):
            assert torch.get_num_threads() == 1
            time.sleep(0.1 * (len(half["labels"]) == delayed_rows))
            return replace(TeacherForcing(model), random=random).loss(model, half, 0.1, 0.5, sampled)

        torch.manual_seed(0)
        Halves(model).backward(loss, batch)
        return taken_gradients(model), torch.rand(1)

    torch.testing.assert_close(gradients(1), gradients(2), atol=0, rtol=0)


def test_the_faster_way_is_taken_and_dropped_once_it_is_slower():
    race, taken = Race(), []
    for step in range(300):
        taken.append(race.takes_halves)
        race.note(0.1 if taken[-1] == (step < 150) else 0.15)
    assert all(taken[20:150]) and not any(taken[170:])
