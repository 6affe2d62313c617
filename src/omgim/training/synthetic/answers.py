"""A teacher's translations, kept in the run's folder as they come, so that it is never asked twice."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from omgim.errors import InputError
from omgim.storage.files import json_line, write_text
from omgim.storage.run_info import SYNTHETIC_FOLDER

FORMAT_VERSION = 1


class Answer(NamedTuple):
    translation: str
    flags: tuple[str, ...]


class AnswerFile:
    """A header, and then one JSON list a line: the text, its translation, and the translation's flags."""

    def __init__(self, run: Path, role: str, teacher_fingerprint: str) -> None:
        self.path = run / SYNTHETIC_FOLDER / f"{role}-{teacher_fingerprint}.jsonl"
        self._header = {"format_version": FORMAT_VERSION, "teacher": teacher_fingerprint}

    def load(self) -> dict[str, Answer]:
        if not self.path.exists():
            return {}
        rows = self._rows()
        if next(rows, None) != self._header:
            raise InputError(f"{self.path}: this omgim did not write it. Move it away, or use another --output_dir.")
        return {row[0]: Answer(row[1], tuple(row[2])) for row in rows if _is_answer(row)}

    def _rows(self) -> Iterator:
        with self.path.open("rb") as lines:
            for line in lines:
                try:
                    yield json.loads(line)
                except ValueError:
                    continue  # the line that was being written when a job was killed

    def add(self, answers: Mapping[str, Answer]) -> None:
        if not self.path.exists():
            self.path.parent.mkdir(exist_ok=True)
            write_text(self.path, json_line(self._header))
        with self.path.open("r+b") as stream:
            stream.seek(-1, 2)
            start = "" if stream.read(1) == b"\n" else "\n"
            stream.write((start + "".join(json_line([text, *answer]) for text, answer in answers.items())).encode())


def _is_answer(row: object) -> bool:
    return isinstance(row, list) and list(map(type, row)) == [str, str, list]
