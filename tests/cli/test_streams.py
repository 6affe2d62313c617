import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from omgim.cli import gather
from omgim.cli.main import main

MODEL = Path(__file__).parents[1] / "stored/format-1/marian"


@pytest.mark.skipif(sys.platform != "linux", reason="uses a POSIX shell and /dev/full")
@pytest.mark.parametrize(
    ("rest", "status", "message"),
    [
        ("<&-", 2, "standard input is closed"),
        ("cat >&-", 2, "standard output is closed"),
        ("cat 1</dev/null", 2, "wrong direction"),
        ("cat >/dev/full", 1, "disk is full"),
        ("'cat eats' --output out.txt <&- >&- 2>&- && grep -q Katze out.txt", 0, ""),
    ],
)
def test_an_unusable_stream_gets_one_message_if_it_is_needed(tmp_path, rest, status, message):
    command = ["sh", "-c", f'"$0" -m omgim translate --model "$1" {rest}', sys.executable, MODEL]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, message in result.stderr, result.stderr.count("\n")) == (status, True, bool(message))


@pytest.mark.parametrize(("platform", "number"), [("linux", errno.EPIPE), ("win32", errno.EINVAL)])
def test_a_reader_that_has_gone_ends_the_command_quietly(capsys, monkeypatch, platform, number):
    def run(_):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(gather, "run", run)
    assert (main(["gather"]), capsys.readouterr().err) == (1, "")


def test_messages_are_utf8_whatever_the_code_page(tmp_path):
    command = [sys.executable, "-m", "omgim", "gather", "--output", "a.jsonl", "--sources", "목록.yaml"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "목록.yaml".encode() in subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True).stderr
