"""b541b98 wrote the sample with the settings below, and was stopped in the first phase. Never write it again."""

import shutil
from pathlib import Path

from omgim.storage.run_info import RunInfo
from omgim.training.background import holds_a_project

SETTINGS = {
    **{"train": "project.jsonl", "background": "general.jsonl", "target_lang": "de", "protect": "zz+"},
    **{"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "batch_tokens": 256, "max_steps": 30, "bf16": False},
    **{"export": False, "generation_max_length": 4, "eval_strategy": "no", "disable_tqdm": True, "output_dir": "run"},
}


def test_the_job_is_finished_as_it_was_begun_and_its_base_can_then_be_replaced(train_here, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format-1-stopped"), tmp_path / "sample"))
    vocabulary = Path("run/base/checkpoint-6/tokenizer.json").read_text(encoding="utf-8")
    train_here(**SETTINGS)
    assert "Köter" in vocabulary and "Köter" in Path("run/base/tokenizer.json").read_text(encoding="utf-8")
    assert holds_a_project(RunInfo.load(Path("run/base")))
    train_here(**SETTINGS, overwrite_output_dir=True)
    assert "Köter" not in Path("run/base/tokenizer.json").read_text(encoding="utf-8")
    assert not holds_a_project(RunInfo.load(Path("run/base")))
