import json
import os
from itertools import count

import pytest

from omgim.drafting import drafter

FILES = ("en.json", "ko.json")


@pytest.fixture
def folder(project):
    for name in "ab":
        project[f"en/{name}.json"] = {"own": "Port 80", "one": f"First of {name}", "two": f"Second of {name}"}
        project[f"ko/{name}.json"] = {"own": "포트 80"}
    return project


def test_check_lists_what_is_missing_without_a_model(folder):
    result = folder.check("en", "ko", "--json", "--model", "nowhere")
    assert result.status == 1
    first, *others = map(json.loads, result.out.splitlines())
    assert {"file": "ko/a.json", "status": "missing", "name": "one", "line": 3}.items() <= first.items() and len(
        others
    ) == 3


def test_the_models_answers_outlive_a_killed_job(folder, monkeypatch):
    monkeypatch.setattr(drafter, "TEXTS_PER_CALL", 1)
    says = folder.says

    def dies(text):
        if len(folder.asked) == 3:
            raise KeyboardInterrupt
        return says(text)

    folder.says = dies
    assert folder.run("en", "ko", "--update").status != 0
    folder.says = says
    folder.update("en", "ko")
    assert folder.asked == ["Second of b"]
    assert [name for name in sorted(folder.files()) if "ko" in name] == [
        ".omgim/ko/a.json.jsonl",
        ".omgim/ko/b.json.jsonl",
        "ko/a.json",
        "ko/b.json",
    ]


def test_a_job_that_dies_at_any_write_ends_as_one_that_did_not(folder, monkeypatch):
    folder.update("en", "ko")
    folder["en/a.json"] = folder.json("en/a.json") | {"own": "Port 82", "three": "Third"}
    folder["en/c.md"] = "# Title\n"
    start, replace = folder.files(), os.replace
    folder.update("en", "ko")
    end, learned = folder.files(), folder.pairs()
    for writes in count():
        for name in folder.files():
            os.remove(name)  # noqa: PTH107
        for name, content in start.items():
            folder[name] = content
        left = iter(range(writes))

        def dies(*paths, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            replace(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", dies)
            if folder.run("en", "ko", "--update").status == 0:
                break
        assert set(folder.pairs()) == set(learned)
        folder.update("en", "ko")
        assert folder.files() == end
    assert writes > 3


def test_an_edit_made_while_the_model_works_is_not_overwritten(folder):
    def says(text):
        folder["ko/b.json"] = {"own": "80번 포트"}
        return text

    folder.says = says
    result = folder.run("en", "ko", "--update")
    assert (result.status, folder.json("ko/b.json")) == (
        0,
        {"own": "80번 포트", "one": "First of b", "two": "Second of b"},
    )
    assert len(folder.asked) == 4


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("ko/b.json", '{\n"own": "가",\n"own": "나"}', "ko/b.json, line 3: duplicate key 'own', first on line 2"),
        ("en/b.json", '{\n"own": "a"\n"one": "b"}', "en/b.json, line 3"),
        ("ko/.b.json.omgim", '{"format_version": 1}\n{"key": 3}', "ko/.b.json.omgim, line 2"),
        ("en/c.po", 'msgid "a"\nmsgstr ""\n\nmsgid "a"\nmsgstr ""\n', "en/c.po, line 4: duplicate"),
    ],
)
def test_one_bad_file_stops_the_job_before_anything_is_written(folder, name, content, message):
    folder[name] = content
    before, result = folder.files(), folder.run("en", "ko", "--update")
    assert (result.status, result.err.count("\n"), folder.files()) == (2, 1, before)
    assert message in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("en/a.json en/a.json", "are the same"),
        ("ko/a.json en/a.json", "Swap the two"),
        ("en/a.json de/a.json", "German"),
        ("en/a.json ko/a.yml", "not a JSON messages file"),
        ("en/a.json ko/a.json --overwrite", "one of the two"),
    ],
)
def test_mistakes_get_one_message(folder, arguments, message):
    before, result = folder.files(), folder.run(*arguments.split(), "--update")
    assert (result.status, result.err.count("\n"), folder.files()) == (2, 1, before)
    assert message in result.err


def test_a_file_of_another_purpose_is_named_and_passed_over(folder):
    folder["en/_toctree.yml"] = "- title: Start\n"
    assert "_toctree.yml" in folder.update("en", "ko").err
    assert "ko/_toctree.yml" not in folder.files()


def test_the_model_draws_on_peoples_texts_and_on_no_draft(project):
    project["en.json"], project["ko.json"] = {"a": "Open", "b": "Close"}, {"a": "열기"}
    project.update(*FILES)
    project["en.json"], project["1.tsv"] = {"a": "Open", "b": "Close", "c": "Quit"}, "en\tko\nOpen\t펴기\nSave\t저장\n"
    project.run(*FILES, "--update", "--memory", "1.tsv")
    assert project.approved == [("Open", "열기"), ("Save", "저장")]


def test_several_memories_serve_beside_the_project(project):
    project["en.json"], project["ko.json"] = {"a": "Open", "b": "Open", "c": "Close", "d": "Save"}, {"a": "열기"}
    project["1.tsv"], project["2.tsv"] = "en\tko\nOpen\t펴기\nClose\t닫기\n", "en\tko\nSave\t저장\n"
    project.update(*FILES, "--memory", "1.tsv", "--memory", "2.tsv")
    assert project.json("ko.json") == {"a": "열기", "b": "열기", "c": "닫기", "d": "저장"}


@pytest.mark.parametrize("name", [".ko.json.omgim", ".omgim/ko.json.jsonl"])
def test_a_strangers_file_under_a_hidden_name_is_kept(project, name):
    project["en.json"], project[name] = {"open": "Open"}, "mine"
    before, result = project.files(), project.run("en.json", "ko.json", "--update")
    assert (result.status, name in result.err, project.files()) == (2, True, before)


def test_a_translation_is_never_another_ones_source(project):
    project["en/a.md"], project["en/en/a.md"] = "Open\n", "Close\n"
    before, result = project.files(), project.run("en", ".", "--update")
    assert (result.status, "also reads" in result.err, project.files()) == (2, True, before)


def test_an_edit_at_the_last_moment_is_kept_and_stays_the_persons(project, monkeypatch):
    def edit_while_flushing(descriptor):
        project["ko.json"] = {"open": "열기"}

    project["en.json"] = {"open": "Open"}
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", edit_while_flushing)
        assert project.run("en.json", "ko.json", "--update").status == 0
    assert project.pairs() == [("Open", "열기")]
    assert project.json("ko.json") == {"open": "열기"}


def test_in_a_folder_a_file_that_names_its_language_finds_its_translation(project):
    project["en/devise.en.yml"], project["ko/devise.ko-KR.yml"] = "en:\n  a: One\n  b: Two\n", "ko-KR:\n  a: 하나\n"
    project["en/app_en.arb"] = {"a": "Three"}
    project.update("en", "ko")
    assert sorted(name for name in project.files() if name.startswith("ko/") and "omgim" not in name) == [
        "ko/app_ko.arb",
        "ko/devise.ko-KR.yml",
    ]


def test_a_folder_whose_name_is_only_by_chance_a_language_code_is_no_mistake(folder):
    folder.update("en", "new")
