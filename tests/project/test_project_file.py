from pathlib import Path

import pytest

from omgim.errors import InputError
from omgim.formats.unit import Unit
from omgim.project.glossaries import glossaries_of
from omgim.project.languages import languages_of, open_project
from omgim.units.ignoring import Ignore
from omgim.units.lang_paths import LangPath

FILES = 'files:\n  - {source: locales/en.json, target: "locales/{lang}.json"}\n'
HEAD = f"source_lang: en\n{FILES}"


@pytest.fixture
def project(project):
    for name in ("en", "ko-KR", "pt", "pt-BR", "percentages"):
        project[f"locales/{name}.json"] = {"open": "Open"}
    project["omgim.yaml"] = HEAD
    return project


def test_the_languages_are_those_that_have_files_under_any_spelling(project):
    project["res/values/strings.xml"] = "<resources/>"
    for name in ("ko", "in", "zh-rTW", "night", "v21", "b+sr+Latn"):
        project[f"res/values-{name}/strings.xml"] = "<resources/>"
    project["omgim.yaml"] += '  - {source: res/values, target: "res/values-{lang}"}\n'
    found = {one.tag: [files.output.name for files in one.files] for one in languages_of(open_project())}
    assert found == {
        "id": ["id.json", "values-in"],
        "ko-KR": ["ko-KR.json", "values-ko"],
        "pt": ["pt.json", "values-pt"],
        "pt-BR": ["pt-BR.json", "values-pt-rBR"],
        "sr-Latn": ["sr-Latn.json", "values-b+sr+Latn"],
        "zh-TW": ["zh-TW.json", "values-zh-rTW"],
    }


@pytest.mark.parametrize(
    ("pattern", "present", "lang", "expected"),
    [
        ("po/{lang}.po", "", "pt-BR", "po/pt_BR.po"),
        ("po/{lang}.po", "", "sr-Latn", "po/sr@latin.po"),
        ("{lang}.json", "zh-cn.json", "pt-BR", "pt-br.json"),
        ("{lang}/app.{lang}.yml", "zh_CN/x", "pt-BR", "pt_BR/app.pt_BR.yml"),
        ("{lang}.json", "es.json", "es-MX", "es-MX.json"),
        ("values-{lang}", "", "es-419", "values-b+es+419"),
    ],
)
def test_a_new_language_is_spelled_as_the_platform_does(project, pattern, present, lang, expected):
    project[present or "README"] = ""
    assert LangPath(Path(), pattern).of(lang) == Path(expected)


def test_a_language_has_its_own_model_background_and_glossary(project, monkeypatch):
    project["omgim.yaml"] += 'background: "software.{lang}.jsonl"\nglossary: terms.tsv\n'
    project["terms.tsv"] = project["software.ko.jsonl"] = project["runs/ko/config.json"] = "{}"
    monkeypatch.chdir("locales")
    korean, portuguese = languages_of(open_project(), ["ko", "pt"])
    assert (korean.tag, Path(korean.model)) == ("ko-KR", Path("../runs/ko"))
    assert list(map(Path, [*korean.background, *korean.glossary])) == [
        Path("../software.ko.jsonl"),
        Path("../terms.tsv"),
    ]
    assert (portuguese.model, portuguese.model_folder, portuguese.background) == (None, Path("../runs/pt"), [])


def test_a_file_saved_on_windows_with_norwegian_in_it(project):
    text = "source_lang: en\ntarget-langs: no\nmodel:\nfiles:\n"
    text += "- source: .\\locales\\en.json\n  target: locales\\{lang}.json"
    project["omgim.yaml"] = text.replace("\n", "\r\n").encode("utf-16")
    assert [one.files[0].output for one in languages_of(open_project())] == [Path("locales/no.json")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "glosary: terms.tsv", "line 4: glosary is not a known key. Did you mean glossary?"),
        (HEAD.replace("target:", "traget:"), "line 3: traget is not a known key. Did you mean target?"),
        (HEAD.replace("locales/en", "locale/EN"), "line 3: locale/EN.json: no such .* Did you mean locales/en.json?"),
        (HEAD.replace("locales/{", "locale/{"), "line 3: .* Did you mean locales/{lang}.json?"),
        (HEAD.replace("{lang}.json", "{lang}.yml"), "line 3: .* Did you mean locales/{lang}.json?"),
        (HEAD + 'glossary: "locale/{lang}.json"', "line 4: .* Did you mean locales/{lang}.json?"),
        (HEAD.replace("{lang}", "{locale}"), "line 3: {locale} is not a known variable. Did you mean {lang}?"),
        (HEAD.replace("{lang}", "ko"), "line 3: locales/ko.json lacks {lang}"),
        (HEAD.replace('"', ""), "line 3: .* in quotes"),
        (HEAD + "glossary: omgim.yml", "line 4: .* Did you mean omgim.yaml?"),
        (HEAD + "fail_on: [stael]", "line 4: stael is not a status. Did you mean stale?"),
        (HEAD + "target_langs: ko, ja", "line 4: ko, ja is not a language code"),
        (HEAD + "target_langs: [../../x]", "line 4: .* is not a language code"),
        (HEAD + "target_langs: [ko_KR, ko-KR]", "line 4: ko_KR and ko-KR are the same language"),
        (HEAD + "source_lang: de", "line 4: source_lang is set twice"),
        (HEAD + "model: !!python/object/apply:print [x]", "line 4: expected one name"),
        (FILES, "it lacks source_lang"),
        ("", "it is empty"),
        ("[" * 5000, "not a YAML file"),
        (HEAD.replace("locales/{", "../{"), "line 3: ../{lang}.json is not among the project's files"),
        (HEAD.replace("locales/{", ".git/hooks/{"), "not among the project's files"),
        (HEAD.replace("locales/en.json", "../en.json"), "not among the project's files"),
        (HEAD.replace("{lang}.json", "{lang}.py"), "must end in one of"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_line(project, text, message):
    project["omgim.yaml"] = text
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        open_project()


@pytest.mark.parametrize("link", ["locales/de.json", ".omgim", ".omgim/locales"])
def test_no_link_leads_a_job_out_of_the_project(project, tmp_path_factory, link):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "de.json").write_text("{}")
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(outside / "de.json" if link.endswith("json") else outside)
    with pytest.raises(InputError, match="a link leads out"):
        languages_of(open_project())[0].files[0].open()


def test_ignore_tells_keys_from_files():
    ignore = Ignore(Path(), ["keys.*", "about", "list[0]", "**/legal/*.md", "docs/en/old", "*.mdx"])
    keys = ["keys.shift", "about.title", "list[0]", "hotkeys.shift", "aboutUs"]
    assert [key for key in keys if ignore.has_key(Path(), Unit((), name=key))] == keys[:3]
    files = ["legal/a.md", "docs/en/legal/a.md", "docs/en/old/a/b.md", "docs/a.mdx", "keys.md", "legal/a/b.md"]
    assert [name for name in files if ignore.has_file(Path(name))] == files[:4]


@pytest.mark.parametrize("header", ["", "en\tko\n"])
def test_a_shared_glossary_is_only_for_the_languages_that_it_has(project, header):
    project["omgim.yaml"] += "glossary: terms.tsv\n"
    project["terms.tsv"] = f"{header}Open\t열기\n"
    file = open_project()
    assert {tag: len(terms) for tag, terms in glossaries_of(file, languages_of(file)).items()} == {
        "ko-KR": 1,
        "pt": 0,
        "pt-BR": 0,
    }
    assert not glossaries_of(file, languages_of(file, ["pt"]))["pt"]


def test_two_files_for_one_language_are_both_checked(project):
    project["locales/ko.json"] = {}
    assert [one.files[0].output.stem for one in languages_of(open_project())] == ["ko", "ko-KR", "pt", "pt-BR"]
    assert [one.tag for one in languages_of(open_project(), ["ko"])] == ["ko"]


def test_a_new_target_is_no_slip_unless_one_like_it_has_the_translations(project):
    project["res/values/strings.xml"] = project["res/values-ko/strings.xml"] = project["locales/en2.json"] = "{}"
    project["omgim.yaml"] += '  - {source: locales/en2.json, target: "locales/{lang}2.json"}\n'
    assert len(open_project().entries) == 2
    project["omgim.yaml"] += '  - {source: res/values/strings.xml, target: "res/values-{lang}/string.xml"}\n'
    with pytest.raises(InputError, match=r"line 5: .* Did you mean res/values-\{lang\}/strings.xml"):
        open_project()
