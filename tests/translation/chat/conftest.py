"""A chat server on loopback that says what a test tells it to."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from omgim.cli.main import main
from omgim.translation.chat import client


def korean(text):
    """Each letter of a word becomes a syllable. Fields stay."""
    return re.sub(r"(?<![{%\w])[A-Za-z]+", lambda word: "".join(chr(0xAC00 + ord(c)) for c in word[0][:3]), text)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat = self.server.chat
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chat.requests.append(SimpleNamespace(path=self.path, headers=self.headers, **body))
        said = chat.script.pop(0) if chat.script else korean
        said = said(body["messages"][-1]["content"]) if callable(said) else said
        said = {"message": {"content": said}, "finish_reason": "stop"} if isinstance(said, str) else said
        status, content, headers = said if isinstance(said, tuple) else (200, {"choices": [said]}, {})
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Chat:
    """`script` has its next answers: a text, a choice, a status with a body and headers, or a function of the text."""

    korean = staticmethod(korean)

    def __init__(self):
        self.requests, self.script, self.pauses = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.chat = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.flags = "--model", "tiny", "--base_url", self.url
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()

    @property
    def asked(self):
        return [request.messages[-1]["content"] for request in self.requests]

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def chats(monkeypatch, tmp_path):
    """Starts servers. The client's pauses are noted by the first, and take no time."""
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(client, "sleep", lambda seconds: started[0].pauses.append(seconds))
    for name in ("OMGIM_BASE_URL", client.KEY_VARIABLE):
        monkeypatch.delenv(name, raising=False)
    yield lambda: started.append(Chat()) or started[-1]
    for chat in started:
        chat.stop()


@pytest.fixture
def chat(chats):
    return chats()


@pytest.fixture
def omgim(capsysbinary):
    def run(*arguments):
        status = main(arguments)
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(status=status, out=out.decode(), err=err.decode())

    return run
