"""A key that moves to another file of an Android folder takes its translation along, and is never defined twice."""

from pathlib import Path

import pytest
from lxml import etree

FOLDERS = ("values", "values-ko")


def strings(**texts):
    return "<resources>\n{}</resources>\n".format(
        "".join(f'<string name="{k}">{v}</string>\n' for k, v in texts.items())
    )


def defined():
    files = sorted(Path("values-ko").iterdir())
    return [(file.stem, entry.get("name"), entry.text) for file in files for entry in etree.parse(file).getroot()]


@pytest.fixture
def app(project):
    project["values/strings.xml"] = strings(a="Open", b="Port 80 is open.", c="Close")
    project["values-ko/strings.xml"] = strings(a="열기", b="포트 80이 열림.")
    return project


@pytest.mark.parametrize("has_record", [False, True])
def test_a_translation_moves_and_stays_whose_it_is(app, has_record):
    if has_record:
        app.update(*FOLDERS)
    app["values/strings.xml"], app["values/more.xml"] = strings(a="Open"), strings(b="Port 80 is open.", c="Close")
    assert app.check(*FOLDERS).status == 1
    app.update(*FOLDERS)
    assert defined() == [("more", "b", "포트 80이 열림."), ("more", "c", "초안 Close"), ("strings", "a", "열기")]
    assert sorted(app.pairs()) == [("Open", "열기"), ("Port 80 is open.", "포트 80이 열림.")]


def test_one_that_moves_and_changes_is_revised(app):
    app.update(*FOLDERS)
    app["values/strings.xml"], app["values/more.xml"] = strings(a="Open", c="Close"), strings(b="Port 82 is open.")
    app.update(*FOLDERS)
    assert [entry for entry in defined() if entry[1] == "b"] == [("more", "b", "포트 82가 열림.")]


@pytest.mark.parametrize("has_record", [False, True])
def test_a_renamed_file_leaves_no_key_behind(app, has_record):
    if has_record:
        app.update(*FOLDERS)
    Path("values/strings.xml").rename("values/main.xml")
    app.update(*FOLDERS)
    assert defined() == [("main", "a", "열기"), ("main", "b", "포트 80이 열림."), ("main", "c", "초안 Close")]
    assert len(app.pairs()) == 2


def test_one_file_is_not_updated_while_another_holds_its_key(app):
    app["values/strings.xml"], app["values/more.xml"] = strings(a="Open"), strings(b="Port 80 is open.")
    result = app.run("values/more.xml", "values-ko/more.xml", "--update")
    assert (result.status, "whole folder" in result.err, len(defined())) == (2, True, 2)
