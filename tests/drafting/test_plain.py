import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

WRAPPED = (
    "The ferry leaves at dawn, and nobody who has missed it\n"
    "once will ever be late again, as any old sailor from\n"
    "Busan can tell you.\n"
)


def test_wrapped_prose_is_one_paragraph_on_as_many_lines(render):
    asked = []
    output = render("plain", WRAPPED, asked=asked)
    assert asked == [" ".join(WRAPPED.split())]
    assert (output.split(), output.count("\n")) == (WRAPPED.upper().split(), 3)


@pytest.mark.parametrize(
    "text",
    [
        "Open\nsave\nClose.\n",
        "A man in a green coat is waiting for the bus\nTwo children are playing beside a fountain.\n",
        "so we went down to the harbour in the morning\nand there was not a single boat to be seen\n",
    ],
)
def test_one_sentence_a_line_stays_aligned(render, text):
    asked = []
    assert render("plain", text, asked=asked) == text.upper()
    assert asked == text.splitlines()


def test_a_long_paragraph_loses_nothing(render):
    text = " ".join(f"Boat {number} is back." for number in range(5000))
    assert render("plain", text) == text.upper()


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word.", " ", "\t", "\n", "\r\n", "\r", "\f", "\u2028", "- ", "12", "==="])))
def test_only_words_change(render, pieces):
    assert render("plain", "".join(pieces)) == "".join(pieces).upper()
