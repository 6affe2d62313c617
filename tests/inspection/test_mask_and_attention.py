import numpy as np
import pytest

from omgim.inspection.attention import last_layer_maps, measure_attention
from omgim.inspection.mask import measure_mask

SENTENCE = "안전 점검 보고서를 요약해 줘"


def triangle(size):
    return np.tri(size, dtype=bool).tolist()


def test_five_words_give_a_five_by_five_triangle(untrained, architecture):
    result = measure_mask(untrained(architecture), SENTENCE)
    assert (result["tokens"], result["sees"], result["leaks"]) == (SENTENCE.split(), triangle(5), False)
    assert all(len(pieces) > 1 for pieces in result["pieces"])


def test_the_token_table_has_the_pieces_that_training_reads(untrained):
    subject = untrained("marian")
    result = measure_mask(subject, "저는 학생입니다.", by_token=True)
    assert result["tokens"] == ["<pad>", *subject.tokenizer.tokenize("저는 학생입니다.")]
    assert result["sees"] == triangle(len(result["tokens"]))


def test_a_leak_is_measured_and_not_read_from_the_config(untrained):
    subject = untrained("scratch")
    for layer in subject.model.decoder.layers:  # take the mask away behind the config's back
        layer.self_attention.register_forward_pre_hook(lambda _, given: (*given[:2], None, *given[3:]))
    result = measure_mask(subject, SENTENCE)
    assert result["leaks"] is True
    assert np.all(result["sees"])


def test_a_leak_is_found_in_a_single_word(untrained):
    result = measure_mask(untrained("scratch", causal_mask=False), "cat")
    assert (result["sees"], result["leaks"]) == ([[True]], True)


def test_attention_rows_sum_to_one_and_never_look_ahead(trained, architecture):
    result = measure_attention(trained(architecture, with_attention=True), "big red dog", reference="big cat")
    encoder, decoder, cross = (np.array(result[name]) for name in ("encoder", "decoder", "cross"))
    assert (encoder.shape, decoder.shape, cross.shape) == ((1, 4, 4, 4), (1, 4, 3, 3), (1, 4, 3, 4))
    for weights in (encoder, decoder, cross):
        assert weights.sum(-1) == pytest.approx(1, abs=1e-3)
    assert not np.triu(decoder, 1).any()
    assert np.triu(encoder, 1).any()


def test_cross_attention_rows_are_named_after_the_token_being_written(trained):
    _, decoder, cross = last_layer_maps(measure_attention(trained("marian", with_attention=True), "big red dog"))
    assert decoder.queries == ["<pad>", "▁big", "▁red", "▁dog"]
    assert cross.queries == cross.keys == ["▁big", "▁red", "▁dog", "</s>"]
