"""`omgim check`, `update` and `train` beside an omgim.yaml."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from omgim.errors import InputError
from omgim.project.learning import project_settings
from omgim.settings.recipes import load_config
from omgim.storage.run_info import RunInfo
from omgim.units.opening import Opener

YAML = """source_lang: en
files:
  - {source: en.json, target: "{lang}.json"}
  - {source: docs, target: "docs/{lang}"}
ignore: ["keys.*", "**/legal/*.md"]
"""
ENGLISH = {"open": "Open the file", "limit": "Up to {{max}}", "new": "A new note", "keys": {"shift": "Shift"}}


@pytest.fixture
def project(project):
    project["omgim.yaml"], project["runs/ko/config.json"], project["en.json"] = YAML, "{}", ENGLISH
    project["ko.json"] = {"open": "파일 열기", "limit": "최대 {{max}}"}
    project["ja.json"] = {"open": "ファイルを開く", "limit": "最大 {{max}}", "new": "新しいノート"}
    project["docs/a.md"], project["docs/ko/a.md"], project["docs/ja/a.md"] = "Read it.\n", "읽으세요.\n", "読む。\n"
    project["docs/legal/terms.md"] = "No warranty.\n"
    return project


def found(project, *flags):
    lines = map(json.loads, project.omgim("check", "--json", *flags).out.splitlines())
    return sorted((line["lang"], line["name"], line["status"]) for line in lines)


def test_an_update_drafts_where_there_is_a_model_and_keeps_every_record(project):
    before = project["ja.json"]
    assert found(project) == [("ko", "new", "missing")] and project.omgim("check").status == 1
    assert "No model for ja" in project.omgim("update").err
    assert project.asked == ["A new note"] and project["ja.json"] == before
    assert "keys" not in project.json("ko.json") and [path.name for path in Path("docs/ko").iterdir()] == ["a.md"]
    assert found(project) == [("ko", "new", "draft")] and project.omgim("check").status == 0
    project.edit("en.json", "Open the file", "Open a folder")
    assert found(project, "--target_lang", "ja") == [("ja", "open", "stale")]


def test_an_update_reads_each_file_once(project, monkeypatch):
    opened, open_file = [], Opener.open
    monkeypatch.setattr(Opener, "open", lambda self, source, path: opened.append(path) or open_file(self, source, path))
    assert project.omgim("update", "--target_lang", "ko").status == 0
    assert opened == [Path("ko.json"), Path("docs/ko/a.md")]


def test_a_persons_text_stays_theirs_when_an_earlier_entry_reuses_it(project):
    project["omgim.yaml"] = YAML.replace('docs, target: "docs/{lang}"', 'web/en.json, target: "web/{lang}.json"')
    project["web/en.json"], project["web/ko.json"] = {"note": "A new note"}, {"note": "새 노트"}
    project.omgim("update", "--target_lang", "ko")
    assert project.json("ko.json")["new"] == "새 노트"
    assert found(project, "--target_lang", "ko") == [("ko", "new", "draft")]


def test_a_file_that_is_saved_while_the_model_loads_is_read_again(project, monkeypatch):
    def open_translator(arguments, glossary):
        project["ko.json"] = project.json("ko.json") | {"new": "새 노트"}
        return project

    monkeypatch.setattr("omgim.cli.drafting.open_translator", open_translator)
    assert project.omgim("update", "--target_lang", "ko").status == 0
    assert (project.asked, project.json("ko.json")["new"]) == ([], "새 노트")


def test_a_renamed_files_record_may_move_before_a_later_entry_looks_into_it(project):
    project["omgim.yaml"] = YAML.replace("files:", 'files:\n  - {source: help/en, target: "help/{lang}"}')
    project["help/en/a.md"], project["help/ko/a.md"] = "Ask us.\n", "물어보세요.\n"
    project.omgim("update", "--target_lang", "ko")
    for lang in ("en", "ko"):
        Path(f"help/{lang}/a.md").rename(f"help/{lang}/b.md")
    project["en.json"] = ENGLISH | {"more": "One more note"}
    assert project.omgim("update", "--target_lang", "ko").status == 0
    assert project.asked == ["One more note"] and not Path(".omgim/help/ko/a.md.jsonl").exists()


def test_redraft_replaces_only_unreviewed_drafts(project):
    project.omgim("update")
    project.says = lambda text: "더 나은 초안"
    project.omgim("update", "--target_lang", "ko", "--redraft")
    assert project.json("ko.json") == {"open": "파일 열기", "limit": "최대 {{max}}", "new": "더 나은 초안"}


def test_one_model_for_all_drafts_only_the_language_that_it_knows(project):
    project["omgim.yaml"] += "model: runs/ko\n"
    RunInfo("en", "ko", "").save(Path("runs/ko"))
    assert "No model for ja" in project.omgim("update").err


def test_a_damaged_file_does_not_hide_the_other_languages(project):
    project["ja.json"] = '{"open": '
    result = project.omgim("check")
    assert result.status == 2 and "error: ja.json" in result.err and "missing: new" in result.out
    assert project.omgim("update").status == 2 and "new" in project.json("ko.json")


def test_peoples_translations_are_checked(project):
    project["omgim.yaml"] += "glossary: terms.tsv\n"
    project["terms.tsv"] = "en\tko\tja\nfile\t문서\tファイル\nmax\t최댓값\t最大値\n"
    project["ko.json"] = {"open": "파일 열기", "limit": "최대 {{mix}}", "new": "새 메모", "gone": "없음"}
    assert found(project) == [("ko", "gone", "obsolete"), ("ko", "limit", "broken"), ("ko", "open", "inconsistent")]
    assert project.omgim("check").out.splitlines()[-1].split() == ["ko", "4", "75%", "0", "0", "1", "0", "0", "1", "1"]
    assert project.check("en.json", "ko.json", "--fail_on", "broken").status == 1


def test_fail_on_chooses_in_the_file_or_on_the_command_line(project):
    project["omgim.yaml"] += "fail_on: [draft]\n"
    assert project.omgim("check").status == 0
    assert project.omgim("check", "--fail_on", "stale,missing").status == 1
    assert project.check("en.json", "ko.json", "--fail_on", "none").status == 0
    project.omgim("update")
    assert "draft: new" in (result := project.omgim("check")).out and result.status == 1
    assert "Did you mean stale?" in project.omgim("check", "--fail_on", "stael").err


def test_github_annotations_lead_from_the_top_of_the_repository(project, monkeypatch):
    project["ko.json"] = {"open": "파일 열기", "limit": "최대 %s"}
    Path(".git").mkdir()
    monkeypatch.chdir("docs")
    assert project.omgim("check", "--format", "github").out.splitlines()[:2] == [
        "::error file=ko.json,line=3,title=broken (ko)::limit: It lacks {{max}} and has %25s. "
        "Spell that as the source does.",
        "::error file=en.json,line=4,title=missing (ko)::new: It has no translation.",
    ]


def test_a_summary_shows_each_draft_with_its_texts_as_text(project):
    project.omgim("update")
    odd = "Open `a|b` \\| <img src=x> [it](x) @someone"
    project["en.json"], project.says = ENGLISH | {"open": odd}, lambda text: f"열기 {text}"
    project.omgim("update")
    tokens = MarkdownIt("commonmark").enable("table").parse(project.omgim("check", "--format", "markdown").out)
    inline = [child for token in tokens for child in token.children or ()]
    shown = [child.content for child in inline if child.type == "code_inline"]
    at = shown.index(odd)
    assert shown[at - 1 : at + 3] == ["open", odd, "파일 열기", project.json("ko.json")["open"]]
    assert {child.type for child in inline} == {"text", "code_inline"}


def test_a_repeated_output_is_refused(project):
    assert "--output is given twice" in project.run("en.json", "ko.json", "--output", "ja.json", "--update").err


def test_training_learns_the_projects_files_but_not_what_it_ignores(project):
    project["ko.json"] = {"open": "파일 열기", "keys": {"shift": "이동"}}
    project["docs/ko/legal/terms.md"], project["software.ko.jsonl"] = "보증 없음.\n", ""
    project["omgim.yaml"] += 'background: "software.{lang}.jsonl"\n'
    config = load_config(None, project_settings, target_lang="ko")
    assert (Path(config.output_dir), config.background) == (Path("runs/ko"), ["software.ko.jsonl"])
    assert project.pairs(*config.train) == [("Open the file", "파일 열기"), ("Read it.", "읽으세요.")]
    assert load_config(None, project_settings, train=["other.tsv"]).output_dir is None
    assert "one of ja, ko" in project.omgim("train").err


@pytest.mark.parametrize("model", ["../elsewhere", "~/runs/{lang}", ".git/hooks", "."])
def test_training_writes_only_below_the_project_file(project, model):
    project["omgim.yaml"] += f'model: "{model}"\n'
    with pytest.raises(InputError, match="--output_dir"):
        project_settings({"target_lang": "ko"})


def test_many_languages_are_checked_in_processes_with_the_same_result(project):
    langs = "ar bg cs da de el es fi fr he hu it nl pl ru sv".split()  # noqa: SIM905
    for lang in langs:
        project[f"{lang}.json"] = {"open": f"Open {lang}", "limit": "{{mix}}", "new": lang}
    project["sv.json"] = "{"
    command = [sys.executable, "-m", "omgim", "check", "--json", "--target_lang", *langs]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    broken = [line["lang"] for line in map(json.loads, result.stdout.splitlines()) if line["status"] == "broken"]
    assert (result.returncode, broken) == (2, langs[:-1]) and "error: sv.json" in result.stderr


@pytest.mark.parametrize(
    ("source", "text", "status"),
    [
        ("Keep for 60 days", "30일 동안 보관", "flagged"),
        ("Use `list`", "`Sequence`를 쓰세요", "flagged"),
        ("Return a `dict`", "`딕셔너리`를 반환", None),
        ("The 3-dot menu", "점 세 개 메뉴", None),
        ("half a minute", "30초", None),
        ("ISO-8859-1", "CP949", None),
        ("7", "1", None),
        ("{{n, number}} at %.2f", "%.1f에 {{n}}", None),
        ("Hello :name", "안녕:name", None),
        ("See https://en.wikipedia.org/wiki/A", "https://ko.wikipedia.org/wiki/%EB%A7%88 참고", None),
    ],
)
def test_a_persons_text_is_doubted_at_first_sight_only_with_cause(project, source, text, status):
    project["en.json"], project["ko.json"] = {"open": "Open", "a": source}, {"open": "열기", "a": text}
    assert found(project, "--target_lang", "ko") == [("ko", "a", status)] * bool(status)


def test_a_stale_text_that_the_new_source_breaks_is_both(project):
    project.omgim("update")
    project.edit("en.json", "{{max}}", "{{limit}}")
    assert found(project, "--target_lang", "ja") == [("ja", "limit", "broken"), ("ja", "limit", "stale")]


def test_the_workflow_installs_all_that_a_check_imports(project):
    """Every other library that omgim depends on is made to fail."""
    top = Path(__file__).parents[2]
    steps = yaml.safe_load((top / "docs/check-translations.yml").read_text())["jobs"]["check"]["steps"]
    dependencies = tomllib.loads((top / "pyproject.toml").read_text())["project"]["dependencies"]
    absent = {re.split("[<=>[]", name)[0] for name in dependencies} - set(steps[2]["run"].split())
    project["omgim.yaml"] += "glossary: terms.tsv\n"
    project["terms.tsv"] = "en\tko\nfile\t파일\n"
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); from omgim.cli.main import main; "
    script += "import omgim.formats.registry as r; [(f.parser, f.reader) for f in r.FORMATS if f.bitext]; "
    script += "print(main(['check']), main(['translate', '--input', 'en.json', '--output', 'ja.json', '--check']), "
    script += "main(['init', '--overwrite']))"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert {"torch", "numpy"} < absent and result.stdout.endswith("1 1 0\n"), result.stderr
