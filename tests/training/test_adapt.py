import io
import json
import shutil

import pytest
import sentencepiece
import torch
import transformers
from peft import AutoPeftModelForSeq2SeqLM

from omgim import InputError, Translator
from omgim.cli.main import main
from omgim.models.loading import load_model, load_tokenizer
from omgim.storage.files import shipped
from omgim.storage.run_info import RunInfo

STARTER = [line.split("\t") for line in shipped("data/starter.tsv").read_text(encoding="utf-8").splitlines()[1:]]
SOURCES = ["old cat sleeps", "big red dog eats bird"]


@pytest.fixture(scope="module")
def swap_settings(copy_corpus, tmp_path_factory):
    """The copy task, except that cat and dog now translate to each other."""
    folder, swap = tmp_path_factory.mktemp("swap"), {"cat": "dog", "dog": "cat"}
    for name in ("train.tsv", "test.tsv"):
        sources = [line.split("\t")[0] for line in (copy_corpus / name).read_text().splitlines()[1:]]
        rows = [f"{source}\t{' '.join(swap.get(word, word) for word in source.split())}\n" for source in sources]
        (folder / name).write_text("en\tde\n" + "".join(rows))
    run = {"max_steps": 100, "eval_steps": 100, "batch_tokens": 256, "export": False, "disable_tqdm": True}
    return {"train": folder / "train.tsv", "valid": folder / "test.tsv", "clean": False, "dropout": 0, **run}


def generated(model, tokenizer, sources):
    ids = model.generate(**tokenizer(sources, padding=True, return_tensors="pt"), max_new_tokens=20)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def test_an_adapter_learns_moves_with_its_base_loads_with_peft_and_merges(
    copy_run, copy_corpus, architecture, swap_settings, train_here, tmp_path
):
    base = shutil.copytree(copy_run(architecture), tmp_path / "old" / "base")
    adapter = train_here(
        **swap_settings,
        model_name_or_path=base,
        use_peft=True,
        learning_rate=0.02,
        general_test=copy_corpus / "test.tsv",
        output_dir=tmp_path / "old" / "deep" / "adapter",
    )
    expected = ["old dog sleeps", "big red cat eats bird"]
    assert [adapter.info.scores[name]["verdict"] for name in ("valid", "general_test")] == ["better", "worse"]
    assert not (adapter.folder / "model.safetensors").exists()
    plain = AutoPeftModelForSeq2SeqLM.from_pretrained(adapter.folder)
    assert generated(plain, load_tokenizer(adapter.folder), SOURCES) == expected

    moved = (tmp_path / "old").rename(tmp_path / "new") / "deep" / "adapter"
    assert Translator.from_pretrained(moved).translate(SOURCES) == expected
    renamed = (tmp_path / "new" / "base").rename(moved.with_name("renamed"))
    assert main(["merge", "--model", str(moved), "--output_dir", str(tmp_path / "merged")]) == 0

    shutil.copy(tmp_path / "merged" / "model.safetensors", renamed)
    with pytest.raises(InputError, match="its weights have changed"):
        Translator.from_pretrained(moved)
    assert Translator.from_pretrained(tmp_path / "merged").translate(SOURCES) == expected


def test_a_run_that_gains_nothing_says_so(copy_run, swap_settings, tmp_path, capsys):
    settings = swap_settings | {"model_name_or_path": copy_run("marian"), "max_steps": 1, "learning_rate": 1e-9}
    assert main(["train", *(f"--{key}={value}" for key, value in settings.items()), f"--output_dir={tmp_path}"]) == 0
    assert "the adapted model is no better than its base (+0.0 chrF" in capsys.readouterr().out
    assert (tmp_path / "model.safetensors").exists()


def test_mistakes_in_adapting_and_merging_are_refused(copy_run, swap_settings, train_here, tmp_path, capsys):
    settings = swap_settings | {"model_name_or_path": copy_run("marian"), "use_peft": True}
    with pytest.raises(InputError, match="holds the model to adapt"):
        train_here(**settings, output_dir=copy_run("marian"), overwrite_output_dir=True)
    with pytest.raises(InputError, match="Did you mean q_proj"):
        train_here(**settings, output_dir=tmp_path, lora_target_modules="qproj")
    assert main(["merge", "--model", str(copy_run("marian")), "--output_dir", str(tmp_path)]) == 2
    assert "not an adapter" in capsys.readouterr().err


def english_pieces():
    model = io.BytesIO()
    texts = iter([*(source for source, _ in STARTER), "translate English to Korean: "])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=texts, model_writer=model, vocab_size=200, character_coverage=1.0, minloglevel=2
    )
    cutter = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), [(cutter.id_to_piece(n), cutter.get_score(n)) for n in range(3, 200)]


def save_t5(folder):
    vocabulary = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *english_pieces()[1]]
    transformers.T5Tokenizer(vocab=vocabulary, extra_ids=4).save_pretrained(folder)
    shape = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "decoder_start_token_id": 0}
    transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=216, **shape)).save_pretrained(folder)


def save_marian(folder):
    proto, pieces = english_pieces()
    tokens = ["</s>", "<unk>", ">>kor<<", ">>deu<<", *(piece for piece, _ in pieces), "<pad>"]
    (folder / "pieces").write_bytes(proto)
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    transformers.MarianTokenizer(*(str(folder / n) for n in ("pieces", "pieces", "vocab.json"))).save_pretrained(folder)
    stack = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    config = transformers.MarianConfig(
        vocab_size=len(tokens),
        d_model=32,
        pad_token_id=len(tokens) - 1,
        decoder_start_token_id=len(tokens) - 1,
        **{f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in stack.items()},
    )
    transformers.MarianMTModel(config).save_pretrained(folder)


@pytest.mark.filterwarnings("ignore:Recommended")
@pytest.mark.parametrize("use_peft", [True, False])
@pytest.mark.parametrize(("save", "prefix"), [(save_t5, "translate English to Korean: "), (save_marian, ">>kor<< ")])
def test_a_checkpoint_without_hangul_learns_to_write_it(train_here, tmp_path, weights, save, prefix, use_peft):
    (base := tmp_path / "base").mkdir()
    torch.manual_seed(0)
    save(base)
    (tmp_path / "pairs.tsv").write_text("".join("\t".join(pair) + "\n" for pair in STARTER[::20]), encoding="utf-8")
    run = {"max_steps": 30, "eval_steps": 30, "learning_rate": 0.01, "generation_max_length": 6, "export": False}
    folder = train_here(
        **run, train=tmp_path / "pairs.tsv", model_name_or_path=base, use_peft=use_peft, output_dir=tmp_path / "run"
    ).folder
    info, old, new = RunInfo.load(folder), load_tokenizer(base), load_tokenizer(folder)

    assert info.source_prefix == prefix
    assert old.get_vocab().items() < new.get_vocab().items()
    assert new(prefix + "I am a student.").input_ids == old(prefix + "I am a student.").input_ids
    for text in ("저는 학생입니다.", "똠얌 뷁 쀍을 먹었습니다"):  # the second has syllables that the corpus lacks
        assert new.decode(new(text_target=text).input_ids, skip_special_tokens=True) == text

    # The loaded model has the loss that training measured, so the new rows were trained, saved and tied again.
    valid = [json.loads(line)["translation"] for line in (folder / "valid.jsonl").read_text("utf-8").splitlines()]
    batch = new(
        [prefix + p["en"] for p in valid], text_target=[p["ko"] for p in valid], padding=True, return_tensors="pt"
    )
    batch["labels"][batch["labels"] == new.pad_token_id] = -100
    models = [load_model(folder)]
    if use_peft:
        assert main(["merge", "--model", str(folder), "--output_dir", str(tmp_path / "merged")]) == 0
        models += [load_model(tmp_path / "merged"), AutoPeftModelForSeq2SeqLM.from_pretrained(folder)]
        assert max(len(tensor) for tensor in weights(folder).values()) == len(new) - len(old)
    assert info.training["validation_loss"] < info.training["validations"][0]["loss"] - 0.1
    for model in models:
        assert model(**batch).loss.item() == pytest.approx(info.training["validation_loss"], abs=0.02)


def test_an_adapter_resumes_to_the_same_weights(copy_run, swap_settings, train_here, weights, monkeypatch, tmp_path):
    settings = swap_settings | {"model_name_or_path": copy_run("t5"), "use_peft": True, "dropout": 0.1}
    settings |= {"max_steps": 8, "save_steps": 4}
    unbroken = train_here(**settings, output_dir=tmp_path / "unbroken")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("omgim.training.loop.validation.BestWeights.offer", lambda *_: 1 / 0)
        train_here(**settings, output_dir=tmp_path / "broken")
    resumed = train_here(**settings, output_dir=tmp_path / "broken")
    torch.testing.assert_close(weights(resumed.folder), weights(unbroken.folder), atol=0, rtol=0)
    assert resumed.info.scores == unbroken.info.scores


def test_a_fine_tuned_marian_is_saved_as_it_was_validated(copy_run, swap_settings, train_here, weights, tmp_path):
    settings = swap_settings | {"model_name_or_path": copy_run("marian"), "max_steps": 20, "learning_rate": 0.03}
    outcome = train_here(**settings, output_dir=tmp_path / "run")
    assert weights(outcome.folder)["model.shared.weight"][-1].eq(0).all()
    settings |= {"model_name_or_path": outcome.folder, "max_steps": 1}
    reloaded = train_here(**settings, output_dir=tmp_path / "again").info.training["validations"][0]
    assert reloaded["loss"] == outcome.info.training["validation_loss"]


@pytest.mark.parametrize("use_peft", [True, False])
def test_training_goes_on_from_an_adapter(copy_run, swap_settings, train_here, tmp_path, use_peft):
    settings = swap_settings | {"max_steps": 10, "learning_rate": 0.005}
    first = train_here(
        **settings, model_name_or_path=copy_run("marian"), use_peft=True, lora_r=4, output_dir=tmp_path / "a"
    )
    second = train_here(**settings, model_name_or_path=first.folder, use_peft=use_peft, output_dir=tmp_path / "b")
    start, end = second.info.training["validations"]
    assert start["loss"] == pytest.approx(first.info.training["validation_loss"], abs=1e-3)
    assert end["loss"] < start["loss"]
    assert (second.folder / "adapter_config.json").exists() == use_peft
    shutil.rmtree(first.folder)
    assert len(Translator.from_pretrained(second.folder).translate(SOURCES)) == len(SOURCES)


@pytest.mark.filterwarnings("ignore:Recommended")
def test_a_marian_vocabulary_without_its_source_pieces_is_refused(tmp_path):
    save_marian(tmp_path)
    vocabulary = json.loads((tmp_path / "vocab.json").read_text())
    other = {piece if piece[0] in "<>" else f"가{index}": index for piece, index in vocabulary.items()}
    (tmp_path / "vocab.json").write_text(json.dumps(other))
    with pytest.raises(InputError, match=r"vocab\.json lacks .* pieces of source\.spm"):
        Translator.from_pretrained(tmp_path, source_lang="en", target_lang="ko")


def test_a_language_that_the_model_cannot_write_is_refused(tmp_path):
    save_t5(tmp_path)
    with pytest.raises(InputError, match="cannot write Korean"):
        Translator.from_pretrained(tmp_path, source_lang="en", target_lang="ko")
    settings = json.loads((tmp_path / "tokenizer_config.json").read_text())
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings | {"source_lang": "eng", "target_lang": "deu"}))
    with pytest.raises(InputError, match="translates eng to deu, not en to fr"):
        Translator.from_pretrained(tmp_path, target_lang="fr", source_lang="en")
