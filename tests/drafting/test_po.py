import shutil
import subprocess

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omgim.errors import InputError


def header(language="ko", plural_forms="nplurals=1; plural=0;"):
    fields = ["Content-Type: text/plain; charset=UTF-8", f"Language: {language}", f"Plural-Forms: {plural_forms}"]
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"


def entry(message, comments=""):
    return f'{comments}msgid "{polib.escape(message)}"\nmsgstr ""\n\n'


def filled(render, catalog, *args, **kwargs):
    return polib.pofile(render("po", catalog, *args, **kwargs))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_empty_entries_change_and_they_are_marked(render, newline):
    done = '#: a.c:1\nmsgid ""\n"Oddly "\n"wrapped"\nmsgstr   "그대로"\n\n#, fuzzy\nmsgid "Doubt"\nmsgstr "의심"\n\n'
    old = '#, fuzzy\n#~ msgid "Old"\n#~ msgstr ""\n\n'
    before = '# Ask Mina.\n#. A button.\n#: b.c:2\n#| msgid "Shut"\nmsgctxt "door"\nmsgid "Close"\nmsgstr ""'
    after = (
        "# Ask Mina.\n# omgim: machine translation; check: loop\n#. A button.\n#: b.c:2\n#, fuzzy\n"
        '#| msgid "Shut"\nmsgctxt "door"\nmsgid "Close"\nmsgstr "CLOSE"'
    )
    source, expected = ((header() + done + old + last).replace("\n", newline) for last in (before, after))
    assert render("po", source, flags=("loop",)) == expected


def test_a_second_run_changes_nothing(render):
    once = render("po", header() + entry("Close", "#, c-format\n"))
    assert "#, fuzzy, c-format\n" in once
    assert render("po", once) == once


RUSSIAN = "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;"


@pytest.mark.parametrize(
    ("language", "rule", "singular", "forms"),
    [
        ("ko", "nplurals=1; plural=0;", "one cat", ["%d CATS"]),
        ("de", "nplurals=2; plural=n != 1;", "one cat", ["ONE CAT", "%d CATS"]),
        ("ru", RUSSIAN, "%d cat", ["%d CAT", "%d CATS", "%d CATS"]),
        ("ru", RUSSIAN, "one cat", ["%d CATS", "%d CATS", "%d CATS"]),
        ("pl", "nplurals=INTEGER; plural=EXPRESSION;", "one cat", ["ONE CAT", "%d CATS", "%d CATS"]),
    ],
)
def test_plurals_get_the_targets_forms(render, language, rule, singular, forms):
    catalog = header(language, rule) + f'msgid "{singular}"\nmsgid_plural "%d cats"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    assert list(filled(render, catalog, target=language)[0].msgstr_plural.values()) == forms


def test_code_samples_are_left_alone(render):
    messages = ["For example::", "make clean install", "Its output::", "This sentence follows a shared sample."]
    messages += ["first line\nsecond line", ">>> print(words)", "total = count(items)", ":func:`len`", "Built-in Types"]
    catalog = header() + "".join(entry(message, "#: guide.rst:1\n") for message in messages)
    drafted = [found.msgid for found in filled(render, catalog) if found.msgstr or found.fuzzy]
    assert drafted == [messages[0], messages[2], messages[3], messages[-1]]


def test_a_programs_message_keeps_its_lines(render):
    assert filled(render, header() + entry("\nUsage:\n  go home\n"))[0].msgstr == "\nUSAGE:\n  GO HOME\n"


def test_the_memory_comes_first_and_is_named(render):
    (found,) = filled(render, header() + entry("Close\n"), {}, memory=[("Close", "닫기")])
    assert (found.msgstr, found.tcomment, found.fuzzy) == ("닫기\n", "omgim: from the translation memory", True)


FORMATS = [
    ("c-format", "Copy %d files to %s", "%s에 파일 %d개 복사", "%2$s에 파일 %1$d개 복사"),
    ("c-format", "%d done", "%d% 완료", "%d%% 완료"),
    ("python-format", "%(a)s of %(b)d", "%(b)d 중 %(a)s", "%(b)d 중 %(a)s"),
]


@pytest.mark.parametrize(("kind", "source", "said", "written"), FORMATS)
def test_format_strings_stay_usable(render, kind, source, said, written):
    (found,) = filled(render, header() + entry(source, f"#, {kind}\n"), {source: said})
    assert (found.msgstr, found.tcomment) == (written, "omgim: machine translation")


@pytest.mark.parametrize(
    ("kind", "source", "said"),
    [("python-format", "Copy %d to %s", "%s 쪽 %d 복사"), ("python-brace-format", "Hi {name}", "{name} 안녕 }")],
)
def test_a_format_string_beyond_repair_is_flagged(render, kind, source, said):
    assert "bad_syntax" in filled(render, header() + entry(source, f"#, {kind}\n"), {source: said})[0].tcomment


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
def test_drafts_pass_msgfmt_once_approved(render, tmp_path):
    catalog = header() + "".join(entry(source, f"#, {kind}\n") for kind, source, _, _ in FORMATS) + entry("\nQuote\n")
    says = {source: said for _, source, said, _ in FORMATS} | {"Quote": '"인용" \\ ' * 40}
    command = ["msgfmt", "--check", "--use-fuzzy", "--output-file", tmp_path / "out.mo", "-"]
    checked = subprocess.run(command, input=render("po", catalog, says).encode(), capture_output=True)
    assert checked.returncode == 0, checked.stderr


def test_a_catalog_for_another_language_is_refused(render):
    with pytest.raises(InputError, match="Language header says de"):
        render("po", header("de") + entry("Close"))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from(["", "#: a.c:1\n", "# note\n#, no-wrap\n"])), max_size=5),
    st.text('가a "\\\t#%', min_size=1, max_size=200).filter(str.strip),
)
def test_any_translation_reads_back_and_other_entries_keep_their_bytes(render, entries, said):
    blocks = [f'{notes}msgid "Item {n}"\nmsgstr "{"끝" * done}"' for n, (done, notes) in enumerate(entries)]
    output = render("po", header() + "\n\n".join(blocks), lambda _: said)
    assert output.startswith(header())
    assert [found.msgstr for found in polib.pofile(output)] == ["끝" if done else said for done, _ in entries]
    for before, after, (done, _) in zip(blocks, output.removeprefix(header()).split("\n\n"), entries, strict=False):
        assert (before == after) == done
