import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.text.normalize import normalize
from omgim.text.sentences import sentence_ranges


def split_sentences(text):
    return [text[start:end] for start, end in sentence_ranges(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It works.", "Does it?", "Yes!"],
        ['He said "Stop."', "(She did.)", "Then it rained."],
        ["Call :class:`a. B` now.", "``x`` is next.", "*path* is last."],
        ["Mr. Kim met Dr. J. R. Lee, e.g. Monday.", "See Fig. 2 for version 3.1.", "It is new."],
        ["It is written in C.", "The rest is not."],
        ["1. Open it.", "Close it."],
        ["Wait... what now?", "Nothing."],
        ["**Note.**", "It is slow."],
        ["<i>One.", "Two.</i>"],
        ["Read [Hello. World](a.md) first.", "Then go."],
        ["파일을 엽니다.", '그는 "안 돼!" 하고 말했다.', "3.5초 걸립니다."],
        ["Am 3. Oktober kam z. B. Herr Dr. Braun.", "Er blieb bis 2020.", "Dann ging er."],
        ["यह घर है।", "वह बड़ा है।"],
    ],
)
def test_sentences_with_spaces_between(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences", [["你好。", "你是谁？", "「好！」", "走吧"], ["「はい。」と言った。", "本当です。"]]
)
def test_sentences_without_spaces_between(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_line_breaks_and_tabs_end_a_sentence():
    assert split_sentences("  Name\tSize\r\n\nnext line ") == ["Name", "Size", "next line"]


def test_blank_text_has_no_sentences():
    assert split_sentences("") == split_sentences(" \n") == []


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.text('aB가1 .?。\n"`*<>/'))
def test_only_white_space_lies_between_sentences(text):
    position = 0
    for start, end in sentence_ranges(text):
        assert position <= start < end and not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        position = end
    assert not text[position:].strip()


def test_normalising_composes_and_does_nothing_else():
    assert normalize("\u1112\u1161\u11ab ㅋ ① ㎡") == "한 ㅋ ① ㎡"
