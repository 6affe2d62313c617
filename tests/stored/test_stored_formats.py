"""What earlier releases stored still opens whole. `make_samples.py` wrote the samples; never write them again."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from omgim import Translator
from omgim.cli.main import main
from omgim.storage.run_info import FORMAT_VERSION, RUN_FILE, RunInfo

pytestmark = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
MODELS = ["marian", "t5", "scratch", "adapter"]


@pytest.fixture
def expected(version, tmp_path, monkeypatch):
    """What the samples gave when they were written. The test runs inside a copy of them."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name(f"format-{version}"), tmp_path / "samples"))
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("backend", ["transformers", "ctranslate2"])
@pytest.mark.parametrize("name", MODELS)
def test_a_run_and_its_export_translate_as_they_did(expected, name, backend):
    translator = Translator.from_pretrained(name, backend=backend)
    assert translator.translate(expected["sources"]) == expected["translations"][name]


@pytest.mark.parametrize("name", MODELS)
def test_nothing_that_a_run_recorded_is_lost(expected, name):
    stored = json.loads(Path(name, RUN_FILE).read_text(encoding="utf-8"))
    del stored["format_version"]
    read = asdict(RunInfo.load(Path(name)))
    assert {key: read[key] for key in stored} == stored


def test_an_adapter_still_merges(expected):
    assert main(["merge", "--model", "adapter", "--output_dir", "merged"]) == 0
    assert Translator.from_pretrained("merged").translate(expected["sources"]) == expected["translations"]["adapter"]


def test_an_unfinished_run_goes_on_from_its_checkpoint(expected, script):
    finished = script("train.py", *expected["resume"])
    assert finished.returncode == 0, finished.stderr
    assert f"Resuming from step {expected['resumes_at']}" in finished.stderr
    assert Translator.from_pretrained("unfinished").translate(expected["sources"]) == expected["translations"]["marian"]
