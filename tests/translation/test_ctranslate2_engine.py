"""The fast engine keeps the reference engine's promises."""

import shutil
from unittest.mock import Mock

import pytest

from omgim.cli.main import main
from omgim.storage.run_info import RunInfo
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Search


@pytest.fixture(scope="module")
def engines(copy_run, tmp_path_factory):
    """`engines("t5")` is the reference engine and the fast one, on a float32 export."""
    opened = {}

    def both(architecture):
        if architecture not in opened:
            folder = shutil.copytree(copy_run(architecture), tmp_path_factory.mktemp("exported") / "run")
            assert main(["export", "--model", str(folder), "--quantization", "float32"]) == 0
            info = RunInfo.load(folder)
            opened[architecture] = [open_engine(folder, info, b, "cpu", False) for b in ("transformers", "ctranslate2")]
        return opened[architecture]

    return both


@pytest.fixture(scope="module")
def sources(copy_corpus):
    return [line.split("\t")[0] for line in (copy_corpus / "test.tsv").read_text().splitlines()[1:]]


@pytest.mark.parametrize("search", [Search(1), Search(4), Search(1, max_new_tokens=3)], ids=str)
def test_it_equals_generate(engines, architecture, sources, search):
    expected, found = ([own[0] for own in engine.generate(sources, search)] for engine in engines(architecture))
    assert [(h.text, h.tokens, h.stopped) for h in found] == [(h.text, h.tokens, h.stopped) for h in expected]
    assert [h.score for h in found] == pytest.approx([h.score for h in expected], abs=2e-3)


def test_n_best_are_distinct_and_ranked(engines, sources):
    reference, fast = engines("marian")
    search = Search(num_beams=2, n_best=3)
    for found, expected in zip(fast.generate(sources, search), reference.generate(sources, search), strict=True):
        assert len({tuple(h.tokens) for h in found}) == 3
        assert found[0].tokens == expected[0].tokens
        assert found[0].score >= found[1].score >= found[2].score


def test_only_the_default_beam_is_narrowed(engines, sources, monkeypatch):
    fast, shapes = engines("marian")[1], set()
    model = fast._model

    def translate_batch(batch, **options):
        shapes.add((options["beam_size"], options["num_hypotheses"]))
        return model.translate_batch(batch, **options)

    monkeypatch.setattr(fast, "_loaded", Mock(wraps=model, translate_batch=translate_batch))
    fixed = fast.generate(sources, Search(n_best=4, is_beam_fixed=True))
    assert shapes == {(4, 4)}
    shapes.clear()
    narrowed = fast.generate(sources, Search(n_best=4))
    assert shapes == {(3, 5)}
    assert [(own[0].text, len(own)) for own in narrowed] == [(own[0].text, 4) for own in fixed]


@pytest.mark.parametrize("beams", [1, 4])
def test_each_sentence_has_its_own_limit_whatever_its_batch(engines, sources, beams):
    fast, endless = engines("marian")[1], Search(beams, min_new_tokens=500)
    together = [own[0] for own in fast.generate(sources[:12], endless)]
    assert [len(h.tokens) for h in together] == [3 * count + 10 for count in fast.count_tokens(sources[:12])]
    assert {h.stopped for h in together} == {"limit"}
    assert [h.tokens for h in together] == [fast.generate([source], endless)[0][0].tokens for source in sources[:12]]


def test_least_length_and_no_repeats(engines):
    fast = engines("marian")[1]
    ((found,),) = fast.generate(["red cat"], Search(1, min_new_tokens=9, no_repeat_ngram_size=1))
    assert len(set(found.tokens)) == len(found.tokens) >= 9
    assert fast.generate([], Search()) == []
