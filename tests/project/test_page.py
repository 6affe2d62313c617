import random

import pytest

FILES = ("en/guide.md", "ko/guide.md")
ENGLISH = """\
# Install

Run `setup` with Python 3.9. It takes a minute.

```sh
# fetch it
pip install tool
```

- Open the file.
- Close it.
"""
KOREAN = """\
# 설치

Python 3.9에서 `setup`을 실행하세요. 일 분쯤 걸립니다.

```sh
# 가져오기
pip install tool
```

- 파일을 엽니다.
- 닫습니다.
"""


@pytest.fixture
def released(project):
    project[FILES[0]], project[FILES[1]] = ENGLISH, KOREAN
    project.update(*FILES)
    assert project[FILES[1]] == KOREAN
    return project


def test_a_missing_page_is_drafted_and_not_learned_until_it_is_edited(released):
    learned = released.pairs()
    released["en/more/new.md"] = "# Remove\n\nDelete the folder.\n\nThat is all.\n"
    assert "ko/more/new.md: missing" in released.check("en", "ko").out
    released.update("en", "ko")
    assert released["ko/more/new.md"] == "# 초안 Remove\n\n초안 Delete the folder.\n\n초안 That is all.\n"
    assert released.pairs() == learned
    released.edit("ko/more/new.md", "초안 Delete the folder.", "폴더를 지우세요.")
    assert released.pairs() == [*learned, ("Delete the folder.", "폴더를 지우세요.")]


@pytest.mark.parametrize(
    ("old", "new", "own", "revised"),
    [
        ("`setup`", "`init_db`", "`setup`을", "`init_db`를"),
        ("It takes a minute.", "It takes a minute. Wait.", "걸립니다.", "걸립니다. 초안 Wait."),
        ("- Close it.", "- Save it.\n- Close it.", "- 닫습니다.", "- 초안 Save it.\n- 닫습니다."),
        ("# Install\n", "Hello.\n\n# Install\n", "# 설치\n", "초안 Hello.\n\n# 설치\n"),
        ("- Close it.\n", "- Close it.\n\n## End\n", "- 닫습니다.\n", "- 닫습니다.\n\n## 초안 End\n"),
        ("install tool", "install tool2", "install tool", "install tool2"),
        ("- Open the file.\n", "", "- 파일을 엽니다.\n", ""),
    ],
)
def test_only_what_changed_in_the_source_changes(released, old, new, own, revised):
    released.edit(FILES[0], old, new)
    assert released.check(*FILES).status == 1
    released.update(*FILES)
    assert released[FILES[1]] == KOREAN.replace(own, revised)


def test_the_text_of_a_removed_block_stays_in_the_record(released):
    released.edit(FILES[0], "- Open the file.\n", "")
    released.update(*FILES)
    released.edit(FILES[0], "3.9", "3.12")
    released.update(*FILES)
    assert "파일을 엽니다." in released["ko/.omgim/guide.md.jsonl"]


def test_translated_comments_stay_when_blocks_of_code_join_and_part(project):
    english = "# Go\n\n```sh\n# fetch\nget\n```\n\nThen run `make`.\n\n```sh\n# build\nmake\n```\n"
    korean = "# 시작\n\n```sh\n# 받기\nget\n```\n\n`make`를 실행하세요.\n\n```sh\n# 빌드\n# 오래 걸림\nmake\n```\n"
    project[FILES[0]], project[FILES[1]] = english, korean
    project.update(*FILES)
    project.edit(FILES[0], "Then run `make`.\n\n", "")
    assert "kept in the record" in project.update(*FILES).err
    assert project[FILES[1]] == korean.replace("`make`를 실행하세요.\n\n", "")
    project[FILES[0]] = english.replace("Then run `make`.", "Wait.")
    project.update(*FILES)
    assert project[FILES[1]] == korean.replace("`make`를 실행하세요.", "초안 Wait.")


def test_a_translators_own_note_and_line_ends_stay(released):
    own = KOREAN.replace("# 설치\n", "# 설치\n\n> 옮긴이: 관리자 권한이 필요합니다.\n").replace("\n", "\r\n")
    released[FILES[1]] = own
    released.edit(FILES[0], "- Close it.", "- Close it.\n- Rest.")
    released.update(*FILES)
    assert released[FILES[1]] == own + "- 초안 Rest.\r\n"


def test_a_block_that_a_person_has_added_on_both_sides_is_not_drafted_again(released):
    released.edit(FILES[0], "- Close it.", "- Save it.\n- Close it.")
    released.edit(FILES[1], "- 닫습니다.", "- 저장합니다.\n- 닫습니다.")
    released.update(*FILES)
    assert released[FILES[1]] == KOREAN.replace("- 닫습니다.", "- 저장합니다.\n- 닫습니다.")


def test_a_page_that_lags_gets_drafts_for_what_it_lacks(project):
    project[FILES[0]], project[FILES[1]] = ENGLISH + "\n## More\n\nRead on.\n", KOREAN
    project.update(*FILES)
    assert project[FILES[1]] == KOREAN + "\n## 초안 More\n\n초안 Read on.\n"


def test_where_a_page_lags_in_its_layout_it_stays_and_waits_for_review(project):
    project[FILES[0]] = ENGLISH.replace("```sh", "/// tip\n\nUse a new folder.\n\n```sh").replace(
        "```\n\n", "```\n\n///\n\n"
    )
    project[FILES[1]] = KOREAN
    assert "wait for review" in project.update(*FILES).err
    assert (project[FILES[1]], project.check(*FILES).status) == (KOREAN, 1)


@pytest.mark.parametrize(
    ("suffix", "page"),
    [
        ("txt", "First line.\n\nPort 80 is open.\n"),
        ("html", "<h1>First line.</h1>\n<p>Port 80 is open.</p>\n"),
        ("mdx", "import A from 'a';\n\nFirst line.\n\n<A>\nPort 80 is open.\n</A>\n"),
        ("vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nFirst line.\n\n00:03.000 --> 00:04.000\nPort 80 is open.\n"),
        ("srt", "1\n0:0:1,0 --> 0:0:2,0\nFirst line.\n\n2\n0:0:3,0 --> 0:0:4,0\nPort 80 is open.\n"),
    ],
)
def test_every_kind_of_page_is_revised(project, suffix, page):
    files = f"en.{suffix}", f"ko.{suffix}"
    project[files[0]] = page
    project.update(*files)
    project.edit(files[1], "초안 Port 80 is open.", "포트 80이 열려 있습니다.")
    project.update(*files)
    project.edit(files[0], "80", "82")
    project.update(*files)
    expected = page.replace("First", "초안 First").replace("Port 80 is open.", "포트 82가 열려 있습니다.")
    assert project[files[1]] == expected


def test_after_any_edits_a_page_of_drafts_is_what_a_fresh_translation_would_be(project):
    shapes = ["Words {}.", "## Title {}", "- Item {}", "```\ncode {}\n```", "> Quote {}\n> goes on."]
    for seed in range(12):
        rng, files = random.Random(seed), (f"en/{seed}.md", f"ko/{seed}.md")
        blocks = [rng.choice(shapes).format(number) for number in range(5)]
        for release in range(1, 4):
            project[files[0]] = "\n\n".join(blocks) + "\n"
            assert project.run(*files, "--update").status == 0
            assert project.run(files[0], "fresh.md", "--overwrite").status == 0
            assert project[files[1]] == project["fresh.md"], seed
            for number in range(2):
                at = rng.randrange(len(blocks) + 1)
                blocks[at : at + rng.randint(0, 1)] = [rng.choice(shapes).format(f"{release}{number}")][
                    : rng.randint(0, 2)
                ]
