import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from omgim.translation.chat.client import KEY_VARIABLE

RUN = str(Path(__file__).parents[2] / "stored" / "format-1" / "marian")
MESSAGES = {"menu": {"open": "Open", "save": "Save"}, "status": "Open"}
PROJECT = 'source_lang: en\ntarget_langs: [ko]\nfiles: [{source: en.json, target: "{lang}.json"}]\n'
FILES = "--input", "en.json", "--output", "ko.json"
DOWN = [(500, b"", {})] * 5


@pytest.fixture(autouse=True)
def source(chat):
    Path("en.json").write_text(json.dumps(MESSAGES))


def stored():
    return b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_each_unit_is_asked_for_with_its_key_its_comments_and_the_projects_pairs(chat, omgim):
    entries = '#. A state,\n#. not a verb.\nmsgctxt "door"\nmsgid "Open"\nmsgstr ""\n\nmsgid "Open"\nmsgstr ""\n\n'
    Path("de.po").write_text(entries + 'msgid "Open file"\nmsgstr "Datei laden"\n')
    chat.script = ["Offen", "Laden"]
    assert omgim("translate", "--input", "de.po", "--output", "de.po", "--update", *chat.flags).status == 0
    first, second = (request.messages for request in chat.requests)
    assert re.search(r"into German.*Key: door\|Open\nComment: A state,.*not a verb", first[0]["content"], re.S)
    assert "Key" not in second[0]["content"] and second[-2]["content"] == "Datei laden"
    assert re.findall(r'msgstr "(\w+)"', Path("de.po").read_text()) == ["Offen", "Laden"]


def test_chatter_reaches_no_file_and_fails_the_check(chat, omgim):
    chat.script = ["Sure, here you go: 열기"] * 2
    assert "1 chatter" in omgim("translate", *FILES, "--update", *chat.flags).err
    assert json.loads(Path("ko.json").read_bytes())["menu"] == {"open": "Open", "save": chat.korean("Save")}
    checked = omgim("translate", *FILES, "--check")
    assert checked.status == 1 and re.search("flagged.*chatter", checked.out) and b"Sure" not in stored()


@pytest.mark.parametrize("job", [(*FILES, "--update"), FILES, ("Open", "Save", "Shut", "--output", "ko.json")])
def test_a_job_goes_on_where_the_server_failed(chat, omgim, monkeypatch, job):
    monkeypatch.setenv(KEY_VARIABLE, "sk-0123456789")
    chat.script = ["열기", *DOWN]
    failed = omgim("translate", *job, *chat.flags)
    assert (failed.status, failed.err.count("error: "), Path("ko.json").exists()) == (1, 1, False)
    assert b"sk-0123" not in stored() + failed.err.encode()
    chat.requests.clear()
    assert omgim("translate", *job, *chat.flags).status == 0
    assert len(chat.asked) == 2 and "열기" in Path("ko.json").read_text("utf-8")
    assert not list(Path().rglob("*.journal"))


@pytest.mark.parametrize("changes_model", [True, False])
def test_saved_answers_count_only_for_their_model_and_address(chat, chats, omgim, changes_model):
    chat.script = ["열기", *DOWN]
    omgim("translate", *FILES, "--update", *chat.flags)
    flags = (*chat.flags, "--model", "other") if changes_model else chats().flags
    assert omgim("translate", *FILES, "--update", *flags).status == 0
    assert "열기" not in Path("ko.json").read_text("utf-8")


def test_lines_are_printed_as_they_come(chat, omgim):
    chat.script = ["열기", *DOWN]
    assert omgim("translate", "Open", "Save", *chat.flags).out == "열기\n"


def test_a_project_names_the_model_but_never_the_address(chat, omgim, monkeypatch):
    for line in (f"base_url: {chat.url}", f"model: {chat.url}", "model: tiny"):
        Path("omgim.yaml").write_text(PROJECT + line)
        assert omgim("update").status == 2 * line.startswith("base_url")
    assert omgim("update", "--model", "tiny").status == 2 and not chat.requests
    monkeypatch.setenv("OMGIM_BASE_URL", chat.url)
    assert omgim("update").status == omgim("update", "--model", "other", "--redraft").status == 0
    assert [request.model for request in chat.requests] == ["tiny"] * 3 + ["other"] * 3
    assert json.loads(Path("ko.json").read_bytes())["status"] == chat.korean("Open")


@pytest.mark.parametrize("flags", [(), ("--model", RUN), ("--model", "tiny", "--min_quality", "0.5")])
def test_flags_that_do_not_go_with_an_address_are_refused(chat, omgim, flags):
    assert omgim("translate", "Open", "--base_url", chat.url, *flags).status == 2
    assert not chat.requests


def test_a_local_model_stays_local_beside_an_address_in_the_environment(chat, omgim, monkeypatch):
    monkeypatch.setenv("OMGIM_BASE_URL", chat.url)
    assert omgim("translate", "cat", "--model", RUN).status == 0
    assert not chat.requests


def test_it_is_scored_and_compared(chat, omgim):
    Path("test.tsv").write_text("en\tde\nThe old dog runs\tDer alte Hund rennt\n")
    Path("other.txt").write_text("Eine Katze\n")
    chat.script, test = ["Der alte Hund rennt"] * 2, ("--test", "test.tsv", "--target_lang", "de", "--json")
    assert json.loads(omgim("evaluate", *test, *chat.flags).out)["chrf"] == 100
    compared = omgim("compare", "other.txt", "tiny", *test, "--base_url", chat.url, "--html", "report.html")
    file, model = json.loads(compared.out)["models"]
    assert (file["backend"], model["backend"], model["chrf"]) == (None, "chat", 100)


def test_it_serves_a_project_without_torch(chat):
    Path("omgim.yaml").write_text(PROJECT)
    program = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; import omgim.__main__"
    command = [sys.executable, "-c", program, "serve", "--port", "0", *chat.flags]
    chat.script = ["열기", (404, b"", {})]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(line for line in server.stderr if "Serving" in line).split()[-3] + "translate"
            with urlopen(url, b"q=Open&source=en&target=ko", timeout=30) as answer:
                assert json.load(answer)["translatedText"] == "열기"
            with pytest.raises(HTTPError, match="502"):
                urlopen(url, b"q=Save&source=en&target=ko", timeout=30)
        finally:
            server.kill()
