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
        (["a.tsv", "--output", "pairs.csv"], "JSON Lines"),
    ],
)
def test_outputs_that_would_do_harm_are_refused(capsys, arguments, message):
    assert main(["data", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert Path("a.tsv").read_text(encoding="utf-8") == CORPUS
