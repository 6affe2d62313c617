import json
import shutil
import subprocess

import javaproperties
import pytest

from omgim.formats.messages.icu import branch_texts
from omgim.project.corrections import check_correction

FILES = "one {One file left} other {# files left}"
FEW = "few {# FILES LEFT} many {# FILES LEFT} other {# FILES LEFT}"


@pytest.fixture
def translate(render):
    return lambda message, *args, **kwargs: json.loads(render("messages", json.dumps([message]), *args, **kwargs))[0]


@pytest.mark.parametrize(
    ("language", "branches", "written"),
    [
        ("de", FILES, "one {ONE FILE LEFT} other {# FILES LEFT}"),
        ("ru", FILES, f"=1 {{ONE FILE LEFT}} one {{# FILE LEFT}} {FEW}"),
        ("ru", FILES.replace("one", "=1"), f"=1 {{ONE FILE LEFT}} one {{# FILE LEFT}} {FEW}"),
        ("ru", FILES.replace("One", "The last"), f"=1 {{THE LAST FILE LEFT}} one {{# FILES LEFT}} {FEW}"),
        ("ru", FILES.replace("One", "#"), f"one {{# FILE LEFT}} {FEW}"),
        ("pl", FILES.replace("one", "=1"), f"=1 {{ONE FILE LEFT}} one {{ONE FILE LEFT}} {FEW}"),
        ("fr", FILES, "=1 {ONE FILE LEFT} one {# FILE LEFT} many {# FILES LEFT} other {# FILES LEFT}"),
        ("fr", "=0 {None} " + FILES, "=0 {NONE} one {ONE FILE LEFT} many {# FILES LEFT} other {# FILES LEFT}"),
        ("ru", "offset:1 " + FILES, f"offset:1 =2 {{ONE FILE LEFT}} one {{# FILE LEFT}} {FEW}"),
        ("ru", "one {file} other {files}", "one {FILE} few {FILES} many {FILES} other {FILES}"),
        # Flutter takes "=1" and "one" for the same case.
        ("de", "=1{1 cat} other{{n} cats}", "=1{1 CAT} other{{n} CATS}"),
        ("ru", "=1{1 cat} other{{n} cats}", "one{{n} CAT} few{{n} CATS} many{{n} CATS} other{{n} CATS}"),
    ],
)
def test_a_plural_gets_the_forms_of_its_language(translate, language, branches, written):
    assert translate(f"{{n, plural, {branches}}}", target=language) == f"{{n, plural, {written}}}"


def test_apostrophes_are_doubled_only_where_the_source_doubles_them(translate):
    said = "l'un '{x0}'"
    assert translate("{n, plural, other{the users' {n}}}", lambda _: said) == "{n, plural, other{l’un ‘{n}’}}"
    assert translate("{n, plural, other{it''s {n}}}", lambda _: said) == "{n, plural, other{l''un ''{n}''}}"
    assert translate("{n, plural, one{its user's} other{its users'}}").endswith("other{ITS USERS’}}")


def test_intl_messageformat_shows_each_number(translate):
    def node(script):
        command = ["node", "-e", f"const {{IntlMessageFormat}} = require('intl-messageformat'); {script}"]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    if not shutil.which("node") or node("").returncode:
        pytest.skip("needs node, and intl-messageformat on NODE_PATH")
    message = json.dumps(translate("{n, plural, =1 {One file's left} other {# files left}}", target="ru"))
    shown = node(f"for (const n of [1, 21, 5]) console.log(new IntlMessageFormat({message}, 'ru').format({{n}}))")
    assert shown.stdout.splitlines() == ["ONE FILE’S LEFT", "21 FILE’S LEFT", "5 FILES LEFT"]


CHOICE = "{1} has {0,choice,0#no files|1#one file|1<{0,number,integer} files}."


def test_the_words_around_a_choice_join_its_branches(translate):
    written = translate(CHOICE)
    assert written == "{0,choice,0#{1} HAS NO FILES.|1#{1} HAS ONE FILE.|1<{1} HAS {0,number,integer} FILES.}"
    assert branch_texts(CHOICE)["=0"] == "{1} has no files."
    check_correction(written, CHOICE)


def test_javas_message_format_shows_each_choice(render, java):
    sources = {
        "a": CHOICE,
        "b": "It''s <b>{0,choice,0#no '#'|1#it''s one|1<it''''s {0} '|' more}</b>",
        "c": "It''s {0,number,#.#} for {0,choice,0#none|0<some}",
    }
    done = javaproperties.loads(render("properties", javaproperties.dumps(sources, timestamp=False)))
    formats = (f'java.text.MessageFormat.format({json.dumps(text)}, n, "A")' for text in done.values())
    shown = java(f'for (int n = 0; n < 3; n++) System.out.println(String.join("/", {", ".join(formats)}));')
    assert shown.splitlines() == [
        "A HAS NO FILES./IT’S <b>NO #</b>/IT'S 0 FOR NONE",
        "A HAS ONE FILE./IT’S <b>IT’S ONE</b>/IT'S 1 FOR SOME",
        "A HAS 2 FILES./IT’S <b>IT’S 2 | MORE</b>/IT'S 2 FOR SOME",
    ]
