import json
import shutil

import pytest

from omgim import InputError, Translator
from omgim.models.prompting import describe_model, source_prefix_for
from omgim.storage.run_info import RunInfo


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("omgim.json", "{", "omgim.json: not valid JSON"),
        ("omgim.json", '{"format_version": 99}', "Upgrade omgim"),
        ("omgim.json", '{"format_version": 1}', "missing or damaged"),
        ("model.safetensors", "cut short", "weights cannot be loaded"),
        ("model.safetensors", None, "no model here"),
        ("tokenizer.json", None, "tokenizer's files are missing"),
        ("tokenizer.json", "{}", "tokenizer cannot be loaded"),
        ("config.json", '{"model_type": "bert"}', "bert model is not supported"),
    ],
)
def test_a_damaged_run_gets_a_message(copy_run, tmp_path, name, content, message):
    folder = shutil.copytree(copy_run("marian"), tmp_path / "run")
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Translator.from_pretrained(folder)


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="runs/mine: no such model folder"):
        Translator.from_pretrained("runs/mine")


def test_a_run_refuses_other_languages(copy_run):
    with pytest.raises(InputError, match="translates en to de"):
        describe_model(copy_run("marian"), target_lang="fr")


def test_t5_gets_a_task_prefix_and_has_to_be_told_its_languages(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    assert describe_model(tmp_path, "en", "ko").source_prefix == "translate English to Korean: "
    with pytest.raises(InputError, match="--source_lang and --target_lang"):
        describe_model(tmp_path)
    RunInfo("en", "de").save(tmp_path)  # trained by omgim without one
    assert source_prefix_for(tmp_path, "en", "ko") == ""


def test_marian_gets_the_tag_of_the_target_language(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "marian"}')
    (tmp_path / "vocab.json").write_text(json.dumps({">>kor_Hang<<": 0, ">>kor<<": 1, ">>deu<<": 2}))
    assert [source_prefix_for(tmp_path, "en", lang) for lang in ("ko", "de")] == [">>kor<< ", ">>deu<< "]
    with pytest.raises(InputError, match="no tag for fr"):
        source_prefix_for(tmp_path, "en", "fr")
