from omgim.tokenization.learning import learn_tokenizer
from omgim.tokenization.morphemes import with_nouns_apart


def test_a_term_has_the_same_pieces_before_any_particle():
    texts = ["파일을 저장합니다.", "파일이 없습니다.", "Open the 파일", "파일에서 읽기"] * 5
    joined, apart = learn_tokenizer(texts, 500), learn_tokenizer(with_nouns_apart(texts), 500)
    assert joined.tokenize("파일을") == [" 파일을"]
    assert [apart.tokenize(word)[0] for word in ("파일", "파일을", "파일이", "파일에서")] == [" 파일"] * 4
    assert [apart.decode(apart(text).input_ids, skip_special_tokens=True) for text in texts] == texts
