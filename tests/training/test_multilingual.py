"""M2M100, NLLB, mBART-50 and mT5, as small models of the real classes."""

import shutil

import pytest
import torch
from peft import AutoPeftModelForSeq2SeqLM
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from omgim import InputError, Translator
from omgim.cli.main import main
from omgim.models.loading import load_for, load_model, load_tokenizer
from omgim.models.vocabulary import keep_rows
from omgim.storage.files import shipped
from omgim.storage.run_info import RunInfo
from omgim.tokenization.trimming import trim_tokenizer

TAGS = {"m2m100": ("__en__", "__ko__"), "nllb": ("eng_Latn", "kor_Hang"), "mbart50": ("en_XX", "ko_KR")}
PAIRS = [line.split("\t") for line in shipped("data/starter.tsv").read_text(encoding="utf-8").splitlines()[1::1000]]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))


@pytest.fixture
def memorising(tmp_path):
    (tmp_path / "pairs.tsv").write_text("".join("\t".join(pair) + "\n" for pair in PAIRS), encoding="utf-8")
    data = {"train": tmp_path / "pairs.tsv", "valid": tmp_path / "pairs.tsv", "source_lang": "en", "target_lang": "ko"}
    run = {"max_steps": 120, "eval_strategy": "no", "learning_rate": 0.02, "dropout": 0, "label_smoothing_factor": 0}
    return data | run | {"generation_max_length": 30, "output_dir": tmp_path / "run", "disable_tqdm": True}


@pytest.mark.parametrize(("name", "use_peft"), [("m2m100", False), ("nllb", True), ("mbart50", False)])
def test_a_trimmed_model_learns_and_translates_alike_everywhere(multilingual, memorising, train_here, name, use_peft):
    folder = train_here(
        **memorising, model_name_or_path=multilingual(name), trim_vocabulary=True, use_peft=use_peft
    ).folder
    tokenizer = AutoTokenizer.from_pretrained(folder)
    assert len(tokenizer) < len(load_tokenizer(multilingual(name)))
    encoded = tokenizer(SOURCES[0], text_target=TARGETS[0])
    assert tuple(tokenizer.convert_ids_to_tokens([encoded["input_ids"][0], encoded["labels"][0]])) == TAGS[name]

    plain = (AutoPeftModelForSeq2SeqLM if use_peft else AutoModelForSeq2SeqLM).from_pretrained(folder)
    ids = plain.generate(**tokenizer(SOURCES, padding=True, return_tensors="pt"), max_new_tokens=40)
    assert set(ids[:, 1].tolist()) == {encoded["labels"][0]}
    assert tokenizer.batch_decode(ids, skip_special_tokens=True) == TARGETS
    if use_peft:
        adapter, folder = folder, folder.with_name("merged")
        assert main(["merge", "--model", str(adapter), "--output_dir", str(folder)]) == 0
        assert main(["export", "--model", str(folder)]) == 0
    for backend in ("transformers", "ctranslate2"):
        assert Translator.from_pretrained(folder, backend=backend, protect=False).translate(SOURCES) == TARGETS


@pytest.mark.parametrize("name", [*TAGS, "mt5"])
def test_kept_tokens_keep_their_logits(multilingual, tmp_path, name):
    model, tokenizer = load_for(multilingual(name), RunInfo("en", "ko"))
    trim_tokenizer(tokenizer, {"en": SOURCES, "ko": TARGETS}, tmp_path)
    trimmed = load_tokenizer(tmp_path)
    assert "я" in "".join(tokenizer.get_vocab()) and "я" not in "".join(trimmed.get_vocab())
    old_ids = tokenizer.convert_tokens_to_ids(trimmed.convert_ids_to_tokens(list(range(len(trimmed)))))

    def logits(own):
        return model(**own(SOURCES, text_target=TARGETS, padding=True, return_tensors="pt")).logits

    before = logits(tokenizer)
    keep_rows(model, old_ids)
    torch.testing.assert_close(logits(trimmed), before[..., old_ids])
    model.save_pretrained(tmp_path)
    model = load_model(tmp_path)
    torch.testing.assert_close(logits(trimmed), before[..., old_ids])


@pytest.mark.parametrize("name", TAGS)
def test_an_untrained_checkpoint_is_asked_by_plain_language_codes(multilingual, memorising, tmp_path, name):
    folder = shutil.copytree(multilingual(name), tmp_path / name)
    languages = ["--source_lang", "en", "--target_lang", "ko"]
    flags = ["--quantization", "float32", *languages, "--test", str(memorising["train"])]
    assert main(["export", "--model", str(folder), *flags]) == 0

    def translate(target, backend):
        translator = Translator.from_pretrained(
            folder, source_lang="en", target_lang=target, backend=backend, protect=False
        )
        return [
            (r.translation, round(r.score, 3))
            for r in translator.translate_detailed(SOURCES[:2], num_beams=1, max_new_tokens=4)
        ]

    assert translate("ko", "ctranslate2") == translate("ko", "transformers") != translate("de", "transformers")
    with pytest.raises(InputError, match="exported for en to ko"):
        translate("de", "ctranslate2")
    with pytest.raises(InputError, match="no tag for tlh"):
        translate("tlh", "transformers")


@pytest.mark.parametrize("use_peft", [False, True])
def test_an_output_layer_of_its_own_survives_new_pieces(multilingual, memorising, train_here, tmp_path, use_peft):
    (tmp_path / "pairs.tsv").write_text("Good morning.\tおはよう\nThank you.\tありがとう\n", encoding="utf-8")
    settings = memorising | {"target_lang": "ja", "max_steps": 5, "learning_rate": 0.002, "export": False}
    outcome = train_here(**settings, model_name_or_path=multilingual("mt5"), use_peft=use_peft)
    old, tokenizer = load_model(multilingual("mt5")).lm_head.weight, load_tokenizer(outcome.folder)
    assert len(tokenizer) > len(old)
    models = [load_model(outcome.folder)]
    if use_peft:
        assert main(["merge", "--model", str(outcome.folder), "--output_dir", str(tmp_path / "merged")]) == 0
        models += [load_model(tmp_path / "merged"), AutoPeftModelForSeq2SeqLM.from_pretrained(outcome.folder)]
    sources = [outcome.info.source_prefix + text for text in ("Good morning.", "Thank you.")]
    batch = tokenizer(sources, text_target=["おはよう", "ありがとう"], padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    for model in models:
        kept = model.get_output_embeddings().weight[: len(old) - 2]
        assert torch.cosine_similarity(kept, old[:-2]).mean() > 0.95
        assert model(**batch).loss.item() == pytest.approx(outcome.info.training["validation_loss"], abs=0.01)
