"""The model's answers during an update, saved as they come, so that a job that is killed need not ask again."""

import json
from dataclasses import astuple
from pathlib import Path

from omgim.documents.drafter import TranslateTexts
from omgim.storage.files import json_line
from omgim.storage.ownership import Permit
from omgim.text.restoration import Markup
from omgim.translation.pipeline import Translation

FORMAT_VERSION = 1
_START = b'{"format_version": '


class Journal:
    def __init__(self, output: Path, translate: TranslateTexts, settings: str) -> None:
        """`output` is the job's file or folder. Answers count only for the same `settings`, such as the model."""
        self._path, self._translate = output.with_name(f".{output.name}.omgim-journal"), translate
        self._header = json_line({"format_version": FORMAT_VERSION, "settings": settings}).encode("utf-8", "replace")
        self._answers: dict[tuple[str, Markup | None], Translation] = {}
        self._permit = Permit("Move it away, and run the command again.", _is_journal)
        self._permit.check(self._path)
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.is_file() else []
        self._is_begun = lines[:1] == [self._header]
        for line in lines[1:] if self._is_begun else ():
            try:
                markup, *fields = json.loads(line)
                self._add(markup, Translation(*fields))
            except (ValueError, TypeError):
                continue  # the line that was being written

    def _add(self, markup: Markup | None, answer: Translation) -> None:
        self._answers[answer.source, markup] = answer

    def translate(self, texts: list[str], markup: Markup | None) -> list[Translation]:
        if new := [text for text in texts if (text, markup) not in self._answers]:
            answers = self._translate(new, markup=markup)
            rows = [(markup, *astuple(answer)) for answer in answers]
            self._permit.check(self._path)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab" if self._is_begun else "wb") as stream:
                stream.write(b"\n" if self._is_begun else self._header)
                stream.write("".join(map(json_line, rows)).encode("utf-8", "backslashreplace"))
            self._is_begun = True
            for answer in answers:
                self._add(markup, answer)
        return [self._answers[text, markup] for text in texts]

    def discard(self) -> None:
        if self._path.is_file() and _is_journal(self._path):
            self._path.unlink()


def _is_journal(path: Path) -> bool:
    """Also one that was cut short."""
    with path.open("rb") as stream:
        return not path.is_symlink() and _START.startswith(stream.read(len(_START)))
