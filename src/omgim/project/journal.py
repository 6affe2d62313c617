"""Saving the model's answers as they come, so that a job that is killed or fails need not ask again."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import Any

from omgim.drafting.drafter import Ask, Question, answers_to
from omgim.drafting.drafts import Draft
from omgim.storage.files import json_line
from omgim.text.restoration import Markup
from omgim.units.store import prepare_folder, private_file, record_path, root_of

FORMAT_VERSION = 2


class Journal:
    def __init__(self, output: Path, ask: Ask, settings: str) -> None:
        """`output` is the job's file or folder. Saved answers are reused only if `settings` is the same."""
        self._root, self._ask = root_of(output / "_" if output.is_dir() else output, output), ask
        place = output if output.resolve() != self._root else output / "_"
        self._path = record_path(self._root, place).with_suffix(".journal")
        digest = hashlib.sha256(settings.encode("utf-8", "backslashreplace")).hexdigest()
        self._header = json_line({"format_version": FORMAT_VERSION, "settings": digest}).encode()
        self._answers: dict[Question, Draft] = {}
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.is_file() else []
        self._is_begun = lines[:1] == [self._header]
        for line in lines[1:] if self._is_begun else ():
            try:
                markup, context, fields = json.loads(line)
                self._answers[fields["source"], markup, context] = Draft(**{k: _frozen(v) for k, v in fields.items()})
            except (ValueError, TypeError, LookupError):
                continue  # the job died while writing this line

    def ask(self, texts: list[str], markup: Markup | None, contexts: Sequence[str] = ()) -> list[Draft]:
        questions = [(text, markup, context) for text, context in zip_longest(texts, contexts, fillvalue="")]
        if new := [question for question in questions if question not in self._answers]:
            drafts = dict(zip(new, answers_to(new, self._ask), strict=True))
            if not self._is_begun:
                prepare_folder(self._root)
                with private_file(self._path, 0o600) as stream:
                    stream.write(self._header)
                self._is_begun = True
            with self._path.open("ab") as stream:
                rows = "".join(json_line([*question[1:], asdict(draft)]) for question, draft in drafts.items())
                stream.write(f"\n{rows}".encode("utf-8", "backslashreplace"))
            self._answers |= drafts
        return [self._answers[question] for question in questions]

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
