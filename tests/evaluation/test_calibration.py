"""A scripted model that translates word by word, and drops the last word of some sentences."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from omgim import InputError, Translator
from omgim.alignment.lexicon import learn_lexicon
from omgim.alignment.seen import learn_words
from omgim.evaluation.calibration import calibrate
from omgim.evaluation.trust import area_under_curve, describe_trust, trust_scores
from omgim.storage.run_info import QUALITY_FILE, RunInfo
from omgim.translation.engines.engine import Hypothesis, Search
from omgim.translation.pipeline import Pipeline, Translation
from omgim.translation.quality.estimate import Estimate
from omgim.translation.sidecars import QualityEstimator, Sidecars

WORDS = {"game": "게임", "version": "버전", "file": "파일", "name": "이름", "size": "크기", "scene": "장면"}
HARD = {"shader": "셰이더프로그램들", "mesh": "그물망모양데이터"}
IDS = {word: number for number, word in enumerate([*WORDS, *HARD, *WORDS.values(), *HARD.values(), "the"], 2)}
INFO = RunInfo("en", "ko")


class Engine:
    knows_masks, max_source_tokens = False, 200

    def encode(self, sources):
        return [[*(IDS.get(word, 99) for word in source.lower().split()), 1] for source in sources]

    def count_tokens(self, sources):
        return list(map(len, self.encode(sources)))

    def generate(self, sources, search):
        beams = []
        for source in sources:
            words = [WORDS[word] for word in source.lower().split() if word in WORDS] or ["이름"]
            own = [Hypothesis(" ".join(w), [IDS[word] for word in w], -0.3, "end") for w in (words, words[::-1][:1])]
            beams.append([own[0], replace(own[1], score=-2.0)][: search.n_best])
        return beams


def sample(count, seed):
    rng, every = random.Random(seed), WORDS | HARD
    sentences = (rng.sample(list(every), rng.randint(2, 4)) for _ in range(count))
    return [(" ".join(["the"] * (n % 2) + words), " ".join(map(every.get, words))) for n, words in enumerate(sentences)]


@pytest.fixture(scope="module")
def sidecars():
    pairs = sample(600, 0)
    ids = [[np.array([ids]) for ids in Engine().encode(pair)] for pair in pairs]
    return Sidecars(learn_lexicon(ids), learn_words(source for source, _ in pairs))


def translator(sidecars):
    return Translator(
        Pipeline(sidecars.around(Engine()), "en", "ko"), "en", "ko", estimator=QualityEstimator(Engine(), sidecars)
    )


def test_flags_name_the_words_left_out_and_the_new_ones_but_no_article(sidecars):
    whole, cut, new = translator(sidecars).translate_detailed(["the game version", "the mesh version", "zebra file"])
    assert (whole.flags, whole.quality) == ((), None)
    assert (cut.flags, cut.missing_words) == (("missing_words",), ("mesh",))
    assert (new.flags, new.unknown_words) == (("unknown_words",), ("zebra",))


@pytest.mark.parametrize("num_beams", [1, 4])
def test_the_estimate_finds_bad_drafts_that_the_score_cannot(sidecars, num_beams):
    estimate, _ = calibrate(Engine(), sidecars, INFO, sample(300, 1), Search())
    sources, references = zip(*sample(300, 2), strict=True)
    results = translator(replace(sidecars, estimate=estimate)).translate_detailed(sources, num_beams=num_beams)
    assert len({result.score for result in results}) == 1
    scores = trust_scores(results, references)
    assert scores["quality_auc"] > 0.9
    assert scores["quality_gap"] < 0.1
    assert scores["kept"][0]["chrf"] < scores["kept"][3]["chrf"]
    assert f"AUC {scores['quality_auc']:.2f}" in describe_trust(scores)


@pytest.mark.parametrize("at_hand", [(), ("lexicon",), ("seen",)])
def test_without_its_sidecars_the_estimate_stays_calibrated(sidecars, at_hand):
    estimate, _ = calibrate(Engine(), sidecars, INFO, sample(300, 1), Search())
    left = Sidecars(**{name: getattr(sidecars, name) for name in at_hand}, estimate=estimate)
    sources, references = zip(*sample(300, 2), strict=True)
    alone, _ = calibrate(Engine(), Sidecars(), INFO, sample(300, 1), Search())
    results, expected = (translator(own).translate_detailed(sources) for own in (left, replace(left, estimate=alone)))
    assert [result.quality for result in results] == [result.quality for result in expected]
    assert trust_scores(results, references)["quality_gap"] < 0.1


def test_each_sentence_is_translated_once_for_all_sets_of_sidecars(sidecars):
    class Counting(Engine):
        def generate(self, sources, search):
            asked.extend((source, search) for source in sources)
            return super().generate(sources, search)

    asked = []
    assert calibrate(Counting(), sidecars, INFO, sample(100, 1), Search())[0].lesser
    assert len(asked) == len(set(asked))


def test_too_few_pairs_give_no_estimate(sidecars):
    assert calibrate(Engine(), sidecars, INFO, sample(20, 1) * 9, Search()) is None


def test_an_estimate_is_plain_json_for_one_pair_of_languages(sidecars, tmp_path):
    estimate, _ = calibrate(Engine(), sidecars, INFO, sample(100, 1), Search())
    estimate.save(tmp_path)
    assert Estimate.load(tmp_path, INFO) == estimate
    assert Estimate.load(tmp_path, RunInfo("en", "de")) is None
    stored = json.loads((tmp_path / QUALITY_FILE).read_text())
    stored["greedy"]["weights"] = {}
    (tmp_path / QUALITY_FILE).write_text(json.dumps(stored))
    with pytest.raises(InputError, match="omgim calibrate"):
        Estimate.load(tmp_path, INFO)


def test_the_area_under_the_curve_counts_ties_as_half():
    assert area_under_curve(np.array([0.1, 0.5, 0.5, 0.9]), np.array([False, False, True, True])) == 0.875
    assert area_under_curve(np.array([0.1]), np.array([True])) is None
    assert trust_scores([Translation("a", "b", 0.0, ())], ["b"]) == {"quality_auc": None}
