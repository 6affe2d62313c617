import json

import pytest

from omgim.drafting.messages import has_words
from omgim.text.code_samples import is_code


@pytest.fixture
def translate(render):
    def run(message, *args, beside=(), **kwargs):
        return json.loads(render("messages", json.dumps([message, *beside]), *args, **kwargs))[0]

    return run


@pytest.mark.parametrize(
    ("label", "words", "said", "target", "expected"),
    [
        ("&File", "File", "파일", "ko", "파일(&F)"),
        ("E&xit", "Exit", "끝내기", "ko", "끝내기(&X)"),
        ("Save &As...\tCtrl+S", "Save As...", "다른 이름으로...", "ko", "다른 이름으로(&A)...\tCtrl+S"),
        ("&Open…", "Open…", "엽니다.", "ko", "엽니다(&O)…"),
        ("&Cut && Paste", "Cut & Paste", "자르기 & 붙이기", "ko", "자르기 && 붙이기(&C)"),
        ("&Save %s", "Save %s", "%s sichern", "de", "%s &sichern"),
        ("&File:", "File:", "Datei:", "de", "Datei(&F):"),
        ("파일(&F)", "파일", "File", "en", "&File"),
        ("_Open", "Open", "열기", "ko", "열기(_O)"),
    ],
)
def test_an_accelerator_keeps_its_key(translate, label, words, said, target, expected):
    assert translate(label, {words: said}, target=target) == expected


def test_a_placeholder_is_an_accelerator_only_among_labels_and_unless_it_is_protected(translate):
    assert translate("Hello &name", str.upper) == "HELLO &NAME"
    assert translate("Hello &name", str.upper, beside=["&File"]) == "HELLO NAME(&N)"
    assert translate("Hello &Name", str.upper, beside=["&File"], patterns=["&Name"]) == "HELLO &NAME"


@pytest.mark.parametrize("message", ["Our R&D team", "Salt & pepper", "Salt &amp; pepper", "Set user_name here"])
def test_other_signs_are_not_accelerators(translate, message):
    assert translate(message, {message: "그대로", "Open": "열기"}, beside=["_Open"]) == "그대로"


def test_an_underscore_marks_a_key_only_among_such_labels(translate):
    assert translate("Show _hidden files") == "SHOW _HIDDEN FILES"
    assert translate("Show _hidden files", beside=["_Open"]) == "SHOW HIDDEN FILES(_H)"


def test_words_around_a_plural_join_its_branches(translate):
    says = {"You have no mail.": "편지가 없습니다.", "You have {x0} letters.": "편지가 {x0}통 있습니다."}
    assert (
        translate("You have {n, plural, =0 {no mail} other {# letters}}.", says)
        == "{n, plural, =0 {편지가 없습니다.} other {편지가 #통 있습니다.}}"
    )


@pytest.mark.parametrize(
    "message",
    [
        "{n, plural, offset:1\n  one {@ #}\n  other {@ {who} #}\n}",
        "{g, select, female {{n, plural, one {@} other {# @}}} other {@}}",
        "@ {a, plural, other {# @}} @ {b, selectordinal, other {#. @}}",
        "{n, plural, other {# @ {g, select, other {@}}}}",
        "@ {day, date, short} @ '{literal}'",
    ],
)
def test_icu_syntax_stays(translate, message):
    assert translate(message.replace("@", "word")) == message.replace("@", "WORD")


def test_what_the_model_writes_is_quoted_where_icu_needs_it(translate):
    says = {"{x0} isn't": "l'{x0} #1 { c'est'"}
    assert translate("{n, plural, other {# isn''t}}", says) == "{n, plural, other {l''# '#'1 '{' c''est''}}"


@pytest.mark.parametrize("message", ["{n, plural, one {cat} other {cats}", "{a, select, other {" * 500 + "}}" * 500])
def test_a_malformed_message_is_left_as_it_is(translate, message):
    assert translate(message) == message


@pytest.mark.parametrize(
    "text",
    [
        "$ make all",
        "git commit --amend",
        "width = height * 2",
        "def area(width, height, depth):",
        "https://example.org",
        "MAX_SIZE",
        "%s: %d",
        "int count(void);",
        "for (;;) {\n  step();\n  x += 1;\n}",
    ],
)
def test_code_is_recognised(text):
    assert is_code(text)


@pytest.mark.parametrize(
    "text",
    [
        "OK",
        "open",
        "Loading...",
        "File(s)",
        "E-mail",
        "Yes/No",
        "%d files",
        "Call open() first",
        "x = 1 means yes.",
        "열기",
    ],
)
def test_short_prose_is_not_code(text):
    assert not is_code(text)


@pytest.mark.parametrize(
    ("message", "said", "expected"),
    [
        ("''{0}'' isn''t here", "l'un '{x0}' n'est", "l''un ''{0}'' n''est"),
        ("Open {0}", "l'image {0}", "l’image {0}"),
        ("Open {name}", "'{name}' 열기", "‘{name}’ 열기"),
        ("Open {name}", "l'image {name}", "l'image {name}"),
    ],
)
def test_a_translation_s_apostrophe_never_quotes_a_field(translate, message, said, expected):
    assert translate(message, lambda _: said) == expected


def test_a_resolution_a_rate_or_a_formats_name_has_no_words():
    texts = ["1080p", "720p60", "4K", "60fps", "128 kbps", "1.5x", "MP4", "M4A", "H.264", "5min", "3rd", "4K video"]
    assert [text for text in texts if has_words(text, "")] == ["5min", "3rd", "4K video"]
