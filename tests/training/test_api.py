import subprocess
import sys

import pytest
import transformers
from datasets import Dataset, DatasetDict
from transformers import EarlyStoppingCallback, TrainerCallback

import omgim
from omgim.storage.run_info import RunInfo


def test_datasets_train_until_a_callback_stops_early(copy_settings, copy_corpus, tmp_path):
    def dataset(name):
        rows = [line.split("\t") for line in (copy_corpus / name).read_text().splitlines()[1:]]
        return Dataset.from_list([{"id": n, "translation": {"en": en, "de": de}} for n, (en, de) in enumerate(rows)])

    splits = DatasetDict(train=dataset("train.tsv"), validation=dataset("test.tsv").select(range(8)))
    settings = copy_settings | {"train": splits, "valid": None, "max_steps": 5000, "eval_steps": 60}
    run = omgim.train(**settings, output_dir=tmp_path, callbacks=[EarlyStoppingCallback(2)])
    assert RunInfo.load(run.folder).training["steps"] < 1000
    assert (run.scores["valid"]["sentences"], run.scores["valid"]["chrf"]) == (8, 100)
    assert omgim.Translator.from_pretrained(run).translate(["red cat"]) == ["red cat"]


def test_a_run_stopped_between_validations_is_still_scored_and_keeps_its_patterns(copy_settings, tmp_path):
    class Stop(TrainerCallback):
        def on_step_end(self, args, state, control, **_):
            control.should_training_stop = state.global_step == 3

    brief = {"max_eval_samples": 2, "generation_max_length": 3, "output_dir": tmp_path}
    run = omgim.train(**copy_settings | brief, callbacks=[Stop()], protect=r"red \w+")
    assert RunInfo.load(run.folder).training["kept_steps"] == [3]
    translator = omgim.Translator.from_pretrained(run, protect=["big"])
    assert translator.patterns == (r"red \w+", "big")
    assert translator.translate(["red cat big"]) == ["red cat big"]


@pytest.mark.parametrize(("settings", "message"), [({"train": 3}, "datasets.Dataset"), ({"minutes": 1}, "max_minutes")])
def test_mistakes_are_input_errors(settings, message):
    with pytest.raises(omgim.InputError, match=message):
        omgim.train(**settings)


def test_the_function_is_there_before_torch_is():
    code = "import omgim, sys; omgim.train; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_disable_tqdm_silences_the_libraries_bars_too(copy_settings, tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("transformers.utils.logging._tqdm_active", True)
    omgim.train(
        **copy_settings | {"max_steps": 1, "max_eval_samples": 2, "generation_max_length": 3}, output_dir=tmp_path
    )
    assert "%|" not in capfd.readouterr().err
    assert transformers.utils.logging.is_progress_bar_enabled()
