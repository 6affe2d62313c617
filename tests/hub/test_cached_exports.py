"""A Hub id gets the fast engine, from a cache."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from omgim.translation.engines import export_cache

TRANSLATE = "import sys; from omgim.cli.main import main; main(sys.argv[1:]); print('torch' in sys.modules)"


@pytest.fixture
def files(stored):
    return {path.name: path.read_bytes() for path in (stored / "marian").iterdir() if path.is_file()}


def test_two_processes_convert_once_and_load_no_torch(hub, omgim, files, monkeypatch):
    repo = hub.add("lab/plain", files)
    monkeypatch.delenv("HF_HUB_DISABLE_PROGRESS_BARS")
    command = [sys.executable, "-c", TRANSLATE, "translate", "--model", "lab/plain", "cat eats"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    first, second = (process.communicate() for process in [subprocess.Popen(command, **pipes) for _ in range(2)])
    assert first[0] == second[0] == "Katze frisst\nFalse\n", first[1]
    messages = first[1] + second[1]
    assert (messages.count("Converting lab/plain"), "Downloading lab/plain" in messages) == (1, True)
    assert "the same as generate()'s" in messages
    assert subprocess.Popen(command, **pipes).communicate() == ("Katze frisst\nFalse\n", "")

    (model,) = Path(os.environ["HF_ASSETS_CACHE"]).rglob("model.bin")
    model.write_bytes(b"cut")
    status, output, messages = omgim(*command[3:])
    assert (status, output, f"Delete {model.parent}" in messages) == (0, "Katze frisst\n", True)

    repo.commit(files)
    monkeypatch.setattr(export_cache, "_CONVERTER", ("-c", "exit('asked again')"))
    assert "asked again" in omgim(*command[3:])[2]


def test_a_failure_warns_once_and_falls_back(hub, omgim, files):
    config = json.loads(files["config.json"]) | {"activation_function": "relu6"}
    hub.add("lab/odd", files | {"config.json": json.dumps(config).encode()})
    command = ("translate", "--model", "lab/odd", "cat eats")
    status, expected, messages = omgim(*command, "--backend", "transformers")
    assert (status, "Converting" in messages) == (0, False)
    status, output, messages = omgim(*command)
    assert (status, output, messages.count("warning:")) == (0, expected, 1)
    assert "no relu6 activation" in messages
    status, output, messages = omgim(*command)
    assert (status, output, "onvert" in messages) == (0, expected, False)


def test_insisting_tries_again_and_is_refused_with_the_reason(hub, omgim, files, monkeypatch):
    hub.add("lab/plain", files)
    for reason in ("first", "second"):
        monkeypatch.setattr(export_cache, "_CONVERTER", ("-c", f"exit('{reason} reason')"))
        status, _, messages = omgim("translate", "--model", "lab/plain", "--backend", "ctranslate2", "cat")
        assert (status, f"could not be converted ({reason} reason)" in messages) == (2, True)
