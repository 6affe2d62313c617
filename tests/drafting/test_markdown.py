import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from omgim.errors import InputError

PARSER = MarkdownIt("commonmark").enable("table")
# Each @ is a place for prose. Everything else has to come back as it is.
BLOCKS = [
    "@",
    "# @",
    "## @ ##",
    "### @ {#own-id}",
    "@\n=====",
    "- @\n  - @\n\t- @",
    "1. [ ] @\n2. [x] @",
    "> [!NOTE]\n> @\n>\n> > @",
    "@  \n@\\\n@",
    "| @ | `a\\|b` |\n|:--|--:|\n|@|  @  |",
    "@ | @\n--- | ---\n7 | @",
    "```sh\necho words # and more\n```",
    "* @\n\n  ~~~\n  nested code\n  ~~~",
    "***\n\n    indented code",
    "<!-- a comment -->",
    '<div class="box">\nraw words\n</div>',
    '[label]: https://example.org/page "a title"',
    "[^note]: @",
    "$$\narea = width\n$$",
    '!!! warning "@"\n    @',
    "!!! note\n    @",
    ":::tip\n@\n:::",
]


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    st.sampled_from(["", "---\ntitle: some words\n---\n", '+++\ntitle = "some words"\n+++\n\n']),
    st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\n", "\n\n"]),
)
def test_only_prose_changes(render, front_matter, blocks, newline, ending):
    document = (front_matter + "\n\n".join(blocks) + ending).replace("\n", newline)
    assert render("markdown", document.replace("@", "Read `it` now")) == document.replace("@", "READ `it` NOW")


def structure(text):
    return [(token.type, [part.type for part in token.children or ()]) for token in PARSER.parse(text)]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from(["@", "# @", "- @", "> @", "| @ | 1 |\n|-|-|\n| 2 | @ |", "@\n==="]),
    st.lists(st.sampled_from([*"가a #|*_`[]<>\\-+=~!\n", "1.", "](x)", "<b>", "---", "    "]), min_size=1, max_size=6),
)
def test_no_translation_changes_the_structure(render, block, said):
    document = block.replace("@", "Some words") + "\n\nLast words\n"
    assert structure(render("markdown", document, lambda _: "".join(said))) == structure(document)


def test_a_wrapped_paragraph_is_translated_whole_and_wrapped_again(render):
    says = {"Keep the `a b` lines together.": "두 줄을 - 함께 `a b` 두세요."}
    assert render("markdown", "> Keep the `a b`\n> lines together.\n", says) == "> 두 줄을 -\n> 함께 `a b` 두세요.\n"


def test_a_short_translation_takes_fewer_lines(render):
    assert render("markdown", "- Thank you\n  so much\n- 1\n", lambda _: "고맙습니다") == "- 고맙습니다\n- 1\n"


def test_reference_links_still_resolve(render):
    definitions = "\n\n[guide]: /guide\n[faq]: /faq\n"
    output = render("markdown", "See [guide], [faq][], [this][faq], [no link], $a+b$ and so[^n]." + definitions)
    assert output == "SEE [GUIDE][guide], [FAQ][faq], [THIS][faq], [NO LINK], $a+b$ AND SO[^n]." + definitions


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("Use **tea**.", "**차**\\를 쓰세요."),
        ("Use ``tea``.", "``tea``\\를 쓰세요."),
        ("Use **tea (hot)**.", "**차(뜨거운)**\\를 쓰세요."),
    ],
)
def test_emphasis_closes_before_a_particle(render, source, said):
    html = PARSER.render(render("markdown", source, {source: said}))
    assert not set(html) & set("*_\\")
    assert html.count("<") == PARSER.render(source).count("<")


def test_deep_nesting_is_refused(render):
    with pytest.raises(InputError, match="nested more than"):
        render("markdown", "> " * 5000 + "words")
