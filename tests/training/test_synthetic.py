"""People have translated a few words. Text in one language, or a teacher, has the others."""

import json
import random
import shutil
from types import SimpleNamespace

import pytest
import torch

from omgim import InputError, OmgimError, Translator
from omgim.cli.main import main
from omgim.hub.card import write_card
from omgim.settings.recipes import load_config
from omgim.storage.run_info import RunInfo
from omgim.training import job
from omgim.training.data import SYNTHETIC_TAG
from omgim.training.phases import Phase, Shares, split_job
from omgim.training.synthetic import batches
from omgim.training.synthetic import teacher as teaching
from omgim.translation.chat.client import Answer, Client, ServerError

WORDS = {"red": "rot", "blue": "blau", "cat": "Katze", "dog": "Hund", "runs": "rennt", "old": "alt", "bird": "Vogel"}
FEW = ["red", "blue", "runs", "old"]
BRIEF = {"max_steps": 4, "export": False, "generation_max_length": 4}


def sentences(words, count, seed):
    rng = random.Random(seed)
    return list(dict.fromkeys(" ".join(rng.sample(list(words), rng.randint(2, 4))) for _ in range(count)))


def german(text):
    return " ".join(WORDS.get(word, word) for word in text.split())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, every = tmp_path_factory.mktemp("synthetic"), sentences(WORDS, 700, 0)
    valid = [text for text in every if set(text.split()) - set(FEW)][:40]
    for name, texts in {"train.tsv": sentences(FEW, 200, 1), "valid.tsv": valid}.items():
        (folder / name).write_text("en\tde\n" + "".join(f"{text}\t{german(text)}\n" for text in texts))
    (folder / "en.txt").write_text("\n".join(every))
    (folder / "de.txt").write_text("\n".join(map(german, every)))
    return folder


@pytest.fixture(scope="module")
def settings(files):
    data = {"train": files / "train.tsv", "valid": files / "valid.tsv", "target_lang": "de", "mask_share": 0}
    shape = {"d_model": 64, "encoder_layers": 1, "decoder_layers": 1, "batch_tokens": 256, "dropout": 0}
    return data | shape | {"max_steps": 250, "eval_strategy": "no", "disable_tqdm": True}


@pytest.fixture(scope="module")
def distilling(settings, files):
    return settings | {"source_text": files / "en.txt", "teacher": "big", "teacher_base_url": "http://127.0.0.1:9/v1"}


def answering(patch, translate):
    """Puts a function in the place of a chat server, and returns the list of what it is asked."""
    asked = []

    def complete(self, messages, max_tokens):
        asked.append(messages[-1]["content"])
        return Answer(translate(asked[-1]))

    patch.setattr(Client, "complete", complete)
    return asked


@pytest.fixture(scope="module")
def distilled(distilling, train_here, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        asked = answering(patch, german)
        outcome = train_here(**distilling, output_dir=tmp_path_factory.mktemp("run"))
    return SimpleNamespace(folder=outcome.folder, info=outcome.info, asked=asked)


@pytest.fixture
def setups(monkeypatch):
    """What the job hands to its final run."""
    seen, prepare = [], job.prepare_run
    monkeypatch.setattr(job, "prepare_run", lambda setup: seen.append(prepare(setup)) or seen[-1])
    return seen


def test_the_teacher_gives_the_words_that_people_did_not(distilled):
    assert Translator.from_pretrained(distilled.folder).translate(["old dog runs"]) == ["alt Hund rennt"]
    assert distilled.info.scores["valid"]["control"]["verdict"] == "better"
    assert distilled.info.settings["bf16"] is False or torch.cuda.is_available()
    assert RunInfo.load(distilled.folder / "control").data.keys() == {"train", "valid"}


def test_a_fast_teacher_leaves_torch_its_threads(distilled):
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    Translator.from_pretrained(distilled.folder, backend="ctranslate2").translate(["old dog runs"])
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert after == 2


def test_the_teacher_is_never_asked_for_what_people_have_translated(distilled, files):
    people = {
        row.split("\t")[0] for name in ("train", "valid") for row in (files / f"{name}.tsv").read_text().split("\n")
    }
    assert distilled.asked and people.isdisjoint(distilled.asked)
    assert distilled.info.data["distilled"]["dropped"]["in a validation or test set"] == 40
    assert distilled.info.data["valid"]["pairs"] == 40


def test_the_card_names_the_teacher_and_the_share_but_not_the_address(distilled):
    card, data = write_card(distilled.folder, distilled.info, "user/name", {}, {}), distilled.info.data
    share = data["distilled"]["pairs"] / (data["distilled"]["pairs"] + data["train"]["pairs"])
    assert "translated by `big`" in card and f"{share:.0%} of the training pairs are synthetic" in card
    assert "**better** than a model that learned from people's pairs alone" in card
    assert not any(b"127.0.0.1" in path.read_bytes() for path in distilled.folder.rglob("*") if path.is_file())


def test_a_teacher_that_talks_nonsense_is_not_said_to_help(distilling, files, train_here, monkeypatch, tmp_path):
    rng = random.Random(0)
    answering(monkeypatch, lambda text: " ".join(rng.sample(["Haus", "Baum", "See", "Weg", "Tor"], len(text.split()))))
    outcome = train_here(**distilling | {"valid": None, "export": False}, output_dir=tmp_path)
    assert outcome.info.scores["valid"]["control"]["verdict"] != "better"


def test_peoples_pairs_come_more_often_and_broken_answers_not_at_all(
    distilling, train_here, setups, monkeypatch, tmp_path
):
    (tmp_path / "en.txt").write_text("old dog runs\nred cat runs {name} now\nblue bird runs old\n")
    answering(monkeypatch, lambda text: "" if "bird" in text else german(text.replace(" {name}", "")))
    info = train_here(
        **distilling | BRIEF | {"source_text": tmp_path / "en.txt", "valid": None}, output_dir=tmp_path
    ).info
    assert info.data["distilled"]["pairs"] == 1
    assert info.data["distilled"]["dropped"] == {"with a broken span": 1, "flagged empty": 1}
    assert len(setups[0].batches.examples) == 2 * info.data["train"]["pairs"] + 1


def test_a_teachers_work_survives_its_failure_and_serves_the_next_run(distilling, train_here, monkeypatch, tmp_path):
    def dying(text):
        if len(first) > 30:
            raise ServerError("it is gone.")
        return german(text)

    first, brief = answering(monkeypatch, dying), distilling | BRIEF | {"control": False, "output_dir": tmp_path}
    with pytest.raises(OmgimError, match="gone"):
        train_here(**brief)
    (kept,) = (tmp_path / "synthetic").iterdir()
    kept.write_bytes(kept.read_bytes() + b'["cut off by a ki')
    second = answering(monkeypatch, german)
    info = train_here(**brief).info
    assert set(first[:30]).isdisjoint(second) and 30 + len(second) == info.data["distilled"]["pairs"]
    third = answering(monkeypatch, german)
    assert train_here(**brief, overwrite_output_dir=True).info.data == info.data and not third
    assert not (tmp_path / "control").exists()


def test_a_slow_teacher_stops_in_time_and_a_stopped_run_keeps_its_pairs(
    distilling, train_here, monkeypatch, tmp_path, caplog
):
    asked, real = answering(monkeypatch, german), batches.time.time
    monkeypatch.setattr(batches, "time", SimpleNamespace(time=lambda: real() + 10 * len(asked)))
    brief = distilling | BRIEF | {"max_minutes": 10, "save_steps": 1, "control": False, "output_dir": tmp_path}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("omgim.training.folder.results.draw_curve", lambda *_: 1 / 0)
        train_here(**brief)
    assert len(asked) == 23 and "had no time for" in caplog.text  # in four minutes, at just over ten seconds each
    asked.clear()
    (tmp_path / "more.txt").write_text("old old bird\n")
    more, none = [str(brief["source_text"]), str(tmp_path / "more.txt")], ("source_text", "teacher", "teacher_base_url")
    for change in ({"seed": 1}, {"source_text": more}, dict.fromkeys(none)):
        with pytest.raises(InputError, match="holds an unfinished run"):
            train_here(**brief | change)
    again = shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name}-again"))
    assert train_here(**brief).info.data["distilled"]["pairs"] == 23 and not asked
    anew = train_here(**brief | {"seed": 1, "output_dir": again, "overwrite_output_dir": True})
    assert anew.info.data["distilled"]["pairs"] == 46


def test_without_pairs_the_scores_are_said_to_be_against_the_teacher(distilled, files, tmp_path, capsys):
    flags = f"--source_text {files / 'en.txt'} --teacher {distilled.folder} --max_steps 4 --generation_max_length 4"
    assert main(["train", *flags.split(), "--export", "false", "--output_dir", str(tmp_path)]) == 0
    info = RunInfo.load(tmp_path)
    assert "Validation on the teacher's pairs, not on people's" in capsys.readouterr().out
    assert (info.target_lang, info.data["train"]["pairs"]) == ("de", 0) and not (tmp_path / "quality.json").exists()
    card = write_card(tmp_path, info, "user/name", {}, {})
    assert "validated on pairs that its teacher made" in card and str(distilled.folder.parent) not in card


def test_back_translation_trains_a_reverse_model_once_and_tags_its_output(
    settings, files, train_here, setups, tmp_path
):
    given = settings | {"target_text": files / "de.txt", "max_steps": 160, "export": False, "output_dir": tmp_path}
    info = train_here(**given).info
    reverse, (run,) = RunInfo.load(tmp_path / "reverse"), setups
    assert (reverse.source_lang, reverse.target_lang, reverse.training["steps"]) == ("de", "en", 80)
    pairs, written = list(run.data.synthetic_pairs()), set((files / "de.txt").read_text().split("\n"))
    assert pairs and all(source.startswith(SYNTHETIC_TAG) and target in written for source, target in pairs)
    assert len(run.tokenizer(SYNTHETIC_TAG + "red").input_ids) == len(run.tokenizer("red").input_ids) + 1
    assert run.phase is Phase.FINAL and "control" in info.scores["valid"]

    made = (tmp_path / "reverse/model.safetensors").stat().st_mtime_ns
    named = given | BRIEF | {"teacher": tmp_path / "reverse", "output_dir": tmp_path / "other"}
    assert train_here(**named).info.data["back_translated"]["teacher"] == "reverse"
    assert not (tmp_path / "other/reverse").exists()
    train_here(**given, overwrite_output_dir=True, control=False)
    assert (tmp_path / "reverse/model.safetensors").stat().st_mtime_ns == made


def test_all_phases_in_one_job_leave_the_general_model_to_the_background(
    distilling, files, train_here, monkeypatch, tmp_path
):
    answering(monkeypatch, german)
    rows = ({"en": f"{text} {n}", "de": f"{german(text)} {n}"} for n, text in enumerate(sentences(WORDS, 600, 2)))
    (tmp_path / "general.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    more = {"background": tmp_path / "general.jsonl", "target_text": files / "de.txt", "max_steps": 120}
    info = train_here(**distilling | BRIEF | more, output_dir=tmp_path / "run").info
    assert info.data.keys() == {"train", "valid", "distilled", "back_translated", "background"}
    assert RunInfo.load(tmp_path / "run/base").data.keys() == {"train", "valid"}
    assert RunInfo.load(tmp_path / "run/control").base.fingerprint == info.base.fingerprint


def test_a_pretrained_model_is_adapted_afresh_after_its_control(multilingual, train_here, monkeypatch, tmp_path):
    answering(monkeypatch, lambda text: "고양이가 잡니다.")
    (tmp_path / "en.txt").write_text("A cat sleeps.\n")
    (tmp_path / "pairs.tsv").write_text("I am a student.\t저는 학생입니다.\nI run.\t저는 달립니다.\n", encoding="utf-8")
    data = {"train": tmp_path / "pairs.tsv", "valid": tmp_path / "pairs.tsv", "source_text": tmp_path / "en.txt"}
    teacher = {"teacher": "big", "teacher_base_url": "http://127.0.0.1:9/v1"}
    adapting = {"model_name_or_path": multilingual("nllb"), "trim_vocabulary": True, "use_peft": True, "seed": 1}
    runs = [
        train_here(**data | teacher | adapting | BRIEF, control=control, output_dir=tmp_path / str(control)).folder
        for control in (True, False)
    ]
    assert len({(run / "adapter_model.safetensors").read_bytes() for run in runs}) == 1


def test_a_run_of_the_users_is_not_replaced_by_the_control(distilled, distilling, train_here, monkeypatch, tmp_path):
    answering(monkeypatch, german)
    shutil.copytree(distilled.folder, tmp_path / "control", ignore=shutil.ignore_patterns("control"))
    with pytest.raises(InputError, match="holds another run"):
        train_here(**distilling | BRIEF, output_dir=tmp_path)
    assert RunInfo.load(tmp_path / "control") == RunInfo.load(distilled.folder)


def test_a_teacher_of_the_other_direction_is_refused(distilled, settings, files, train_here, tmp_path):
    with pytest.raises(InputError, match="--teacher has to translate de to en"):
        train_here(**settings, target_text=files / "de.txt", teacher=distilled.folder, output_dir=tmp_path)


def test_drafts_are_no_target_text(distilled, settings, train_here, tmp_path):
    (tmp_path / "en.json").write_text('{"a": "old dog runs", "b": "red cat"}')
    paths = ["--input", str(tmp_path / "en.json"), "--output", str(tmp_path / "de.json")]
    assert main(["translate", "--model", str(distilled.folder), *paths]) == 0
    with pytest.raises(InputError, match=r"no sentence is left to translate \(left out: 2 drafts\)"):
        train_here(**settings, target_text=tmp_path / "de.json", output_dir=tmp_path / "run")


@pytest.mark.parametrize(
    ("model", "name"),
    [("org/big:Q4", "org/big:Q4"), ("big", "big"), ("C:/Users/me/x.gguf", "x.gguf"), ("client/x.gguf", "x.gguf")],
)
def test_a_chat_teacher_is_never_named_by_a_path(model, name):
    config = load_config(source_text="a", teacher=model, teacher_base_url="http://127.0.0.1:9/v1")
    assert teaching.Teacher.named(config, ("en", "de")).name == name


def test_a_recipe_cannot_name_an_address(tmp_path):
    (tmp_path / "recipe.yaml").write_text("teacher: big\nsource_text: a\nteacher-base-url: http://127.0.0.1:9/v1\n")
    with pytest.raises(InputError, match="may not say where your text is sent"):
        load_config(str(tmp_path / "recipe.yaml"))


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"source_text": "a"}, "Add --teacher"),
        ({"teacher": "a"}, "Add --source_text or --target_text"),
        ({"target_text": "a"}, "Add --train, or name one as --teacher"),
    ],
)
def test_a_missing_flag_is_named(given, said):
    with pytest.raises(InputError, match=said):
        load_config(**given)


def test_all_phases_share_one_time_limit():
    config = load_config(train="a", background="b", source_text="c", target_text="d", teacher="e", max_minutes=20)
    shares, runs = Shares.of(config), split_job(config)
    whole = shares.teacher + shares.reverse + shares.back_translation + sum(run.max_minutes for run in runs)
    assert whole == pytest.approx(20, abs=0.001)
