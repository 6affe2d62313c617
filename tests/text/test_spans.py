import pytest

from omgim.text.spans import find_spans


def texts(text):
    return [span.text for span in find_spans(text)]


@pytest.mark.parametrize(
    "span",
    [
        *["%s", "%(name)d", "%1$s", "%-5.2f", "%lld", "%1", "%%", "%PATH%"],
        *["{0}", "{}", "{name!r:>{width}}", "{{x}}", "{{ user.name }}", "${x}", "$HOME", "{% if a %}"],
        *["<br>", '<x id="2"/>', '<img alt="a > b">', "<code>a <i>b</i></code>", '<ph id="1">%s</ph>', "<!-- a. B -->"],
        *["&amp;", "&#8212;", r"{\an8}", r"\n", r"\*", "<b>%s</b>", "[`x`](a.md)", "[^1]"],
        *["`a *b*`", "``a`b``", ":c:func:`a.B`", ":meth:`the title <a.b>`", ":ref:`label`", "[#]_", "|version|"],
        *["https://example.org/a_(b)?c=1&d=2#e", "www.example.org", "https://example.org/위키", "a.b+c@example.co.kr"],
        *["/usr/local/bin", "~/.config/app.toml", "docs/index.md", r"C:\Users\me\a.txt", "setup.py", ".gitignore"],
        *["--dry-run", "-v", "max_size", "os.path.join()", "camelCase", "UTF-8", "IPv6", "0x7F", "__init__"],
        *["*args", "*max_size*", "*n*", "Python_"],
        *["🎉", "👨‍👩‍👧", "👍🏽", "🇰🇷", "❤️", "1️⃣", "3.11.7", "1,048,576", "12:30", "-1.5", "2031-04-09", "3/4", "⟦C1⟧"],
    ],
)
def test_a_span_is_found_whole(span):
    assert texts(f"Use {span} here.") == [span]
    assert texts(f"Use {span}.") == [span]


@pytest.mark.parametrize(
    "text",
    [
        "Read and/or write, e.g. in the U.S. today.",
        "A well-known fact - it's fine (really).",
        "Take a * b when a < b and c > d.",
        "Salt & pepper [sic] for the Ph.D. student.",
        "파일을 엽니다.",
    ],
)
def test_prose_has_no_spans(text):
    assert texts(text) == []


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("50% of 20%off", ["50", "20"]),
        ("pages 3-5", ["3", "5"]),
        ("the 2nd of 10px", ["2", "10"]),
        ("파일 3개를 os.path로", ["3", "os.path"]),
        ("(see https://example.org/a), then", ["https://example.org/a"]),
    ],
)
def test_a_span_ends_where_prose_resumes(text, spans):
    assert texts(text) == spans


@pytest.mark.parametrize(
    ("text", "opener", "closer"),
    [
        ("a **big cat** sat", "**", "**"),
        ("a *big* cat", "*", "*"),
        ("a _big cat_ sat", "_", "_"),
        ("a ~~big~~ cat", "~~", "~~"),
        ('a [big cat](cats.md "Cats") sat', "[", '](cats.md "Cats")'),
        ("a ![big cat][photo] sat", "![", "][photo]"),
        ('a <a href="/c?a=1">big cat</a> sat', '<a href="/c?a=1">', "</a>"),
        ('a <bx id="1"/>big cat<ex id="1"/> sat', '<bx id="1"/>', '<ex id="1"/>'),
        ("a <0>big cat</0> sat", "<0>", "</0>"),
        ("a :ref:`big cat <cats>` sat", ":ref:`", " <cats>`"),
        ("a `big cat <https://example.org>`_ sat", "`", " <https://example.org>`_"),
        ("a :term:`big cat` sat", ":term:`", " <big cat>`"),
        ("a `Big cat`_ sat", "`", " <Big cat_>`_"),
    ],
)
def test_markup_around_prose_is_a_pair(text, opener, closer):
    first, second = find_spans(text)
    assert (first.kind, first.text, second.kind, second.text) == ("open", opener, "close", closer)
    assert first.partner is second


def test_pairs_nest():
    assert texts("[the **full *new*** guide](a.md)") == ["[", "**", "*", "*", "**", "](a.md)"]


def test_crossing_tags_leave_one_pair():
    assert [span.kind for span in find_spans("<b>a <i>b</b> c</i>")] == ["open", "code", "close", "code"]
