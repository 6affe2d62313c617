import pytest

from omgim.settings.recipes import load_config
from omgim.training.loop.schedule import Budget, rate_factor
from omgim.training.planning import Machine, Workload, make_plan

LAPTOP = Machine(on_cpu=True, threads=2, processes=1, bf16=False)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def run_by_seconds(budget, clock, at_each=lambda: None):
    history = []
    while budget.done < 1:
        clock.now += 1
        at_each()
        history.append(budget.advance(len(history) + 1))
    return history


def test_time_before_and_after_training_comes_out_of_the_budget():
    clock = Clock()
    budget = Budget(None, 100, started=0, clock=clock)
    clock.now, budget.reserve = 20, 10
    budget.begin()
    history = run_by_seconds(budget, clock)
    assert clock.now == 90
    assert history[34] == pytest.approx(0.5)


def test_a_deadline_that_moves_never_turns_progress_back():
    clock = Clock()
    budget = Budget(None, 100, started=0, clock=clock)
    history = run_by_seconds(budget, clock, lambda: setattr(budget, "reserve", 40 if clock.now < 50 else 5))
    assert history == sorted(history)
    assert clock.now == 95


def test_time_used_before_a_resume_counts():
    clock = Clock()
    budget = Budget(None, 100, started=0, clock=clock)
    budget.used_before, budget.done = 70, 0.6
    assert len(run_by_seconds(budget, clock)) == 30


def test_without_a_time_limit_the_clock_changes_nothing():
    clock = Clock()
    budget = Budget(8, None, started=0, clock=clock)
    clock.now = 1e9
    assert [budget.advance(step) for step in (2, 8)] == [0.25, 1]


@pytest.mark.parametrize("schedule", ["warmup_stable_decay", "linear", "cosine"])
def test_the_rate_rises_and_then_falls_to_zero(schedule):
    factors = [rate_factor(schedule, 10, step, step / 1000) for step in range(1001)]
    assert factors[0] == pytest.approx(0.1)
    assert factors[9] > 0.98
    assert factors[9:] == sorted(factors[9:], reverse=True)
    assert factors[-1] == pytest.approx(0)


def planned(pairs, **settings):
    config = load_config(source_lang="en", target_lang="ko", source_prefix="", **settings)
    return dict(make_plan(config, Workload(pairs, 20 * pairs, 1000, 6000), LAPTOP))


def test_size_follows_time_and_data():
    assert planned(500_000, max_minutes=2)["d_model"] < planned(500_000, max_minutes=600)["d_model"]
    assert planned(2000, max_minutes=600)["d_model"] < planned(500_000, max_minutes=600)["d_model"]


def test_dropout_follows_how_often_the_data_is_seen():
    assert planned(1_000_000, max_minutes=10)["dropout"] == 0
    assert planned(3000, max_minutes=10)["dropout"] >= 0.2


@pytest.mark.parametrize(
    ("architecture", "epochs", "expected"),
    [("pegasus", 3, (0, 0.05)), ("pegasus", 12, (0.09, 0.2)), ("marian", 12, (0.15, 0.05))],
)
def test_pegasus_trades_dropout_for_weight_decay_once_the_data_repeats(architecture, epochs, expected):
    chosen = planned(30_000, architecture=architecture, num_train_epochs=epochs)
    assert (chosen["dropout"], chosen["weight_decay"]) == expected


def test_what_the_user_set_stands_and_the_rest_fits_it():
    chosen = planned(30_000, max_steps=100, d_model=100, dropout=0.05, learning_rate=0.02)
    assert (chosen["d_model"], chosen["dropout"], chosen["learning_rate"]) == (100, 0.05, 0.02)
    assert 100 % (2 * chosen["num_heads"]) == 0
    assert chosen["max_minutes"] is None
