import pytest

from omgim.errors import InputError

TIMES = "00:01.000 --> 00:02.000"


def test_only_cue_text_changes(render):
    page = (
        "WEBVTT Two words\r\nKind: captions\r\n\r\nSTYLE\r\n::cue { color: red }\r\n\r\nNOTE Two words\r\n\r\n"
        f"two words\r\n{TIMES} align:start\r\n<v Jo Kim>@\r\n\r\n{TIMES}\r\n<c.loud>@</c> &amp; <00:01.500>@\r\n"
    )
    assert render("vtt", page.replace("@", "Two words.")) == page.replace("@", "TWO WORDS.")


def test_a_translation_cannot_become_a_tag_or_a_cue(render):
    written = render("vtt", f"WEBVTT\n\n{TIMES}\nWords\n", lambda _: "가 --> <나> &")
    assert written.endswith("\n가 --&gt; &lt;나&gt; &amp;\n")


def test_a_file_without_the_signature_is_refused(render):
    with pytest.raises(InputError, match="line 1: does not start with WEBVTT"):
        render("vtt", f"{TIMES}\nWords\n")
