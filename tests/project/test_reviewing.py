"""Approving drafts: the file's own mark goes, training learns the text, and an undo restores every byte."""

from pathlib import Path

import pytest

from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.project.files import Files
from omgim.project.review import Review
from omgim.project.saving import ChangedOnDiskError

XLIFF_1 = """<xliff version="1.2"><file source-language="en" target-language="ko"><body>
  <trans-unit id="a">
    <source>Save the note</source>
  </trans-unit>
  <trans-unit id="b"><source>Open <g id="1">é file</g></source></trans-unit>
</body></file></xliff>"""
XLIFF_2 = """<xliff version="2.0" srcLang="en"><file id="f">
  <unit id="b"><segment><source>Open é file</source></segment></unit>
  <unit id="a">
    <segment><source>Save the note</source></segment>
  </unit>
</file></xliff>"""
PROJECTS = {
    ("en.json", "ko.json"): '{"a": "Open é file", "b": {"c": "Save the note"}}',
    ("en.yml", "ko.yml"): "en:\r\n  a: Open é file\r\n  b: Save the note\r\n",
    ("m.properties", "m_ko.properties"): "a=Open the file\nb=Save the note\n",
    ("values/strings.xml", "values-ko/strings.xml"): '<resources><string name="a">Open é file</string>'
    '<string name="b">Save the note</string></resources>',
    ("en.lproj/L.strings", "ko.lproj/L.strings"): '"a" = "Open é file";\n"b" = "Save the note";\n',
    ("L.xcstrings", "L.xcstrings"): '{"sourceLanguage": "en", "strings": {"Open é file": {}, "Save the note": {}}}',
    ("ko.po", "ko.po"): '# Mine\n#, c-format\nmsgid "Save the note"\nmsgstr ""\n\nmsgid "Open é file"\nmsgstr ""\n',
    ("one.xlf", "one.xlf"): XLIFF_1,
    ("two.xlf", "two.xlf"): XLIFF_2,
    ("en/a.md", "ko/a.md"): "# Open é file\n\n```\ncode\n```\n\nSave the note\n",
}
CORRECTION = """"메모"를 'A: B'에 저장"""


def review(source, output):
    opened = Review([Files(Path(source), Path(output), ReadOptions("en", "ko"))], ("en", "ko"), Path())
    assert opened.refresh() == []
    return opened


def approve(opened, card, *texts):
    return opened.approve(card.key, card.version, texts)


@pytest.mark.parametrize(("source", "output"), PROJECTS)
def test_an_approval_is_learned_and_can_be_undone(project, source, output):
    project[source], project.rates = PROJECTS[source, output], lambda text: 0.3 if "Save" in text else 0.9
    project.update(source, output)
    drafted, opened = project.files(), review(source, output)
    first, second = opened.find()
    assert (first.unit.sources, first.unit.targets) == (("Save the note",), ("초안 Save the note",))
    assert (first.unit.quality, second.unit.quality) == (0.3, 0.9)

    assert ("Save the note", CORRECTION) in approve(opened, first, CORRECTION).pairs
    assert project.pairs() == [("Save the note", CORRECTION)]
    assert [card.key for card in review(source, output).find()] == [second.key]
    approve(opened, second, *second.unit.targets)
    approved = project.files()
    assert review(source, output).find() == opened.find() == [] and len(project.pairs()) == 2
    assert not any(mark in project[output] for mark in ("omgim", "fuzzy", "needs"))
    project.update(source, output)
    assert project.files() == approved

    for id in list(opened.approved):
        opened.undo(id)
    assert project.files() == drafted
    assert [card.version for card in opened.find()] == [first.version, second.version]


@pytest.mark.parametrize("text", ["60일 동안 보관", "30일 동안 보관"])
@pytest.mark.parametrize(("source", "output"), [("en.json", "ko.json"), ("en.md", "ko.md")])
def test_a_stale_text_is_mended_in_place(project, source, output, text):
    form = '{{"a": "{}"}}' if "json" in source else "# {}\n"
    project[source], project[output] = form.format("Keep for 30 days"), form.format("30일 동안 보관")
    project.update(source, output)
    project.edit(source, "30", "60")
    opened = review(source, output)
    (card,) = opened.find(flag="stale")
    approved = approve(opened, card, text)
    assert project.check(source, output).status == 0 and project.pairs() == [("Keep for 60 days", text)]
    opened.undo(approved.id)
    assert [card.version for card in review(source, output).find()] == [card.version]
    assert project.pairs() == [("Keep for 30 days", "30일 동안 보관")]


@pytest.mark.parametrize(
    ("source", "output"), [paths for paths in PROJECTS if paths[0] not in ("ko.po", "L.xcstrings")]
)
def test_every_format_takes_a_mended_text_and_gives_it_back(project, source, output):
    """But for those whose source is the key, and so never changes."""
    project[source] = PROJECTS[source, output]
    project.update(source, output)
    opened = review(source, output)
    approve(opened, opened.find("save")[0], "메모 저장")
    project.edit(source, "Save the note", "Save the note now")
    opened.refresh()
    (card,), before = opened.find(flag="stale"), project[output]
    approved = approve(opened, card, "지금 메모 저장")
    assert project.pairs() == [("Save the note now", "지금 메모 저장")] and not review(source, output).find("save")
    opened.undo(approved.id)
    assert project[output] == before and review(source, output).find("save")[0].version == card.version


def test_a_message_that_has_become_a_plural_is_mended_with_all_its_forms(project):
    project.target_lang, head = (
        "de",
        'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n != 1;\\n"\n\nmsgid "A note"\n',
    )
    project["m.pot"] = head + 'msgid_plural "Notes"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    project["de.po"] = head + 'msgstr "Eine Notiz"\n'
    opened = Review([Files(Path("m.pot"), Path("de.po"), ReadOptions("en", "de"))], ("en", "de"), Path())
    opened.refresh()
    approve(opened, *opened.find(flag="stale"), "Eine Notiz", "Notizen")
    assert project["de.po"] == head + 'msgid_plural "Notes"\nmsgstr[0] "Eine Notiz"\nmsgstr[1] "Notizen"\n'


def test_a_broken_text_is_mended_in_place(project):
    project["en.json"], project["ko.json"] = {"a": "Hello, {name}"}, {"a": "안녕, {name}"}
    project.update("en.json", "ko.json")
    project.edit("ko.json", "{name}", "{이름}")
    opened = review("en.json", "ko.json")
    (card,) = opened.find(flag="broken")
    with pytest.raises(InputError, match=r"lacks \{name\}"):
        approve(opened, card, *card.unit.targets)
    approved = approve(opened, card, "{name}님, 안녕")
    assert project.check("en.json", "ko.json").status == 0
    opened.undo(approved.id)
    assert [card.version for card in review("en.json", "ko.json").find()] == [card.version]


def test_a_revised_entry_shows_what_it_was(project):
    project["en.json"], project["ko.json"] = {"a": "Keep for 30 days"}, {"a": "30일 동안 보관"}
    project.update("en.json", "ko.json")
    project.edit("en.json", "30", "60")
    project.update("en.json", "ko.json")
    (card,) = review("en.json", "ko.json").find(flag="revised", search="60일 KEEP")
    assert card.unit.previous[1:3] == (("Keep for 30 days",), ("30일 동안 보관",))


def test_a_revised_catalog_entry_keeps_only_the_translators_comments(project):
    ids = 'msgid "One day"\nmsgid_plural "Keep for %d days"\n'
    previous = '#| msgid "One day"\n#| msgid_plural "%d days"\n'
    project["ko.po"] = f'# Mine\n#, fuzzy, c-format\n{previous}{ids}msgstr[0] "%d일"\n'
    project.update("ko.po", "ko.po")
    opened = review("ko.po", "ko.po")
    (card,) = opened.find()
    assert card.unit.previous[1:3] == (("%d days",), ("%d일",))
    approve(opened, card, "%d일 보관\n")
    assert project["ko.po"] == f'# Mine\n#, c-format\n{ids}msgstr[0] "%d일 보관"\n'


@pytest.mark.parametrize(
    ("changed", "old"), [("en.json", "Save the"), ("ko.json", "초안 Save"), (".omgim/ko.json.jsonl", '"draft": true, ')]
)
def test_a_text_that_changed_on_disk_is_not_overwritten(project, changed, old):
    project["en.json"] = {"a": "Save the note"}
    project.update("en.json", "ko.json")
    opened = review("en.json", "ko.json")
    (card,) = opened.find()
    project.edit(changed, old, "")
    before = project.files()
    with pytest.raises(ChangedOnDiskError, match="has changed"):
        approve(opened, card, "저장")
    assert project.files() == before and not opened.approved


def test_an_approval_may_arrive_twice_and_is_not_undone_over_a_later_edit(project):
    project["en.json"] = {"a": "Save the note"}
    project.update("en.json", "ko.json")
    opened = review("en.json", "ko.json")
    (card,) = opened.find()
    approved = approve(opened, card, "저장")
    assert approve(opened, card, "저장") is None and list(opened.approved) == [approved.id]
    project.edit("ko.json", "저장", "보관")
    with pytest.raises(ChangedOnDiskError):
        opened.undo(approved.id)
    assert project.json("ko.json") == {"a": "보관"}


def test_a_change_to_another_text_stays_through_an_approval_and_its_undo(project):
    project["en.json"] = {"a": "Save the note", "b": "Open it"}
    project.update("en.json", "ko.json")
    opened = review("en.json", "ko.json")
    project.edit("ko.json", "초안 Open it", "열기")
    approved = approve(opened, opened.find()[0], "저장")
    project.edit("ko.json", "열기", "열어 보기")
    opened.undo(approved.id)
    assert project.json("ko.json") == {"a": "초안 Save the note", "b": "열어 보기"}
    assert project.pairs() == [("Open it", "열어 보기")]


def test_a_review_follows_files_that_come_go_or_cannot_be_read(project):
    project["en/a.json"] = {"a": "Save the note"}
    project.update("en", "ko")
    opened = review("en", "ko")
    project["en/b.md"] = "Open it\n"
    project.update("en", "ko")
    assert opened.refresh() == [] and opened.counts()[0] == {"ko/a.json": 1, "ko/b.md": 1}
    project.edit("ko/a.json", "{", "{{")
    assert "a.json" in str(*opened.refresh()) and not opened.find(file="ko/a.json")
    Path("en/a.json").unlink()
    assert opened.refresh() == [] and opened.counts()[0] == {"ko/b.md": 1}


@pytest.mark.parametrize(
    ("source", "output", "text", "reason"),
    [
        ("en/a.md", "ko/a.md", "파일\n열기", "structure"),
        ("en/a.md", "ko/a.md", "파일\n\n열기", "structure"),
        ("one.xlf", "one.xlf", '<g id="1">파일</g> & 열기', "well-formed"),
        ("one.xlf", "one.xlf", '<g id="2">파일</g> 열기', 'lacks <g id="1">'),
    ],
)
def test_a_correction_cannot_break_its_file(project, source, output, text, reason):
    project[source] = PROJECTS[source, output]
    project.update(source, output)
    opened, before = review(source, output), project.files()
    with pytest.raises(InputError, match=reason):
        approve(opened, opened.find("open")[0], text)
    assert project.files() == before
