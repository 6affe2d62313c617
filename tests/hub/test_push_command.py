"""What `omgim push` and `--push_to_hub` send, and what they refuse."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from omgim.errors import InputError
from omgim.hub.push import check_before_training
from omgim.models.merging import merge
from omgim.settings.recipes import load_config
from omgim.storage.run_info import EXPORT_FOLDER


@pytest.fixture
def run(copy_run, tmp_path):
    return shutil.copytree(copy_run("marian"), tmp_path / "my run")


def edit_json(path, **entries):
    path.write_text(json.dumps(json.loads(path.read_text()) | entries))


def flags(settings):
    return [word for name, value in settings.items() for word in (f"--{name}", value)]


def test_only_the_named_files_go_up_in_one_commit(hub, omgim, run):
    for name in ("checkpoint-5/model.safetensors", "logs/events", "training_args.bin", "notes.txt"):
        (run / name).parent.mkdir(exist_ok=True)
        (run / name).write_text("private")
    status, output, _ = omgim("push", "--model", run, "--hub_model_id", "mina/copy")
    repo = hub.repos["mina/copy"]
    assert (status, repo.private, len(repo.commits)) == (0, False, 2)
    assert f"{hub.url}/mina/copy" in output
    unchanged = {"model.safetensors", "tokenizer.json", "tokenizer_config.json", "config.json", "curve.png"}
    assert set(repo.files) == unchanged | {".gitattributes", "README.md", "generation_config.json", "omgim.json"}
    assert all(repo.files[name] == (run / name).read_bytes() for name in unchanged)


def test_no_path_text_or_token_is_in_any_uploaded_byte(hub, push, run, local_adapter, copy_corpus, tmp_path_factory):
    edit_json(run / "config.json", _name_or_path=str(run))
    edit_json(run / "tokenizer_config.json", name_or_path=str(run), source_spm=str(run / "source.spm"))
    root = str(tmp_path_factory.getbasetemp())
    before = {path: path.read_bytes() for folder in (run, local_adapter) for path in folder.iterdir()}
    assert root.encode() in before[local_adapter / "adapter_config.json"]
    way_to_base = json.loads(before[local_adapter / "omgim.json"])["base"]["relative_path"]
    merge(str(local_adapter), run.with_name("merged"))

    for folder, name in ((run, "whole"), (local_adapter, "adapter"), (run.with_name("merged"), "merged")):
        push(folder, f"mina/{name}", "--hub_token", hub.token)

    rows = [row for name in ("train", "test") for row in (copy_corpus / f"{name}.tsv").read_text().splitlines()[1:]]
    secrets = {root, way_to_base, hub.token, *(row.partition("\t")[0] for row in rows)}
    for repo in hub.repos.values():
        uploaded = b"\0".join(repo.files.values())
        assert [secret for secret in secrets if secret.encode() in uploaded] == []
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_later_push_removes_the_old_model_and_keeps_what_the_owner_added(hub, push, run, local_adapter):
    added = {"LICENSE": b"text", "samples/config.json": b"{}", "README.md": b"---\nlicense: mit\n---\nOld"}
    repo = hub.add("mina/copy", added | {f"{EXPORT_FOLDER}/model.bin": b"of other weights"})
    assert "uploaded too" in push(local_adapter, "mina/copy")
    assert {"adapter_model.safetensors", "base/model.safetensors", "base/modeling_scratch.py"} <= set(repo.files)
    push(run, "mina/copy")
    assert [name for name in repo.files if name.startswith(("adapter", "base/", EXPORT_FOLDER))] == []
    assert {"LICENSE", "samples/config.json", "model.safetensors"} <= set(repo.files)
    assert hub.card("mina/copy")[0]["license"] == "mit"


def test_a_private_push_never_lands_in_a_public_repository(hub, omgim, push, run):
    public = hub.add("mina/open")
    status, _, message = omgim("push", "--model", run, "--hub_model_id", "mina/open", "--hub_private_repo")
    assert (status, len(public.commits)) == (2, 1)
    assert "exists and is public" in message

    push(run, "mina/closed", "--hub_private_repo")
    _, output, _ = omgim("push", "--model", run, "--hub_model_id", "mina/closed")
    assert hub.repos["mina/closed"].private
    assert "which is private" in output


def test_a_name_without_an_owner_goes_to_the_tokens_account(hub, push, run):
    push(run, "copy")
    push(run, "minas-lab/copy")
    assert set(hub.repos) == {"mina/copy", "minas-lab/copy"}
    assert "from_pretrained('mina/copy')" in hub.card("mina/copy")[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--hub_model_id", "mina/a b"], "not a repository's name"),
        (["--hub_model_id", "https://huggingface.co/mina/copy"], "not a repository's name"),
        (["--hub_model_id", "stranger/copy"], "does not let this token write"),
        (["--hub_model_id", "mina/copy", "--hub_token", "hf_expired"], "rejected the token"),
        (["--hub_model_id", "mina/copy", "--hub_token", "hf_madeUpForReading"], "can only read"),
        (["--hub_model_id", "mina/copy", "--hub_token", "hf_토큰"], "stray characters"),
    ],
)
def test_a_bad_name_or_token_is_refused(hub, omgim, run, arguments, words):
    status, _, message = omgim("push", "--model", run, *arguments)
    assert (status, hub.repos) == (2, {})
    assert words in message
    assert "hf_" not in message


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda run: edit_json(run / "omgim.json", scores={"valid": {}}), "missing or damaged"),
        (lambda run: (run / "tokenizer_config.json").unlink(), "tokenizer's files are missing"),
        (lambda run: (run / "model.safetensors").unlink(), "no model here"),
    ],
)
def test_a_damaged_run_makes_no_repository(hub, omgim, run, damage, words):
    damage(run)
    status, _, message = omgim("push", "--model", run, "--hub_model_id", "mina/copy")
    assert (status, hub.repos) == (2, {})
    assert words in message


def test_a_missing_token_stops_training_before_torch_is_imported(hub, monkeypatch, tmp_path):
    monkeypatch.delenv("HF_TOKEN")
    code = "import sys; from omgim.cli.main import main; print(main(sys.argv[1:]), 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, "train", "--push_to_hub", "--hub_model_id", "mina/copy", "--max_steps", "1"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "2 False\n"
    assert "hf auth login" in result.stderr
    assert (hub.requests, list(tmp_path.iterdir())) == ([], [])


def test_what_the_hub_would_refuse_is_refused_before_training(hub, omgim, push, run, adapting, tmp_path):
    push(run, "mina/base")
    training = ["train", *flags(adapting), "--output_dir", tmp_path / "new", "--model_name_or_path", "mina/base"]
    for words, extra in {
        "rejected the token": ["mina/new", "--hub_token", "hf_expired"],
        "exists and is public": ["mina/base", "--hub_private_repo"],
        "holds the adapter's base": ["mina/base"],
    }.items():
        status, _, message = omgim(*training, "--push_to_hub", "--hub_model_id", *extra)
        assert (status, words in message) == (2, True), message
    assert not (tmp_path / "new").exists()


def test_training_ends_with_a_push(hub, omgim, push, run, adapting, tmp_path):
    push(run, "mina/base", "--hub_private_repo")
    training = ["train", *flags(adapting), "--output_dir", tmp_path / "new", "--model_name_or_path", "mina/base"]
    status, output, messages = omgim(*training, "--push_to_hub", "--hub_model_id", "mina/new")
    assert status == 0
    assert messages.index("mina/base, which is private") < messages.index("Training ")
    assert output.index("Saved in") < output.index("Uploaded to")
    files = hub.repos["mina/new"].files
    assert files["adapter_model.safetensors"] == (tmp_path / "new" / "adapter_model.safetensors").read_bytes()
    assert not any(name.startswith("base/") for name in files)


def test_a_failed_upload_keeps_the_run_and_prints_a_command_that_works(hub, omgim, run, adapting, tmp_path):
    hub.failing, output_dir = "/commit/|whoami", tmp_path / "mina's $run"
    training = ["train", *flags(adapting), "--output_dir", output_dir, "--model_name_or_path", run, "--push_to_hub"]
    status, output, messages = omgim(
        *training, "--hub_model_id", "mina/new", "--hub_private_repo", "--hub_token", hub.token
    )
    assert status == 1
    assert "Training goes ahead" in messages
    assert "Saved in" in output
    assert hub.token not in messages
    program, *retry = shlex.split(messages.splitlines()[-1])

    hub.failing = "/commit/"
    status, _, message = omgim(*retry)
    assert (status, len(hub.repos["mina/new"].commits)) == (1, 1)
    assert "Out of order" in message

    hub.failing = None
    assert (program, omgim(*retry)[0], hub.repos["mina/new"].private) == ("omgim", 0, True)
    assert "adapter_model.safetensors" in hub.repos["mina/new"].files


@pytest.mark.parametrize("making", [{"background": "all.tsv"}, {"trim_vocabulary": True, "model_name_or_path": "a/b"}])
def test_a_base_that_the_run_will_make_is_announced_before_training(hub, caplog, making):
    check_before_training(
        load_config(push_to_hub=True, hub_model_id="mina/new", train="a.tsv", use_peft=True, **making)
    )
    assert "uploaded too" in caplog.text


def test_only_the_first_process_needs_a_token(hub, monkeypatch):
    config = load_config(push_to_hub=True, hub_model_id="mina/copy")
    monkeypatch.delenv("HF_TOKEN")
    monkeypatch.setenv("RANK", "1")
    check_before_training(config)
    monkeypatch.setenv("RANK", "0")
    with pytest.raises(InputError, match="no Hub token"):
        check_before_training(config)
