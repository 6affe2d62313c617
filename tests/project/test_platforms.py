"""What is written is what each platform loads and shows rightly. Where its own reader is installed, that is asked."""

import json
import shutil
import subprocess

import polib
import pytest
import yaml

RESOURCES = "<resources>\n{}</resources>\n"
STRING = '    <string name="{}">{}</string>\n'


def read_by(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if "cannot load such file" in result.stderr:
        pytest.skip("Ruby's i18n is not installed")
    assert result.returncode == 0, result.stderr
    return result.stdout


def strings(**texts):
    return RESOURCES.format("".join(STRING.format(*entry) for entry in texts.items()))


def array(tag, name, *items):
    return f'    <{tag} name="{name}">{"".join(f"<item>{item}</item>" for item in items)}</{tag}>\n'


def test_androids_settings_stay_out_of_a_translation(project):
    project["values/donottranslate-names.xml"] = strings(a="theme")
    project["values/settings.xml"] = strings(b="no").replace("<resources", '<resources translatable="false"')
    project["values/strings.xml"] = RESOURCES.format(
        STRING.format("theme_key", "theme")
        + STRING.format("press_a_key", "Press a key")
        + array("string-array", "theme_values", "light", "dark")
        + array("string-array", "sizes", "@string/best", "1080p60", "4K")
        + array("array", "colours", "#ff0000", "16dp", "@color/red")
        + array("array", "themes", "Light", "@string/dark", "true")
        + '    <item type="string" name="c">Close</item>\n'
    )
    project.update("values", "values-ko")
    assert [name for name in project.files() if name.startswith("values-ko")] == ["values-ko/strings.xml"]
    assert project["values-ko/strings.xml"] == RESOURCES.format(
        STRING.format("press_a_key", "초안 Press a key")
        + array("array", "themes", "초안 Light", "@string/dark", "true")
        + '    <item type="string" name="c">초안 Close</item>\n'
    )
    read_by("aapt2", "compile", "values-ko/strings.xml", "-o", ".")


def test_identifiers_beside_a_label_stay_as_they_are(project):
    records = [{"id": "newest", "icon": "Home", "type": "radio", "name": "Date", "label": "Sort by date"}]
    words = {"title": "Columns", "id": "ID", "icon": "Symbol", "type": "kind"}
    project["en.json"] = {"sorting": records, "menu": {"icon": "arrow-up", "title": "Up"}, "columns": words}
    project.update("en.json", "ko.json")
    assert project.json("ko.json") == {
        "sorting": [records[0] | {"name": "초안 Date", "label": "초안 Sort by date"}],
        "menu": {"icon": "arrow-up", "title": "초안 Up"},
        "columns": {key: f"초안 {word}" for key, word in words.items()},
    }
    project.edit("en.json", '"Home"', '"Star"')
    project.edit("en.json", "arrow-up", "arrow-top")
    project.update("en.json", "ko.json")
    korean = project.json("ko.json")
    assert (korean["sorting"][0]["icon"], korean["menu"]["icon"]) == ("Star", "arrow-top")


def test_an_identifier_that_a_person_has_translated_moves_with_its_record(project):
    english, korean, new = {"id": "a-b", "label": "One"}, {"id": "가나", "label": "하나"}, {"id": "c", "label": "New"}
    project["en.json"], project["ko.json"] = {"menu": [english]}, {"menu": [korean]}
    project.update("en.json", "ko.json")
    project["en.json"] = {"menu": [new, english]}
    project.update("en.json", "ko.json")
    assert project.json("ko.json")["menu"] == [new | {"label": "초안 New"}, korean]


@pytest.mark.parametrize("language", ["ko", "no"])
def test_rails_loads_a_new_file(project, language):
    project.target_lang, settings = language, {"date": {"order": ["year", "month"]}}
    settings["number"] = {"currency": {"format": {"round_mode": "default"}}}
    project["en.yml"] = yaml.safe_dump({"en": {"files": {"one": "A file", "other": "%{count} files"}, **settings}})
    project.update("en.yml", name := f"{language}.yml")
    files = {"one": "초안 A file", "other": "초안 %{count} files"}
    assert yaml.safe_load(project[name]) == {language: {"files": files, **settings}}
    script = f"I18n.load_path << '{name}'; print I18n.t(:files, count: 1, locale: :{language}, raise: true)"
    assert read_by("ruby", "-ri18n", "-e", script) == "초안 A file"


def test_a_translations_own_settings_stay(project):
    project["en.yml"] = "en:\n  save: Save\n  date:\n    order: [year, month, day]\n"
    project["ko.yml"] = before = "ko:\n  save: 저장\n  date:\n    order: [day, month, year]\n"
    project.update("en.yml", "ko.yml")
    assert (project["ko.yml"], project.pairs()) == (before, [("Save", "저장")])


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ("*save", "저장"),
        ("*buttons", {"save": "저장", "quit": "끝"}),
        ("\n    <<: *buttons\n    quit: Leave", {"save": "저장", "quit": "초안 Leave"}),
        ("{<<: [*buttons], go: Go}", {"save": "저장", "quit": "끝", "go": "초안 Go"}),
    ],
)
def test_a_new_alias_is_missing_and_needs_no_anchor_in_the_translation(project, entry, wanted):
    project["en.yml"] = f"en:\n  buttons: &buttons\n    save: &save Save\n    quit: Quit\n  form: {entry}\n"
    project["ko.yml"] = "ko:\n  buttons:\n    save: 저장\n    quit: 끝\n"
    assert project.check("en.yml", "ko.yml").status == 1
    project.update("en.yml", "ko.yml")
    assert yaml.safe_load(project["ko.yml"])["ko"]["form"] == wanted


def test_aliases_that_multiply_are_refused(project):
    levels = "".join(f"  a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 30)}]\n" for n in range(9))
    project["en.yml"], project["ko.yml"] = f"en:\n  a0: &a0 [{'Word' * 50}]\n{levels}", "ko:\n  a0: [말]\n"
    assert "aliases repeat" in project.check("en.yml", "ko.yml").err


@pytest.mark.parametrize(
    ("language", "shown"),
    [
        ("de", {"one": False, "other": True}),
        ("fr", {"one": True, "many": True, "other": True}),
        ("cs", {"one": False, "few": True, "many": True, "other": True}),
        ("ru", {"one": True, "few": True, "many": True, "other": True}),
    ],
)
def test_a_plural_has_cldrs_forms_and_shows_the_number_where_it_may_not_be_one(project, language, shown):
    project.target_lang, project.says = language, lambda text: f"Z {text}"
    project["en.json"] = {"file_one": "One file", "file_other": "{{count}} files"}
    project.update("en.json", f"{language}.json")
    assert {key[5:]: "{{count}}" in text for key, text in project.json(f"{language}.json").items()} == shown


@pytest.mark.parametrize("suffix", ["po", "json"])
def test_a_french_singular_that_a_person_wrote_without_the_number_stands(project, suffix):
    project.target_lang, project["en.json"] = "fr", {"a_one": "One file", "a_other": "%d files"}
    project["fr.json"] = {"a_one": "Un fichier", "a_many": "%d de fichiers", "a_other": "%d fichiers"}
    project["en.po"] = project["fr.po"] = (
        '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] "Un fichier"\nmsgstr[1] "%d fichiers"\n'
    )
    result = project.check(f"en.{suffix}", f"fr.{suffix}")
    assert (result.status, result.out) == (0, "")


def test_an_older_i18next_file_has_two_french_forms(project):
    project.target_lang, project["en.json"] = "fr", {"file": "{{count}} file", "file_plural": "{{count}} files"}
    project.update("en.json", "fr.json")
    assert list(project.json("fr.json")) == ["file", "file_plural"]


def test_gettext_compiles_revived_entries_new_plurals_and_a_french_zero(project):
    project.target_lang, header = "fr", 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    plural = '\n#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    project["app.pot"] = f'{header}\nmsgid "Save all"\nmsgstr ""\n{plural}'
    project["fr.po"] = (
        f'{header}"Plural-Forms: nplurals=2; plural=n > 1;\\n"\n\nmsgid "One file"\nmsgstr "Un fichier"\n\n'
        '#, fuzzy, c-format\n#~| msgid "Save"\n#~ msgid "Save all"\n#~ msgstr "Enregistrer"\n'
    )
    project.update("app.pot", "fr.po")
    revived, counted = polib.pofile(project["fr.po"])
    assert (revived.msgstr, revived.flags, revived.previous_msgid) == ("Enregistrer", ["fuzzy"], None)
    assert ["%d" in form for form in counted.msgstr_plural.values()] == [True, True]
    read_by("msgfmt", "--check-format", "--use-fuzzy", "fr.po")


def test_a_catalog_whose_lines_end_in_carriage_returns_keeps_them_and_its_marks(project):
    project["ko.po"] = 'msgid "a"\rmsgstr "가"\r\r#: a.c\r#, fuzzy\rmsgid "b"\rmsgstr "나"\r\rmsgid "Open"\rmsgstr ""\r'
    project.update("ko.po", "ko.po")
    assert (project.pairs("ko.po"), "\n" in project["ko.po"]) == ([("a", "가")], False)


def test_a_set_of_phrases_is_drafted_and_approved_one_by_one(project):
    def phrases(*values):
        return {"stringSet": {"state": "translated", "values": list(values)}}

    def korean(key):
        return project.json("A.xcstrings")["strings"][key]["localizations"]["ko"]["stringSet"]

    entries = {"a": {"en": phrases("Open it", "Start it")}, "b": {"en": phrases("Stop", "End"), "ko": phrases("그만")}}
    entries = {key: {"localizations": texts} for key, texts in entries.items()}
    project["A.xcstrings"] = json.dumps({"sourceLanguage": "en", "strings": entries}, indent=2)
    project.update("A.xcstrings", "A.xcstrings")
    assert korean("a") == {"state": "needs_review", "values": ["초안 Open it", "초안 Start it"]}
    assert korean("b") == phrases("그만")["stringSet"]
    project.approve("A.xcstrings", "A.xcstrings", "Open it", "열어")
    assert project.pairs() == [("Open it", "열어")]
    project.edit("A.xcstrings", "needs_review", "translated")
    project.update("A.xcstrings", "A.xcstrings")
    assert len(project.pairs()) == 2
    for verb in ("Open", "Start"):
        project.edit("A.xcstrings", f'"{verb} it"', f'"{verb} the other one"')
    project.update("A.xcstrings", "A.xcstrings")
    assert korean("a")["state"] == "needs_review"
