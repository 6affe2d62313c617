"""`omgim serve` on loopback, in a thread, with a stand-in for the model."""

import json
import queue
import threading
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
import uvicorn

from omgim.cli import drafting, serve
from omgim.cli.main import main
from omgim.translation.pipeline import Translation


class Model:
    """Its translation of a text is that text after 초안, which is "draft". It doubts the word Game.

    It takes up the translation of a single word from its approved pairs.
    """

    has_estimate, patterns = True, ()

    def __init__(self, source_lang, target_lang, glossary=None):
        self.source_lang, self.target_lang, self.glossary = source_lang, target_lang, glossary
        self.batches, self.gate = [], threading.Event()
        self.gate.set()
        self.approved = {}

    def set_approved(self, pairs):
        self.approved = dict(pairs)

    def add_approved(self, pairs):
        self.approved |= dict(pairs)

    def translate_detailed(self, texts, n_best=1, **search):
        self.batches.append(texts)
        self.gate.wait(30)
        return [self._translate(text, n_best) for text in texts]

    def _translate(self, text, n_best):
        if text == "Fail":
            raise RuntimeError("a private path")
        said = " ".join(self.approved.get(word, word) for word in text.split(" "))
        drafts = tuple((f"초안{rank or ''} {said}", -1.0) for rank in range(n_best))
        missing = ("Game",) * ("Game" in text)
        doubts = {"quality": 0.2 if missing else 0.9, "missing_words": missing}
        used = tuple((word, self.approved[word], "approved") for word in text.split() if word in self.approved)
        flags = ("missing_words",) * len(missing)
        return Translation(text, drafts[0][0], -1, flags, drafts, neighbours=used, **doubts)


class Server(SimpleNamespace):
    def ask(self, path, body=None, **headers):
        """The status and the JSON. A dict is sent as JSON."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        return response.status, json.loads(content) if "json" in response.headers["Content-Type"] else content

    def translate(self, q, **fields):
        return self.ask("/translate", {"q": q, "source": "en", "target": "ko"} | fields)

    def review(self, route, at=0, **fields):
        """`at` is the language's place in the page's list."""
        return self.ask(f"/review/{route}", {"language": self.ask("/review/languages")[1][at]["key"], **fields})

    def approve(self, card, *texts, at=0):
        return self.review("approve", at, key=card["key"], version=card["version"], texts=texts)


@pytest.fixture
def models(monkeypatch, tmp_path):
    """A model's name is its languages, as in `en-de`."""
    opened = {}

    def languages(name):
        return name.removeprefix("runs/").split("-", 1)

    def open_translator(arguments, glossary=None):
        opened[arguments.model] = Model(*languages(arguments.model), glossary)
        return opened[arguments.model]

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OMGIM_API_KEY", raising=False)
    monkeypatch.setattr("omgim.models.locating.locate", lambda name, revision: name)
    monkeypatch.setattr("omgim.models.prompting.describe_model", lambda name, *_: Model(*languages(name)))
    for command in (serve, drafting):
        monkeypatch.setattr(command, "open_translator", open_translator)
    return opened


@pytest.fixture
def start(models, monkeypatch):
    started, running = queue.Queue(), []

    class Announced(uvicorn.Server):
        async def startup(self, sockets):
            await super().startup(sockets)
            started.put((self, sockets[0].getsockname()[1]))

    monkeypatch.setattr(uvicorn, "Server", Announced)

    def run(*flags):
        thread = threading.Thread(target=lambda: started.put(main(["serve", "--port", "0", *flags])))
        thread.start()
        server, port = started.get(timeout=30)

        def stop():
            server.should_exit = True
            thread.join()

        running.append(stop)
        return Server(port=port, url=f"http://127.0.0.1:{port}/", stop=stop)

    yield run
    for stop in running:
        stop()


@pytest.fixture
def reviewing(start, tmp_path):
    """Starts a server on a project with these messages, or a file with this text, all drafted."""

    def run(messages, *flags, names=("en.json", "ko.json")):
        text = messages if isinstance(messages, str) else json.dumps(messages, indent=2)
        (tmp_path / names[0]).write_bytes(text.encode())
        files = ["--input", names[0], "--output", names[1]]
        assert main(["translate", *files, "--update"]) == 0
        return start(*files, *flags)

    return run
