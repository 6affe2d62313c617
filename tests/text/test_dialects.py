import pytest
import regex

from omgim.text.dialects import DIALECTS
from omgim.text.spans import find_spans


def texts(text):
    return [span.text for span in find_spans(text)]


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_each_row_finds_its_example(dialect):
    assert regex.match(dialect.pattern, dialect.example)
    assert texts(f"{dialect.example} is here.") == [dialect.example]


@pytest.mark.parametrize(
    "field",
    [
        *["%count%", "%site.name%", "%user-name%", ":min", ":Attribute", ":first_name", "%module", "%id", "!link"],
        *["@user", "%PRODUCTNAME", "%<count>d", "%<total>.2f", "%-9<name>s", "%{target}", "%Ln", "%L12", "%n"],
        *["%#@files@", "%'d", "%'.2f", "%1$.*2$s", "%<PRIu64>", "%08<PRIx32>", "%I64d", "%[1]s", "%,d", "% d"],
        *["%site-name", "@site-name", "!site-name", ":site-name", "%user-e-mail"],
        *["{'@'}", "{'|'}", "@:(a.b)", "__NAME__", '[latest_version format="short"]', "[year /]"],
    ],
)
def test_a_field_is_known_whole(field):
    for text in (f"Use {field} here", f"Use {field}.", f'Use "{field}", then', f"({field})"):
        (span,) = find_spans(text)
        assert (span.text, span.style in ("field", "tag")) == (field, True)


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("%s%s and %d%% of %dx%d", ["%s", "%s", "%d", "%%", "%d", "%d"]),
        ("the %dth of %dms", ["%d", "%d"]),
        ("a %d-day, %ld-bit or %zu-byte %s-based one", ["%d", "%ld", "%zu", "%s"]),
        ("[X0X]ms of [X8X][X11X]bold[X18X][X22X]", ["[X0X]", "[X8X][X11X]", "[X18X][X22X]"]),
        ("%sClick here%s", ["%s", "%s"]),
        ("%first%%last%", ["%first%", "%last%"]),
        ("from :min-:max", [":min", ":max"]),
        ("Note: at 12:30, % done!Now", ["12:30"]),
        ("See @:a.b-c.", ["@:a.b-c"]),
    ],
)
def test_a_field_ends_where_its_framework_ends_it(text, spans):
    assert texts(text) == spans


@pytest.mark.parametrize(
    ("opener", "closer"),
    [("[b]", "[/b]"), ("[url=https://example.org]", "[/url]"), ('[link url="/a" new]', "[/link]"), ("[q Jo]", "[/q]")],
)
def test_a_shortcode_around_prose_is_a_pair(opener, closer):
    first, second = find_spans(f"Read {opener}the guide{closer} first")
    assert (first.text, second.text, first.partner) == (opener, closer, second)


def test_a_markdown_link_is_no_shortcode():
    assert texts("[set a=1](a.md) and [/usr](b.md)")[0] == "["


def test_a_parenthesis_inside_a_shortcode_is_no_link_target():
    assert texts("Objects in cycles [i](often a leak)[/i]") == ["[i]", "[/i]"]
