import numpy as np

from omgim.alignment.seen import SeenWords, bigram_hashes, hash_stream, learn_words, word_hash
from omgim.text.words import words_of


def counts(seen, *words):
    return [column.tolist() for column in seen.count(np.array([word_hash(word) for word in words], np.uint32))]


def test_words_are_letters_outside_masks():
    assert words_of("Open ⟦C1⟧ in café_2, 파일을 打开") == ["Open", "in", "café", "파일을", "打", "开"]


def test_a_descendant_knows_its_bases_words_and_which_are_its_own(tmp_path):
    learn_words(["Open the file", "open a door"]).save(tmp_path)
    seen = learn_words(["Open scene"]).after(SeenWords.load(tmp_path))
    assert counts(seen, "OPEN", "door", "scene", "zebra") == [[3, 1, 1, 0], [1, 0, 1, 0]]
    found = seen.has_bigrams(bigram_hashes(hash_stream([["open", "the", "door"]])))
    assert found.tolist() == [True, True, False, True]


def test_a_corpus_without_letters_knows_no_word():
    assert counts(learn_words(["1 + 2"]), "one") == [[0], [0]]
