import dataclasses
import subprocess
import sys

import pytest

from omgim.cli.main import COMMANDS, main
from omgim.settings.config import SETTINGS
from omgim.settings.recipes import load_config
from omgim.settings.trainer_fields import TRAINER_FIELDS
from omgim.storage.files import shipped


def test_every_trainer_field_is_a_setting_or_accounted_for():
    from transformers import Seq2SeqTrainingArguments

    fields = {field.name for field in dataclasses.fields(Seq2SeqTrainingArguments)}
    assert fields - SETTINGS.keys() == set(TRAINER_FIELDS)


def test_flags_override_the_recipe_and_text_stays_text(tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text("\ufefftarget_lang: no\nlearning-rate: 1e-3\nseed: 1\ntrain: a.tsv\nmax_minutes: 5\ntf32: no\n")
    config = load_config(str(recipe), seed="2", max_steps="9")
    assert (config.target_lang, config.learning_rate, config.seed, config.train) == ("no", 0.001, 2, ["a.tsv"])
    assert (config.max_steps, config.max_minutes, config.trainer_fields) == (9, None, {"tf32": False})


@pytest.mark.parametrize("recipe", sorted(shipped("configs").glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_recipes_load_by_name_from_anywhere(recipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = {"source_text": "en.txt"}
    flags = {"lora": {"model_name_or_path": "base"}, "distillation": text, "student": text}.get(recipe.stem, {})
    assert load_config(recipe.stem, **flags) == load_config(f"configs/{recipe.name}", **flags) != load_config()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--max-minuts 3", "Did you mean --max_minutes?"),
        ("--target_lang de,fr", "--target_lang cannot be 'de,fr'. Give one language code"),
        ("--source_lang en;de", "--source_lang cannot be 'en;de'"),
        ("--max_minutes soon", "--max_minutes cannot be 'soon'"),
        ("--max_minutes nan", "--max_minutes cannot be 'nan'"),
        ("--max_steps 0", "greater than 0"),
        ("--architecture bert", "'marian', 't5', 'pegasus' or 'scratch'"),
        ("--fp16", "use --bf16"),
        ("--deepspeed x.json", "cannot be honoured"),
        ("--ddp_timeout long", "--ddp_timeout cannot be"),
        ("--use_peft", "Add --model_name_or_path"),
        ("--lora_r 4", "Add --use_peft"),
        ("--model_name_or_path m --d_model 64", "d_model cannot be set"),
        ("--architecture scratch --causal_mask false", "Add --allow_leak"),
        ("--d_model 100 --num_heads 8", "multiple"),
        ("--push_to_hub", "--hub_model_id"),
        ("--config nothing", "no such recipe"),
    ],
)
def test_a_mistaken_flag_gets_one_line(capsys, arguments, message):
    assert main(["train", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("lerning_rate: 1", "lerning_rate is not a setting. Did you mean learning_rate?"),
        ("seed: 1\nseed: 2", "line 2: seed is set twice"),
        ("seed: 1\ntrain: [a", "line 2"),
        ("- seed", "not a list of settings"),
        ("dropout: 2", "dropout cannot be '2'"),
    ],
)
def test_a_mistaken_recipe_is_named_with_the_place(tmp_path, capsys, content, message):
    (tmp_path / "mine.yaml").write_text(content)
    assert main(["train", "--config", str(tmp_path / "mine.yaml")]) == 2
    error = capsys.readouterr().err
    assert "mine.yaml" in error
    assert message in error


def test_help_and_mistakes_import_nothing_slow():
    code = f"""
import contextlib, sys
from omgim.cli.main import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
    assert main([command, "--no_such_flag"]) == 2
assert main(["train", "--fp16"]) == 2
sys.exit(", ".join({{"torch", "transformers", "datasets", "sacrebleu"}} & sys.modules.keys()) or 0)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("usage: omgim") == len(COMMANDS)
