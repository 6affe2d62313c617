"""Markdown as site generators write it. Each @ is a place for prose, and all else has to come back as it is."""

import pytest


def assert_only_prose_changes(render, page):
    for newline in ("\n", "\r\n"):
        text = page.replace("\n", newline)
        assert render("markdown", text.replace("@", "Read on")) == text.replace("@", "READ ON")


@pytest.mark.parametrize(
    "block",
    [
        "{{< highlight python >}}\nfor a in b:\n\n    show it\n# a comment\n{{< /highlight >}}",
        '{{% tab codelang="sh" %}}\nmake clean\n{{% /tab %}}',
        "{% highlight ruby %}\nputs it\n{% endhighlight %}",
        '{{< figure\n  src="a.png"\n\n  class="wide border"\n>}}',
        "{{< note >}}\n@\n{{< /note >}}",
        "{{< note >}}@{{< /note >}}\n{{% tip %}}@{{% /tip %}}",
        "{{< note >}}@\n\n@{{< /note >}}",
        '@ [@]({{< ref "a b.md" >}}) {{< code >}}a b{{< /code >}} {{< param "a b" >}}',
        "{% if beta %}@{% else %}@{% endif %}",
        "/// warning | @\n    type: some kind\n    attrs: {class: wide}\n\n@\n///",
        "//// tab | @\n@\n/// note\n@\n///\n////",
        "/// html | div.wide box\n@\n///",
        ":::tip @\n@\n:::",
        ":::note[@]\n@\n:::",
        ":::{note} @\n:class: wide box\n@\n:::",
        "::: my.module\n    options:\n      show: all things",
        '=== "@"\n\n    @\n\n===! "@"\n\n    === "@"\n        @\n\n            some code',
        '???+ note inline end "@"\n    @',
        "# @ { #own-id }\n## @ {: .wide lang=en }\n## @ ## {#id}\n## @ {data-toc-label='a b'}\n## @ <!-- omit it -->",
        "@\n{: .wide }",
        "@\n{* ../a.py hl[4:6] *}\n@\n{!> some file.md !}\n@\n{{#include a.rs}}\n@\n[!INCLUDE [some title](a.md)]\n@",
        '@\n--8<-- "some file"\n@\n<<< ./some/file.js\n@',
        "--8<--\nsome file\nother file\n--8<--",
        "[![Build status](a.svg)](https://example.org/a) [![Latest version][img]][link]\n\n[img]: a\n[link]: b",
        "[![Build status](a.svg)](b) <img src='a.svg'>\n![@](c.svg)\n@",
        "> [!NOTE]\n> @\n\n> [!tip]- @\n> @",
        "[[_TOC_]]\n\n*[HTML]: some words\n\n(some-target)=\n# @",
        "@ ==@== {ref}`some label` \\(a + b\\) **@**{.wide}",
        "@\n$$\narea = width\n$$\n@\n\n$$\nfirst line\n\nsecond line\n$$ (label)",
        "\\begin{align}\nsome math\n\\end{align}",
        "$$ @\n\n$$ @\n\n\\[@\\]",
        "---\nlayout: two columns\n---",
    ],
)
def test_a_generator_s_syntax_stays(render, block):
    assert_only_prose_changes(render, f"@\n\n{block}\n\n@\n")


@pytest.mark.parametrize(
    "top",
    [
        "---\n\n# a comment\nlayout: some post\ntags:\n  - a tag\n\n---",
        "\n---\ntitle: some words\n...",
        "---js\n{ title: 'some words' }\n---",
        '+++\n\ntitle = "some words"\n+++',
        ';;;\n"title": "some words"\n;;;',
        '{\n  "title": "some words",\n\n  "draft": false\n}',
        "Title: Some words\nSummary: more words\n    and more\n",
        "title: some words\ndate: today\n---",
        "% Some title\n% An author\n",
        "#+TITLE: Some words\n#+TAGS[]: a b\n",
        "---\n---",
        "---\n\n@\n\n---\n",
    ],
)
def test_front_matter_of_any_shape_stays(render, top):
    assert_only_prose_changes(render, f"{top}\n# @\n")


def test_a_first_line_with_a_colon_is_prose(render):
    assert render("markdown", "Note: read on\n") == "NOTE: READ ON\n"


def test_no_word_crosses_a_branch(render):
    asked = []
    render("markdown", "Open {% if a %}the file{% else %}a tab{% endif %} now\n", asked=asked)
    assert asked == ["Open ", "the file", "a tab", " now"]
