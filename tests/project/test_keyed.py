import json
import random
import shutil
import tempfile

import javaproperties
import pytest
import yaml
from lxml import etree

FILES = ("en.json", "ko.json")
RESOURCES = '<?xml version="1.0" encoding="utf-8"?>\n<resources>\n{}</resources>\n'
# The two names, the source, a translation with gaps, and that translation once they are filled.
GAPS = {
    "json": (
        *FILES,
        '{\n  "a": "One",\n  "b": "Two",\n  "c": {\n    "d": "Three",\n    "n": 4\n  },\n  "e": "Five"\n}\n',
        '{\r\n\t"b" : "둘", // mine\r\n\t"old" : "옛것"\r\n}',
        '{\r\n\t"a" : "초안 One",\r\n\t"b" : "둘", // mine\r\n\t"c": {\r\n\t\t"d" : "초안 Three",\r\n\t\t"n" : 4'
        '\r\n\t},\r\n\t"e" : "초안 Five",\r\n\t"old" : "옛것"\r\n}',
    ),
    "json on one line": (*FILES, '{\n "a": "One",\n "b": "Two"\n}', '{"a":"하나"}', '{"a":"하나","b":"초안 Two"}'),
    "json with escapes": (
        *FILES,
        '{"a": "One", "b": "Two"}',
        '{"a": "\\ud558\\ub098", "b": ""}',
        '{"a": "\\ud558\\ub098", "b": "\\ucd08\\uc548 Two"}',
    ),
    "rails": (
        "en.yml",
        "ko.yml",
        "en:\n  a: One\n  b:\n    c: 'Two'\n    d: |\n      Three\n  e: Four\n",
        "# mine\nko:\n    a: 하나  # short\n    b:\n        c: 둘\n    e:\n",
        "# mine\nko:\n    a: 하나  # short\n    b:\n        c: 둘\n"
        "        d: |\n          초안 Three\n    e: 초안 Four\n",
    ),
    "android": (
        "values/strings.xml",
        "values-ko/strings.xml",
        RESOURCES.format(
            '    <string name="id" translatable="false">Mine</string>\n    <string name="a">One</string>\n'
            '    <string name="b">Don\\\'t</string>\n    <plurals name="c">\n'
            '        <item quantity="one">%d file</item>\n        <item quantity="other">%d files</item>\n'
            "    </plurals>\n"
        ),
        RESOURCES.format('  <string name="a">하나</string>\n'),
        RESOURCES.format(
            '  <string name="a">하나</string>\n  <string name="b">초안 Don\\\'t</string>\n  <plurals name="c">\n'
            '    <item quantity="other">초안 %d files</item>\n  </plurals>\n'
        ),
    ),
    "properties": (
        "messages.properties",
        "messages_ko.properties",
        "a=One\nb=Two \\\n  more\nc=Three\n",
        "# mine\na = 하나\nc = 셋",
        "# mine\na = 하나\nb = 초안 Two more\nc = 셋",
    ),
    "strings": (
        "en.lproj/Localizable.strings",
        "ko.lproj/Localizable.strings",
        '/* First */\n"a" = "One";\n\n/* Second */\n"b" = "Two";\n\n/* Third */\n"c" = "Three";\n',
        '/* First */\n"a" = "하나";\n\n/* Third */\n"c" = "셋";\n',
        '/* First */\n"a" = "하나";\n\n/* Second */\n"b" = "초안 Two";\n\n/* Third */\n"c" = "셋";\n',
    ),
}


@pytest.mark.parametrize(("source", "output", "english", "korean", "filled"), GAPS.values(), ids=GAPS)
def test_gaps_are_filled_in_the_sources_order_and_the_files_style(project, source, output, english, korean, filled):
    project[source], project[output] = english, korean
    learned = project.pairs()
    assert project.check(source, output).status == 1
    project.update(source, output)
    assert project[output] == filled
    assert project.pairs() == learned


@pytest.mark.parametrize(
    ("name", "korean"),
    [
        ("json", "{}"),
        ("json", ""),
        ("rails", "ko:\n"),
        ("rails", "# mine\n"),
        ("android", "<resources/>"),
        ("android", RESOURCES.format("  <!-- mine -->\n")),
        ("properties", "# mine"),
        ("strings", "/* mine */\n"),
    ],
)
def test_a_translation_without_entries_is_filled_and_keeps_its_comments(project, name, korean):
    source, output, project[source] = GAPS[name][:3]
    project[output] = korean
    project.update(source, output)
    assert "One" in project[output]
    assert ("mine" in project[output]) == ("mine" in korean)


def test_an_android_entry_brings_the_namespace_that_it_needs(project):
    declared = '<resources xmlns:xliff="urn:x" xmlns:tools="urn:t">'
    entries = '  <string name="a">One</string>\n  <string name="b">By <xliff:g id="n">%s</xliff:g></string>\n'
    source, output = GAPS["android"][:2]
    project[source] = RESOURCES.format(entries).replace("<resources>", declared)
    project[output] = RESOURCES.format('  <string name="a">하나</string>\n')
    project.update(source, output)
    assert etree.fromstring(project.files()[output]).nsmap == {"xliff": "urn:x"}


def test_utf_16_stays(project):
    source, output, english, korean, filled = GAPS["strings"]
    project[source], project[output] = english, korean.encode("utf-16")
    project.update(source, output)
    assert project.files()[output] == filled.encode("utf-16")


def test_plurals_get_the_forms_of_the_target_language(project):
    project.target_lang, project.says = "ru", lambda text: f"ру {text}"
    project["en.yml"] = "en:\n  files:\n    one: One file\n    other: '%{count} files'\n"
    project["en.json"] = {"item_one": "{{count}} item", "item_other": "{{count}} items", "step_two": "Go"}
    project.update("en.yml", "ru.yml")
    project.update("en.json", "ru.json")
    forms = ("one", "few", "many", "other")
    assert yaml.safe_load(project["ru.yml"]) == {"ru": {"files": dict.fromkeys(forms, "ру %{count} files")}}
    assert list(project.json("ru.json")) == [*(f"item_{form}" for form in forms), "step_two"]


def test_a_string_catalog_is_updated_in_place_with_xcodes_own_mark(project):
    def unit(value, state="translated"):
        return {"stringUnit": {"state": state, "value": value}}

    plural = {"variations": {"plural": {"one": unit("%lld file"), "other": unit("%lld files")}}}
    strings = {
        "Open": {},
        "brand": {"shouldTranslate": False},
        "files": {"localizations": {"en": plural}},
        "limit": {"localizations": {"en": unit("Up to 3 tabs"), "ko": unit("탭 3개까지")}},
    }
    project["L.xcstrings"] = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    project.update("L.xcstrings", "L.xcstrings")
    assert project.pairs() == [("Up to 3 tabs", "탭 3개까지")]
    project.edit("L.xcstrings", "Up to 3", "Up to 5")
    project.update("L.xcstrings", "L.xcstrings")
    found = project.json("L.xcstrings")["strings"]
    assert {key: entry.get("localizations", {}).get("ko") for key, entry in found.items()} == {
        "Open": unit("초안 Open", "needs_review"),
        "brand": None,
        "files": {"variations": {"plural": {"other": unit("초안 %lld files", "needs_review")}}},
        "limit": unit("탭 5개까지", "needs_review"),
    }


@pytest.fixture
def released(project):
    project["en.json"] = {"limit": "You can open 2 tabs. Close one first.", "new": "Brand new"}
    project["ko.json"] = {"limit": "탭을 2개 열 수 있습니다. 먼저 하나를 닫으세요."}
    project.update(*FILES)
    return project


def test_a_changed_source_is_listed_and_then_revised(released):
    released.edit("en.json", "2 tabs. Close one first.", "8 tabs. Close one first. Sorry.")
    assert released.check(*FILES).out == "ko.json: stale: limit (en.json, line 2)\n"
    record = json.loads(released.update(*FILES, "--json").out)
    assert record["translation"] == "탭을 8개 열 수 있습니다. 먼저 하나를 닫으세요. 초안 Sorry."
    assert (record["origin"], released.asked) == ("revised", ["Sorry."])
    assert "탭을 2개 열 수 있습니다." in released[".omgim/ko.json.jsonl"]


def test_a_second_change_builds_on_the_persons_text_and_not_on_the_draft(released):
    released.edit("en.json", "Close one first.", "Do not wait.")
    released.update(*FILES)
    released.edit("en.json", "Do not wait.", "Close one first.")
    released.update(*FILES)
    assert released.json("ko.json")["limit"] == "탭을 2개 열 수 있습니다. 먼저 하나를 닫으세요."


def test_a_stale_translation_is_learned_with_the_source_that_it_was_made_for(released):
    released.edit("en.json", "2 tabs", "8 tabs")
    assert [source for source, _ in released.pairs()] == ["You can open 2 tabs. Close one first."]


def test_a_draft_is_no_memory_until_a_person_edits_it(released):
    released["en.json"] = released.json("en.json") | {"again": "Brand new"}
    released.update(*FILES)
    assert released.asked == ["Brand new"]
    released["ko.json"] = released.json("ko.json") | {"new": "아주 새로운"}
    released["en.json"] = released.json("en.json") | {"third": "Brand new"}
    released.update(*FILES)
    assert (released.json("ko.json")["third"], released.asked) == ("아주 새로운", [])
    assert released.pairs()[1:] == [("Brand new", "아주 새로운")]


def test_a_translation_that_a_person_has_brought_up_to_date_stays(released):
    released.edit("en.json", "2 tabs", "8 tabs")
    released.edit("ko.json", "2개", "최대 8개")
    before = released["ko.json"]
    released.update(*FILES)
    assert released["ko.json"] == before


def test_a_renamed_key_takes_its_translation_along(released):
    released.edit("en.json", '"limit"', '"most"')
    released.update(*FILES)
    assert released.json("ko.json")["most"] == released.json("ko.json")["limit"]


def test_a_message_that_became_a_group_is_named(project):
    project["en.json"], project["ko.json"] = {"a": {"b": "One", "c": "Two"}}, {"a": "하나"}
    result = project.run(*FILES, "--update")
    assert (result.status, project.json("ko.json")) == (2, {"a": "하나"})
    assert "ko.json, line 2" in result.err


def test_a_rewording_compares_the_models_drafts_though_the_memory_holds_the_old_sentence(released):
    released.edit("en.json", "Close one first.", "Close one now.")
    released.update(*FILES)
    assert {"Close one first.", "Close one now."} <= set(released.asked)


def test_a_draft_in_a_string_catalog_is_not_built_on(project):
    english = {"localizations": {"en": {"stringUnit": {"state": "translated", "value": "Up to 3 tabs"}}}}
    project["L.xcstrings"] = {"sourceLanguage": "en", "strings": {"limit": english}}
    project.update("L.xcstrings", "L.xcstrings")
    project.edit("L.xcstrings", '"Up to 3', '"Up to 5')
    project.update("L.xcstrings", "L.xcstrings")
    assert project.asked == ["Up to 5 tabs"]


def test_lists_of_unequal_length_and_many_copies_of_the_source_are_pointed_out(project):
    project["en.json"] = {"days": ["Monday", "Tuesday", "Wednesday"], "copy": "Save the file"}
    project["ko.json"] = {"days": ["월요일", "수요일"], "copy": "Save the file"}
    said = project.update(*FILES).err
    assert "wait for review: days.0, days.1" in said
    assert "same as their source (1)" in said


def _tree(rng, depth=0):
    texts = ["Yes", "It's: #1", 'A "b" \\ c', "Two\nlines", "- dash", "{n} [x], y", " padded "]
    keys = rng.sample("abcdef", rng.randint(1, 4))
    return {key: _tree(rng, depth + 1) if depth < 2 and rng.random() < 0.4 else rng.choice(texts) for key in keys}


def _partly(rng, tree):
    kept = [key for key in tree if rng.random() < 0.6]
    return {key: _partly(rng, tree[key]) if isinstance(tree[key], dict) else f"사람 {key}" for key in kept}


def _leaves(tree, key=()):
    if not isinstance(tree, dict):
        return {key: tree}
    return {path: text for name, child in tree.items() for path, text in _leaves(child, (*key, name)).items()}


def _dump(rng, suffix, tree, language):
    if suffix == "json":
        return json.dumps(tree, indent=rng.choice([None, 1, 4, "\t"]), ensure_ascii=rng.random() < 0.3)
    if suffix == "yml":
        style = {"default_flow_style": rng.choice([False, False, None]), "indent": rng.choice([2, 4])}
        return yaml.safe_dump({language: tree}, allow_unicode=True, sort_keys=False, **style)
    return javaproperties.dumps({".".join(key): text for key, text in _leaves(tree).items()}, timestamp=False)


def _load(suffix, text):
    if suffix == "properties":
        return {tuple(key.split(".")): value for key, value in javaproperties.loads(text).items()}
    return _leaves(json.loads(text) if suffix == "json" else yaml.safe_load(text)["ko"])


@pytest.mark.parametrize("suffix", ["json", "yml", "properties"])
def test_another_parser_finds_every_key_in_order_and_peoples_texts_unchanged(project, suffix):
    for seed in range(25):
        rng, folder = random.Random(seed), tempfile.mkdtemp(dir=".")
        source, output = f"{folder}/en.{suffix}", f"{folder}/ko.{suffix}"
        own = _partly(rng, english := _tree(rng))
        project[source] = _dump(rng, suffix, english, "en")
        project[output] = _dump(rng, suffix, own, "ko").replace("\n", rng.choice(["\n", "\r\n"]))
        assert project.run(source, output, "--update").status == 0, seed
        found = _load(suffix, project[output])
        assert list(found) == list(_leaves(english)), seed
        assert _leaves(own).items() <= found.items(), seed
        for key in found.keys() - _leaves(own).keys():
            assert "사람" in found[key] or found[key].replace("초안 ", "") == _leaves(english)[key], seed
        shutil.rmtree(folder)
