import importlib.util
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

import pytest

DATA = Path(__file__).parent.parent / "data"
TEXT = (DATA / "starter.tsv").read_text(encoding="utf-8")
HEADER, *PAIRS = (tuple(line.split("\t")) for line in TEXT.splitlines())

spec = importlib.util.spec_from_file_location("make_starter", DATA / "make_starter.py")
make_starter = importlib.util.module_from_spec(spec)
spec.loader.exec_module(make_starter)
sentence_key = make_starter.sentence_key

HELD_OUT = {
    "I am a student.": ["i am a", "a student"],
    "She reads a book at the library.": ["she reads", "a book", "at the library"],
    "We will go to Busan tomorrow.": ["we will go", "to busan", "tomorrow"],
    "Where is the hospital?": ["where is the", "the hospital"],
}


def test_generator_reproduces_the_committed_file():
    reproduced = make_starter.build() == TEXT  # Comparing inside the assert would diff thousands of lines.
    assert reproduced, "run: python data/make_starter.py"


def test_rows_are_clean_pairs():
    assert HEADER == ("en", "ko")
    assert 5000 <= len(PAIRS) <= 6200
    assert unicodedata.is_normalized("NFC", TEXT)
    for english, korean in PAIRS:
        assert re.fullmatch(r"[A-Z][A-Za-z0-9,.:'?!]*( [A-Za-z0-9,.:'?!]+)*", english)
        assert re.fullmatch(r"[가-힣A-Za-z0-9,.?!]+( [가-힣A-Za-z0-9,.?!]+)*", korean)


def test_no_source_repeats():
    assert len({english for english, _ in PAIRS}) == len(PAIRS)


def test_spellings_of_one_sentence_share_one_translation():
    translations = defaultdict(set)
    for english, korean in PAIRS:
        translations[sentence_key(english)].add(korean)
    assert [key for key, found in translations.items() if len(found) > 1] == []


def test_sentence_key_ignores_case_punctuation_and_contraction():
    assert sentence_key("i'm a Student") == sentence_key("I am a student.")
    assert sentence_key("Where's the hospital") == sentence_key("Where is the hospital?")
    assert sentence_key("I am not a student.") != sentence_key("I am a student.")


@pytest.mark.parametrize("sentence", HELD_OUT)
def test_held_out_sentence_is_absent_but_its_parts_are_covered(sentence):
    keys = [sentence_key(english) for english, _ in PAIRS]
    assert sentence_key(sentence) not in keys
    for part in HELD_OUT[sentence]:
        assert sum(f" {part} " in f" {key} " for key in keys) >= 3, part


def test_every_translation_is_formal_polite():
    for _, korean in PAIRS:
        ending = re.search(r"(.)(니다[.!]|니까\?|시오[.!]|시다\.)$", korean)
        assert ending, korean
        assert unicodedata.normalize("NFD", ending[1]).endswith("\N{HANGUL JONGSEONG PIEUP}"), korean


def test_digits_are_kept():
    for english, korean in PAIRS:
        if numbers := re.findall(r"\d+", english):
            assert sorted(numbers) == sorted(re.findall(r"\d+", korean)), english


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("책+을 학교+을", "책을 학교를"),
        ("지하철+으로 버스+으로 점심+으로", "지하철로 버스로 점심으로"),
        ("만들다~습니다 만들다~을 만들다~으십니까", "만듭니다 만들 만드십니까"),
        ("듣다~었습니다 듣다~읍시다 듣다~고", "들었습니다 들읍시다 듣고"),
        ("춥다~었습니다 춥다~을 춥다~습니다", "추웠습니다 추울 춥습니다"),
        ("쓰다~어야 바쁘다~어서 부르다~었습니다", "써야 바빠서 불렀습니다"),
        ("먹다~으십니까 자다~고 계십니다", "드십니까 주무시고 계십니다"),
    ],
)
def test_particles_and_conjugation(marked, expected):
    assert make_starter.finish_korean(marked) == expected
