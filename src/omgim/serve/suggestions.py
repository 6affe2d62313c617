"""Translations that clients suggest. Each serves as memory at once, and is added to a file if there is one."""

import json
import logging
import os
from pathlib import Path

from omgim.errors import InputError
from omgim.project.corrections import check_correction
from omgim.serve.service import OverloadedError, Service
from omgim.storage.files import check_output, json_line
from omgim.storage.ownership import Permit

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MOST_SUGGESTED_CHARACTERS = 2_000_000  # in total, while one server runs


class Suggestions:
    def __init__(self, path: Path | None) -> None:
        self._path, self._taken = path, 0
        if path:
            check_output(path, Permit("", overwrite=True))
        lines = path.read_bytes().splitlines() if path and path.is_file() else []
        self._rows = [_row(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]

    def stored(self, languages: tuple[str, str]) -> list[tuple[str, str]]:
        """The latest first."""
        source, target = languages
        return [(row[source], row[target]) for row in reversed(self._rows) if source in row and target in row]

    def add(self, service: Service, source: str, text: str) -> bool:
        """Returns whether the suggestion was saved to a file."""
        check_correction(text, source, service.patterns)
        if self._taken + len(source + text) > MOST_SUGGESTED_CHARACTERS:
            raise OverloadedError("Slowdown: this server has taken all the suggestions that it can. Start it again.")
        if self._path:
            row = {"format_version": FORMAT_VERSION, **dict(zip(service.languages, (source, text), strict=True))}
            _append(self._path, json_line(row).encode())
        elif not self._taken:
            log.warning("suggestions last only until the server stops. Start it with --suggestions FILE to keep them.")
        self._taken += len(source + text)
        service.learn(source, [(source, text)])
        return self._path is not None


def _row(line: bytes, place: str) -> dict[str, str]:
    try:
        row = json.loads(line)
        version = row.pop("format_version")
        is_newer = version > FORMAT_VERSION
        if not is_newer and not all(isinstance(text, str) for text in row.values()):
            raise TypeError
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(
            f"{place}: not a suggestion as omgim stores it. Remove the line, or give --suggestions a new file."
        ) from None
    if is_newer:
        raise InputError(f"{place}: format version {version} is newer than this omgim reads. Upgrade omgim.")
    return row


def _append(path: Path, line: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as stream:
        stream.seek(max(0, (size := stream.seek(0, os.SEEK_END)) - 1))
        line = line if stream.read(1) in (b"", b"\n") else b"\n" + line
        if stream.write(line) < len(line):
            stream.truncate(size)
            raise OSError(f"the disk that holds {path} is full")
        os.fsync(stream.fileno())
