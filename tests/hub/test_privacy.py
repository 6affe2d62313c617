"""Secrets are planted in a project, it is uploaded by every route, and every byte that arrived is searched for them."""

import hashlib
import json
import shutil
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from omgim import Translator, train
from omgim.alignment.seen import bigram_hashes, hash_stream
from omgim.evaluation.scoring import score_model
from omgim.hub import allowed
from omgim.hub.checkpoints import CheckpointUploader
from omgim.hub.repository import Repository
from omgim.models.locating import locate
from omgim.storage.run_info import RunInfo
from omgim.tokenization.learning import SMALLEST_VOCABULARY
from omgim.translation.quality.estimate import Estimate

SENTENCE, HELD_OUT = "acme secretly acquires zorvex pending clearance", "layoffs begin shortly"
NAME, ACRONYM, PATTERN, COLUMN, FOLDER = "Quillon", "XQZT", r"TICKET-\d+", "merger_text", "takeover-plans"
WORDS = [*SENTENCE.split(), *HELD_OUT.split(), NAME, ACRONYM]
SECRETS = [SENTENCE, HELD_OUT, *WORDS, PATTERN, "TICKET", COLUMN, FOLDER]
PLANTED = [
    (SENTENCE, "인수 승인 대기"),
    *((f"{word} {NAME} TICKET-7", f"{NAME} {own} TICKET-7") for word, own in (("red", "빨간"), ("new", "새"))),
    (ACRONYM, "해고"),
]
MODEL = {"config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
EXPORT = {
    "config.json",
    "export.json",
    "model.bin",
    "shared_vocabulary.json",
    "tokenizer.json",
    "tokenizer_config.json",
}
PUSHED = MODEL | {f"ctranslate2/{name}" for name in EXPORT} | {"README.md", "omgim.json", "quality.json"}


def secrets_in(content, secrets=SECRETS):
    """In clear, escaped, or under a usual hash. Weights hold any four bytes by chance, so one CRC alone is no find."""
    found, folded = set(), content.lower()
    for secret in secrets:
        for text in {secret.encode(), secret.casefold().encode()}:
            forms = [text, json.dumps(text.decode())[1:-1].encode(), b"%d" % zlib.crc32(text)]
            digests = [hashlib.new(kind, text).digest()[:8] for kind in ("md5", "sha1", "sha256", "blake2b")]
            forms += [digest.hex().encode() for digest in digests]
            # So may they hold four letters.
            forms = [form for form in forms if len(form) > 4 or b"\0" not in content]
            if any(form.lower() in folded for form in forms) or any(digest in content for digest in digests):
                found.add(secret)
    hashes = hash_stream([WORDS])[1:-1]
    crcs = {f"CRC {crc}" for crc in (*hashes, *bigram_hashes(hashes)) if np.uint32(crc).tobytes() in content}
    return found | (crcs if len(crcs) > 2 else set())


def leaks(hub, secrets=SECRETS):
    """By file, in every commit of every repository."""
    commits = [files for repo in hub.repos.values() for files in repo.commits.values()]
    arrived = {content: name for files in commits for name, content in files.items()}
    assert set(hub.large_files.values()) <= arrived.keys()
    return {name: found for content, name in arrived.items() if (found := secrets_in(content + name.encode(), secrets))}


@pytest.fixture
def aided(tmp_path):
    """A copy of the runs that the first release trained."""
    return shutil.copytree(Path(__file__).parents[1] / "stored/format-1-aids", tmp_path / FOLDER)


def test_no_route_uploads_a_planted_secret(hub, omgim, push, aided, monkeypatch):
    for name, planted in (("train", PLANTED), ("valid", [(HELD_OUT, "곧 시작")])):
        rows = (aided / f"{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]
        rows = [f"{COLUMN}\tko", *rows, *map("\t".join, planted)]
        (aided / f"{name}.tsv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    submit = CheckpointUploader.submit
    monkeypatch.setattr(CheckpointUploader, "submit", lambda self, path: (submit(self, path), self.wait()))
    monkeypatch.setattr("omgim.training.process.tune_waiting_and_memory", lambda: None)
    settings = {"train": aided / "train.tsv", "valid": aided / "valid.tsv", "protect": PATTERN, "disable_tqdm": True}
    settings |= {"source_column": COLUMN, "target_column": "ko", "run_name": FOLDER, "bf16": False, "push_to_hub": True}
    settings |= {"hub_strategy": "checkpoint", "report_to": ["tensorboard"] * bool(find_spec("tensorboard"))}
    # Any tokenizer holds its corpus's frequent words. This one has no room for the planted ones.
    tiny = {"vocab_size": SMALLEST_VOCABULARY + 50, "d_model": 32, "encoder_layers": 1, "decoder_layers": 1}
    run, adapter, merged = aided / FOLDER, aided / "adapter", aided / "merged"
    train(**settings, **tiny, max_steps=100, eval_steps=100, batch_tokens=256, output_dir=run, hub_model_id="mina/run")
    adapting = {"model_name_or_path": run, "use_peft": True, "max_steps": 2, "max_eval_samples": 4, "export": False}
    train(**settings, **adapting, output_dir=adapter, hub_model_id="mina/adapter")
    assert omgim("merge", "--model", adapter, "--output_dir", merged)[0] == 0
    push(merged, "mina/merged")

    assert leaks(hub, [*SECRETS, str(aided.parent), sys.prefix, hub.token]) == {}
    files = hub.repos["mina/run"].files
    assert {name for name in files if "last-checkpoint" not in name} == PUSHED | {".gitattributes", "curve.png"}
    assert {"last-checkpoint/unfinished/plan.json", "base/omgim.json"} <= set(hub.repos["mina/adapter"].files)
    # The same search finds them at home.
    assert secrets_in((run / "omgim.json").read_bytes()) >= {NAME, ACRONYM, PATTERN, COLUMN}
    assert len(secrets_in((run / "words.safetensors").read_bytes())) > 10
    assert HELD_OUT in secrets_in((run / "valid.jsonl").read_bytes())
    assert Estimate.read(run).lesser[-1].beam == Estimate.model_validate_json(files["quality.json"]).beam


def with_secret_everywhere(value):
    if isinstance(value, dict):
        return {key: with_secret_everywhere(own) for key, own in value.items()} | {
            "added_later": [SENTENCE, 77_777_777]
        }
    return [with_secret_everywhere(item) for item in value] if isinstance(value, list) else value


def test_a_field_or_a_file_that_nobody_has_allowed_stays_at_home(hub, push, stored, tmp_path):
    import torch

    checkpoint = stored / "unfinished/checkpoint-580"
    plan = stored / "unfinished/unfinished/plan.json"
    for path in (stored / "marian/omgim.json", checkpoint / "omgim.json", checkpoint / "trainer_state.json", plan):
        path.write_text(json.dumps(with_secret_everywhere(json.loads(path.read_text()))))
    torch.save(with_secret_everywhere(torch.load(checkpoint / "omgim_state.pt")), checkpoint / "omgim_state.pt")
    for folder in (stored / "marian", stored / "marian/ctranslate2", checkpoint, plan.parent / "tokenizer"):
        (folder / "index.safetensors").write_text(SENTENCE)
    push(stored / "marian", "mina/run")
    uploader = CheckpointUploader(Repository("mina/checkpoint"), tmp_path / "scratch", resumable=True)
    uploader.submit(checkpoint)
    uploader.wait()
    assert "ctranslate2/model.bin" in hub.repos["mina/run"].files
    assert "last-checkpoint/omgim_state.pt" in hub.repos["mina/checkpoint"].files
    assert leaks(hub, [SENTENCE, "added_later", "77777777"]) == {}


def test_a_value_of_another_type_than_the_allowed_one_stays_at_home():
    shape = {"count": int, "rows": [{"name": str}]}
    value = {"count": SENTENCE, "rows": [{"name": "a"}, SENTENCE, {"name": [SENTENCE]}, {"name": None}]}
    assert allowed.only(value, shape) == {"rows": [{"name": "a"}, {}, {"name": None}]}


@pytest.mark.parametrize("name", ["pegasus", "project"])
def test_a_run_of_the_first_release_is_pulled_with_an_estimate_that_needs_no_private_file(hub, push, aided, name):
    before = {path: path.read_bytes() for path in (aided / name).glob("*.*")}
    push(aided / name, "mina/old")
    files = hub.repos["mina/old"].files
    assert set(files) == PUSHED | {".gitattributes"}
    assert leaks(hub, [r"§\d+", FOLDER]) == {}
    assert "Brixel" in before[aided / name / "omgim.json"].decode()
    assert "conventions" not in json.loads(files["omgim.json"])
    assert {path: path.read_bytes() for path in (aided / name).glob("*.*")} == before

    pairs = [row.split("\t") for row in (aided / "valid.tsv").read_text(encoding="utf-8").splitlines()[1:]]
    scores, _ = score_model(Translator.from_pretrained("mina/old", backend="ctranslate2"), pairs)
    assert scores["chrf"] > scores["copy_source"]["chrf"] + 20
    assert scores["quality_auc"] > 0.85
    assert scores["quality_gap"] < 0.15
    stated = Estimate.model_validate_json(files["quality.json"])
    assert stated.beam.weights.keys() == allowed.FEATURES.keys()
    assert f"AUC of {stated.quality_auc:.2f}" in hub.card("mina/old")[1]
    assert "can be a little worse" in hub.card("mina/old")[1]


def test_a_general_model_goes_up_without_the_hash_of_its_command(hub, push, aided):
    push(aided / "project/base", "mina/base")
    assert leaks(hub, [RunInfo.load(aided / "project/base").background_job]) == {}
    assert RunInfo.load(locate("mina/base")).background_job


def test_an_estimate_that_cannot_be_fitted_again_is_left_out(hub, push, aided):
    (aided / "pegasus/valid.jsonl").unlink()
    assert "omgim calibrate" in push(aided / "pegasus", "mina/old")
    assert Translator.from_pretrained("mina/old").translate_detailed(["old dog"])[0].quality is None


def test_a_push_removes_what_the_first_release_uploaded_and_says_that_history_keeps_it(hub, push, aided):
    run = aided / "pegasus"
    hub.add("mina/old", {path.relative_to(run).as_posix(): path.read_bytes() for path in run.rglob("*.*")})
    del hub.repos["mina/old"].files["valid.jsonl"], hub.repos["mina/old"].files["dropped.jsonl"]
    assert "history keeps it" in push(run, "mina/old")
    assert set(hub.repos["mina/old"].files) == PUSHED | {".gitattributes"}
    assert "history" not in push(run, "mina/old")


def test_a_dry_run_prints_the_files_of_a_push_without_a_token_or_a_request(hub, omgim, push, stored, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        status, output, messages = omgim("push", "--model", stored / "adapter", "--hub_model_id", "run", "--dry_run")
    assert (status, hub.requests, "uploaded too" in messages) == (0, [], True)
    push(stored / "adapter", "mina/run")
    assert output.splitlines() == sorted(hub.repos["mina/run"].files.keys() - {".gitattributes"})
    assert omgim("push", "--model", stored / "adapter", "--hub_model_id", "a b", "--dry_run")[0] == 2
