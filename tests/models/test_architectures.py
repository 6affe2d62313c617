import pytest
import torch

from omgim.models.loading import load_model
from omgim.models.saving import save_model


def inputs_of(batch):
    return {"input_ids": batch["input_ids"], "attention_mask": batch["attention_mask"]}


def sharpened(model):
    """Larger weights make a random model's output depend visibly on its past."""
    with torch.no_grad():
        for module in model.modules():
            if isinstance(module, torch.nn.Linear) and module is not model.lm_head:
                module.weight.normal_(std=0.2)
    return model


def test_a_later_target_token_never_changes_earlier_logits(new_model, batch, architecture):
    model = new_model(architecture)
    ids = model.prepare_decoder_input_ids_from_labels(batch["labels"])
    original = model(**inputs_of(batch), decoder_input_ids=ids).logits
    for position in range(1, ids.shape[1]):
        changed = ids.clone()
        changed[:, position] = 5
        logits = model(**inputs_of(batch), decoder_input_ids=changed).logits
        assert logits[:, :position].equal(original[:, :position])
        assert not logits[:, position].equal(original[:, position])


def test_without_its_mask_scratch_sees_ahead(new_model, batch):
    model = new_model("scratch", causal_mask=False)
    first, second = (model(**inputs_of(batch), decoder_input_ids=torch.tensor([[1, n]] * 3)).logits for n in (2, 3))
    assert not first[:, 0].equal(second[:, 0])


@pytest.mark.parametrize("beams", [1, 3])
def test_the_cache_changes_neither_tokens_nor_logits(new_model, batch, architecture, beams):
    model = sharpened(new_model(architecture))
    options = {"num_beams": beams, "max_new_tokens": 8, "output_logits": True, "return_dict_in_generate": True}
    cached, uncached = (model.generate(**inputs_of(batch), use_cache=use, **options) for use in (True, False))
    assert cached.sequences.equal(uncached.sequences)
    torch.testing.assert_close(cached.logits, uncached.logits, atol=1e-4, rtol=1e-4)


def test_with_the_cache_scratch_reads_one_token_a_step(new_model, batch):
    model, widths = new_model("scratch"), []
    model.decoder.register_forward_pre_hook(lambda _, inputs: widths.append(inputs[0].shape[1]))
    model.generate(**inputs_of(batch), num_beams=1, max_new_tokens=4, min_new_tokens=4)
    assert widths == [1, 1, 1, 1]


def test_padding_changes_nothing(new_model, batch, architecture):
    model, length = sharpened(new_model(architecture)), int(batch["attention_mask"][0].sum())
    alone = model(input_ids=batch["input_ids"][:1, :length], labels=batch["labels"][:1]).logits
    torch.testing.assert_close(model(**batch).logits[:1], alone, atol=1e-4, rtol=1e-4)


def test_scratchs_written_out_attention_equals_the_fused_one(new_model, batch):
    model = sharpened(new_model("scratch"))
    written_out = model(**batch, output_attentions=True)
    torch.testing.assert_close(written_out.logits, model(**batch).logits, atol=1e-4, rtol=1e-4)
    assert written_out.decoder_attentions[0].triu(1).eq(0).all()
    assert written_out.cross_attentions[1].shape == (3, 4, batch["labels"].shape[1], batch["input_ids"].shape[1])


def test_saving_and_loading_keeps_the_logits_and_the_tie(new_model, tokenizer, batch, architecture, tmp_path):
    model = new_model(architecture)
    save_model(model, tokenizer, tmp_path)
    loaded = load_model(tmp_path)
    torch.testing.assert_close(loaded(**batch).logits, model(**batch).logits)
    assert loaded.get_output_embeddings().weight is loaded.get_input_embeddings().weight
