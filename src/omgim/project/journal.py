"""The model's answers during an update, saved as they come, so that a job that is killed need not ask again."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from omgim.drafting.drafter import Ask
from omgim.drafting.drafts import Draft
from omgim.storage.files import json_line
from omgim.text.restoration import Markup
from omgim.units.store import prepare_folder, private_file, record_path, root_of

FORMAT_VERSION = 2


class Journal:
    def __init__(self, output: Path, ask: Ask, settings: str) -> None:
        """`output` is the job's file or folder. Answers count only for the same `settings`: all that they depend on."""
        self._root, self._ask = root_of(output / "_" if output.is_dir() else output, output), ask
        place = output if output.resolve() != self._root else output / "_"
        self._path = record_path(self._root, place).with_suffix(".journal")
        digest = hashlib.sha256(settings.encode("utf-8", "backslashreplace")).hexdigest()
        self._header = json_line({"format_version": FORMAT_VERSION, "settings": digest}).encode()
        self._answers: dict[tuple[str, Markup | None], Draft] = {}
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.is_file() else []
        self._is_begun = lines[:1] == [self._header]
        for line in lines[1:] if self._is_begun else ():
            try:
                markup, fields = json.loads(line)
                self._answers[fields["source"], markup] = Draft(**{k: _frozen(v) for k, v in fields.items()})
            except (ValueError, TypeError, LookupError):
                continue  # the line that was being written

    def ask(self, texts: list[str], markup: Markup | None) -> list[Draft]:
        if new := [text for text in texts if (text, markup) not in self._answers]:
            drafts = self._ask(new, markup)
            if not self._is_begun:
                prepare_folder(self._root)
                with private_file(self._path, 0o600) as stream:
                    stream.write(self._header)
                self._is_begun = True
            with self._path.open("ab") as stream:
                rows = "".join(json_line([markup, asdict(draft)]) for draft in drafts)
                stream.write(f"\n{rows}".encode("utf-8", "backslashreplace"))
            self._answers |= {(text, markup): draft for text, draft in zip(new, drafts, strict=True)}
        return [self._answers[text, markup] for text in texts]

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
