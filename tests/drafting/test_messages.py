import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError


def test_keys_comments_and_other_values_stay(render):
    document = (
        '{ // a "note"\r\n\t"title" :"@", "n": 1.50, /* x */ "list": ["@", null, {"b": "@"}],\n"url": "http://a.b/c"}'
    )
    assert render("messages", document.replace("@", "Two words")) == document.replace("@", "TWO WORDS")


@pytest.mark.parametrize(
    "document",
    [
        '{"hi": {"message": "# $USER$", "description": "A greeting", "placeholders": {"user": {"example": "Jo"}}}}',
        '{"hi": {"defaultMessage": "#", "description": "A greeting"}}',
        '{"@@locale": "en", "hi": "#", "@hi": {"description": "A greeting"}}',
        '{"error": {"message": "#", "description": "#"}, "ok": "#"}',
        '{"a": "#", "b": "# | {count} #", "c": "", "d": "\\ud83d half"}',
    ],
)
def test_each_frameworks_own_syntax_stays(render, document):
    expected = document.replace("#", "HELLO").replace('"en"', '"ko"')
    assert render("messages", document.replace("#", "Hello")) == expected


@pytest.mark.parametrize(
    ("document", "message"), [('{\n"a": "b",\n"c"}', "line 3, column 4"), ("", "line 1"), ("[" * 9999, "nested more")]
)
def test_bad_json_is_refused(render, document, message):
    with pytest.raises(InputError, match=message):
        render("messages", document)


TREES = st.recursive(
    st.sampled_from(["Some words", 7, None, True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('k"\\{,/', max_size=3), inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(TREES, st.sampled_from([None, 2, "\t"]), st.text('가"\\/{},', min_size=1))
def test_only_string_values_change(render, tree, indent, said):
    document = json.dumps(tree, indent=indent)
    expected = document.replace('"Some words"', json.dumps(said, ensure_ascii=False))
    assert render("messages", document, lambda _: said) == expected
