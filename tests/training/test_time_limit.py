"""A time limit holds for the whole command. The clock is one that only updates and translated sentences move."""

import logging
import os
import time
from types import SimpleNamespace

import pytest

from omgim import InputError
from omgim.cli.train import print_outcome
from omgim.storage.run_info import EXPORT_FOLDER, PREDICTIONS_FILE, QUALITY_FILE, VALID_FILE
from omgim.training.deadline import Deadline
from omgim.training.loop import callback, pacing, sampling, schedule, validation
from omgim.training.loop.trainer import Trainer
from omgim.translation.pipeline import Pipeline

UPDATE_SECONDS, SENTENCE_SECONDS = 20, 0.5


@pytest.fixture
def clock(monkeypatch, caplog):
    clock = SimpleNamespace(began=time.time(), spent=0.0)
    clock.time = clock.monotonic = lambda: clock.began + clock.spent

    def costing(owner, name, seconds):
        work = getattr(owner, name)

        def slow(self, *arguments, **options):
            clock.spent += seconds(*arguments)
            return work(self, *arguments, **options)

        monkeypatch.setattr(owner, name, slow)

    costing(Trainer, "training_step", lambda *_: UPDATE_SECONDS)
    costing(Pipeline, "trace", lambda texts, *_: SENTENCE_SECONDS * len(texts))
    for module in (callback, sampling, validation):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(schedule.Budget.__init__, "__defaults__", (clock.time,))
    monkeypatch.setattr(pacing, "crowding", lambda: 1.0)
    monkeypatch.setattr(pacing, "validation_seconds", lambda *_: SENTENCE_SECONDS)
    monkeypatch.setattr(logging.getLogger("omgim"), "propagate", True)
    caplog.set_level(logging.INFO, "omgim")
    return clock


@pytest.fixture
def limited(copy_settings, copy_run, tmp_path):
    """Translating the held-out pairs once would take the whole limit."""
    many = copy_settings["train"]
    length = {"max_steps": None, "eval_steps": None, "max_minutes": 10, "generation_max_length": 4}
    new = copy_settings | length | {"valid": many, "test": many, "export": True, "output_dir": tmp_path / "run"}
    shape = dict.fromkeys(("d_model", "encoder_layers", "decoder_layers", "num_heads"))
    return {"new": new, "adapted": new | shape | {"model_name_or_path": copy_run("marian"), "general_test": many}}


@pytest.mark.parametrize("kind", ["new", "adapted"])
def test_the_samples_shrink_to_fit_and_the_run_says_so(limited, clock, train_here, caplog, capsys, kind):
    outcome = train_here(**limited[kind])
    assert 450 < clock.spent <= 600 and outcome.info.training["steps"] >= 5
    valid, test = (outcome.info.scores[name]["sentences"] for name in ("valid", "test"))
    assert 20 <= valid < 200 and 20 <= test < 400
    assert f"Validating on {valid} of" in caplog.text and f"Scoring {test} of the" in caplog.text
    assert len((outcome.folder / VALID_FILE).read_text().splitlines()) == valid
    assert (outcome.folder / EXPORT_FOLDER).is_dir()
    assert (outcome.folder / QUALITY_FILE).is_file() or "quality estimate" in caplog.text
    print_outcome(outcome)
    verdicts = [line.partition(":")[0] for line in capsys.readouterr().out.splitlines() if line.startswith("Verdict")]
    assert verdicts == (["Verdict on the test set"] if kind == "adapted" else [])


def test_a_stopped_run_goes_on_with_its_samples(limited, clock, train_here, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("omgim.training.running.conclude", lambda *_: 1 / 0)
        train_here(**limited["adapted"])
    clock.began, clock.spent = time.time(), 0
    scores = train_here(**limited["adapted"]).info.scores
    assert min(scores[name]["base"]["chrf"] for name in ("valid", "test")) > 50  # so the rows are still aligned
    assert scores["valid"]["sentences"] < 200 and scores["test"]["sentences"] < 400


def test_predictions_are_never_a_sample(limited, clock, train_here, copy_settings):
    with pytest.raises(InputError, match="--max_predict_samples"):
        train_here(**limited["adapted"], do_predict=True)
    folder = train_here(**limited["adapted"], do_predict=True, max_predict_samples=150).folder
    assert len((folder / PREDICTIONS_FILE).read_text().splitlines()) == 150


def test_too_little_time_is_refused_before_any_work_with_minutes_that_do(limited, clock, train_here, monkeypatch):
    monkeypatch.setattr(pacing, "update_seconds", lambda *_: UPDATE_SECONDS)
    with pytest.raises(InputError, match=r"Give it --max_minutes \d+ or more") as refusal:
        train_here(**limited["adapted"] | {"max_minutes": 2, "max_steps": 10})
    assert clock.spent == 0 and not limited["adapted"]["output_dir"].exists()
    minutes = int(str(refusal.value).split("--max_minutes ")[2].split()[0])
    assert train_here(**limited["adapted"] | {"max_minutes": minutes, "max_steps": 10}).info.training["steps"] >= 8
    assert clock.spent <= 60 * minutes


def test_a_corpus_that_would_take_all_the_time_is_refused_early(monkeypatch):
    read = []
    monkeypatch.setattr("omgim.training.deadline.time", SimpleNamespace(time=lambda: len(read) / 1000))
    with pytest.raises(InputError, match="at least 100 minutes"):
        for pair in Deadline(0, minutes=1).watched(range(1_000_000), total=1_000_000):
            read.append(pair)
    assert len(read) < 5000


def test_a_limit_that_starting_would_outlast_is_refused_before_torch_is_imported(script, tmp_path):
    result = script("train.py", "--max_minutes", 0.05, cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.returncode == 2 and "Give it at least" in result.stderr and " torch\n" not in result.stderr
