"""A float32 export computes what the model does. Weights are random and large, so that no part of it is idle."""

import pytest
import torch
from transformers import MarianConfig, MarianMTModel, T5Config, T5ForConditionalGeneration

from omgim.errors import InputError
from omgim.export.specs import model_spec
from omgim.storage.run_info import RunInfo
from omgim.translation.engines.ctranslate2_engine import CTranslate2Engine
from omgim.translation.engines.engine import Search
from omgim.translation.engines.manifest import Manifest
from omgim.translation.engines.transformers_engine import TransformersEngine

SOURCES = ["red cat", "the big old dog sleeps " * 6, "저는 학생입니다.", "a </s> b <pad>"]


def marian_like_opus(tokenizer, **tokens):
    shape = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 48, "decoder_ffn_dim": 40}
    heads = {"encoder_attention_heads": 4, "decoder_attention_heads": 2}
    # Rows beyond the tokenizer's, so that <pad> is not the last.
    config = MarianConfig(vocab_size=len(tokenizer) + 3, activation_function="swish", **shape, **heads, **tokens)
    model = MarianMTModel(config)
    model.final_logits_bias.normal_()
    return model


def t5_like_flan(tokenizer, **tokens):
    shape = {"d_model": 32, "d_kv": 4, "num_heads": 6, "d_ff": 48, "num_layers": 2, "num_decoder_layers": 1}
    flan = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False, "relative_attention_max_distance": 24}
    model = T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), **shape, **flan, **tokens))
    model.lm_head.weight = torch.nn.Parameter(torch.empty_like(model.lm_head.weight))
    return model


@pytest.mark.parametrize("kind", ["pegasus", "marian", "t5", "scratch", marian_like_opus, t5_like_flan])
def test_tokens_and_scores_equal_those_of_generate(kind, new_model, tokenizer, tmp_path):
    torch.manual_seed(0)
    pad, end = tokenizer.pad_token_id, tokenizer.eos_token_id
    if isinstance(kind, str):
        model = new_model(kind)
    else:
        model = kind(tokenizer, pad_token_id=pad, eos_token_id=end, decoder_start_token_id=pad).eval()
    model.generation_config.suppress_tokens = [pad]
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:  # the <pad> row too
            torch.nn.init.normal_(parameter, mean=float("norm.weight" in name), std=0.3)
    spec = model_spec(model, tokenizer)
    spec.validate()
    spec.optimize("float32")
    spec.save(str(tmp_path))
    tokenizer.save_pretrained(tmp_path)
    fast = CTranslate2Engine(tmp_path, Manifest({}, "float32", pad, 512), RunInfo("en", "de"))

    search = Search(num_beams=1, max_new_tokens=12, no_repeat_ngram_size=2)
    expected = TransformersEngine(model, tokenizer).generate(SOURCES, search)
    for (ours,), (theirs,) in zip(fast.generate(SOURCES, search), expected, strict=True):
        assert (ours.tokens, ours.text, ours.stopped) == (theirs.tokens, theirs.text, theirs.stopped)
    search = Search(num_beams=1, max_new_tokens=12)
    expected = TransformersEngine(model, tokenizer).generate(SOURCES, search)
    scores = [found[0].score for found in fast.generate(SOURCES, search)]
    assert scores == pytest.approx([found[0].score for found in expected], abs=0.02)


def test_a_model_without_its_causal_mask_is_refused(new_model, tokenizer):
    with pytest.raises(InputError, match="causal mask"):
        model_spec(new_model("scratch", causal_mask=False), tokenizer)
