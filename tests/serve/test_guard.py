"""What the server refuses, and how it ends."""

import json
import re
import shutil
import signal
import subprocess
import sys
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from libretranslatepy import LibreTranslateAPI

from omgim.project import approving

TEXT = {"q": "Save", "source": "en", "target": "ko"}


def test_foreign_hosts_and_other_sites_pages_are_refused(start):
    server = start()
    own = f"127.0.0.1:{server.port}"
    for host in (own, "localhost:80", "[::1]:5000"):
        assert server.ask("/health", Host=host)[0] == 200
    for host in ("evil.example", "localhost.evil.example", "192.0.2.1", "evil.example@localhost", "[", ""):
        assert server.ask("/health", Host=host)[0] == 403
    assert server.ask("/translate", TEXT, Origin=f"http://{own}", Sec_Fetch_Site="same-origin")[0] == 200
    for origin in ("http://evil.example", "http://127.0.0.1:1", "null"):
        assert server.ask("/translate", TEXT, Origin=origin)[0] == 403
    assert server.ask("/translate", TEXT, Sec_Fetch_Site="cross-site")[0] == 403


def test_the_key_guards_the_page_too(reviewing):
    server = reviewing({"a": "Save"}, "--api_key", "열쇠", "--allowed_host", "MT.example")
    basic = "Basic " + b64encode("anyone:열쇠".encode()).decode()
    language = {"language": server.ask("/review/languages", Authorization=basic)[1][0]["key"]}
    for path, body in (("/", None), ("/page/main.js", None), ("/review/languages", None), ("/review/cards", language)):
        assert server.ask(path, body)[0] == server.ask(path, body, Authorization="Basic %")[0] == 401
        assert server.ask(path, body, Authorization=basic, Host="mt.example:8000")[0] == 200
    for path in ("/translate", "/detect", "/suggest"):
        assert server.ask(path, TEXT)[0] == 403
    assert server.ask("/translate", TEXT, Authorization=basic, Origin="https://mt.example")[0] == 200


def test_only_the_pages_own_files_are_served(start):
    server = start()
    assert [server.ask(path)[0] for path in ("/page/..%2Fapp.py", "/page/../app.py", "/docs")] == [404] * 3


def test_a_large_body_is_refused_unread(start, monkeypatch):
    server = start()
    assert server.ask("/translate", "", Content_Length=str(10**10))[0] == 413
    monkeypatch.setattr("omgim.serve.guard.MOST_BODY_BYTES", 100)
    assert server.ask("/translate", iter([b"q=" + b"a" * 101]))[0] == 413
    monkeypatch.setattr("omgim.serve.guard.MOST_IN_HAND", 0)
    assert server.ask("/health")[0] == 503


def test_stopping_waits_for_the_write_in_hand(reviewing, monkeypatch):
    server, began, save = reviewing({"a": "Save"}), threading.Event(), approving.save

    def slow_save(*arguments):
        began.set()
        threading.Event().wait(0.5)
        return save(*arguments)

    monkeypatch.setattr(approving, "save", slow_save)
    (card,) = server.review("cards")[1]["cards"]
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(server.approve, card, "저장")
        assert began.wait(10)
        server.stop()
        assert json.loads(Path("ko.json").read_bytes()) == {"a": "저장"}
    assert answer.result()[0] == 200


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_a_real_model_is_served_without_torch_until_ctrl_c(tmp_path):
    model = shutil.copytree(Path(__file__).parents[1] / "stored/format-1/marian", tmp_path / "model")
    code = "import sys; from omgim.cli.main import main; sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    command = [sys.executable, "-c", code, "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            client = LibreTranslateAPI(re.search(r"http://\S+", process.stderr.readline())[0])
            assert client.translate("cat eats", "en", "de") == "Katze frisst"
            assert "[X9X]" in client.translate("cat eats [X9X]", "en", "de")
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")
