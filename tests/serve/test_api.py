"""LibreTranslate's API."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from libretranslatepy import LibreTranslateAPI

from omgim.cli.main import main
from omgim.corpus.reading import iter_pairs
from omgim.formats.options import ReadOptions


def test_the_official_client(start):
    client = LibreTranslateAPI(start("--model", "en-ko_KR", "--model", "de-zh_TW", "--api_key", "k").url, "k")
    assert client.translate("Good & bad", "en", "ko") == "초안 Good & bad"
    assert client.translate("Das ist ein kleines Haus.", "auto", "zt") == "초안 Das ist ein kleines Haus."
    texts = ("저는 학생입니다.", "I am a student of history.", "Das ist ein kleines Haus.")
    assert [client.detect(text)[0]["language"] for text in texts] == ["ko", "en", "de"]
    listed = [tuple(language.values()) for language in client.languages()]
    assert listed == [
        ("en", "English", ["ko"]),
        ("ko", "Korean", []),
        ("de", "German", ["zh-Hant"]),
        ("zh-Hant", "Chinese (Hant)", []),
    ]


def test_a_list_gets_lists(start):
    status, answer = start().translate(["New Game", ""], source="auto", alternatives=2)
    assert (status, answer["translatedText"]) == (200, ["초안 New Game", ""])
    assert answer["alternatives"] == [["초안1 New Game", "초안2 New Game"], []]
    assert (answer["quality"][0], answer["flags"], answer["missing_words"][0]) == (
        0.2,
        [["missing_words"], []],
        ["Game"],
    )
    assert [found["language"] for found in answer["detectedLanguage"]] == ["en", "en"]


def test_markup_and_lines_stay(start):
    server = start()
    page = "<p>Save <b>it</b></p><pre>as is</pre>"
    assert server.translate(page, format="html")[1]["translatedText"] == page.replace("Save", "초안 Save")
    assert server.translate("Save it\r\n\r\nOpen it")[1]["translatedText"] == "초안 Save it\r\n\r\n초안 Open it"
    assert server.translate("저장하세요", source="auto")[1]["translatedText"] == "저장하세요"


def test_a_browsers_form(start):
    fields = {"q": "Save", "source": "en", "target": "ko"}.items()
    body = "".join(f'--x\r\nContent-Disposition: form-data; name="{n}"\r\n\r\n{v}\r\n' for n, v in fields) + "--x--\r\n"
    answer = start().ask("/translate", body, Content_Type="multipart/form-data; boundary=x")[1]
    assert answer["translatedText"] == "초안 Save"


def test_weblate_can_add_a_server_without_german(start):
    server = start("--api_key", "k")
    assert server.ask("/languages")[0] == 200
    assert server.translate(["test"], target="de", api_key="k")[1]["translatedText"] == ["test"]
    assert server.translate(["test"], target="de", api_key="wrong") == (403, {"error": "Invalid API key"})
    assert "translates en to ko" in server.translate(["Save"], target="de", api_key="k")[1]["error"]


def test_bad_requests_get_the_reason(start):
    server = start()
    reasons = {
        "missing q": {"q": ""},
        "missing target": {"target": None},
        "q parameter is not a text": {"q": [1]},
        "source parameter is not a text": {"source": ["en"]},
        "surrogate": {"q": "\ud800"},
        "pdf format": {"format": "pdf"},
        "not a number": {"alternatives": "two"},
        "must be <= 9": {"alternatives": 10},
        "(500 texts)": {"q": ["a"] * 501},
        "(50000 characters)": {"q": "a" * 50_001},
    }
    for reason, fields in reasons.items():
        status, answer = server.translate(**{"q": "Save"} | fields)
        assert status == 400 and reason in answer["error"]
    for body in ("{", "[1]", "[" * 100_000):
        assert server.ask("/translate", body, Content_Type="application/json")[0] == 400
    assert server.ask("/translate") == (405, {"error": "Method Not Allowed"})
    assert server.ask("/health") == (200, {"status": "ok"})


def test_waiting_requests_are_one_batch_and_too_many_are_refused(start, models, monkeypatch):
    monkeypatch.setattr("omgim.serve.service.MOST_WAITING_REQUESTS", 3)
    server, model = start(), models["runs/en-ko"]
    model.gate.clear()
    with ThreadPoolExecutor(8) as pool:
        first = pool.submit(server.translate, "First")
        while not model.batches:
            time.sleep(0.01)
        others = [pool.submit(server.translate, text) for text in ("One", "Two", "Three", "Four")]
        while not any(other.done() for other in others):
            time.sleep(0.01)
        model.gate.set()
    assert sorted(job.result()[0] for job in (first, *others)) == [200, 200, 200, 200, 429]
    assert list(map(len, model.batches)) == [1, 3]


def test_a_failure_shows_nothing_private_and_stops_nothing(start):
    server = start()
    assert server.translate("Fail") == (500, {"error": "The server failed. Its terminal says why."})
    assert server.translate("Save")[0] == 200


def test_a_suggestion_serves_at_once_after_a_restart_and_for_training(start):
    server, fields = start("--suggestions", "s.jsonl"), {"q": "Save {n} notes", "source": "en", "target": "ko"}
    assert "lacks {n}" in server.ask("/suggest", fields | {"s": "메모 저장"})[1]["error"]
    assert server.ask("/suggest", fields | {"s": "메모 {n}개 저장"})[1] == {"success": True, "saved": True}
    for asked in (server, start("--suggestions", "s.jsonl")):
        assert asked.translate(fields["q"])[1]["translatedText"] == "메모 {n}개 저장"
    assert [pair[:2] for pair in iter_pairs("s.jsonl", ReadOptions("en", "ko"))] == [(fields["q"], "메모 {n}개 저장")]


def test_each_model_gets_the_glossary_and_memory_of_its_languages(start, models):
    Path("terms.tsv").write_text("en\tde\nnote\tNotiz\n")
    Path("memory.tsv").write_bytes("Save it\t저장\nOpen it\t열기\n".encode())
    server = start("--model", "en-ko", "--model", "en-de", "--glossary", "terms.tsv", "--memory", "memory.tsv")
    assert [model.glossary.entries for model in models.values()] == [[], [("note", "Notiz")]]
    assert [server.translate("Save it", target=to)[1]["origin"] for to in ("ko", "de")] == ["memory", "model"]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--host 0.0.0.0", "--api_key"),
        ("--allowed_host mt.example", "--api_key"),
        ("--api_key=", "empty"),
        ("--input en.json", "--output"),
        ("--model en-ko --model en-ko_KR", "once for each pair"),
        ("--model en-de --model en-fr --glossary terms.tsv", "header row"),
        ("--suggestions terms.tsv", "terms.tsv, line 1"),
        ("--port 70000", "65535"),
    ],
)
def test_what_cannot_start_says_why(models, capsys, flags, reason):
    Path("terms.tsv").write_text("note\tNotiz\nfile\tDatei\n")
    assert main(["serve", "--port", "0", *flags.split()]) == 2
    assert reason in capsys.readouterr().err


def test_a_port_in_use_and_a_missing_extra(start, capsys, monkeypatch):
    assert main(["serve", "--port", str(start().port)]) == 2
    monkeypatch.setattr("omgim.cli.serve.find_spec", lambda name: None)
    assert main(["serve"]) == 2
    messages = capsys.readouterr().err
    assert "another --host or --port" in messages and 'pip install "omgim[serve]"' in messages


def test_the_project_the_memory_suggestions_and_approvals_steer_the_next_draft(reviewing):
    Path("memory.tsv").write_bytes("Folder\t폴더\nNote\t쪽지\n".encode())
    Path("ko.json").write_bytes('{"note": "메모"}'.encode())
    server = reviewing({"note": "Note", "library": "Library"}, "--memory", "memory.tsv")

    def drafted():
        return server.translate("Move Note to Folder in Library now")[1]["translatedText"]

    assert drafted() == "초안 Move 메모 to 폴더 in Library now"
    assert server.translate("A Note")[1]["neighbours"] == [{"source": "Note", "target": "메모", "origin": "approved"}]
    server.ask("/suggest", {"q": "Move", "s": "이동", "source": "en", "target": "ko"})
    (approval,) = server.approve(server.review("cards")[1]["cards"][0], "보관함")[1]["approved"]
    assert drafted() == "초안 이동 메모 to 폴더 in 보관함 now"
    server.review("undo", id=approval["id"])
    assert drafted() == "초안 이동 메모 to 폴더 in Library now"
    server.approve(server.review("cards")[1]["cards"][0], "보관함")
    Path("ko.json").write_bytes(Path("ko.json").read_bytes().replace("보관함".encode(), "서재".encode()))
    server.review("cards")
    assert drafted() == "초안 이동 메모 to 폴더 in 서재 now"


def test_a_projects_models_are_loaded_when_they_are_needed(start, models):
    Path("omgim.yaml").write_text(
        'source_lang: en\nmodel: "en-{lang}"\nfiles: [{source: en.json, target: "{lang}.json"}]'
    )
    for lang, text in {"en": "Save it", "de": "Speichern", "fr": "Enregistrer", "ko": "저장"}.items():
        Path(f"{lang}.json").write_bytes(f'{{"a": "{text}"}}'.encode())
    for name in ("en-de", "en-ko"):
        Path(name).mkdir()
        Path(name, "config.json").touch()
    server = start()
    assert [one["name"] for one in server.ask("/review/languages")[1]] == ["German", "French", "Korean"]
    assert server.ask("/languages")[1][0]["targets"] == ["de", "ko"]
    assert server.review("cards", at=2)[0] == 200 and not models
    assert server.translate("Save it", target="de")[1]["translatedText"] == "Speichern"
    assert list(models) == ["en-de"]
