import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from omgim.errors import InputError
from omgim.models.loading import load_tokenizer
from omgim.storage.files import shipped
from omgim.text.masks import MASK_TOKENS
from omgim.tokenization.learning import learn_tokenizer

TEXTS = shipped("data/starter.tsv").read_text(encoding="utf-8").replace("\t", "\n").split("\n")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("토크나이저")
    learn_tokenizer(TEXTS).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def reloaded(folder):
    return load_tokenizer(folder)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
@example("  two  spaces\tand ▁ a tab . ")
@example("</s> <pad> <unk> <0x41> ⟦C1⟧")
@example("똠얌 ㅋㅋ ① ㎡ 👩‍💻 \u1112\u1161\u11ab")
def test_any_text_comes_back_unchanged(reloaded, text):
    ids = reloaded(text).input_ids
    assert reloaded.decode(ids, skip_special_tokens=True) == text
    assert [token for token in ids if token in reloaded.all_special_ids] == [reloaded.eos_token_id]


def test_the_file_loads_alone_with_pad_last_and_one_id_for_each_mask(folder, reloaded):
    alone = Tokenizer.from_file(str(folder / "tokenizer.json"))
    assert alone.encode("저는 학생입니다.").ids == reloaded("저는 학생입니다.").input_ids
    assert alone.token_to_id("<pad>") == alone.get_vocab_size() - 1
    for mask in MASK_TOKENS:
        assert alone.encode(f"(a {mask}를").tokens.count(mask) == 1


def test_the_vocabulary_follows_the_data_and_obeys_a_cap(reloaded):
    assert len(learn_tokenizer(["a b"])) < len(learn_tokenizer(TEXTS[:500])) < len(reloaded)
    assert len(learn_tokenizer(TEXTS, vocab_size=600)) == 600
    with pytest.raises(InputError, match="no room"):
        learn_tokenizer(TEXTS, vocab_size=100)


def test_longer_pieces_spell_the_same_text_in_fewer_tokens_within_a_cap():
    usual, longer = (learn_tokenizer(TEXTS, longer_pieces=choice) for choice in (False, True))
    assert sum(map(len, longer(TEXTS).input_ids)) < sum(map(len, usual(TEXTS).input_ids))
    assert len(learn_tokenizer(TEXTS, vocab_size=600, longer_pieces=True)) == 600


def test_the_same_text_gives_the_same_tokenizer(reloaded):
    assert learn_tokenizer(TEXTS).get_vocab() == reloaded.get_vocab()
