import math
import random
from types import SimpleNamespace

import pytest

from omgim.training.synthetic import batches

TEXTS = [f"{number} " + "x" * length for number, length in enumerate(random.Random(0).choices(range(200), k=5000))]


@pytest.fixture
def work(monkeypatch):
    """Goes through the batches at 1,000 characters a second, and gives them with the seconds that they took."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(batches, "time", SimpleNamespace(time=lambda: clock.now))

    def run(until):
        done = []
        for batch in batches.by_length(TEXTS, until):
            clock.now += sum(map(len, batch)) / 1000
            done.append(batch)
        return done, clock.now

    return run


def test_with_enough_time_every_text_comes_once_among_others_of_its_length(work):
    done, _ = work(math.inf)
    assert sorted(text for batch in done for text in batch) == sorted(TEXTS)
    assert all(len(batch[0]) - len(batch[-1]) < 30 for batch in done[1:-1])
    assert all(sum(map(len, batch)) <= 10_001 for batch in done)


def test_a_teacher_that_runs_out_of_time_has_not_only_had_the_long_texts(work):
    done, seconds = work(100)
    texts = {text for batch in done for text in batch}
    assert 99.5 < seconds <= 100
    assert texts == set(TEXTS[: len(texts)])
