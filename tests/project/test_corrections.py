"""One rule says what `omgim check` finds broken and what the review page refuses."""

from contextlib import nullcontext

import pytest

from omgim.errors import InputError
from omgim.formats.unit import Syntax, Unit
from omgim.project.corrections import check_correction, check_form, problem_of

LINK = 'See <a href="https://omg.im/help" class="x">the help</a>.'
GUIDE = "See [the guide](docs/guide.md#start)."
FILES = "{n, plural, one {# file} other {# files}}"
WHO = "{who, select, male {He} female {She} other {They}} left"
PRINTF, PAGE = Syntax("message", "numbered"), Syntax("markdown")


def problem(source, text, syntax=Syntax("message"), lang="ko", id=("key",)):  # noqa: B008
    unit = Unit(id, (source,), (text,), syntax=syntax)
    try:
        check_form(unit, 0, text, lang)
        refusal = ""
    except InputError as error:
        refusal = str(error)
    assert problem_of(unit, lang) == refusal
    return refusal


@pytest.mark.parametrize(
    ("source", "text", "reason"),
    [
        ("Up to {{max}}", "최대 {{mix}}", "lacks {{max}} and has {{mix}}"),
        ("Up to {{max}}", "최대 {max}", "lacks {{max}}"),
        ("Up to {{max}}", "최대 {{max}", "lacks {{max}}"),
        ("%{count} hours", "{count}시간", "lacks %{count}"),
        ("Saved", "%s 저장됨", "has no %s"),
        (LINK, '<a class="x">도움말</a>', 'lacks "https://omg.im/help"'),
        (LINK, '<a href="https://omg.im/help>도움말</a>', "cut off"),
        (LINK, '<a href="https://omg.im/help class="x">도움말</a>', "cut off"),
        (LINK, '<a href="https://omg.im/help"도움말</a>', "cut off"),
        (LINK, "<a href=“https://omg.im/help”>도움말</a>", "instead"),
        (LINK, '<a href="https://omg.im/other">도움말</a>', 'has "https://omg.im/other" instead'),
        (LINK, '<a href="https://ko.elsewhere.org/">도움말</a>', "instead"),
        (LINK, '<a href="https://omg.im/help">도움말</ a>', "cut off"),
        (GUIDE, "[안내서](docs/other.md)", "instead"),
        (GUIDE, "[안내서] (docs/guide.md)", "lacks ](docs/guide.md#start)"),
        (GUIDE, "안내서](docs/guide.md#start)", "has no [ before it"),
        ("Save", "저장](url)", "has no [ before it"),
        ("Save", "<b>저장", "has no <b>"),
        ("Save", "저장</b>", "has no </b>"),
        ("Save<br>now", "<b>지금<br>저장", "has no <b>"),
        ("<b>Save</b>", "<b>저장</b></b>", "pair up"),
        ("Go to https://omg.im/help.", "https://omg.im/hlep 참고", "instead"),
        (FILES, "{n, plural, 하나 {#개} other {#개}}", "no branch 하나"),
        (FILES, "{n, 복수, other {#개}}", "not a valid ICU message"),
        (FILES, "l'{n, plural, other {#개}}", "apostrophe"),
        (WHO, "{who, select, 남자 {그} female {그녀} other {그들}}", "no branch 남자"),
    ],
)
def test_what_is_broken(source, text, reason):
    assert reason in problem(source, text)
    with pytest.raises(InputError):
        check_correction(text, source)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Up to {{ max }}", "최대 {{max}}"),
        ("{{count, number}} of {0:N2}", "{0}의 {{count}}"),
        ("%.2f of %i", "%.1f / %d"),
        ("{} of {}", "{1}의 {0}"),
        ("Answer {yes|no}", "{예|아니요}로 답하세요"),
        ("Key {number} costs {price}", "키 #{number}: ${price}"),
        ("Read @FILE[:LAST_PAGE] :smile:", "@파일[:끝_쪽] 읽기"),
        ("Such as '@example.com'", "z. B. '@beispiel.de'"),
        ("Key for http://disqus.com", "Disqus 키"),
        ("100% sure", "%100 emin"),
        ("{n} files", "{n, plural, other {파일 #개}}"),
        (LINK, "<a class='x' href='https://omg.im/help'>도움말</a>"),
        (LINK, '<a href="https://omg.im/ko/help">도움말</a>'),
        (GUIDE, "[안내서](docs/guide.md#시작)"),
        ("Such as https://example.com/a", "https://beispiel.de/a 등"),
        ("Use <em>this</em>", "이것을 쓰세요"),
        ("Logged in as %s", "<i>%s</i> 계정"),
        ("Give -s <size>", "-s <s>"),
        ('<xliff:g id="n">%d</xliff:g> left', "%d개 남음"),
        ("a < b and c > d", "a < b 그리고 c > d"),
    ],
)
def test_what_is_the_translators_affair(source, text):
    assert problem(source, text) == ""


@pytest.mark.parametrize(
    ("lang", "category", "is_broken"),
    [("de", "one", False), ("fr", "one", False), ("ar", "two", False), ("ru", "one", True), ("de", "other", True)],
)
def test_a_plural_form_needs_its_number_if_it_serves_many(lang, category, is_broken):
    syntax = PRINTF._replace(plural_forms=("%d video", "%d videos"), group=("videos",))
    assert bool(problem("%d videos", "Video", syntax, lang, ("videos", category))) == is_broken


def test_rails_shows_one_for_1_alone():
    syntax = Syntax("message", plural_forms=("1 day", "%{count} days"), group=("days",))
    assert not problem("%{count} days", "1 день", syntax, "uk", ("days", "one"))


def test_an_icu_plural_needs_the_forms_of_its_language():
    two, three = "{n, plural, one {# а} other {# б}}", "{n, plural, one {# а} few {# в} other {# б}}"
    assert "few, many" in problem(FILES, two, lang="ru")
    assert not problem(FILES, three, lang="ru") and not problem(FILES, "Файлов: {n, plural, other {#}}", lang="ru")


def test_a_catalogs_plural_has_every_form():
    unit = Unit(("a",), ("A file", "Files"), ("Datei", ""), syntax=PRINTF._replace(plural_forms=("A file", "Files")))
    assert "form 1 is empty" in problem_of(unit, "de")


def test_a_pages_braces_and_code_are_text():
    assert problem("Write {name} in <b>bold</b>", "{이름}을 `<b>`로", PAGE) == ""
    assert "has no <b>" in problem("Write", "<b>쓰기", PAGE)


FOLDER = "{n, plural, one {# file} other {# files}} in {folder}"


@pytest.mark.parametrize(
    ("source", "text", "reason"),
    [
        ("Hello, {name}", "{name}님, 안녕하세요", None),
        ("Hello, {name}", "안녕하세요", "lacks {name}"),
        ("Hello, {name}", "{이름}님", "lacks {name}"),
        ("Hello, {name}", "{name}}님", "has no }"),
        ("Hello", "{name}님", "has no {name}"),
        ("The :name field", ":name을 입력", None),
        ("The :name field", ":names 입력", "lacks :name"),
        ("Hi %user%", "%user 님", "lacks %user%"),
        ("%s has %d", "%2$d개가 %1$s에", None),
        ("%s has %d", "%d개가 %s에", "by their order"),
        ("%s and %s", "%s", "lacks %s"),
        ("%1$s has %2$d", "%1$s에", r"lacks %2\$d"),
        ("%d left", "%d% 남음", "lone %"),
        ("100% done", "100% 완료", None),
        ("{} of {}", "{}", r"lacks \{\}"),
        (FOLDER, "{folder}의 파일 {n}개", None),
        (FOLDER, "{folder}: {n, plural, other {파일 #개}}", None),
        (FOLDER, "{folder}: {n, plural, other {파일}}", "lacks {n}"),
        (FOLDER, "{folder}: {n, plural, one {#개}}", "not a valid ICU message"),
        ("<b>Save</b> it<br>", "<b>저장</b>", None),
        ("<b>Save</b> it", "<b>저장", "lacks </b>"),
        ("[b]Save[/b] it", "[/b]저장[b]", "pair up"),
        ("<none> [built-in]", "<없음> [내장]", None),
        ("%B %d, %Y", "%Y년 %m월 %d일", None),
        ("Channel=%s", "채널=%s", None),
        ("Run `make` or see [this](a.md)", "`make` 또는 [이것](b.md)", r"lacks \]\(a.md\)"),
        ("Delete [X7X]", "삭제", r"lacks \[X7X\]"),
        ("Save", " ", "empty"),
        ("Save", "\b저장", "U\\+0008"),
    ],
)
def test_corrections_of_a_format_string(source, text, reason):
    unit = Unit(("key",), (source,), (source,), syntax=PRINTF)
    with pytest.raises(InputError, match=reason) if reason else nullcontext():
        assert check_form(unit, 0, text, "ko") is None


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Find %d in %.*s", "%3$.*2$s 안 %1$d", "%2$.*1$s 안 %3$d"),
        ("%n Find %d in %s", "%n %2$s 안 %1$d", "%n %3$s 안 %2$d"),
    ],
)
def test_a_star_takes_an_argument_and_javas_line_break_none(source, right, wrong):
    assert not problem(source, right, PRINTF)
    assert problem(source, wrong, PRINTF)
