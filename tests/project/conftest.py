"""A project in a folder of its own, and `omgim translate --update` with a stand-in for the model."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from omgim.cli import drafting as command
from omgim.cli.main import main
from omgim.corpus.reading import iter_pairs
from omgim.formats.options import ReadOptions
from omgim.project.files import Files
from omgim.project.review import Review
from omgim.translation.pipeline import Translation

HOUSEKEEPING = (".lock", ".gitignore", ".gitattributes")


class Project:
    """The model's translation of a text is that text after 초안, which is "draft"."""

    source_lang, target_lang = "en", "ko"
    has_estimate = True
    patterns = ()

    def __init__(self, capture):
        self._capture = capture
        self.asked = []
        self.rates = lambda text: None
        self.says = lambda text: text.replace(text.strip(), f"초안 {text.strip()}", 1)

    def translate_detailed(self, texts, **search):
        answers = list(map(self.says, texts))
        self.asked += texts
        return [
            Translation(t, answer, -0.5, (), quality=self.rates(t)) for t, answer in zip(texts, answers, strict=True)
        ]

    def set_approved(self, pairs):
        self.approved = pairs

    def __setitem__(self, name, content):
        if isinstance(content, dict):
            content = json.dumps(content, ensure_ascii=False, indent=2) + "\n"
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def __getitem__(self, name):
        return Path(name).read_bytes().decode()

    def edit(self, name, old, new):
        assert old in self[name]
        self[name] = self[name].replace(old, new)

    def json(self, name):
        return json.loads(self[name])

    def files(self):
        return {
            path.as_posix(): path.read_bytes()
            for path in Path().rglob("*")
            if path.is_file() and path.name not in HOUSEKEEPING
        }

    def review(self, source, output):
        options = ReadOptions(self.source_lang, self.target_lang)
        review = Review([Files(Path(source), Path(output), options)], options.languages, Path())
        assert not review.refresh()
        return review

    def approve(self, source, output, english, text):
        """Returns the unit as it was shown."""
        review = self.review(source, output)
        (card,) = (card for card in review.find() if card.unit.sources == (english,))
        review.approve(card.key, card.version, [text])
        return card.unit

    def pairs(self, spec="."):
        return [pair[:2] for pair in iter_pairs(spec, ReadOptions(self.source_lang, self.target_lang))]

    def run(self, source, output, *flags):
        return self.omgim("translate", "--input", source, "--output", output, *flags)

    def omgim(self, *arguments):
        self.asked = []
        status = main(arguments)
        out, err = self._capture.readouterr()
        return SimpleNamespace(status=status, out=out.decode(), err=err.decode())

    def check(self, source, output, *flags):
        before, result = self.files(), self.run(source, output, "--check", "--target_lang", self.target_lang, *flags)
        assert self.files() == before
        return result

    def update(self, source, output, *flags):
        """Also holds every update to the promise that nothing is left to do after it."""
        result, asked = self.run(source, output, "--update", *flags), self.asked
        assert result.status == 0, result.err
        written = self.files()
        assert not re.search(": (missing|stale): ", self.check(source, output).out)
        assert self.run(source, output, "--update", *flags).status == 0
        assert (self.files(), self.asked) == (written, [])
        self.asked = asked
        return result


@pytest.fixture
def project(tmp_path, monkeypatch, capsysbinary):
    project = Project(capsysbinary)
    monkeypatch.setattr(command, "open_translator", lambda arguments, glossary: project)
    monkeypatch.setattr("omgim.models.locating.locate", lambda name, revision: name)
    monkeypatch.chdir(tmp_path)
    return project
