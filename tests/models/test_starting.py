import numpy as np
import pytest
import torch
from torch.nn import functional as F
from transformers import AutoModelForSeq2SeqLM

from omgim.alignment.lexicon import learn_lexicon
from omgim.models.building import Shape, build_model
from omgim.models.starting import start_from_contexts, start_from_frequencies, start_from_lexicon


@pytest.fixture
def model(tokenizer):
    torch.manual_seed(0)
    return build_model("pegasus", Shape(128, 1, 1, 64, 4, 0.0), tokenizer).eval()


def likeness(model, first, second):
    table = model.get_input_embeddings().weight
    return F.cosine_similarity(table[first], table[second], dim=0).item()


def test_heads_start_out_leaning_towards_their_neighbours(model):
    model.set_attn_implementation("eager")
    ids = torch.randint(3, 300, (64, 30))
    found = model(input_ids=ids, decoder_input_ids=ids, output_attentions=True)
    encoder, decoder = found.encoder_attentions[0].mean(0), found.decoder_attentions[0].mean(0)
    for weights, offset in ((encoder[0], -1), (encoder[1], 1), (decoder[0], -1)):
        wanted, opposite, far = (weights.diagonal(offset * times).mean().item() for times in (1, -1, 8))
        assert wanted > 1.2 * opposite
        assert wanted > 3 * far


def test_tokens_among_the_same_neighbours_start_alike(model):
    random, table = np.random.default_rng(0), model.get_input_embeddings().weight
    lengths = table.norm(dim=1).detach()
    texts = [[first, first + random.integers(1, 3), first + 3, 0] for first in random.choice([10, 20, 30, 40], 2000)]
    start_from_contexts(model, [np.ravel(texts)])
    assert likeness(model, 11, 12) > 0.85
    assert likeness(model, 11, 21) < 0.5
    torch.testing.assert_close(table.norm(dim=1), lengths)


@pytest.mark.parametrize("stream", [[0], [5, 0], [5] * 50])
def test_next_to_no_text_leaves_usable_embeddings(model, stream):
    start_from_contexts(model, [np.array(stream)])
    assert model.get_input_embeddings().weight[:-1].norm(dim=1).min() > 0


def test_a_token_starts_like_the_one_that_it_translates(model):
    sources = np.tile(np.arange(1, 20), 5)[:, None]
    start_from_lexicon(model, learn_lexicon([(sources, sources + 100)]))
    assert likeness(model, 7, 107) > 0.8 > 0.4 > likeness(model, 8, 107)


def test_the_auto_classes_load_its_own_positions_and_bias(model, batch, tmp_path):
    start_from_frequencies(model, np.arange(model.config.vocab_size))
    assert model.final_logits_bias[0, 9] - model.final_logits_bias[0, 0] == pytest.approx(np.log(10), abs=1e-4)
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(AutoModelForSeq2SeqLM.from_pretrained(tmp_path)(**batch).logits, model(**batch).logits)
