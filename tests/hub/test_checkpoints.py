"""Checkpoints go up in the background, without text or paths, and a run goes on from them on another disk."""

import io
import json
import shutil
import threading

import pytest
import torch

from omgim import Translator
from omgim.errors import InputError
from omgim.hub.checkpoints import CheckpointUploader
from omgim.hub.last_checkpoint import restore_checkpoint
from omgim.hub.repository import Repository


@pytest.fixture
def checkpoint(stored):
    return stored / "unfinished/checkpoint-580"


@pytest.fixture
def upload(hub, tmp_path):
    def run(*checkpoints, resumable=True, name="mina/run"):
        uploader = CheckpointUploader(Repository(name), tmp_path / "scratch", resumable)
        for checkpoint in checkpoints:
            uploader.submit(checkpoint)
            uploader.wait()
        return hub.repos[name].files if name in hub.repos else {}

    return run


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def test_every_save_uploads_the_model_alone(hub, upload, checkpoint):
    files = upload(checkpoint, resumable=False)
    model = {"config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
    assert set(files) == model | {".gitattributes", "README.md", "omgim.json"}
    assert files["model.safetensors"] == (checkpoint / "model.safetensors").read_bytes()
    assert "had not finished" in hub.card("mina/run")[1]


def test_no_text_or_path_goes_up_with_the_state(upload, checkpoint, stored):
    state = torch.load(checkpoint / "omgim_state.pt")
    state["record"] |= {"before": {"valid": ["a private sentence"]}, "added_later": ("another private one",)}
    torch.save(state, checkpoint / "omgim_state.pt")
    for name in ("training_args.bin", "notes.txt"):
        (checkpoint / name).write_text(str(stored))
    edit_json(checkpoint / "trainer_state.json", lambda own: own.update(best_model_checkpoint=str(stored)))
    edit_json(checkpoint.parent / "unfinished/plan.json", lambda own: own["asked"].update(new_file=str(stored)))
    edit_json(
        checkpoint.parent / "unfinished/tokenizer/tokenizer_config.json", lambda own: own.update(vocab_file=str(stored))
    )
    before = {path: path.read_bytes() for path in checkpoint.iterdir()}

    files = upload(checkpoint)
    sentences = [text for text in state["best"][0]["result"]["translations"] if " " in text]
    assert sentences
    uploaded = b"\0".join(files.values())
    assert [
        secret for secret in (str(stored), "a private", "another private", *sentences) if secret.encode() in uploaded
    ] == []
    public = torch.load(io.BytesIO(files["last-checkpoint/omgim_state.pt"]))
    assert (public["record"]["before"], public["record"]["losses"]) == ({"valid": []}, state["record"]["losses"])
    assert public["best"][0]["result"] == state["best"][0]["result"] | {"translations": [], "scores": []}
    assert {path: path.read_bytes() for path in checkpoint.iterdir()} == before


def test_the_newest_waits_and_the_run_may_delete_them_all(hub, checkpoint, tmp_path, monkeypatch):
    repository, began, may_end = Repository("mina/run"), threading.Event(), threading.Event()
    commit = repository.commit
    monkeypatch.setattr(repository, "commit", lambda *own: (began.set(), may_end.wait(30), commit(*own)))
    uploader = CheckpointUploader(repository, tmp_path / "scratch", resumable=True)
    for step in (1, 2, 3):
        copy = shutil.copytree(checkpoint, checkpoint.with_name(f"checkpoint-{step}"))
        (copy / "optimizer.pt").write_text(f"step {step}")
        uploader.submit(copy)
        assert began.wait(30)
        shutil.rmtree(copy)
    may_end.set()
    uploader.wait()
    commits = list(hub.repos["mina/run"].commits.values())[1:]
    assert [files["last-checkpoint/optimizer.pt"] for files in commits] == [b"step 1", b"step 3"]
    assert list((tmp_path / "scratch").iterdir()) == []


def test_a_failure_only_warns_and_the_next_checkpoint_goes_up(hub, checkpoint, tmp_path, caplog):
    uploader = CheckpointUploader(Repository("mina/run", private=True), tmp_path / "scratch", resumable=True)
    for hub.failing, submitted in (("/commit/", checkpoint), (None, tmp_path / "gone"), (None, checkpoint)):
        uploader.submit(submitted)
        uploader.wait()
    assert caplog.text.count("was not uploaded") == 2
    assert hub.repos["mina/run"].private
    assert "last-checkpoint/optimizer.pt" in hub.repos["mina/run"].files


def test_an_adapters_checkpoint_never_replaces_its_base(hub, upload, stored, caplog):
    hub.add("mina/base", {path.name: path.read_bytes() for path in (stored / "marian").glob("*.*")})
    edit_json(stored / "adapter/omgim.json", lambda own: own["base"].update(name="mina/base", on_hub=True))
    assert "adapter_config.json" not in upload(stored / "adapter", resumable=False, name="mina/base")
    assert "holds the adapter's base" in caplog.text


def test_a_run_goes_on_from_the_hub_on_another_disk(omgim, upload, checkpoint, stored, monkeypatch):
    expected = json.loads((stored / "expected.json").read_text())
    upload(checkpoint)
    shutil.rmtree(checkpoint.parent)
    monkeypatch.chdir(stored)
    assert restore_checkpoint("mina/run", stored / "unfinished") == checkpoint
    status, _, messages = omgim("train", *expected["resume"], "--export", "false")
    assert (status, "Resuming from step 580" in messages) == (0, True), messages
    assert Translator.from_pretrained("unfinished").translate(expected["sources"]) == expected["translations"]["marian"]


def test_restoring_takes_folders_and_replaces_nothing(upload, checkpoint, stored, tmp_path):
    for name, content in upload(checkpoint).items():
        (tmp_path / "download" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "download" / name).write_bytes(content)
    for number, source in enumerate((tmp_path / "download", tmp_path / "download/last-checkpoint", checkpoint)):
        restored = restore_checkpoint(str(source), tmp_path / f"run-{number}")
        assert (restored / "optimizer.pt").read_bytes() == (checkpoint / "optimizer.pt").read_bytes()
        assert (restored.parent / "unfinished/tokenizer/tokenizer.json").is_file()

    newer = restored.rename(restored.with_name("checkpoint-590"))
    assert restore_checkpoint("mina/run", newer.parent) == newer
    edit_json(newer.parent / "unfinished/plan.json", lambda own: own["asked"].update(seed=1))
    for taken in (newer.parent, stored / "marian"):
        with pytest.raises(InputError, match="finished or different run"):
            restore_checkpoint("mina/run", taken)
    upload(checkpoint, resumable=False, name="mina/model")
    for source in ("mina/model", str(stored / "marian")):
        with pytest.raises(InputError, match="--hub_strategy checkpoint"):
            restore_checkpoint(source, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_run_pushes_its_checkpoints_and_goes_on_from_them_elsewhere(
    hub, stored, train_here, weights, monkeypatch, tmp_path
):
    settings = {"train": stored / "train.tsv", "valid": stored / "valid.tsv", "model_name_or_path": stored / "marian"}
    settings |= {"max_steps": 8, "save_steps": 4, "eval_steps": 2, "learning_rate": 0.2, "export": False}
    settings["protect"] = "old|alt"
    unbroken = train_here(**settings, output_dir=tmp_path / "unbroken")
    pushing = {"push_to_hub": True, "hub_model_id": "mina/run", "hub_strategy": "checkpoint"}
    submit = CheckpointUploader.submit
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(CheckpointUploader, "submit", lambda self, path: (submit(self, path), self.wait(), 1 / 0))
        train_here(**settings, **pushing, output_dir=tmp_path / "lost")
    # A field that resuming needs must be allowed, or it would be lost without a word.
    sent, lost = hub.repos["mina/run"].files, tmp_path / "lost"
    plans = sent["last-checkpoint/unfinished/plan.json"], (lost / "unfinished/plan.json").read_bytes()
    public, own = map(json.loads, plans)
    assert (public["chosen"], public["identity"], public["withheld"]) == (own["chosen"], own["identity"], ["protect"])
    public, own = map(
        torch.load, (io.BytesIO(sent["last-checkpoint/omgim_state.pt"]), lost / "checkpoint-4/omgim_state.pt")
    )
    assert (public.keys(), public["record"].keys()) == (own.keys(), own["record"].keys())

    shutil.rmtree(lost)
    with pytest.raises(InputError, match="--protect was given"):
        train_here(**settings | {"protect": None}, resume_from_checkpoint="mina/run", output_dir=tmp_path / "elsewhere")
    resumed = train_here(**settings, resume_from_checkpoint="mina/run", output_dir=tmp_path / "elsewhere")
    torch.testing.assert_close(weights(resumed.folder), weights(unbroken.folder), atol=0, rtol=0)
    assert resumed.info.scores == unbroken.info.scores
