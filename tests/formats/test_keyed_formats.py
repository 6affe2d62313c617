"""What each keyed format's parser reads and writes, by its specification."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError
from omgim.formats.messages import android, apple_strings, json_messages, properties, rails, xcstrings
from omgim.formats.unit import NoMessagesError

FRAMES = {
    android: '<resources><!-- 가 --><string name="k">{}</string></resources>',
    apple_strings: '/* "a" = "b"; */\n"k" = {};\n',
    json_messages: '{{"k": {}}}',
    properties: "# a=b\nk = {}\n",
    rails: "# 가 😀\nen:\n  k: {}\n",
}


def messages(parser, text):
    return {"/".join(key): node.text for key, node in parser.parse(text, "f").root.messages()}


@pytest.mark.parametrize(
    ("parser", "written", "said"),
    [
        (android, r"Don\'t \"go\"\nnow \u00e9 \@home &amp; &lt;", 'Don\'t "go"\nnow é @home & <'),
        (android, "\n  Two \n  words ", "Two words"),
        (android, '"It\'s  kept"', "It's  kept"),
        (android, "<![CDATA[<b>Bold</b> & more]]>", "<b>Bold</b> & more"),
        (android, 'To <xliff:g id="n">%1$s</xliff:g> <b>now</b>', "To %1$s <b>now</b>"),
        (apple_strings, r'"A \"b\"\n\U00e9 \UD83D\UDE00 // c"', 'A "b"\né 😀 // c'),
        (properties, "One \\\n    two\\u00e9\\t\\= # c", "One twoé\t= # c"),
        (properties, "It''s {0}", "It's {0}"),
        (rails, "'It''s' # c", "It's"),
        (rails, ">-\n    One\n    two", "One two"),
        (rails, "&anchor !!str 12", "12"),
    ],
)
def test_a_message_is_read_as_its_platform_reads_it(parser, written, said):
    assert list(messages(parser, FRAMES[parser].format(written)).values()) == [said]


@pytest.mark.parametrize(
    ("parser", "written"), [(android, "@string/other"), (rails, "12"), (rails, ":year"), (rails, "true")]
)
def test_references_and_settings_are_no_messages(parser, written):
    assert messages(parser, FRAMES[parser].format(written)) == {}


@pytest.mark.parametrize(
    ("parser", "like"),
    [(android, "a"), (apple_strings, '"a"'), (json_messages, '"a"'), (properties, "a"), (rails, "a"), (rails, "'a'")],
)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.text("가a \n\t\\\"'<>&@?#:=-%\xa0\u2028😀", min_size=1, max_size=8).filter(lambda text: text != ":a"))
def test_any_message_can_be_written_and_read_again(parser, like, message):
    text = FRAMES[parser].format(parser.quote(message, like))
    if parser is rails:
        assert yaml.safe_load(text) == {"en": {"k": message}}
    else:
        assert list(messages(parser, text).values()) == [message]


def test_android_markup_that_a_translation_has_tangled_is_left_out():
    assert android.quote("<b>가</b> < %s", '<b>a</b> <xliff:g id="n">%s</xliff:g>') == (
        '<b>가</b> &lt; <xliff:g id="n">%s</xliff:g>'
    )
    assert android.quote("</b>가<b>", "<b>a</b>") == "가"


@pytest.mark.parametrize(
    ("parser", "text"),
    [
        (android, '<resources>\n<string name="a">b</string>\n<string name="a">c</string></resources>'),
        (android, '<resources>\n\n<string name="a">b & c</string></resources>'),
        (apple_strings, '"a" = "b";\n\n"a" = "c";'),
        (apple_strings, '"a" = "b";\n\n"c" = "d"\n"e" = "f";'),
        (json_messages, '{"x": {\n"a": "b",\n"a": "c"}}'),
        (properties, "a=b\n\na:c"),
        (properties, "a=b\n\nc=C:\\users"),
        (rails, "en:\n  a: b\n  a: c"),
        (rails, "en:\n  a: b\n  c: d: e"),
        (rails, "en:\n  a: b\n  c: *d"),
        (xcstrings, '{"sourceLanguage": "en", "strings": {\n"a": {},\n"a": {}}}'),
    ],
)
def test_damage_and_duplicate_keys_are_named_with_their_line(parser, text):
    with pytest.raises(InputError, match="f, line 3"):
        parser.parse(text, "f")


@pytest.mark.parametrize(("parser", "text"), [(android, "<manifest/>"), (rails, "name: CI\njobs: {}\n")])
def test_a_file_of_another_purpose_is_told_apart(parser, text):
    with pytest.raises(NoMessagesError):
        parser.parse(text, "f")


def test_xml_entities_are_never_expanded():
    text = '<!DOCTYPE resources [<!ENTITY app "Secret">]><resources><string name="k">Open &app;</string></resources>'
    assert messages(android, text) == {"string/k": "Open &app;"}
