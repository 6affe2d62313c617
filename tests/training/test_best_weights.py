import pytest
import torch

from omgim.training.loop.validation import BestWeights, Validation


def scored(chrf):
    return Validation(loss=1.0, chrf=chrf, translations=[str(chrf)], scores=[0.0], seconds=0.0)


@pytest.mark.parametrize(
    ("third", "chrf_of_average", "steps", "weight"),
    [(48.5, 49, [2], 2.0), (48.5, 51, [2, 3, 4], 3.0), (30, 51, [2, 3], 2.5)],
)
def test_the_best_by_chrf_is_kept_unless_the_average_beats_it(third, chrf_of_average, steps, weight):
    model, best = torch.nn.Linear(1, 1, bias=False), BestWeights()
    for step, chrf in enumerate([10, 50, 49, third, 20], start=1):
        model.weight.data.fill_(step)
        best.offer(model, step, scored(chrf))
    kept_steps, result = best.restore(model, lambda: scored(chrf_of_average))
    assert (kept_steps, model.weight.item(), result.chrf) == (steps, weight, max(50, chrf_of_average))
