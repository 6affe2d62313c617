import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError


def cues(*texts):
    return "\n".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900 X1:40\n{text}\n" for n, text in enumerate(texts, 1))


def test_styling_and_speakers_stay_outside_the_translation(render):
    asked = []
    document = cues("{\\an8}<i>We walked\nall night.</i>", "- Why\n- No bus", "♪ La la ♪", "1999", "<b>No</b> way.")
    assert render("srt", document, asked=asked) == cues(
        "{\\an8}<i>WE WALKED\nALL NIGHT.</i>", "- WHY\n- NO BUS", "♪ LA LA ♪", "1999", "<b>NO</b> WAY."
    )
    assert asked == ["We walked all night.", "Why", "No bus", "La la", "<b>No</b> way."]


def test_a_sentence_over_two_cues_is_translated_whole(render):
    says = {"I think that we are lost.": "우리가 길을 잃은 것 같아요."}
    assert render("srt", cues("I think that", "we are lost."), says) == cues("우리가 길을 잃은", "것 같아요.")


def test_no_cue_is_left_empty_by_a_short_translation(render):
    says = {"Thank you so much.": "고마워요.", "Thank you": "고마워요", "so much.": "정말."}
    assert render("srt", cues("Thank you", "so much."), says) == cues("고마워요", "정말.")


def test_other_text_is_refused(render):
    with pytest.raises(InputError, match="not SubRip"):
        render("srt", "Just\nsome\nwords\n")


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["Go on", "and on.", "Two\nlines.", "<i>a</i>\n<i>b</i>", "- A\n- B"]), min_size=1, max_size=8
    ),
    st.lists(st.sampled_from(["가", " ", "\n", "\n\n", "-->", "7"]), max_size=9).map("".join),
    st.sampled_from(["\n", "\r\n"]),
)
def test_cues_keep_their_numbers_and_times_whatever_the_translation(render, texts, said, newline):
    document = cues(*texts).replace("\n", newline)
    output = render("srt", document, lambda _: said)
    before, after = ([cue.split(newline) for cue in text.strip().split(newline * 2)] for text in (document, output))
    assert [cue[:2] for cue in after] == [cue[:2] for cue in before]
    assert all(len(cue) > 2 and all(map(str.strip, cue)) for cue in after)
    assert re.findall("-->|</?i>", output) == re.findall("-->|</?i>", document)
