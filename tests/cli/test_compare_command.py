import json
import shutil
from dataclasses import replace

import pytest

from omgim.cli.main import main
from omgim.errors import InputError
from omgim.storage.run_info import RunInfo
from omgim.training import architectures


def test_a_report_replaces_only_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "test.tsv": "en\tde\ncat\tKatze\n",
        "a.txt": "Katze\n",
        "b.txt": "Hund\n",
        "r.html": "mine",
    }.items():
        (tmp_path / name).write_text(content)
    command = ["compare", "--predictions=a.txt", "--predictions=b.txt", "--test=test.tsv", "--html=r.html"]
    command += ["--source_lang=en", "--target_lang=de"]
    assert (main(command), (tmp_path / "r.html").read_text()) == (2, "mine")
    assert main([*command, "--overwrite"]) == 0
    assert main(command) == 0


def test_scores_are_those_of_evaluate(copy_run, copy_corpus, weights, tmp_path, capsys):
    models = [str(copy_run(architecture)) for architecture in ("marian", "scratch")]
    flags = ["--test", str(copy_corpus / "test.tsv"), "--num_beams", "1", "--json"]
    capsys.readouterr()
    assert main(["compare", *models, *flags, "--html", str(tmp_path / "report.html")]) == 0
    result = json.loads(capsys.readouterr().out)
    for model, entry in zip(models, result["models"], strict=True):
        assert main(["evaluate", "--model", model, *flags]) == 0
        alone = json.loads(capsys.readouterr().out)
        assert (entry["model"], entry["chrf"], entry["bleu"]) == (model, alone["chrf"], alone["bleu"])
        learned = [tensor for name, tensor in weights(model).items() if name != "final_logits_bias"]
        assert entry["parameters"] == sum(tensor.numel() for tensor in learned)
    assert models[1] in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_models_of_two_directions_are_refused(copy_run, tmp_path, capsys):
    backwards = shutil.copytree(copy_run("marian"), tmp_path / "backwards")
    replace(RunInfo.load(backwards), source_lang="de", target_lang="en").save(backwards)
    assert main(["compare", str(copy_run("marian")), str(backwards), "--test", "unread"]) == 2
    assert "one direction" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a"], "two or more"),
        (["a", "b", "--train", "c"], "Remove it"),
        (["a", "b", "--max_minutes", "1"], "no effect"),
        (["a", "b", "--html", "test.tsv"], ".html"),
        (["--train", "c", "--max_minutes", "soon"], "--max_minutes cannot be"),
        (["--train", "c", "--config", "leak"], "architecture cannot be set"),
    ],
)
def test_mistakes_get_one_message(capsys, arguments, message):
    assert main(["compare", *arguments, "--test", "test.tsv"]) == 2
    assert message in capsys.readouterr().err


def test_all_architectures_are_trained_once_on_the_same_terms(copy_corpus, tmp_path, monkeypatch, capsys):
    from omgim.settings.recipes import load_config
    from omgim.training.job import train

    trained = []

    def train_in_this_process(arguments):
        flags = dict(argument.removeprefix("--").split("=", 1) for argument in arguments)
        trained.append(flags["architecture"])
        train(load_config(flags.pop("config"), **flags), 0)

    monkeypatch.setattr(architectures, "run_training", train_in_this_process)
    monkeypatch.chdir(tmp_path)
    corpus = shutil.copy(copy_corpus / "test.tsv", tmp_path / "pairs.tsv")
    (tmp_path / "test.tsv").write_text("en\tde\nred\tred\n")
    recipe, settings = tmp_path / "tiny.yaml", "d_model: 16\nclean: false\nexport: false\nmax_eval_samples: 1\n"
    recipe.write_text(settings + "max_steps: 2")

    def compare():
        flags = "--train pairs.tsv --test test.tsv --config tiny.yaml --target_lang de --max_new_tokens 3"
        return main(["compare", *flags.split()]), "".join(capsys.readouterr())

    status, shown = compare()
    assert (status, trained) == (0, ["marian", "t5", "scratch", "pegasus"])
    assert "the same data, tokenizer, size (width 16, 3+1 layers) and budget (2 updates)" in shown

    runs = tmp_path / "runs" / "compare"
    shutil.rmtree(runs / "scratch")
    assert (compare()[0], trained[4:]) == (0, ["scratch"])

    for path, changed, expected in (
        (recipe, settings + "max_steps: 3", (2, "max_steps changed")),
        (corpus, corpus.read_text() + "old\told\n", (2, "train corpus changed")),
        (runs / "t5" / "model.safetensors", "other weights", (2, "did not train")),
        (runs / "t5" / "tokenizer.json", "{}", (1, "differ in tokenizer")),
    ):
        original = path.read_bytes()
        path.write_text(changed)
        status, shown = compare()
        assert status == expected[0]
        assert expected[1] in shown
        path.write_bytes(original)
    assert len(trained) == 5


def test_a_refusal_in_the_child_process_is_passed_on(capfd):
    with pytest.raises(InputError, match="status 2"):
        architectures.run_training(["--max_minutes=soon"])
    assert "--max_minutes cannot be" in capfd.readouterr().err


@pytest.mark.parametrize(("updates", "expected"), [(250, []), (6, ["t5 made 6 updates"])])
def test_a_run_that_was_starved_of_time_is_pointed_out(monkeypatch, updates, expected):
    warnings = []
    monkeypatch.setattr(architectures.log, "warning", warnings.append)
    architectures.warn_if_starved({"marian": 300, "t5": updates, "scratch": 320})
    assert [warning.partition(" in the time")[0] for warning in warnings] == expected
