"""`omgim export`, the export at the end of training, and the choice of backend."""

import json
import shutil
import subprocess
import sys

import pytest
from safetensors.torch import load_file, save_file

from omgim import InputError, Translator
from omgim.cli.main import main
from omgim.export import converting as exporting

TEXT = "red cat sleeps"


def omgim(capsys, *arguments):
    capsys.readouterr()
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


@pytest.fixture(scope="module")
def trained(copy_run, copy_settings, train_here, tmp_path_factory):
    """A run that ended with its export."""
    return adapt(train_here, copy_settings, copy_run("marian"), tmp_path_factory.mktemp("exported") / "run")


def adapt(train_here, copy_settings, base, output, **more):
    data = {key: copy_settings[key] for key in ("source_lang", "target_lang", "train", "valid", "clean")}
    settings = {"max_steps": 2, "learning_rate": 1e-5, "disable_tqdm": True} | more
    return train_here(**data, **settings, model_name_or_path=base, output_dir=output).folder


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "모델")


def test_it_reports_agreement_and_both_scores_and_keeps_the_shortlist(run, capsys):
    shortlist = (run / "ctranslate2/vmap.txt").read_text()
    status, out, _ = omgim(capsys, "export", "--model", run)
    assert status == 0
    assert "40 of 40 translations are the same" in out
    assert "with generate()" in out and "with the export" in out
    assert (run / "ctranslate2/vmap.txt").read_text() == shortlist
    assert set(shortlist) <= set("0123456789 \t\n")


def test_the_shortlist_serves_batches_with_fewer_candidates_than_the_first(run):
    translator = Translator.from_pretrained(run, shortlist=True)
    translator.translate(["".join(map(chr, range(0x400, 0x450))) + " ~^|@ QXZ"])
    assert translator.translate([TEXT], num_beams=1) == translator.translate([TEXT]) == [TEXT]


def test_without_validation_pairs_it_checks_other_sentences(run, copy_corpus, capsys):
    (run / "valid.jsonl").unlink()
    status, out, err = omgim(capsys, "export", "--model", run, "--quantization", "float32")
    assert (status, "Give --test" in err, "of 200" in out) == (0, True, True)
    assert "40 of 40" in omgim(capsys, "export", "--model", run, "--test", copy_corpus / "test.tsv")[1]


def test_an_export_that_disagrees_is_not_kept(run, monkeypatch, capsys):
    right_spec, before = exporting.model_spec, sorted(run.rglob("*"))
    kept = (run / "ctranslate2/model.bin").read_bytes()

    def wrong_spec(model, tokenizer):
        spec = right_spec(model, tokenizer)
        spec.encoder.embeddings[0].weight *= -1
        return spec

    monkeypatch.setattr(exporting, "model_spec", wrong_spec)
    status, _, err = omgim(capsys, "export", "--model", run)
    assert (status, "was not kept" in err) == (1, True)
    assert (sorted(run.rglob("*")), (run / "ctranslate2/model.bin").read_bytes()) == (before, kept)


def test_a_failed_export_does_not_cost_the_run(copy_run, copy_settings, train_here, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "model_spec", lambda *_: 1 / 0)
    folder = adapt(train_here, copy_settings, copy_run("marian"), tmp_path / "run")
    assert not (folder / "ctranslate2").exists()
    assert Translator.from_pretrained(folder).translate([TEXT]) == [TEXT]


def test_training_never_leaves_an_export_that_costs_quality(copy_run, copy_settings, train_here, tmp_path, monkeypatch):
    from omgim.export import converting as export

    monkeypatch.setattr(export, "_compare", lambda *_: export.Agreement(100, 55, 90.0, (62.8, 61.8)))
    brief = {key: copy_settings[key] for key in ("train", "valid", "clean")} | {"max_steps": 1, "max_eval_samples": 4}
    brief["model_name_or_path"] = copy_run("marian")
    whole = train_here(**brief, output_dir=tmp_path / "whole").folder
    assert export.Manifest.load(whole / "ctranslate2").quantization == "float32"
    assert not (train_here(**brief, use_peft=True, output_dir=tmp_path / "adapter").folder / "ctranslate2").exists()


def test_an_adapter_is_exported_merged(copy_run, copy_settings, train_here, tmp_path, capsys):
    folder = adapt(train_here, copy_settings, copy_run("marian"), tmp_path / "lora", use_peft=True)
    assert Translator.from_pretrained(folder, backend="ctranslate2").translate([TEXT]) == [TEXT]

    weights = load_file(folder / "adapter_model.safetensors")
    save_file({name: tensor + 0.03 for name, tensor in weights.items()}, folder / "adapter_model.safetensors")
    assert "stale" in omgim(capsys, "translate", "--model", folder, "--backend", "ctranslate2", TEXT)[2]
    assert omgim(capsys, "export", "--model", folder, "--quantization", "float32")[0] == 0
    fast, reference, base = (
        Translator.from_pretrained(model, backend=backend).translate_detailed([TEXT], num_beams=1)[0].score
        for model, backend in ((folder, "ctranslate2"), (folder, "transformers"), (copy_run("marian"), "transformers"))
    )
    assert abs(fast - reference) < abs(base - reference) / 10


def change_weights(run):
    weights = load_file(run / "model.safetensors")
    save_file({name: tensor * 1.001 for name, tensor in weights.items()}, run / "model.safetensors")


def change_tokenizer(run):
    (run / "tokenizer.json").write_text(json.dumps(json.loads((run / "tokenizer.json").read_bytes())))


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def change_the_pad_token(run):
    path = run / "ctranslate2/export.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"pad_token": 5}))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (change_weights, "stale, as the weights changed"),
        (change_tokenizer, "stale, as the tokenizer changed"),
        (lambda run: (run / "ctranslate2/export.json").write_text("{"), "damaged"),
        (lambda run: (run / "ctranslate2/model.bin").write_bytes(b""), "cannot be loaded"),
        (lambda run: flip_a_bit(run / "ctranslate2/model.bin"), "model.bin is damaged"),
        (lambda run: flip_a_bit(run / "ctranslate2/shared_vocabulary.json"), "shared_vocabulary.json is damaged"),
        (change_the_pad_token, "damaged"),
    ],
)
def test_a_spoiled_export_is_never_used(run, spoil, reason, capsys):
    spoil(run)
    status, out, err = omgim(capsys, "translate", "--model", run, TEXT)
    assert (status, out, reason in err) == (0, TEXT + "\n", True)
    status, out, err = omgim(capsys, "translate", "--model", run, "--backend", "ctranslate2", TEXT)
    assert (status, out, reason in err, "omgim export" in err) == (2, "", True, True)
    assert omgim(capsys, "export", "--model", run)[0] == 0
    assert omgim(capsys, "translate", "--model", run, "--backend", "ctranslate2", TEXT)[:2] == (0, TEXT + "\n")


@pytest.mark.parametrize("kind", ["a link", "another tool's", "added to"])
def test_only_an_export_of_ours_is_replaced(run, capsys, tmp_path, kind):
    export = run / "ctranslate2"
    if kind == "a link":
        export.symlink_to(export.rename(tmp_path / "elsewhere"))
    elif kind == "another tool's":
        (export / "export.json").unlink()
    else:
        (export / "vocab.json").write_text("mine")
    before = {path.name: (path.stat().st_ino, path.read_bytes()) for path in export.iterdir()}
    status, _, err = omgim(capsys, "export", "--model", run)
    assert (status, "Move it away" in err) == (2, True)
    assert {path.name: (path.stat().st_ino, path.read_bytes()) for path in export.iterdir()} == before


def test_what_cannot_be_done_is_refused_with_a_remedy(run, capsys):
    status, _, err = omgim(capsys, "export", "--model", "someone/model")
    assert (status, "hf download someone/model" in err) == (2, True)
    with pytest.raises(InputError, match="Use cpu"):
        Translator.from_pretrained(run, backend="ctranslate2", device="cuda:99")
    with pytest.raises(InputError, match="only the ctranslate2 backend"):
        Translator.from_pretrained(run, backend="transformers", shortlist=True)
    (run / "ctranslate2/vmap.txt").unlink()
    with pytest.raises(InputError, match="no shortlist"):
        Translator.from_pretrained(run, shortlist=True)
    shutil.rmtree(run / "ctranslate2")
    with pytest.raises(InputError, match="not been exported"):
        Translator.from_pretrained(run, backend="ctranslate2")


def test_the_fast_path_imports_no_heavy_library(trained):
    program = (
        "import sys, omgim, omgim.settings.config, omgim.cli.export; from omgim.cli.main import run_script; "
        "run_script('translate'); print({'torch', 'transformers', 'datasets', 'peft'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, "--model", str(trained), TEXT]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines() == [TEXT, "set()"]
