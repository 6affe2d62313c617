import pytest
import torch

from omgim import InputError, Translator
from omgim.models.loading import load_model, load_tokenizer
from omgim.translation.engines.engine import Search
from omgim.translation.engines.transformers_engine import TransformersEngine

SOURCES = ["old cat sleeps", "big red dog eats small bird", "green blue", "cat runs"]


@pytest.fixture
def engine(copy_run, architecture):
    return TransformersEngine(load_model(copy_run(architecture)), load_tokenizer(copy_run(architecture)))


@pytest.mark.parametrize("beams", [1, 4])
def test_a_score_is_the_mean_log_probability_with_the_end_token(engine, beams):
    for source, (best,) in zip(SOURCES, engine.generate(SOURCES, Search(beams)), strict=True):
        labels = torch.tensor([[*best.tokens, engine.tokenizer.eos_token_id]])
        loss = engine.model(**engine.tokenizer(source, return_tensors="pt"), labels=labels).loss
        assert (best.text, best.stopped) == (source, "end")
        assert best.score == pytest.approx(-loss.item(), abs=0.01)


def test_n_best_is_distinct_and_in_order(engine):
    for hypotheses in engine.generate(SOURCES, Search(num_beams=4, n_best=3)):
        assert len({tuple(hypothesis.tokens) for hypothesis in hypotheses}) == 3
        assert hypotheses == sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)


@pytest.mark.filterwarnings("ignore:Unfeasible length")
@pytest.mark.parametrize("beams", [1, 3])
def test_each_sentence_has_its_own_limit_whatever_its_neighbours(new_model, tokenizer, beams):
    engine = TransformersEngine(new_model("marian"), tokenizer)
    together, alone = (engine.generate(SOURCES, Search(beams, batch_size=size, min_new_tokens=99)) for size in (4, 1))
    assert [len(best.tokens) for (best,) in together] == [3 * count + 10 for count in engine.count_tokens(SOURCES)]
    assert [(best.tokens, best.stopped) for (best,) in together] == [(best.tokens, "limit") for (best,) in alone]


def test_line_n_answers_line_n_and_blank_stays_blank(copy_run):
    lines = ["big red dog eats bird", "", "green blue", "  ", "old cat sleeps"]
    assert Translator.from_pretrained(copy_run("marian")).translate(iter(lines), batch_size=2) == lines


def test_mistaken_arguments_are_refused(copy_run):
    translator = Translator.from_pretrained(copy_run("marian"))
    assert translator.translate([]) == []
    with pytest.raises(InputError, match="list of texts"):
        translator.translate("red cat")
    with pytest.raises(InputError, match="num_beams"):
        translator.translate(["red cat"], num_beams=0)
    with pytest.raises(InputError, match="--device"):
        Translator.from_pretrained(copy_run("marian"), backend="transformers", device="abacus")
