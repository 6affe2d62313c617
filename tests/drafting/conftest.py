"""A stand-in for the model, for the tests of document formats."""

import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from omgim.drafting.drafter import Drafter, asking
from omgim.formats.document import Document
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.memory.exact import Memory
from omgim.project.filling import fill
from omgim.translation.pipeline import Translation
from omgim.units.reconcile import reconcile
from omgim.units.record import Record

SUFFIXES = {"plain": ".txt", "markdown": ".md", "messages": ".json", "xliff": ".xlf"}
_PROTECTED_OR_WORD = re.compile(
    r"`[^`]*`|<[^<>]*>|\{[^{}]*\}|\]\([^()]*\)|%(?:\(\w+\)|\d\$)?\w|&\w+;|(?P<word>[a-zA-Z]+)"
)


def shout(text):
    """Capitals stand for the target language. Markup is kept, as the real pipeline keeps it."""
    return _PROTECTED_OR_WORD.sub(lambda match: match[0].upper() if match["word"] else match[0], text)


def look_up(table, text):
    """Directives reach the model with numbers, which a table need not spell out."""
    return table[text] if text in table else table[re.sub(r"\d\$", "", text)]


@pytest.fixture(scope="session")
def render():
    """Translates a document's text with a format's writer. `says` is a function, or a table of translations."""

    def run(writer, text, says=shout, *, target="ko", memory=(), flags=(), asked=None, patterns=()):
        def translate(texts, markup):
            if asked is not None:
                asked.extend(texts)
            answers = [look_up(says, text) if isinstance(says, dict) else says(text) for text in texts]
            return [Translation(text, answer, -0.5, flags) for text, answer in zip(texts, answers, strict=True)]

        drafter = Drafter(asking(translate), "en", target, Memory(memory), patterns=patterns)
        source = Document("sample", DOCUMENT_FORMATS[SUFFIXES.get(writer, f".{writer}")], text, "utf-8")
        bitext = source.format.reader(source, None, drafter.languages)
        file = SimpleNamespace(source=source, units=reconcile(bitext.source, bitext.target, Record()))
        (filled,) = drafter.run([fill(file, drafter, lambda unit: unit.state == "missing", keeps_source=True)])
        return bitext.splice(filled.units, filled.changed)

    return run


@pytest.fixture
def java(tmp_path):
    """Runs statements, and gives what they print."""
    if not shutil.which("javac"):
        pytest.skip("needs a JDK")

    def run(statements):
        program = tmp_path / "Show.java"
        program.write_text(f"class Show {{ public static void main(String[] _a) {{ {statements} }} }}", "ascii")
        command = ["java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", program]
        result = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run
