"""A Qt Linguist file is learned from, updated, checked and reviewed."""

import shutil
import subprocess

import pytest
from lxml import etree

FILES = ("app_ko.ts", "app_ko.ts")
PLURAL = ' numerus="yes"'


def message(source, text="", type="", extra="", attributes=""):
    type = f' type="{type or "unfinished"}"' if type or not text else ""
    extra = extra and f"        {extra}\n"
    return (
        f"    <message{attributes}>\n        <source>{source}</source>\n{extra}"
        f"        <translation{type}>{text}</translation>\n    </message>\n"
    )


def ts(language="ko_KR", **contexts):
    body = "".join(f"<context>\n    <name>{name}</name>\n{own}</context>\n" for name, own in contexts.items())
    language = language and f' language="{language}"'
    return f'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n<TS version="2.1"{language}>\n{body}</TS>\n'


def translations(text):
    """Each message's context, source, type and forms."""
    return [
        (own.findtext("../../name"), own.findtext("../source"), own.get("type"), *([f.text for f in own] or [own.text]))
        for own in etree.fromstring(text.encode()).iter("translation")
    ]


def test_only_finished_messages_of_the_language_are_learned(project):
    project["app_ko.ts"] = ts(
        A=message("Open", "열기")
        + message("Open", "열림", extra="<comment>a state</comment>")
        + message("%n file(s)", "<numerusform>파일 %n개</numerusform>", attributes=PLURAL)
        + message("Settings", "<lengthvariant>환경 설정</lengthvariant><lengthvariant>설정</lengthvariant>")
        + message("Quit", "끝?", "unfinished")
        + message("Old", "옛", "vanished")
    )
    project["app_de.ts"], project["main.ts"] = ts("", A=message("Open", "Öffnen")), "let a = '<TS>';\n"
    assert project.pairs() == [
        ("Open", "열기"),
        ("Open", "열림"),
        ("%n file(s)", "파일 %n개"),
        ("Settings", "환경 설정"),
    ]


def test_in_a_folder_only_the_languages_empty_messages_are_drafted(project):
    own = message("Open", "열기") + message("Quit", "끝?", "unfinished") + message("Old", "", "vanished")
    others = {"app.ts": ts("", A=message("Save")), "app_de.ts": ts("de", A=message("Save")), "a.ts": "<T>(a) => a"}
    for name, text in others.items():
        project[f"src/{name}"] = text
    project["src/app_ko.ts"] = ts(A=own, B=message("Say &quot;a &lt; b&quot;"))
    assert project.check("src", "src").status == 1
    project.update("src", "src")
    assert project["src/app_ko.ts"].startswith(ts(A=own).removesuffix("</TS>\n"))
    assert translations(project["src/app_ko.ts"])[-1] == ("B", 'Say "a < b"', "unfinished", '초안 Say "a < b"')
    assert {name: project[f"src/{name}"] for name in others} == others
    assert project.pairs() == [("Open", "열기")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_draft_is_reviewed_with_its_comments_and_leaves_no_trace(project, newline):
    comments = "<comment>verb</comment><extracomment>A menu</extracomment>\n        "
    comments += "<translatorcomment>Ask Min</translatorcomment>"
    project["app_ko.ts"] = ts(A=message("Open %1", extra=comments)).replace("\n", newline)
    project.update(*FILES)
    review = project.review(*FILES)
    (card,) = review.find()
    assert card.unit.notes == ("verb", "A menu", "Ask Min")
    approved = review.approve(card.key, card.version, ["%1 열기"])
    assert project["app_ko.ts"] == ts(A=message("Open %1", "%1 열기", extra=comments)).replace("\n", newline)
    review.undo(approved.id)
    assert translations(project["app_ko.ts"]) == [("A", "Open %1", "unfinished", "초안 Open %1")]


def test_a_translation_of_an_old_source_is_revised_once(project):
    old = "<oldsource>Port 80 is open.</oldsource>"
    project["app_ko.ts"] = ts(A=message("Port 82 is open.", "포트 80이 열림.", "unfinished", old))
    assert "stale" in project.check(*FILES).out
    project.update(*FILES)
    assert translations(project["app_ko.ts"])[0][2:] == ("unfinished", "포트 82가 열림.")
    assert "was: 포트 80이 열림." in project["app_ko.ts"]
    shutil.rmtree(".omgim")
    project.edit("app_ko.ts", "82가 열림", "82 열림")
    project.update(*FILES)
    project.approve(*FILES, "Port 82 is open.", "포트 82 열림.")
    assert project["app_ko.ts"] == ts(A=message("Port 82 is open.", "포트 82 열림."))


def test_a_draft_that_lupdate_carries_to_a_new_source_is_not_built_on(project):
    project["app_ko.ts"] = ts(A=message("Port 80 is open."))
    project.update(*FILES)
    project.edit("app_ko.ts", "80 is open.</source>", "82 is open.</source><oldsource>Port 80 is open.</oldsource>")
    project.update(*FILES)
    assert project.asked == ["Port 82 is open."]


def test_a_template_adds_revives_and_rewords_messages(project):
    named = ' id="port"'
    project["app_en.ts"] = ts(
        "en_US",
        A=message("First", "First") + message("Open") + message("Back") + message("Port 82.", attributes=named),
        B=message("%n file(s)", "<numerusform>a</numerusform><numerusform>b</numerusform>", attributes=PLURAL),
    )
    project["app_ko.ts"] = ts(
        A=message("Open", "열기") + message("Back", "뒤로", "vanished") + message("Port 80.", "포트 80.", "", "", named)
    )
    project.update("app_en.ts", "app_ko.ts")
    assert translations(project["app_ko.ts"]) == [
        ("A", "First", "unfinished", "초안 First"),
        ("A", "Open", None, "열기"),
        ("A", "Back", "unfinished", "뒤로"),
        ("A", "Port 82.", "unfinished", "포트 82."),
        ("B", "%n file(s)", "unfinished", "초안 %n file(s)"),
    ]


@pytest.mark.parametrize(("own", "language", "count"), [("en", "ko", 1), ("", "fr", 2), ("", "ru", 3), ("en", "tr", 1)])
def test_a_new_file_has_its_language_and_qts_forms(project, own, language, count):
    project.target_lang, project.says = language, lambda text: f"Z {text}"
    project["app.ts"] = ts(own, A=message("%n file(s)", "<numerusform/>" * 2, "unfinished", attributes=PLURAL))
    project.update("app.ts", name := f"app_{language}.ts")
    assert f'language="{language}"' in project[name]
    assert translations(project[name]) == [("A", "%n file(s)", "unfinished", *["Z %n file(s)"] * count)]
    if not shutil.which("lrelease"):
        pytest.skip("lrelease is not installed")
    result = subprocess.run(["lrelease", name], capture_output=True, text=True, check=True)
    assert ("1 unfinished" in result.stdout, result.stderr) == (True, "")


def test_a_broken_placeholder_is_found(project):
    project["app_ko.ts"] = ts(A=message("Open %1", "%2 열기"))
    assert "broken" in project.check(*FILES).out
