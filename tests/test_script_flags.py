"""Command lines written for run_translation.py."""

import pytest

from omgim.cli.main import main
from omgim.settings.recipes import load_config
from omgim.storage.run_info import RunInfo, checkpoints


def test_a_command_line_runs_as_typed(copy_run, copy_corpus, tmp_path):
    line = f"""--model_name_or_path {copy_run("t5")} --do_train --do_eval --do_predict --source_lang en --target_lang de
        --train_file {copy_corpus}/train.tsv --validation_file {copy_corpus}/test.tsv --test_file {copy_corpus}/test.tsv
        --output_dir {tmp_path} --overwrite_output_dir --per_device_train_batch_size=8 --per_device_eval_batch_size=8
        --predict_with_generate --num_beams 2 --max_source_length 6 --max_target_length 128 --max_train_samples 40
        --max_predict_samples 5 --eval_strategy epoch --save_strategy epoch --num_train_epochs 3 --warmup_ratio 0.1
        --learning_rate 1e-5 --preprocessing_num_workers 4 --clean false --export false"""
    assert main(["train", *line.split()]) == 0
    info = RunInfo.load(tmp_path)
    assert info.data["train"]["pairs"] == 40
    assert 0 < info.data["train"]["dropped"]["over 6/128 tokens"] < 40
    assert info.scores["test"]["num_beams"] == 2
    ends = [info.training["steps"] * epoch // 3 for epoch in (1, 2, 3)]
    assert [validation["step"] for validation in info.training["validations"]] == [0, *ends]
    assert [path.name for path in checkpoints(tmp_path)] == [f"checkpoint-{step}" for step in ends]
    sources = [row.split("\t")[0] for row in (copy_corpus / "test.tsv").read_text().splitlines()[1:6]]
    assert (tmp_path / "generated_predictions.txt").read_text().splitlines() == sources


def test_a_dataset_gives_the_splits_that_are_asked_for():
    config = load_config(dataset_name="a/b", dataset_config_name="en-ko", do_train="true", do_eval="true")
    assert (config.train, config.valid, config.test) == (["a/b:en-ko:train"], "a/b:en-ko:validation", None)


def test_all_that_is_refused_is_named_at_once(capsys):
    assert main(["train", "--fp16", "--cache_dir", "x", "--num_beems", "4", "--max_steps", "0", "--do_train"]) == 2
    error = capsys.readouterr().err
    assert error.startswith("error: 4 settings need a change")
    assert all(words in error for words in ("--bf16", "HF_HOME", "Did you mean --num_beams?", "--max_steps cannot"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--dataset_name a/b --do_eval", "use `omgim evaluate`"),
        ("--validation_file v.json", "use `omgim evaluate`"),
        ("--train a --train_file b", "another name for train"),
        ("--do_predict", "Add --test_file"),
    ],
)
def test_a_line_that_omgim_would_misread_is_refused(capsys, line, message):
    assert main(["train", *line.split()]) == 2
    assert message in capsys.readouterr().err
