import json
import re
import shutil

import pytest
import torch

from omgim import InputError, OmgimError, Translator
from omgim.cli.main import main
from omgim.storage.run_info import RunInfo, checkpoints
from omgim.training import making
from omgim.training.loop import forward


@pytest.fixture
def brief(copy_settings, tmp_path):
    return copy_settings | {
        "max_steps": 4,
        "max_eval_samples": 4,
        "generation_max_length": 3,
        "output_dir": tmp_path / "run",
    }


def as_flags(settings):
    return [f"--{key}={value}" for key, value in settings.items() if value is not None]


def test_accumulation_equals_one_large_batch(brief, train_here, weights, architecture, tmp_path):
    # AdamW with a large epsilon and no clipping, so that a wrongly scaled gradient would show in the weights.
    exact = {"bf16": False, "optim": "adamw_torch", "adam_epsilon": 1, "max_grad_norm": 0, "learning_rate": 0.1}
    brief |= exact | {"architecture": architecture, "batch_tokens": None}
    whole = train_here(**brief, per_device_train_batch_size=12)
    brief |= {"output_dir": tmp_path / "parts", "gradient_accumulation_steps": 3}
    parts = train_here(**brief, per_device_train_batch_size=4)
    torch.testing.assert_close(weights(parts.folder), weights(whole.folder), atol=1e-5, rtol=1e-4)
    assert parts.info.training["training_loss"] == pytest.approx(whole.info.training["training_loss"], abs=1e-3)


def test_a_run_ends_with_samples_scores_and_a_curve_and_stores_no_paths(brief, capsys, copy_corpus):
    brief |= {
        "valid": None,
        "test": copy_corpus / "train.tsv",
        "train": copy_corpus / "test.tsv",
        "disable_tqdm": False,
    }
    shutil.copy(copy_corpus / "test.tsv", seen := brief["output_dir"].with_name("seen.tsv"))
    assert main(["train", *as_flags(brief | {"test": seen, "report_to": "tensorboard"})]) == 0
    out, err = capsys.readouterr()
    assert out.count("translation  ") == 4
    assert re.search(r"Test: BLEU [\d.]+, chrF [\d.]+ on 40 sentences \(copying the source: BLEU 100.0", out)
    assert "Held out 8" in err
    assert "32 of the 40 sentences" in err
    assert "no better than copying" in err
    assert re.search(r"tokens/s, [\d:]+ left", err)
    folder = brief["output_dir"]
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert str(folder.parent) not in (folder / "omgim.json").read_text()
    assert not checkpoints(folder)
    assert not (folder / "unfinished").exists()
    (events,) = folder.rglob("events.out.tfevents.*")
    assert b"eval/chrf" in events.read_bytes()


def test_marians_pad_row_stays_zero(copy_run, weights):
    assert weights(copy_run("marian"))["model.shared.weight"][-1].eq(0).all()


def test_epochs_set_the_length(brief, train_here):
    assert train_here(**brief | {"max_steps": None, "num_train_epochs": 1.5}).info.training["epochs"] == pytest.approx(
        1.5, abs=0.06
    )


@pytest.mark.parametrize("setting", [{"activation_checkpointing": True}, {"scheduled_sampling": 0.5}, {"data_seed": 1}])
def test_options_train(brief, train_here, setting):
    info = train_here(**brief | {"max_steps": 30, "eval_on_start": True, "dropout": 0.1} | setting).info
    first, last = info.training["validations"]
    assert last["loss"] < first["loss"] - 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "pairs"),
        ({"pairs": ""}, "empty"),
        ({"pairs.en": "One.\nTwo.\n", "pairs.de": "Eins.\n"}, "2 lines"),
        ({"pairs": "en\tde\nOne.\tEins.\n"}, "too few"),
    ],
)
def test_a_bad_corpus_is_refused_and_leaves_nothing(brief, tmp_path, capsys, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert main(["train", *as_flags(brief | {"train": tmp_path / "pairs", "valid": None})]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not brief["output_dir"].exists()


def test_overlong_pairs_are_counted_and_listed(brief, train_here, tmp_path):
    (tmp_path / "long.tsv").write_text("en\tde\nred\tred\n" + "red " * 300 + "\tred\n")
    outcome = train_here(**brief | {"train": tmp_path / "long.tsv"})
    dropped = json.loads((outcome.folder / "dropped.jsonl").read_text())
    assert (dropped["line"], dropped["reason"]) == (3, "over 256 tokens")
    assert outcome.info.data["train"]["dropped"] == {"over 256 tokens": 1}


def test_a_run_is_replaced_only_when_asked_and_only_by_a_finished_one(brief, train_here, copy_run, weights):
    folder = shutil.copytree(copy_run("scratch"), brief["output_dir"])
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite_output_dir"):
        train_here(**brief)
    with pytest.raises(OmgimError, match="NaN"):
        train_here(**brief, overwrite_output_dir=True, learning_rate=1e30)
    torch.testing.assert_close(weights(folder), weights(copy_run("scratch")))
    train_here(**brief, overwrite_output_dir=True)
    assert RunInfo.load(folder).settings["architecture"] == "pegasus"
    assert not (folder / "modeling_scratch.py").exists()
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_nan_loss_stops_the_run_and_leaves_the_last_checkpoint(brief, train_here, monkeypatch, weights):
    real, calls = forward.summed_loss, iter(range(99))
    monkeypatch.setattr(forward, "summed_loss", lambda *args: real(*args) * (1 if next(calls) < 5 else torch.nan))
    with pytest.raises(OmgimError, match=r"NaN or infinite after step 5\. The last whole checkpoint is .*checkpoint-4"):
        train_here(**brief | {"max_steps": 20, "save_steps": 2})
    assert all(tensor.isfinite().all() for tensor in weights(checkpoints(brief["output_dir"])[-1]).values())
    assert len(Translator.from_pretrained(brief["output_dir"]).translate(["red cat"])) == 1


def test_a_decoder_that_leaks_is_refused_before_the_first_step(brief, train_here, monkeypatch):
    build = making.build_model
    monkeypatch.setattr(making, "build_model", lambda *args: build(*args[:3], {"causal_mask": False}))
    with pytest.raises(InputError, match="position 0 sees the later position 1"):
        train_here(**brief, architecture="scratch")


def test_the_launchers_precision_is_honoured_or_refused(brief, train_here, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp16")
    with pytest.raises(InputError, match="--mixed_precision no"):
        train_here(**brief)
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    assert train_here(**brief).info.settings["bf16"] is True


def test_an_unknown_logger_is_refused(brief, train_here):
    with pytest.raises(InputError, match=r"Choose from .*tensorboard"):
        train_here(**brief, report_to="tensorbored")


def test_a_plan_left_by_a_killed_replacement_is_no_licence_to_overwrite(brief, train_here, copy_run):
    folder = shutil.copytree(copy_run("marian"), brief["output_dir"])
    (folder / "unfinished").mkdir()
    (folder / "unfinished" / "plan.json").write_text("{}")
    with pytest.raises(InputError, match="already holds a run"):
        train_here(**brief)
