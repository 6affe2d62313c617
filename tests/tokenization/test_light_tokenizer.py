"""The light tokenizers give what transformers' classes give."""

import io
import json

import pytest
import sentencepiece
from transformers import MarianTokenizer, T5Tokenizer

from omgim.tokenization.light import load_light_tokenizer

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
