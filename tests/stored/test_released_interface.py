"""Every flag, recipe key, exported name, `--json` key and key of the server's answers of a release stays.

Run as a script, this prints the interface of the omgim that is installed. Keep that as `interface-N.json` at a release.
"""

import argparse
import inspect
import io
import json
import re
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import pytest

import omgim
from omgim.cli.main import COMMANDS, main
from omgim.settings.config import SETTINGS
from omgim.settings.trainer_fields import TRAINER_FIELDS
from omgim.storage.files import shipped

HERE = Path(__file__).parent
JSON_COMMANDS = [
    "data train.tsv --target_lang de",
    "translate --model marian --n_best 2 cat",
    "translate --model marian --input ../interface-sample.txt",
    "evaluate --model marian --test valid.tsv",
    "compare marian t5 --test valid.tsv --max_new_tokens 4",
    "inspect trace --model marian cat --reference Katze",
    "inspect mask --model marian Katze",
    "inspect attention --model marian cat",
    "inspect gap --model marian --test valid.tsv",
]
# By the name under which their keys are listed. They run in this order, in a copy of `format-1-aids`.
PROJECT_COMMANDS = {
    "translate --check": "translate --model pegasus --input en.json --output ko.json --check",
    "translate --update": "translate --model pegasus --input en.json --output ko.json --update",
    "evaluate": "evaluate --model pegasus --test valid.tsv",
    "calibrate": "calibrate --model pegasus",
    "data": "data gathered.jsonl",
    "gather": "gather --sources sources.yaml --cache_dir cache --output new.jsonl",
}
PROJECT_FILES = {
    "en.json": '{"pet": "old dog"}',
    "sources.yaml": "installed: [catalogs]",
    "catalogs/ko/LC_MESSAGES/pets.po": 'msgid "Old dog"\nmsgstr "늙은 개"\n',
}
REQUESTS = {
    "translate": b"q=old+dog&source=auto&target=ko&alternatives=1",
    "detect": b"q=old+dog",
    "suggest": b"q=cat&s=Katze&source=en&target=ko",
    "languages": None,
    "health": None,
}


def flags(parser, command):
    for action in parser._actions:
        yield from (f"{command} {flag}" for flag in action.option_strings or [action.dest])
        for name, below in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from flags(below, f"{command} {name}")
        if isinstance(action.choices, tuple):
            yield from (f"{command} {action.option_strings[0]} {choice}" for choice in action.choices)


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    for inner in value if isinstance(value, list) else ():
        yield from keys(inner, path)


def names():
    for name in omgim.__all__:
        exported = getattr(omgim, name)
        yield f"omgim.{name}"
        for member in vars(exported):
            if not member.startswith("_"):
                yield f"omgim.{name}.{member}"
                if callable(method := getattr(exported, member)):
                    yield from (f"omgim.{name}.{member}({key})" for key in inspect.signature(method).parameters)


def printed_keys(name, command):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as output:
        assert main([*command.split(), "--json"]) == ("--check" in command)
    return set(keys(json.loads(output.buffer.getvalue()), f"{name} --json "))


def served_keys():
    command = [sys.executable, "-m", "omgim", "serve", "--model", "pegasus", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+/", line)))
            for route, form in REQUESTS.items():
                with urlopen(url + route, form, timeout=60) as answer:
                    yield from keys(json.load(answer), f"serve /{route} ")
        finally:
            server.terminate()


def interface():
    found = {*names(), *(f"recipe key {key}" for key in (*SETTINGS, *TRAINER_FIELDS))}
    found |= {f"recipe {path.stem}" for path in shipped("configs").glob("*.yaml")}
    for command in COMMANDS:
        import_module(f"omgim.cli.{command}").add_arguments(parser := argparse.ArgumentParser())
        found |= set(flags(parser, command))
    with chdir(HERE / "format-1"):
        for command in JSON_COMMANDS:
            found |= printed_keys(" ".join(command.split()[: 1 + command.startswith("inspect")]), command)
    with TemporaryDirectory() as scratch, chdir(shutil.copytree(HERE / "format-1-aids", Path(scratch, "project"))):
        for name, text in PROJECT_FILES.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")
        for name, command in PROJECT_COMMANDS.items():
            found |= printed_keys(name, command)
        return found | set(served_keys())


@pytest.fixture(scope="module")
def today():
    return interface()


@pytest.mark.parametrize("released", sorted(HERE.glob("interface-*.json")), ids=lambda path: path.stem)
def test_nothing_that_was_released_is_gone(today, released):
    assert set(json.loads(released.read_text(encoding="utf-8"))) - today == set()


if __name__ == "__main__":
    print(json.dumps(sorted(interface()), indent=0))
