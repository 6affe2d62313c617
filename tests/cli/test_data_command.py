import json
from pathlib import Path

import pytest

from omgim.cli.main import main

CORPUS = "en\tko\nA cat.\t고양이.\nA cat.\t고양이.\n"
LINE = '{"translation": {"en": "A cat.", "ko": "고양이."}}\n'


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.tsv").write_text(CORPUS, encoding="utf-8")


def test_report_as_json(capsys):
    assert main(["data", "a.tsv", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["read"], report["kept"], report["dropped"]) == (2, 1, {"duplicate": 1})


def test_pairs_on_standard_output_move_the_report(capsys):
    assert main(["data", "a.tsv", "--output", "-", "--no-clean"]) == 0
    captured = capsys.readouterr()
    assert captured.out == LINE * 2
    assert "Read 2 pairs from a.tsv" in captured.err


def test_dropped_pairs_are_listed_beside_the_output(capsys):
    assert main(["data", "a.tsv", "--output", "out/pairs.jsonl"]) == 0
    assert Path("out/pairs.jsonl").read_text(encoding="utf-8") == LINE
    assert json.loads(Path("out/pairs.dropped.jsonl").read_bytes())["line"] == 3
    assert "1 duplicate" in capsys.readouterr().out


def test_a_late_error_leaves_no_output(capsys):
    Path("b.jsonl").write_text(LINE + "{\n", encoding="utf-8")
    assert main(["data", "a.tsv", "b.jsonl", "--output", "pairs.jsonl"]) == 2
    assert "b.jsonl, line 2" in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["a.tsv", "b.jsonl"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.tsv", "--output", "./a.tsv"], "also reads"),
        ([".", "--output", "pairs.jsonl"], "inside a folder"),
        (["~/a.tsv", "--output", "link.jsonl", "--overwrite"], "also reads"),
        (["link.jsonl", "--dropped", "~/link.jsonl", "--overwrite"], "also reads"),
        (["stem", "--output", "link.jsonl", "--overwrite"], "also reads"),
        (["~", "--output", "pairs.jsonl"], "inside a folder"),
        (["a.tsv", "--output", "pairs.jsonl", "--dropped", "./pairs.jsonl"], "twice"),
        (["a.tsv", "--output", "pairs.csv"], "JSON Lines"),
    ],
)
def test_outputs_that_would_do_harm_are_refused(capsys, monkeypatch, tmp_path, arguments, message):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("link.jsonl", "stem.en", "stem.ko"):
        Path(name).symlink_to("a.tsv")
    assert main(["data", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert Path("a.tsv").read_text(encoding="utf-8") == CORPUS


def write_pairs(*flags):
    return main(["data", "a.tsv", "--output", "pairs.jsonl", *flags])


def grow_corpus():
    Path("a.tsv").write_text(CORPUS + "A dog.\t개.\n", encoding="utf-8")


@pytest.mark.parametrize("name", ["pairs.jsonl", "pairs.dropped.jsonl"])
@pytest.mark.parametrize("content", ["notes\n", LINE.replace("cat", "kitten")])
@pytest.mark.parametrize("is_edited_output", [False, True])
def test_the_users_file_is_replaced_only_with_the_flag(capsys, name, content, is_edited_output):
    if is_edited_output:
        write_pairs()
    Path(name).write_text(content, encoding="utf-8")
    grow_corpus()
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert write_pairs() == 2
    assert f"{name} exists" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert write_pairs("--overwrite") == 0
    assert Path(name).read_text(encoding="utf-8") != content


def test_an_earlier_output_is_replaced():
    write_pairs()
    grow_corpus()
    assert write_pairs() == 0
    assert "A dog." in Path("pairs.jsonl").read_text(encoding="utf-8")


def test_the_same_pairs_are_written_again_with_nothing_to_vouch_for_them():
    Path("pairs.jsonl").write_text(LINE * 2, encoding="utf-8")
    Path("pairs.dropped.jsonl").write_text("mine")
    assert write_pairs("--no_clean") == 0
    assert Path("pairs.dropped.jsonl").read_text() == "mine"
