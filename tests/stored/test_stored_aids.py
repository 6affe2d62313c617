"""Lexicons, estimates, backgrounds, gathered corpora and suggestions of earlier releases still open whole.

`make_aid_samples.py` wrote the samples; never write them again.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from omgim import Translator
from omgim.cli.main import main
from omgim.corpus.provenance import is_as_gathered, read_sources
from omgim.serve.suggestions import Suggestions
from omgim.storage.run_info import FORMAT_VERSION, RUN_FILE, RunInfo

pytestmark = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
MODELS = ["pegasus", "project", "project/base"]


@pytest.fixture
def expected(version, tmp_path, monkeypatch):
    """What the samples gave when they were written. The test runs inside a copy of them."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name(f"format-{version}-aids"), tmp_path / "samples"))
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", MODELS)
def test_a_run_translates_rates_and_doubts_as_it_did(expected, name):
    translator = Translator.from_pretrained(name, backend="transformers")
    for beams, drafts in expected["drafts"][name].items():
        results = translator.translate_detailed([draft["source"] for draft in drafts], num_beams=int(beams))
        for result, draft in zip(results, drafts, strict=True):
            assert list(result.unknown_words) == draft["unknown_words"]
            if not draft["unknown_words"]:  # what becomes of those is the pipeline's choice, and not the model's
                assert result.translation == draft["translation"]
                assert result.quality == pytest.approx(draft["quality"], abs=0.005)


@pytest.mark.parametrize("name", ["pegasus", "project"])
def test_an_export_and_its_shortlist_translate_as_the_model_did(expected, name):
    translator, (draft, *_) = Translator.from_pretrained(name, shortlist=True), expected["drafts"][name]["4"]
    assert translator.translate([draft["source"]]) == [draft["translation"]]
    assert translator.patterns == (r"§\d+",)


@pytest.mark.parametrize("name", MODELS)
def test_nothing_that_a_run_recorded_is_lost(expected, name):
    stored = json.loads(Path(name, RUN_FILE).read_text(encoding="utf-8"))
    del stored["format_version"]
    read = asdict(RunInfo.load(Path(name)))
    assert {key: read[key] for key in stored} == stored


def test_a_base_still_replays_its_background_and_credits_it(expected, train_here, caplog):
    caplog.set_level("INFO", "omgim")
    brief = {"max_steps": 2, "max_eval_samples": 4, "export": False}
    outcome = train_here(train="train.tsv", model_name_or_path="project/base", output_dir="again", **brief)
    assert "Replaying the" in caplog.text
    assert outcome.info.data["background"]["sources"] == read_sources("gathered.jsonl")


def test_a_gathered_corpus_keeps_its_pairs_and_sources(expected, capsys):
    assert main(["data", "gathered.jsonl", "--json"]) == 0
    [source] = read_sources("gathered.jsonl")
    assert json.loads(capsys.readouterr().out)["read"] == source["pairs"] > 200
    assert is_as_gathered(Path("gathered.jsonl"))


def test_suggestions_serve_the_latest_first_and_are_a_corpus(expected, capsys):
    stored = Suggestions(Path("suggestions.jsonl")).stored(("en", "ko"))
    assert stored == [("old map", "낡은 약도"), ("old map", "옛 지도")]
    assert main(["data", "suggestions.jsonl", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["read"] == 2
