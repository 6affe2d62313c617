"""Both engines do what generation_config.json says. The model is a stored run, exported in float32."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from omgim.cli.main import main
from omgim.errors import InputError
from omgim.storage.run_info import RunInfo
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Search
from omgim.translation.engines.generation_settings import GenerationSettings, warn_ignored

SOURCES = ["red cat", "old dog eats big bird", "green blue small"]
BACKENDS = ("transformers", "ctranslate2")


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    """`engines(min_length=5)` is both engines, opened with those settings in the file."""
    stored = Path(__file__).parents[1] / "stored/format-1/marian"
    folder = shutil.copytree(stored, tmp_path_factory.mktemp("settings") / "run")
    assert main(["export", "--model", str(folder), "--quantization", "float32"]) == 0
    original = json.loads((folder / "generation_config.json").read_text())

    def both(backends=BACKENDS, shortlist=False, **settings):
        (folder / "generation_config.json").write_text(json.dumps(original | settings))
        return [open_engine(folder, RunInfo.load(folder), backend, "cpu", shortlist) for backend in backends]

    return both


def best(engine, search):
    return [own[0] for own in engine.generate(SOURCES, search)]


def log_probability(engine, source, tokens, prefix=()):
    labels = torch.tensor([[*prefix, *tokens, engine.tokenizer.eos_token_id]])
    logits = engine.model(**engine.tokenizer(source, return_tensors="pt"), labels=labels).logits
    return -torch.nn.functional.cross_entropy(logits[0, len(prefix) :], labels[0, len(prefix) :]).item()


@pytest.mark.parametrize("beams", [1, 4])
def test_lengths_repeats_and_banned_tokens(engines, beams):
    plain = [h.tokens for h in best(engines()[0], Search(beams))]
    for settings, holds in [
        ({"min_new_tokens": 30}, lambda found: min(map(len, found)) >= 30),
        ({"min_length": 13}, lambda found: min(map(len, found)) >= 12),
        ({"max_new_tokens": 2}, lambda found: max(map(len, found)) == 2),
        ({"min_length": 9, "no_repeat_ngram_size": 1}, lambda found: all(len(set(t)) == len(t) >= 8 for t in found)),
        ({"suppress_tokens": [plain[0][0]]}, lambda found: plain[0][0] not in found[0]),
        ({"bad_words_ids": [plain[1][:2]]}, lambda found: found[1][:2] != plain[1][:2]),
    ]:
        assert not holds(plain)
        for engine in engines(**settings):
            assert holds([h.tokens for h in best(engine, Search(beams))]), (settings, engine)


def test_an_argument_wins_over_the_file(engines):
    for engine in engines(max_new_tokens=1):
        assert max(len(h.tokens) for h in best(engine, Search(1, max_new_tokens=3))) == 3


@pytest.mark.parametrize(
    ("settings", "search"),
    [({"length_penalty": -30.0}, Search(4, n_best=4)), ({"repetition_penalty": 0.1}, Search(1, max_new_tokens=8))],
)
def test_a_penalty_changes_the_choice_and_not_the_meaning_of_a_score(engines, settings, search):
    reference, fast = engines(**settings)
    for engine, plain in zip((reference, fast), engines(), strict=True):
        found = engine.generate(SOURCES, search)
        assert [[h.tokens for h in own] for own in found] != [
            [h.tokens for h in own] for own in plain.generate(SOURCES, search)
        ]
        for source, own in zip(SOURCES, found, strict=True):
            expected = [log_probability(reference, source, h.tokens) for h in own]
            assert [h.score for h in own] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("search", [Search(1), Search(4), Search(1, max_new_tokens=1), Search(3, 3, 2)], ids=str)
def test_a_forced_tag_is_no_part_of_a_hypothesis(engines, search):
    tag = engines()[0].encode(["sleeps"])[0][0]
    reference, fast = engines(forced_bos_token_id=tag)
    for engine in (reference, fast):
        for source, own in zip(SOURCES, engine.generate(SOURCES, search), strict=True):
            expected = [log_probability(reference, source, h.tokens, [tag]) for h in own]
            assert [h.score for h in own] == pytest.approx(expected, abs=0.01)
            if search.num_beams == 1:
                inputs = reference.tokenizer(source, return_tensors="pt")
                _, first, *rest, _ = reference.model.generate(**inputs, num_beams=1)[0].tolist()
                assert (first, own[0].tokens) == (tag, rest[: search.max_new_tokens])
                assert own[0].text == reference.tokenizer.decode(own[0].tokens)


def test_what_an_engine_cannot_honour_is_named_once(engines, caplog):
    warn_ignored.cache_clear()
    for _ in range(2):
        opened = engines(do_sample=True, temperature=50.0, encoder_no_repeat_ngram_size=1)
    slow, fast = (record.message for record in caplog.records if "cannot honour" in record.message)
    assert "transformers backend cannot honour do_sample in" in slow
    assert "ctranslate2 backend cannot honour encoder_no_repeat_ngram_size, do_sample in" in fast
    assert best(opened[1], Search(1)) == best(engines()[1], Search(1))
    assert best(opened[0], Search(1)) == best(opened[0], Search(1)), "it sampled"


@pytest.mark.parametrize("settings", [{"min_length": "five"}, {"bad_words_ids": [3]}, {"forced_bos_token_id": 9999}])
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_mistake_in_the_file_is_named(engines, backend, settings):
    with pytest.raises(InputError, match=r"generation_config\.json"):
        engines([backend], **settings)


def test_an_old_checkpoint_keeps_its_settings_in_config_json(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"bad_words_ids": [[7]], "max_length": 20, "min_length": 0}))
    assert GenerationSettings.load(tmp_path) == GenerationSettings(suppressed=[[7]])
