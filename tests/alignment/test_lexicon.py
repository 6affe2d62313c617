import numpy as np
import pytest

from omgim.alignment.lexicon import _TARGET_BITS, Lexicon, learn_lexicon
from omgim.errors import InputError
from omgim.storage.run_info import LEXICON_FILE
from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.reranking import Reranker


@pytest.fixture(scope="module")
def lexicon():
    """Token n is translated as n + 100, in any order. 0 ends a sentence."""
    random = np.random.default_rng(0)
    sources = np.stack([random.choice(np.arange(1, 20), 4, replace=False) for _ in range(300)])
    ends = np.tile([0, -1], (300, 1))
    return learn_lexicon([(np.hstack([sources, ends]), np.hstack([random.permuted(sources, axis=1) + 100, ends]))])


def test_each_token_finds_its_translation(lexicon):
    table = lexicon.look_up(np.arange(1, 20)[:, None], np.arange(101, 120))
    assert table.diagonal().min() > 0.8
    assert (table - np.diag(table.diagonal())).max() < 0.05


def test_it_is_stored_whole_and_damage_is_named(lexicon, tmp_path):
    assert Lexicon.load(tmp_path) is None
    lexicon.save(tmp_path)
    np.testing.assert_equal(vars(Lexicon.load(tmp_path).joined(lexicon)), vars(lexicon))
    (tmp_path / LEXICON_FILE).write_bytes(b"cut short")
    with pytest.raises(InputError, match="is damaged"):
        Lexicon.load(tmp_path)


def test_a_newer_lexicon_is_not_called_damaged(lexicon, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr("omgim.alignment.arrays.FORMAT_VERSION", 99)
        lexicon.save(tmp_path)
    with pytest.raises(InputError, match="Upgrade omgim"):
        Lexicon.load(tmp_path)


def test_reranking_prefers_the_hypothesis_that_leaves_nothing_out_or_untranslated(lexicon):
    beam = [Hypothesis("", [], -0.1, "end"), Hypothesis("short", [101], -0.2, "end")]
    beam += [Hypothesis("copied", [1, 2], -0.35, "end")]
    copies = Lexicon(np.array([1 << _TARGET_BITS | 1, 2 << _TARGET_BITS | 2]), np.ones(2))
    beam += [Hypothesis("whole", [102, 101], -0.4, "end"), Hypothesis("unlikely", [101, 102], -3.0, "end")]

    class Engine:
        knows_masks, max_source_tokens = False, 9

        def encode(self, sources):
            return [[1, 2, 0]]

        def generate(self, sources, search):
            return [beam[: search.n_best]]

    ((chosen,),) = Reranker(Engine(), lexicon.joined(copies)).generate(["one two"], Search(num_beams=5))
    assert chosen.text == "whole"
