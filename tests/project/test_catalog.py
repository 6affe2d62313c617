import polib

HEADER = 'msgid ""\nmsgstr ""\n"Language: ko\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
OWN = '\nmsgid "Open the file"\nmsgstr "파일 열기"\n'
STALE = '\n#, fuzzy\n#| msgid "Port 80 is open."\nmsgid "Port 82 is open."\nmsgstr "포트 80이 열려 있습니다."\n'
UNIT = '  <trans-unit id="{}"><source>{}</source>{}</trans-unit>\n'
XLIFF = '<xliff version="1.2"><file source-language="en" target-language="ko"><body>\n{}</body></file></xliff>\n'


def entries(project, name="ko.po"):
    return {entry.msgid: entry for entry in polib.pofile(project[name]) if not entry.obsolete}


def test_a_stale_entry_is_revised_stays_fuzzy_and_keeps_its_old_text(project):
    doubted = '\n#, fuzzy\nmsgid "Quit"\nmsgstr "끝?"\n'
    project["ko.po"] = HEADER + OWN + doubted + STALE
    assert "stale: Port 82 is open." in project.check("ko.po", "ko.po").out
    project.update("ko.po", "ko.po")
    entry = entries(project)["Port 82 is open."]
    assert (entry.msgstr, entry.fuzzy, project.asked) == ("포트 82가 열려 있습니다.", True, [])
    assert "포트 80이 열려 있습니다." in entry.tcomment
    assert project["ko.po"].startswith(HEADER + OWN + doubted)
    assert sorted(project.files()) == [".omgim/ko.po.jsonl", "ko.po"]


def test_an_unreviewed_revision_is_revised_again_from_the_persons_text(project):
    project["ko.po"] = HEADER + STALE
    project.update("ko.po", "ko.po")
    project.edit("ko.po", '\nmsgid "Port 82', '\nmsgid "Port 81')
    project.update("ko.po", "ko.po")
    entry = entries(project)["Port 81 is open."]
    assert (entry.msgstr, entry.tcomment.count("was:")) == ("포트 81이 열려 있습니다.", 1)


def test_a_revision_that_a_person_has_edited_stays(project):
    project["ko.po"] = HEADER + STALE
    project.update("ko.po", "ko.po")
    project.edit("ko.po", "82가 열려 있습니다", "82 열림")
    project.update("ko.po", "ko.po")
    assert entries(project)["Port 82 is open."].msgstr == "포트 82 열림."


def test_a_templates_new_entries_come_in_its_order(project):
    messages = ["First", "Open the file", "Gone and back", "Last"]
    project["pot/app.pot"] = "".join(f'#: a.c:1\nmsgid "{message}"\nmsgstr ""\n\n' for message in messages)
    project["ko/app.po"] = HEADER + OWN + '\n#~ msgid "Gone and back"\n#~ msgstr "돌아옴"\n'
    project.update("pot", "ko")
    found = [(entry.msgid, entry.msgstr, entry.fuzzy) for entry in entries(project, "ko/app.po").values()]
    assert found == list(zip(messages, ["초안 First", "파일 열기", "돌아옴", "초안 Last"], [1, 0, 1, 1], strict=True))


def test_the_other_catalogs_of_a_folder_are_its_memory(project):
    project["po/a.po"], project["po/b.po"] = HEADER + OWN, HEADER + OWN.replace("파일 열기", "")
    project.update("po", "po")
    entry = entries(project, "po/b.po")["Open the file"]
    assert (entry.msgstr, entry.fuzzy, project.asked) == ("파일 열기", True, [])


def test_xliff_gets_new_units_and_revises_changed_ones(project):
    own = UNIT.format("a", "Open", "<target>열기</target>")
    project["ko.xlf"] = XLIFF.format(own + UNIT.format("c", "Port 80 is open.", "<target>포트 80이 열림.</target>"))
    sources = {"a": "Open", "b": "Close", "c": "Port 82 is open."}
    project["en.xlf"] = XLIFF.format("".join(UNIT.format(*unit, "") for unit in sources.items()))
    project.update("en.xlf", "ko.xlf")
    written = project["ko.xlf"]
    places = [written.index(text) for text in (own, "초안 Close", "포트 80이 열림.", "포트 82가 열림.")]
    assert places == sorted(places)
    assert project.pairs("ko.xlf") == [("Open", "열기")]


def test_in_a_folder_other_languages_and_the_template_are_left_alone(project):
    empty = OWN.replace("파일 열기", "")
    project["po/de.po"], project["po/app.pot"] = HEADER.replace("ko", "de") + empty, empty
    before = project.files()
    assert project.check("po", "po").status == 2
    project["po/ko.po"] = HEADER + empty
    project.update("po", "po")
    assert project.files().items() >= before.items()
    assert entries(project, "po/ko.po")["Open the file"].fuzzy
