"""A project that knows few words, with a background that knows the rest."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from transformers import TrainerCallback

import omgim
from omgim import InputError, Translator
from omgim.cli.main import main
from omgim.corpus.provenance import write_sources
from omgim.hub.card import write_card
from omgim.memory.stored import StoredPairs
from omgim.models.loading import load_model, load_tokenizer
from omgim.settings.recipes import load_config
from omgim.storage.run_info import RunInfo
from omgim.training.phases import split_job
from omgim.training.replay import _most_like

GENERAL = {"red": "rot", "blue": "blau", "cat": "Katze", "dog": "Hund", "runs": "rennt", "old": "alt", "bird": "Vogel"}
# The background lacks this character. It is the whole word, so that the few updates of the second phase can learn it.
PROJECT = {word: GENERAL[word] for word in ("red", "blue", "runs", "old")} | {"dog": "Ö"}


def corpus(path, words, count):
    rng = random.Random(0)
    sentences = dict.fromkeys(tuple(rng.sample(list(words), rng.randint(2, 4))) for _ in range(count))
    rows = ({"en": " ".join(sentence), "de": " ".join(map(words.get, sentence))} for sentence in sentences)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("background")
    general = corpus(folder / "general.jsonl", GENERAL, 900)
    write_sources(general, [{"name": "pets", "version": "1.0", "licence": "MIT", "pairs": 9}])
    data = {"train": corpus(folder / "project.jsonl", PROJECT, 150), "background": general, "target_lang": "de"}
    shape = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 1, "batch_tokens": 256, "dropout": 0}
    return data | shape | {"mask_share": 0, "max_steps": 750, "eval_strategy": "no", "disable_tqdm": True}


@pytest.fixture(scope="module")
def run(settings, train_here, tmp_path_factory):
    return train_here(**settings, output_dir=tmp_path_factory.mktemp("run"))


def test_the_background_gives_the_words_and_the_project_has_the_say(run):
    assert Translator.from_pretrained(run.folder / "base").translate(["old dog runs"]) == ["alt Hund rennt"]
    assert Translator.from_pretrained(run.folder).translate(["old dog runs", "red cat"]) == [
        "alt Ö rennt",
        "rot Katze",
    ]
    base = RunInfo.load(run.folder / "base")
    assert base.training["steps"] + run.info.training["steps"] == 750


def test_a_run_keeps_its_pairs_to_look_up_wherever_it_is_moved(run, tmp_path):
    moved = shutil.copytree(run.folder, tmp_path / "moved", ignore=shutil.ignore_patterns("base"))
    stored = StoredPairs.load(moved, run.info)
    held_out = [json.loads(line)["translation"]["en"] for line in (moved / "valid.jsonl").read_text().splitlines()]
    assert stored.project == run.info.data["train"]["pairs"] and stored.offsets
    assert not {source for source, _ in stored.pairs()[: stored.project]} & set(held_out)
    assert run.info.scores["valid"]["with_retrieval"]["chrf"] > 70
    assert Translator.from_pretrained(moved).translate(["old dog runs"]) == ["alt Ö rennt"]
    steered = Translator.from_pretrained(moved).translate_detailed(held_out)
    assert steered == Translator.from_pretrained(run.folder).translate_detailed(held_out)
    (moved / "retrieval.parquet").unlink()
    without = Translator.from_pretrained(moved).translate_detailed(held_out)
    assert without == Translator.from_pretrained(run.folder, retrieval=False).translate_detailed(held_out)
    assert not any(result.neighbours for result in without)
    # The model knows these words, so the pairs show in its scores even where it needs no token of theirs.
    assert [result.score for result in steered] != pytest.approx([result.score for result in without], abs=1e-3)


def test_retrieval_loads_no_torch(run):
    code = "import omgim, sys; [omgim.Translator.from_pretrained(m).translate(['old dog']) for m in sys.argv[1:]]; "
    command = [sys.executable, "-c", code + "sys.exit('torch' in sys.modules)", run.folder, run.folder / "base"]
    assert subprocess.run(command, check=False).returncode == 0


def test_a_base_serves_a_new_project_with_no_training(run):
    translator = Translator.from_pretrained(run.folder / "base")
    translator.set_approved([("red cat", "rot Mieze"), ("cat runs", "Mieze rennt"), ("blue cat", "blau Mieze")])
    (result,) = translator.translate_detailed(["old cat runs"])
    assert (result.translation, result.missing_words) == ("alt Mieze rennt", ())


def test_the_model_writes_the_projects_characters_that_the_background_lacks(run):
    base, own = (load_tokenizer(folder) for folder in (run.folder / "base", run.folder))
    assert "<0xC3>" in base.tokenize("Ö") and "Ö" in own.tokenize("Ö")
    assert base.get_vocab().items() < own.get_vocab().items()


def test_the_base_is_the_same_for_any_project_and_holds_none_of_it(settings, train_here, tmp_path):
    brief = {"max_steps": 8, "export": False, "generation_max_length": 4, "mask_share": 0.7}
    bases = []
    for name, words in (("zorvex", PROJECT | {"ZORVEX": "Žorvexkauf"}), ("other", PROJECT | {"on": "an"})):
        (folder := tmp_path / name).mkdir()
        general = folder / "general.jsonl"
        general.write_text(settings["background"].read_text() * 2)  # so that dropped.jsonl names the file
        own = {
            key: corpus(folder / f"{name}-{key}.jsonl", words, count) for key, count in (("train", 60), ("valid", 9))
        }
        run = train_here(**settings | brief | own | {"background": general}, protect=name, output_dir=folder / "run")
        bases.append({path.name: path.read_bytes() for path in (run.folder / "base").iterdir()})
    for files in bases:
        assert not [name for name, content in files.items() if b"orvex" in content.lower()]
        stored = json.loads(files["omgim.json"])
        del stored["training"]["seconds"], stored["training"]["target_tokens_per_second"]
        files["omgim.json"] = stored
    assert {"tokenizer.json", "valid.jsonl", "words.safetensors", "dropped.jsonl"} < bases[0].keys()
    assert [name for name in bases[0].keys() | bases[1].keys() if bases[0][name] != bases[1][name]] == []


def test_a_longer_time_limit_goes_on_from_the_base_and_a_shorter_one_keeps_it(settings, tmp_path):
    class Brief(TrainerCallback):
        def on_train_begin(self, args, state, control, model, **_):
            begun.append(model.get_input_embeddings().weight.detach().clone())

        def on_step_end(self, args, state, control, **_):
            control.should_training_stop = state.global_step == 2

    begun, brief = [], {"max_steps": None, "export": False, "generation_max_length": 4, "output_dir": tmp_path}

    def base_after(minutes, **flags):
        omgim.train(**settings | brief, max_minutes=minutes, callbacks=[Brief()], **flags)
        return RunInfo.load(tmp_path / "base"), load_model(tmp_path / "base").get_input_embeddings().weight

    _, first = base_after(30)
    words = (tmp_path / "base/words.safetensors").read_bytes()
    info, second = base_after(60, overwrite_output_dir=True)
    assert begun[2].equal(first) and not second.equal(first)
    assert (info.training["steps"], info.settings["max_minutes"], info.settings["d_model"], info.base) == (
        4,
        57,
        64,
        None,
    )
    assert (tmp_path / "base/words.safetensors").read_bytes() == words
    assert base_after(30, overwrite_output_dir=True)[1].equal(second) and len(begun) == 5


def test_callbacks_see_both_phases(settings, tmp_path):
    class Steps(TrainerCallback):
        def on_train_end(self, args, state, control, **_):
            steps.append(state.global_step)

    steps, brief = [], {"max_steps": 8, "export": False, "generation_max_length": 4, "use_peft": True}
    run = omgim.train(**settings | brief, callbacks=[Steps()], output_dir=tmp_path)
    assert steps == [7, 1]
    assert len(Translator.from_pretrained(run).translate(["old dog"])) == 1  # an adapter, with a row for Ö


def test_another_project_adapts_the_base_and_its_card_credits_the_sources(run, settings, train_here, tmp_path):
    brief = {"max_steps": 2, "export": False, "output_dir": tmp_path}
    info = train_here(train=settings["train"], model_name_or_path=run.folder / "base", **brief).info
    assert "- `pets` `1.0`: 9 pairs, `MIT`" in write_card(tmp_path, info, "user/name", {}, {})


@pytest.mark.parametrize("dies_at", [1, 2], ids=["in the first phase", "in the second"])
def test_a_stopped_job_ends_with_the_weights_of_an_unbroken_one(
    settings, train_here, weights, monkeypatch, tmp_path, dies_at
):
    settings = settings | {"max_steps": 30, "save_steps": 2, "export": False, "generation_max_length": 4}
    unbroken, ends = train_here(**settings, output_dir=tmp_path / "unbroken"), iter(range(1, 9))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("omgim.training.folder.results.draw_curve", lambda *_: 1 / (next(ends) - dies_at))
        train_here(**settings, output_dir=tmp_path / "broken")
    with pytest.raises(InputError, match="--overwrite_output_dir"):
        train_here(**settings | {"seed": 1}, output_dir=tmp_path / "broken")
    resumed = train_here(**settings, output_dir=tmp_path / "broken")
    assert all(tensor.equal(weights(unbroken.folder)[name]) for name, tensor in weights(resumed.folder).items())


@pytest.mark.parametrize(("minutes", "expected"), [(None, [13, 2]), (0.5, [0.25, 0.25]), (63, [60, 3])])
def test_both_phases_share_one_time_limit(minutes, expected):
    config = load_config(train="a", background="b", max_minutes=minutes)
    assert [phase.max_minutes for phase in split_job(config)] == expected


def test_replay_takes_texts_like_the_projects(monkeypatch):
    monkeypatch.setattr("omgim.training.replay._MOST_REPLAYED", 10)
    alike = [(f"Play video {n}", f"동영상 {n} 재생") for n in range(20)]
    others = [(f"Sort column {n}", f"{n}열 정렬") for n in range(2000)]
    chosen = _most_like(others + alike, [("Play the video", "동영상 재생"), ("Pause video", "동영상 정지")])
    assert len(chosen) == 10 and set(chosen) <= set(alike)


def test_a_small_corpus_alone_is_told_what_it_lacks(settings, tmp_path, capsys):
    flags = f"--train {settings['train']} --target_lang de --max_steps 1 --generation_max_length 2 --export false"
    assert main(["train", *flags.split(), "--output_dir", str(tmp_path)]) == 0
    error = capsys.readouterr().err
    assert "omgim gather --target_lang de --output software.jsonl" in error
    assert f"omgim train --train {settings['train']} --source_lang en --target_lang de --background software" in error
