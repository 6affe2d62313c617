"""A run replaces and deletes only what omgim wrote."""

import shutil
from pathlib import Path

import pytest
from transformers import TrainerCallback

import omgim
from omgim import InputError
from omgim.models.loading import load_tokenizer
from omgim.storage.run_info import RunInfo, checkpoints
from omgim.training.folder.own_files import run_files
from omgim.translation.engines.manifest import export_files

STORED = Path(__file__).parents[1] / "stored/format-1"
IN_THE_WAY = [
    *("vocab.json", "adapter_config.json", "modeling_scratch.py", "generated_predictions.txt", "valid.jsonl"),
    *("dropped.jsonl", "quality.json", "ctranslate2/notes.txt", "checkpoint-1/config.json", "checkpoint-1"),
    *("unfinished/plan.json", "unfinished/tokenizer/vocab.json"),
]
BESIDE = [
    *("notes.txt", ".lock", "checkpoint-1/notes.txt", "checkpoint-2/notes.txt", "base/notes.txt"),
    *("unfinished/work/notes.txt", "unfinished/work/results/valid.jsonl", "unfinished/tokenizer/notes.txt"),
]


@pytest.fixture
def train(copy_settings, tmp_path):
    brief = {"max_steps": 2, "save_steps": 1, "max_eval_samples": 2, "generation_max_length": 2}
    return lambda **more: omgim.train(**copy_settings | brief | {"output_dir": tmp_path / "run"} | more)


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(STORED / "marian", tmp_path / "run")


def add(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine\n")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class AtFirstUpdate(TrainerCallback):
    def __init__(self, action):
        self.action = action

    def on_step_end(self, args, state, control, **_):
        if state.global_step == 1:
            self.action()


@pytest.mark.parametrize("holds_a_run", [False, True])
@pytest.mark.parametrize("name", IN_THE_WAY)
def test_a_file_in_the_way_is_named_and_no_flag_is_recommended(train, run, name, holds_a_run):
    if not holds_a_run:
        shutil.rmtree(run)
    add(run, name)
    before = contents(run)
    with pytest.raises(InputError, match=f"{name} .*Move it away") as refusal:
        train(overwrite_output_dir=holds_a_run or name.endswith("json"))
    assert "overwrite" not in str(refusal.value).replace(str(run), "")
    assert contents(run) == before


@pytest.mark.parametrize("name", ["ctranslate2", "checkpoint-580", "base"])
def test_a_link_is_not_followed(train, copy_settings, tmp_path, name):
    linked = {"ctranslate2": "marian/ctranslate2", "checkpoint-580": "unfinished/checkpoint-580", "base": "marian"}
    before = contents(elsewhere := shutil.copytree(STORED / linked[name], tmp_path / "elsewhere"))
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).symlink_to(elsewhere)
    with pytest.raises(InputError, match=f"{name} is a link"):
        train(overwrite_output_dir=True, background=copy_settings["train"])
    assert contents(elsewhere) == before


def test_an_old_run_is_replaced_around_the_users_files_and_its_validation_pairs(train, run):
    add(run, *BESIDE)
    pairs, later = (run / "valid.jsonl").read_bytes(), [name + "2" for name in BESIDE]
    with pytest.raises(InputError, match="also reads"):
        train(overwrite_output_dir=True, train=run / "valid.jsonl")
    train(overwrite_output_dir=True, valid=run / "valid.jsonl", callbacks=[AtFirstUpdate(lambda: add(run, *later))])
    assert RunInfo.load(run).training["steps"] == 2
    assert {(run / name).read_text() for name in BESIDE + later} == {"mine\n"}
    assert (run / "valid.jsonl").read_bytes() == pairs
    assert not (run / "ctranslate2").exists()
    assert {path.name for folder in checkpoints(run) for path in folder.iterdir()} == {"notes.txt", "notes.txt2"}


@pytest.mark.parametrize("name", ["curve.png", "checkpoint-2/config.json"])
def test_a_file_that_comes_into_the_way_stops_the_run_until_it_is_moved(train, tmp_path, name):
    with pytest.raises(InputError, match=f"{name} exists"):
        train(callbacks=[AtFirstUpdate(lambda: add(tmp_path / "run", name))])
    assert (tmp_path / "run" / name).read_text() == "mine\n"
    (tmp_path / "run" / name).unlink()
    assert RunInfo.load(train().folder).training["steps"] == 2


@pytest.mark.parametrize("name", ["marian", "t5", "scratch", "adapter"])
def test_all_that_the_first_release_wrote_is_known(name):
    folder = STORED / name
    assert {*run_files(folder), *export_files(folder / "ctranslate2")} == contents(folder).keys()


@pytest.mark.parametrize("family", ["m2m100", "nllb", "mbart50", "mt5"])
def test_all_files_of_a_pretrained_tokenizer_are_known(multilingual, tmp_path, family):
    load_tokenizer(multilingual(family)).save_pretrained(tmp_path)
    RunInfo("en", "ko").save(tmp_path)
    assert set(run_files(tmp_path)) == contents(tmp_path).keys()


def test_the_general_model_obeys_too(train, copy_settings, tmp_path):
    add(tmp_path / "run", "base/vocab.json")
    with pytest.raises(InputError, match=r"base.vocab.json exists"):
        train(overwrite_output_dir=True, background=copy_settings["train"])
