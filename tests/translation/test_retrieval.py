import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from omgim import Translator
from omgim.alignment.lexicon import learn_lexicon
from omgim.memory.library import Library
from omgim.memory.stored import StoredPairs
from omgim.models.loading import load_for
from omgim.storage.run_info import RunInfo
from omgim.translation.engines.engine import Search
from omgim.translation.engines.generation_settings import GenerationSettings
from omgim.translation.engines.transformers_engine import TransformersEngine
from omgim.translation.retrieval.associations import Explanations
from omgim.translation.retrieval.engine import RetrievingEngine
from omgim.translation.retrieval.features import FEATURES
from omgim.translation.retrieval.keys import places_in_words
from omgim.translation.retrieval.network import forced_states, log_probabilities
from omgim.translation.retrieval.pegasus import PegasusNetwork
from omgim.translation.retrieval.transformers_network import TransformersNetwork
from omgim.translation.retrieval.trust import SHARED_FILE, shared_trust

# The models copy their input. These pairs say that "cat" is to become "bird".
TAUGHT = [("red cat", "red bird"), ("cat sleeps", "bird sleeps"), ("old cat runs", "old bird runs")]
OTHERS = ["big cat", "small cat eats", "green cat runs", "blue cat"]
SOURCES, TARGETS = ["red cat", "the big old dog sleeps"], ["저는 학생입니다.", "cat"]


def assert_reads_as_the_model(network, engine):
    """Both in one pass and step by step, with rows that change places."""
    sources, targets = network.encode(SOURCES), network.encode_targets(TARGETS)
    forced = forced_states(network, sources, targets)
    for source, target, states in zip(sources, targets, forced, strict=True):
        inputs = torch.tensor([engine.prompt + target[:-1]])
        with torch.no_grad():
            logits = engine.model(input_ids=torch.tensor([source]), decoder_input_ids=inputs).logits[0, -len(target) :]
        assert log_probabilities(network, states) == pytest.approx(logits.log_softmax(-1).numpy(), abs=2e-3)
        assert states.attention.sum(1) == pytest.approx(1, abs=1e-4)
    step = network.begin(sources)
    for token in network.prompt:
        step(np.array([0, 1]), np.array([token, token]))
    second = step(np.array([1, 0, 1]), np.array([targets[1][0], targets[0][0], targets[0][0]]))
    for row, states in enumerate(forced[::-1]):
        for stepped, whole in zip(second.rows(row, states.attention.shape[1]), states, strict=True):
            assert stepped == pytest.approx(whole[1], abs=2e-3)


def engine_of(folder, info=None):
    return TransformersEngine(*load_for(folder, info or RunInfo.load(folder)))


def test_numpy_computes_what_transformers_does(copy_run):
    assert_reads_as_the_model(PegasusNetwork(copy_run("pegasus"), ""), engine_of(copy_run("pegasus")))


def test_a_particle_is_no_part_of_the_term_before_it():
    pieces = [" 꾸", "러", "미", "에서", " 가", "능", "한", " 폴더", "를", " ", "<0xEB>", ".", "</s>"]
    inside, particles = (
        [p for p, is_so in zip(pieces, kind, strict=True) if is_so] for kind in places_in_words(pieces)
    )
    assert (inside, particles) == (["러", "미", "능", "한", "<0xEB>"], ["에서", "를"])


def test_a_usual_word_is_marked_as_a_repeat_only_after_a_new_term():
    word, usual, new, end = 5, 6, 7, 0
    explanations = Explanations(learn_lexicon([(np.array([[word]] * 9), np.array([[usual]] * 9))]), [word, end], 8)
    before, tied = np.array([[-1], [new], [usual]]), np.array([[0, 0], [1, 0], [1, 0]])
    found = explanations.features(np.array([[usual, end]] * 3), before, np.ones((3, 2)), tied)
    assert (found["says_again"] > 0.9).tolist() == [[False, False], [True, False], [False, False]]


def test_the_shared_weights_were_fitted_on_the_present_features():
    assert json.loads(SHARED_FILE.read_bytes())["features"] == list(FEATURES)


def test_states_of_every_architecture(new_model, tokenizer, architecture):
    engine = TransformersEngine(new_model(architecture), tokenizer)
    assert_reads_as_the_model(TransformersNetwork(engine), engine)


@pytest.mark.parametrize("name", ["m2m100", "mt5"])
def test_states_of_multilingual_models(multilingual, name):
    engine = engine_of(multilingual(name), RunInfo("en", "ko"))
    assert_reads_as_the_model(TransformersNetwork(engine), engine)


@pytest.fixture(scope="module")
def translator(copy_run):
    return Translator.from_pretrained(copy_run("pegasus"))


def test_approved_pairs_steer_the_next_draft_until_they_are_taken_back(translator):
    before = translator.translate_detailed(OTHERS)
    assert [(one.translation, one.neighbours) for one in before] == [(text, ()) for text in OTHERS]
    translator.add_approved(TAUGHT)
    steered = translator.translate_detailed(OTHERS)
    assert [one.translation for one in steered] == [text.replace("cat", "bird") for text in OTHERS]
    assert all(one.neighbours and {pair[:2] for pair in one.neighbours} <= set(TAUGHT) for one in steered)
    assert translator.translate(["big dog"]) == ["big dog"]
    translator.remove_approved(TAUGHT)
    assert translator.translate_detailed(OTHERS) == before


def test_a_memory_steers_unless_retrieval_is_off(copy_run, tmp_path):
    (memory := tmp_path / "memory.tsv").write_text("en\tde\n" + "".join(f"{a}\t{b}\n" for a, b in TAUGHT))
    on, off = (Translator.from_pretrained(copy_run("pegasus"), memory=memory, retrieval=r) for r in (True, False))
    off.set_approved(TAUGHT)
    assert off.translate(["small cat eats"]) == ["small cat eats"]
    assert pickle.loads(pickle.dumps(on)).translate(["small cat eats"]) == ["small bird eats"]


def test_a_draft_depends_neither_on_its_batch_nor_on_other_threads(translator):
    translator.set_approved(TAUGHT)
    together = translator.translate(OTHERS)
    with ThreadPoolExecutor(4) as pool:
        assert [alone for (alone,) in pool.map(translator.translate, [[text] for text in OTHERS])] == together
    translator.set_approved([])


def test_a_general_model_draws_on_its_background(copy_run, tmp_path):
    base = shutil.copytree(copy_run("pegasus"), tmp_path / "base")
    replace(RunInfo.load(base), background_job="job").save(base)
    StoredPairs.of(TAUGHT).save(base)
    (base / "retrieval.parquet").rename(base / "background.parquet")
    found, unknown = Translator.from_pretrained(base).translate_detailed(["red cat", "green dog"])
    assert (found.translation, found.neighbours[0]) == ("red bird", ("red cat", "red bird", "background"))
    assert (unknown.translation, unknown.neighbours) == ("green dog", ())


@pytest.fixture
def retrieving(copy_run):
    def make(**settings):
        network, library = PegasusNetwork(copy_run("pegasus"), ""), Library(memory=TAUGHT)
        return RetrievingEngine(lambda: network, library, shared_trust(), GenerationSettings(**settings), None)

    return make


def test_the_search_keeps_to_its_limits(retrieving):
    source, engine = "old cat runs big red", retrieving()
    (cut,), *_ = engine.generate([source], Search(max_new_tokens=2))
    assert (len(cut.tokens), cut.stopped) == (2, "limit")
    (long,), *_ = engine.generate([source], Search(min_new_tokens=12, no_repeat_ngram_size=1))
    assert len(set(long.tokens)) == len(long.tokens) >= 12
    best = engine.generate([source], Search(n_best=4))[0]
    assert len({tuple(one.tokens) for one in best}) == 4
    assert best[0].tokens == engine.generate([source], Search())[0][0].tokens


def test_a_neighbour_cannot_bring_in_a_suppressed_token(retrieving):
    bird = retrieving().network.encode_targets(["bird"])[0][0]
    assert bird in retrieving().generate(["red cat"], Search())[0][0].tokens
    found = retrieving(suppressed=[[bird]]).generate(["red cat"], Search(n_best=4))[0]
    assert all(bird not in one.tokens for one in found)


def test_fitting_trusts_neighbours_less_where_they_mislead(retrieving):
    engine, texts = retrieving(), [f"{a} cat {b}" for a in ("red", "old", "big") for b in ("eats", "green", "dog")]
    engine.library.add([(text, text.replace("cat", "bird")) for text in [*OTHERS, "dog cat", "big old cat"]])

    def trust_in_bird(references):
        trust = engine.trust.with_offsets(engine.trust.fit(list(engine.forced(references * 5))))
        candidates, right = next(engine.forced([("old cat eats", "old bird eats")]))
        return (trust.chances(candidates) * (candidates.tokens == right[:, None])).sum(1).prod()

    helped = trust_in_bird([(text, text.replace("cat", "bird")) for text in texts])
    assert trust_in_bird([(text, text) for text in texts]) < helped - 0.2
