"""The quality estimate in files: the notes, and what --min_quality leaves out."""

import json
import sys

import pytest

from omgim.cli.main import main
from omgim.drafting.drafts import Draft
from omgim.formats.catalogs.notes import review_note
from omgim.formats.unit import Unit

BAR = ("--min_quality", "0.5")
HEADER = 'msgid ""\nmsgstr "Language: ko\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'


@pytest.fixture
def project(project):
    project.rates = lambda text: 0.2 if "Hard" in text else 0.9
    return project


def test_a_note_gives_the_quality_and_names_the_words():
    draft = Draft("Game Version:", "버전:", ("missing_words", "short"), missing_words=("Game",))
    unit = Unit(("a",), origin="model", quality=0.412, flags=draft.named_flags)
    assert review_note(unit) == "omgim: machine translation; quality 0.41; check: missing_words (Game), short"
    assert review_note(Unit(("a",), origin="model")) == "omgim: machine translation"


def test_a_text_is_as_doubtful_as_its_worst_part_and_is_withheld_whole(project):
    project["en.json"] = {"a": "Easy one.\n\nHard one.", "b": "Easy two"}
    result = project.run("en.json", "ko.json", "--json", *BAR)
    assert project.json("ko.json") == {"a": "Easy one.\n\nHard one.", "b": "초안 Easy two"}
    records = list(map(json.loads, result.out.splitlines()))
    assert [(one["origin"], one["quality"]) for one in records] == [("withheld", 0.2), ("model", 0.9)]
    assert "1 translated, 1 left untranslated" in result.err


def test_a_withheld_catalog_entry_stays_as_it_was(project):
    hard = 'msgid "Easy file"\nmsgid_plural "Hard files"\nmsgstr[0] ""\n\n'
    project["ko.po"] = HEADER + hard + 'msgid "Easy"\nmsgstr ""\n'
    project.run("ko.po", "out.po", *BAR)
    easy = '# omgim: machine translation; quality 0.90\n#, fuzzy\nmsgid "Easy"\nmsgstr "초안 Easy"\n'
    assert project["out.po"] == HEADER + hard + easy


def test_a_withheld_xliff_unit_gets_no_target(project):
    hard = '<trans-unit id="1"><source>Hard</source></trans-unit>'
    project["a.xlf"] = (
        '<xliff version="1.2"><file source-language="en" target-language="ko"><body>'
        f'{hard}<trans-unit id="2"><source>Easy</source></trans-unit></body></file></xliff>'
    )
    project.run("a.xlf", "out.xlf", *BAR)
    assert hard in project["out.xlf"]
    assert "초안 Easy" in project["out.xlf"] and "quality 0.90" in project["out.xlf"]


@pytest.mark.parametrize("existing", [None, {"done": "끝"}])
def test_an_update_adds_no_withheld_key_and_a_later_one_does(project, existing):
    source = {
        "first": "Hard first",
        "done": "Done",
        "menu": {"open": "Easy open", "close": "Hard close"},
        "all": {"one": "Hard one", "two": "Hard two"},
        "list": ["Easy item", "Hard item"],
        "last": "Hard last",
    }
    project["en.json"] = source
    if existing:
        project["ko.json"] = existing
    assert "7 left untranslated" in project.run("en.json", "ko.json", "--update", *BAR).err
    assert project.json("ko.json") == {"done": "끝" if existing else "초안 Done", "menu": {"open": "초안 Easy open"}}
    written = project.files()
    project.run("en.json", "ko.json", "--update", *BAR)
    assert project.files() == written
    assert "missing: menu.close" in project.check("en.json", "ko.json").out
    project.update("en.json", "ko.json")
    assert list(project.json("ko.json")) == list(source)


def test_a_withheld_revision_leaves_the_old_translation_stale(project):
    project["en.json"], project["ko.json"] = {"a": "Open the file"}, {"a": "파일 열기"}
    project.update("en.json", "ko.json")
    project["en.json"] = {"a": "Hard to say what this is"}
    project.run("en.json", "ko.json", "--update", *BAR)
    assert project.json("ko.json") == {"a": "파일 열기"}
    assert "stale: a" in project.check("en.json", "ko.json").out


def test_a_withheld_paragraph_keeps_its_source_until_a_later_update(project):
    project["en/a.md"] = "# Easy title\n\nHard words,\nwrapped.\n\nEasy end.\n"
    project.run("en", "ko", "--update", *BAR)
    assert project["ko/a.md"] == "# 초안 Easy title\n\nHard words,\nwrapped.\n\n초안 Easy end.\n"
    written = project.files()
    project.run("en", "ko", "--update", *BAR)
    assert project.files() == written
    assert "missing: Hard words" in project.check("en", "ko").out
    project.update("en", "ko")
    assert "초안 Hard words" in project["ko/a.md"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_doubtful_line_is_marked_on_a_terminal_alone(project, capsysbinary, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    main(["translate", "Hard", "Easy", *BAR])
    out, err = capsysbinary.readouterr()
    assert out.decode() == "Hard\n초안 Easy\n"
    assert (b"^ untranslated; quality 0.20" in err) == is_terminal


def test_a_threshold_needs_an_estimate(project):
    project["en.json"], project.has_estimate = {"a": "Easy"}, False
    result = project.run("en.json", "ko.json", *BAR)
    assert result.status != 0 and "omgim calibrate" in result.err
