"""The light tokenizers give what transformers' classes give."""

import io
import json

import pytest
import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer, T5Tokenizer

from omgim.cli.main import main
from omgim.models.prompting import describe_model
from omgim.tokenization.light import load_light_tokenizer
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Search

pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

ENGLISH = ["the cat is a student .", "it is n't a red dog , is it ?", "the old bird 's big"]
KOREAN = ["저는 학생입니다 .", "고양이가 큽니다", "새는 학생입니다"]


def sentencepiece_file(texts, path):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=model, vocab_size=60, hard_vocab_limit=False, minloglevel=2
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(index) for index in range(3, len(processor))]


def vocabulary_file(pieces, path):
    tokens = dict.fromkeys(["</s>", "<unk>", "<pad>", ">>kor<<", *reversed(pieces)])
    path.write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
    return str(path)


def assert_alike(tokenizer, sources, targets, folder):
    tokenizer.save_pretrained(folder)
    light = load_light_tokenizer(folder)
    assert light.encode(sources) == tokenizer(sources)["input_ids"]
    outputs = [[tokenizer.unk_token_id, *ids] for ids in tokenizer(text_target=targets)["input_ids"]]
    assert light.decode(outputs) == tokenizer.batch_decode(outputs, skip_special_tokens=True)
    assert light.decode([[]]) == [""]


def test_our_own(tokenizer, tmp_path):
    texts = ["", " two  spaces\n", "a </s> b <pad> <unk>", "똠 😀 ."]
    assert_alike(tokenizer, texts, texts, tmp_path)
    light = load_light_tokenizer(tmp_path)
    assert light.decode(light.encode(texts)) == texts


@pytest.mark.parametrize("clean_up", [False, True])
def test_t5(clean_up, tmp_path):
    pieces = ["<pad>", "</s>", "<unk>", *sentencepiece_file(ENGLISH, tmp_path / "pieces")]
    tokenizer = T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0, clean_up_tokenization_spaces=clean_up)
    assert_alike(tokenizer, [*ENGLISH, "a </s> 똠"], ENGLISH, tmp_path / "saved")


@pytest.mark.parametrize(("separate", "clean_up"), [(False, False), (False, True), (True, False)])
def test_marian(separate, clean_up, tmp_path):
    source, target = sentencepiece_file(ENGLISH, tmp_path / "s.spm"), sentencepiece_file(KOREAN, tmp_path / "t.spm")
    tokenizer = MarianTokenizer(
        str(tmp_path / "s.spm"),
        str(tmp_path / "t.spm"),
        vocabulary_file(source if separate else source + target, tmp_path / "v.json"),
        vocabulary_file(target, tmp_path / "t.json") if separate else None,
        separate_vocabs=separate,
        clean_up_tokenization_spaces=clean_up,
    )
    assert_alike(tokenizer, [*ENGLISH, ">>kor<< the cat", "", "a 똠 dog"], KOREAN, tmp_path / "한글")


def test_a_marian_checkpoint_translates_alike_once_exported(tmp_path):
    source, target = sentencepiece_file(ENGLISH, tmp_path / "s.spm"), sentencepiece_file(KOREAN, tmp_path / "t.spm")
    files = str(tmp_path / "s.spm"), str(tmp_path / "t.spm"), vocabulary_file(source + target, tmp_path / "v.json")
    tokenizer, folder = MarianTokenizer(*files, source_lang="en", target_lang="ko"), tmp_path / "opus"
    shape = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    tokens = {"eos_token_id": 0, "pad_token_id": 2, "decoder_start_token_id": 2}
    torch.manual_seed(0)
    MarianMTModel(MarianConfig(vocab_size=len(tokenizer), init_std=0.4, **shape, **tokens)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (tmp_path / "test.tsv").write_text("".join(f"{en}\t{ko}\n" for en, ko in zip(ENGLISH, KOREAN, strict=True)))
    flags = ["--quantization", "float32", "--test", str(tmp_path / "test.tsv")]
    assert main(["export", "--model", str(folder), *flags]) == 0
    fast, reference = (
        open_engine(folder, describe_model(folder), backend, "cpu", False).generate(ENGLISH, Search(num_beams=1))
        for backend in ("ctranslate2", "transformers")
    )
    assert [(own[0].text, own[0].tokens) for own in fast] == [(own[0].text, own[0].tokens) for own in reference]
    assert all(own[0].text for own in fast)
    assert str(tmp_path) not in (folder / "ctranslate2/tokenizer_config.json").read_text()
