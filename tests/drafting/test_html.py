import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "page",
    [
        "<!DOCTYPE html>\r\n<title>@</title><style>p { color: red }</style><script>say('Two words')</script>",
        "<p class=lead>@ <a href='/two?a=1&amp;b=2'>@</a> <code>two words</code><br>@<!-- two words --><p>@",
        '<img src="two words.png" alt="@"><meta name="description" content="@"><meta name="author" content="Jo">',
        '<pre>Two words</pre><p translate="no">Two <b>words</b></p><ul><li class="notranslate">Two<li>@</ul>',
        "<p>@ {{ user.name }} &amp; @</p>{% if ready %}<textarea placeholder='@'>Two words</textarea>",
    ],
)
def test_only_what_people_read_changes(render, page):
    assert render("html", page.replace("@", "Two words")) == page.replace("@", "TWO WORDS")


def test_a_sentence_goes_to_the_model_whole_and_a_menu_link_by_link(render):
    page = '<html lang="en"><p>Read\n  <b>this</b> now.</p><nav><a href="a">Home</a> <a href="b">Help</a></nav>'
    assert render("html", page, asked=(asked := [])).startswith('<html lang="ko">')
    assert asked == ["Read <x0>this</x0> now.", "<x0>Home</x0>", "<x0>Help</x0>"]


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.text("가<>&\"'/b", min_size=1))
def test_a_translation_cannot_become_markup(render, said):
    paragraph = lxml.html.fromstring(render("html", "<p title='Hint'>Words</p>", lambda _: said))
    assert (paragraph.text, paragraph.attrib, len(paragraph)) == (said, {"title": said}, 0)
