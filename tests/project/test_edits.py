"""Ordinary edits, after each of which omgim must still know who wrote what, and for which source."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

FILES = ("en.json", "ko.json")
PAGES = ("en/a.md", "ko/a.md")
XLIFF = '<xliff version="1.2"><file source-language="en" target-language="{}"><body>\n{}\n</body></file></xliff>'
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and permissions")


def statuses(project, *files):
    return {
        (found := json.loads(line))["name"]: found["status"]
        for line in project.check(*files, "--json").out.splitlines()
    }


@pytest.mark.parametrize(("files", "text"), [(FILES, '{"a": "Open the file"}'), (PAGES, "Open the file\n")])
def test_a_plain_translation_is_all_drafts(project, files, text):
    project[files[0]] = text
    assert project.run(*files).status == 0
    assert list(statuses(project, *files).values()) == ["draft"]


def test_a_draft_is_no_source_when_the_project_is_learned_backwards(project):
    project["en.json"], project["ko.json"] = {"a": "Open", "b": "Close"}, {"a": "열기"}
    project.update(*FILES)
    project.source_lang, project.target_lang = "ko", "en"
    assert project.pairs() == [("열기", "Open")]


@pytest.mark.parametrize(("suffix", "stem"), [(".txt", "a"), ("", "a"), ("", "renamed")])
def test_drafts_of_plain_lines_are_not_learned_as_aligned_files(project, suffix, stem):
    project[f"a.en{suffix}"] = "Open the file\nClose it\n- Go home\n"
    assert project.run(f"a.en{suffix}", f"a.ko{suffix}").status == 0
    project.edit(f"a.ko{suffix}", "초안 Close it", "닫기")
    for language in ("en", "ko"):
        Path(f"a.{language}{suffix}").rename(f"{stem}.{language}{suffix}")
    assert project.pairs(stem) == [("Close it", "닫기")]
    project.source_lang, project.target_lang = "ko", "en"
    assert project.pairs(stem) == [("닫기", "Close it")]


def test_a_test_set_keeps_the_lines_that_a_draft_got_right(project):
    project["test.en"], project["test.ko"], project.says = "Open the file\n", "파일 열기\n", lambda text: "파일 열기"
    assert project.run("test.en", "drafts.ko").status == 0
    Path("drafts.ko").unlink()
    assert project.pairs("test") == [("Open the file", "파일 열기")]


def test_a_draft_stays_one_when_its_quotes_and_ellipses_are_made_typographic(project):
    project["en.json"] = {"a": "Say 'hi'..."}
    project.update(*FILES)
    project.edit("ko.json", "'hi'...", "‘hi’…")
    assert statuses(project, *FILES) == {"a": "draft"}


def test_a_draft_stays_one_when_it_moves_to_another_file_on_both_sides(project):
    project["en/a.json"], project["en/b.json"] = {"a": "Open it", "b": "Close it"}, {"c": "Save it"}
    project.update("en", "ko")
    for side in ("en", "ko"):
        first = project.json(f"{side}/a.json")
        project[f"{side}/b.json"], project[f"{side}/a.json"] = (
            project.json(f"{side}/b.json") | {"b": first.pop("b")},
            first,
        )
    assert statuses(project, "en", "ko") == dict.fromkeys("abc", "draft")


@posix
def test_an_update_through_a_link_keeps_the_real_files_record(project):
    project["app/en.json"], project["app/ko.json"], project[".git/HEAD"] = (
        {"a": "Open", "b": "Close"},
        {"a": "열기"},
        "",
    )
    Path("current.json").symlink_to("app/ko.json")
    project.update("app/en.json", "current.json")
    assert Path("current.json").is_symlink() and project.pairs("app") == [("Open", "열기")]


def test_a_record_follows_when_the_project_file_comes_later(project):
    project[".git/HEAD"], project["web/en.json"] = "", {"a": "Open"}
    project.update("web/en.json", "web/ko.json")
    project["web/omgim.yaml"] = ""
    project.update("web/en.json", "web/ko.json")
    assert [name for name in project.files() if name.endswith(".jsonl")] == ["web/.omgim/ko.json.jsonl"]
    assert statuses(project, "web/en.json", "web/ko.json") == {"a": "draft"}


@pytest.mark.parametrize("files", [FILES, PAGES])
def test_where_both_sides_changed_nothing_is_replaced_or_trusted_until_it_is_edited(project, files):
    frame = '{{"a": "{}", "b": "{}"}}' if files == FILES else "{}\n\n{}\n"
    project[files[0]], project[files[1]] = frame.format("Open it.", "Save it."), frame.format("여세요.", "저장하세요.")
    project.update(*files)
    project.edit(files[0], "Save it.", "Delete it.")
    project.edit(files[1], "저장하세요.", "보관하세요.")
    project.update(*files)
    assert "보관하세요." in project[files[1]] and project.check(*files).status == 1
    assert project.pairs() == [("Open it.", "여세요.")]
    project.edit(files[1], "보관하세요.", "지우세요.")
    assert project.check(*files).status == 0 and ("Delete it.", "지우세요.") in project.pairs()


def test_an_item_that_was_corrected_while_its_list_shifted_goes_along_for_review(project):
    project["en.json"], project["ko.json"] = {"a": ["Day", "Week"]}, {"a": ["하루", "일주일"]}
    project.update(*FILES)
    project["en.json"], project["ko.json"] = {"a": ["Hour", "Day", "Week"]}, {"a": ["날", "일주일"]}
    project.update(*FILES)
    assert project.json("ko.json") == {"a": ["초안 Hour", "날", "일주일"]}
    assert statuses(project, *FILES) == {"a.0": "draft", "a.1": "flagged"}


def test_a_note_that_stands_where_a_new_paragraph_came_is_not_its_translation(project):
    project[PAGES[0]], project[PAGES[1]] = "# Start\n\nOpen it.\n", "# 시작\n\n여세요.\n"
    project.update(*PAGES)
    project[PAGES[0]] += "\nThen close the window.\n"
    project[PAGES[1]] += "\n옮긴이: 천천히 하세요.\n"
    project.update(*PAGES)
    assert project.check(*PAGES).status == 1 and len(project.pairs()) == 2
    project.edit(PAGES[1], "옮긴이", "그런 다음 창을 닫으세요.\n\n옮긴이")
    project.update(*PAGES)
    assert project[PAGES[1]].endswith("닫으세요.\n\n옮긴이: 천천히 하세요.\n")
    assert not any("옮긴이" in text for _, text in project.pairs())


def test_a_translator_may_merge_leave_out_and_reorder_paragraphs(project):
    english = ["Open the small door.", "Walk through the long hall.", "- Apples", "- Pears", "Only in Canada."]
    project[PAGES[0]] = "\n\n".join(english) + "\n"
    project[PAGES[1]] = "작은 문을 여세요.\n\n긴 복도를 지나가세요.\n\n- 사과\n\n- 배\n\n캐나다에만 해당합니다.\n"
    project.update(*PAGES)
    project[PAGES[1]] = own = "작은 문을 열고 긴 복도를 지나 걸어가세요.\n\n- 배\n\n- 사과\n\n<!-- 해당 없음 -->\n"
    project.update(*PAGES)
    assert project[PAGES[1]] == own and project.check(*PAGES).status == 0
    Path(PAGES[1]).unlink()
    project.update(*PAGES)
    assert "복도를 지나가세요" in project[PAGES[1]]


def test_a_new_frame_around_the_same_words_leaves_them_a_persons(project):
    project[PAGES[0]], project[PAGES[1]] = "## Start\n\nOpen it.\n", "## 시작\n\n여세요.\n"
    project.update(*PAGES)
    project[PAGES[0]] = "### Start { #start }\n\n> Open it.\n"
    project.update(*PAGES)
    assert project[PAGES[1]] == "### 시작 { #start }\n\n> 여세요.\n" and len(project.pairs()) == 2


def test_a_formatter_on_either_side_changes_no_state(project):
    project[PAGES[0]] = "Title\n=====\n\n* Open *the* file\n  now.\n\n| A key | B |\n|--|--|\n| One | Two |\n"
    project.update(*PAGES)
    for name in PAGES[::-1]:
        text = (
            project[name]
            .replace("* ", "- ", 1)
            .replace("*the*", "_the_")
            .replace("\n  now", " now")
            .replace(" |", "   |")
        )
        project[name] = "# " + text.replace("\n=====", "").replace("|--|--|", "| -- | -- |")
        assert (
            set(statuses(project, *PAGES).values()) <= {"draft", "stale"}
            and project.run(*PAGES, "--update").status == 0
        )
        assert project.asked == [] and set(statuses(project, *PAGES).values()) == {"draft"}


def test_an_xliff_unit_keeps_all_but_its_source_and_target(project):
    unit = '<trans-unit id="a"{}><source>Port {}</source><target>{}</target>{}</trans-unit>'.format
    own = "<note>Ask Mina.</note><alt-trans><target>항구</target></alt-trans>"
    project["en.xlf"] = XLIFF.format("en", unit("", 82, "Port 82", ""))
    project["ko.xlf"] = XLIFF.format("ko", unit(' maxwidth="9"', 80, "포트 80", own))
    project.update("en.xlf", "ko.xlf")
    assert all(part in project["ko.xlf"] for part in (' maxwidth="9"', own, ">포트 82</target>", "<source>Port 82<"))
    project.update("en.xlf", "ko-KR.xlf")
    assert 'target-language="ko"' in project["ko-KR.xlf"] and ">초안 Port 82</target>" in project["ko-KR.xlf"]


def test_an_xliff_source_that_is_edited_in_place_is_stale(project):
    project["ko.xlf"] = XLIFF.format(
        "ko", '<trans-unit id="a"><source>Port 80</source><target state="final">포트 80</target></trans-unit>'
    )
    project.update("ko.xlf", "ko.xlf")
    project.edit("ko.xlf", "Port 80", "Port 82")
    assert statuses(project, "ko.xlf", "ko.xlf") == {"a": "stale"}
    assert project.pairs("ko.xlf") == [("Port 80", "포트 80")]


def test_a_revised_anchor_leaves_its_aliases_as_they_were(project):
    project["en.yml"] = "en:\n  a: Wait 5 days\n  b: Wait 5 days\n  c:\n    d: Port 80\n  e:\n    d: Port 80\n"
    project["ko.yml"] = "ko:\n  a: &wait 5일 대기\n  b: *wait\n  c: &ports\n    d: 포트 80\n  e: *ports\n"
    project.update("en.yml", "ko.yml")
    project["en.yml"] = project["en.yml"].replace("5", "7", 1).replace("80", "82", 1)
    project.update("en.yml", "ko.yml")
    assert yaml.safe_load(project["ko.yml"])["ko"] == {
        "a": "7일 대기",
        "b": "5일 대기",
        "c": {"d": "포트 82"},
        "e": {"d": "포트 80"},
    }


def test_an_approval_during_an_update_holds(project):
    project["en.json"] = {"a": "Open"}
    project.update(*FILES)
    project["en.json"] = {"a": "Open", "b": "Close"}

    def says(text):
        project.approve(*FILES, "Open", "초안 Open")
        return "닫기"

    project.says = says
    assert project.run(*FILES, "--update").status == 0
    assert statuses(project, *FILES) == {"b": "draft"}


def test_a_killed_jobs_answers_do_not_outlive_a_change_of_the_glossary(project, monkeypatch):
    monkeypatch.setattr("omgim.drafting.drafter.TEXTS_PER_CALL", 1)
    project["en.json"], project["terms.tsv"], says = {"a": "Open", "b": "Close"}, "Open\t열기\n", project.says
    project.says = lambda text: {"Open": "열기"}[text] if text == "Open" else (_ for _ in ()).throw(KeyboardInterrupt)
    assert project.run(*FILES, "--update", "--glossary", "terms.tsv").status != 0
    project["terms.tsv"], project.says = "Open\t펼치기\n", says
    project.update(*FILES, "--glossary", "terms.tsv")
    assert project.asked == ["Open", "Close"]


def commit():
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "work"]):
        subprocess.run(["git", *command], check=True)


def test_git_tells_which_sources_changed_after_their_translations(project):
    project["en.json"], project["ko.json"] = (
        {"a": "Save", "b": "Open", "c": "Cut"},
        {"a": "저장", "b": "열기", "c": "자르기"},
    )
    project["en/a.md"], project["ko/a.md"] = "# Start\n\nSave it.\n", "# 시작\n\n저장하세요.\n"
    commit()
    project["en.json"], project["en/a.md"] = {"a": "Delete", "b": "Close", "c": "Cut"}, "# Start\n\nDelete it.\n"
    commit()
    project["ko.json"] = json.dumps({"c": "잘라내기", "b": "닫기", "a": "저장"}, ensure_ascii=False)
    commit()
    assert (statuses(project, *FILES), statuses(project, *PAGES)) == ({"a": "stale"}, {"Delete it.": "stale"})
    assert ("Save", "저장") in project.pairs()
    project.update(*FILES)
    assert project.json("ko.json") == {"c": "잘라내기", "b": "닫기", "a": "초안 Delete"}


def test_git_tells_that_also_from_before_the_files_were_moved(project):
    project["a/en.json"], project["a/ko.json"] = {"a": "Allow", "b": "Open"}, {"a": "허용", "b": "열기"}
    commit()
    project.edit("a/en.json", "Allow", "Deny")
    for old, new in (("a", "b"), ("b/ko.json", "b/ko-KR.json"), ("b", "c")):
        commit()
        Path(old).rename(new)
    commit()
    assert statuses(project, "c/en.json", "c/ko-KR.json") == {"a": "stale"}


def test_a_gap_that_cannot_be_filled_is_named_until_the_page_has_the_text(project):
    project[PAGES[0]] = "# Start\n\nRun `a` first.\n\n<Tip>\n\nMind the `b` flag.\n\n</Tip>\n\nThen run `c`.\n"
    project[PAGES[1]] = "# 시작\n\n먼저 `a`를 실행하세요.\n\n그런 다음 `c`를 실행하세요.\n"
    for _ in range(2):
        assert "lacks the source's text that begins “Mind the `b` flag.”" in project.check(*PAGES).out
        project.update(*PAGES)
    project.edit(PAGES[1], "그런", "<Tip>\n\n`b` 플래그에 주의하세요.\n\n</Tip>\n\n그런")
    assert statuses(project, *PAGES) == {}


def test_front_matter_keeps_a_translators_lines_or_waits_for_review(project):
    project[PAGES[0]] = "---\ntitle: Start here\nweight: 1\n---\n\nSave it.\n"
    project[PAGES[1]] = "---\ntitle: 여기서 시작\nweight: 1\nlang: ko\n---\n\n저장하세요.\n"
    project.update(*PAGES)
    project.edit(PAGES[0], "weight: 1", "weight: 2")
    project.update(*PAGES)
    assert project[PAGES[1]].startswith("---\ntitle: 여기서 시작\nweight: 2\nlang: ko\n---\n")
    assert statuses(project, *PAGES) == {}
    project.edit(PAGES[0], "Start here", "Stop now")
    project.update(*PAGES)
    assert project[PAGES[1]].startswith("---\ntitle: Stop now\nweight: 2\nlang: ko\n---\n")
    assert list(statuses(project, *PAGES).values()) == ["flagged"]
    (card,) = project.review(*PAGES).find()
    assert "여기서 시작" in card.unit.previous.targets[0]
    project.edit(PAGES[0], "weight: 2", "weight: 3")
    project.update(*PAGES)
    assert list(statuses(project, *PAGES).values()) == ["flagged"]
    project.approve(*PAGES, project[PAGES[0]].split("\n\n")[0], "---\ntitle: 이제 멈춤\nweight: 3\nlang: ko\n---")
    assert (statuses(project, *PAGES), project.pairs()) == ({}, [("Save it.", "저장하세요.")])


@pytest.mark.parametrize("side", PAGES)
def test_a_page_with_an_unresolved_merge_conflict_is_refused(project, side):
    project[PAGES[0]], project[PAGES[1]] = "Save it.\n", "저장하세요.\n"
    example = "\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n```\n"
    for name in PAGES:
        project[name] += example
    project.update(*PAGES)
    project[side] = "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> topic\n" + example
    result = project.run(*PAGES, "--update")
    assert (result.status, f"{Path(side)}, line 1: " in result.err, "merge conflict" in result.err) == (2, True, True)


@pytest.mark.parametrize(
    ("source", "text", "is_trusted"),
    [
        ("Keep for 60 days", "30일 동안 보관", False),
        ("Keep forever", "30일 동안 보관", False),
        ("Saved in {folder}", "저장됨", False),
        ("Two or 1,000 files", "파일 2개 또는 1000개", True),
        ("%s of %d", "%2$d 중 %1$s", True),
    ],
)
def test_without_git_numbers_and_placeholders_must_agree(project, source, text, is_trusted):
    project["en.json"], project["ko.json"] = {"a": source, "b": "Open"}, {"a": text, "b": "열기"}
    project.update(*FILES)
    assert project.json("ko.json")["a"] == text
    assert (project.check(*FILES).status == 0, (source, text) in project.pairs()) == (is_trusted, is_trusted)


@pytest.mark.parametrize("flags", [["--update"], ["--overwrite"]])
@pytest.mark.parametrize(
    ("language", "source", "output", "beside"),
    [
        ("zh-CN", "en.json", "zh_TW.json", None),
        ("zh-CN", "values/strings.xml", "values-zh-rTW/strings.xml", None),
        ("zh-CN", "en/deep/er/a.md", "zh-Hant/deep/er/a.md", None),
        ("pt-BR", "en.json", "pt-PT.json", None),
        ("pt-BR", "en.json", "pt.json", "pt-BR.json"),
        ("ko", "en.json", "en_GB.json", None),
    ],
)
def test_another_variants_file_is_refused(project, language, source, output, beside, flags):
    texts = {".json": '{"a": "Open"}', ".xml": '<resources><string name="a">Open</string></resources>', ".md": "Open\n"}
    project.target_lang, project[source], project[beside or "notes"] = language, texts[Path(source).suffix], "{}"
    assert project.run(source, output, *flags).status == 2 and not Path(output).exists()


def test_in_a_folder_a_model_picks_its_own_variants_file(project):
    project.target_lang, project["en/app.en.json"], project["zh/app.zh_TW.json"] = "zh-CN", {"a": "Open"}, "{}"
    project.update("en", "zh")
    assert (project["zh/app.zh_TW.json"], project.json("zh/app.zh-CN.json")) == ("{}", {"a": "초안 Open"})


@pytest.mark.parametrize("flags", [["--update"], ["--overwrite"]])
def test_a_read_only_translation_is_not_replaced(project, flags):
    project["en.json"], project["ko.json"] = {"a": "Open"}, "{}"
    Path("ko.json").chmod(0o444)
    result = project.run(*FILES, *flags)
    assert (result.status, "read-only" in result.err, project["ko.json"]) == (2, True, "{}")


@posix
@pytest.mark.parametrize("private", ["ko/a.md", "ko", "en/a.md"])
def test_a_record_is_no_more_readable_than_its_texts(project, private):
    project[PAGES[0]], project[PAGES[1]] = "Open it.\n", "여세요.\n"
    project.update("en", "ko")
    Path(private).chmod(0o700)
    project.update("en", "ko")
    assert not stat.S_IMODE(Path(".omgim/ko/a.md.jsonl").stat().st_mode) & 0o077


def test_a_message_file_past_the_limit_is_refused_unread(project):
    project["en.json"] = "{"
    os.truncate("en.json", 60 * 2**20)
    assert "larger than 10 MB" in project.check(*FILES).err


def test_a_draft_is_approved_by_taking_its_mark_out_of_the_record(project):
    project["en.json"] = {"a": "Open"}
    project.update(*FILES)
    project.edit(".omgim/ko.json.jsonl", '"draft": true, ', "")
    assert project.pairs() == [("Open", "초안 Open")]


def test_an_emptied_text_gets_a_fresh_draft_and_a_deleted_one_comes_back_for_review(project):
    project["en.json"], project["ko.json"] = {"a": "Open", "b": "Close"}, {"a": "열기", "b": "닫기"}
    project.update(*FILES)
    project["ko.json"] = {"a": ""}
    project.update(*FILES)
    assert project.json("ko.json") == {"a": "초안 Open", "b": "닫기"}
    assert statuses(project, *FILES) == {"a": "draft", "b": "draft"}


def test_a_later_record_is_refused(project):
    project["en.json"], project[".omgim/ko.json.jsonl"] = {"a": "Open"}, '{"format_version": 3}\n'
    assert "Upgrade omgim" in project.run(*FILES, "--update").err


def test_a_french_singular_that_a_person_gives_the_number_stays_theirs(project):
    project.target_lang = "fr"
    project["en.json"] = {"file_one": "A file", "file_other": "{{count}} files"}
    french = {"file_one": "Un fichier", "file_many": "{{count}} de fichiers", "file_other": "{{count}} fichiers"}
    project["fr.json"] = french
    project.update("en.json", "fr.json")
    project.edit("fr.json", "Un fichier", "{{count}} fichier")
    assert project.check("en.json", "fr.json").status == 0
    project.update("en.json", "fr.json")
    assert project.json("fr.json") == french | {"file_one": "{{count}} fichier"}
