"""Proof that omgim wrote a file that the user named, so that running a command again needs no --overwrite."""

import filecmp
import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from omgim.storage.files import check_output, json_line, whole_file
from omgim.storage.ownership import OVERWRITE_REMEDY, Permit

RECEIPT_FILE = ".omgim-written"
FORMAT_VERSION = 1


class Receipt:
    """A line for each file written. The line is added before the file appears, so a kill leaves no file without one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._entries: dict[str, dict[str, str]] = {}  # what each file was made from, by its name and digest
        content = path.read_bytes() if path.is_file() else b""
        self._ends_mid_line = content[-1:] not in b"\n"
        for line in content.splitlines():
            with suppress(ValueError, LookupError, TypeError):  # a line that was cut short proves nothing
                entry = json.loads(line)
                if entry["format_version"] <= FORMAT_VERSION:
                    self._entries.setdefault(entry["name"], {})[entry["sha256"]] = entry["made_from"]

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def made_from(self, name: str, file: Path) -> str | None:
        """What the file was made from, or None if it has changed since it was written."""
        return self._entries[name].get(digest(file)) if name in self and file.is_file() else None

    def add(self, name: str, content: Path, made_from: str = "") -> None:
        known, sha256 = self._entries.setdefault(name, {}), digest(content)
        if known.get(sha256) == made_from:
            return
        known[sha256] = made_from
        entry = {"format_version": FORMAT_VERSION, "name": name, "sha256": sha256, "made_from": made_from}
        line = ("\n" if self._ends_mid_line else "") + json_line(entry)
        with self.path.open("ab") as stream:
            stream.write(line.encode("utf-8", "backslashreplace"))
        self._ends_mid_line = False


@dataclass(frozen=True)
class Output:
    """An output file. It may replace an earlier, unedited output, and any other file only with `overwrite`."""

    path: Path
    overwrite: bool
    inputs: Collection[str | Path | None] = ()

    def check(self, new: Path | None = None) -> None:
        """Once the `new` content is known, an identical file may be replaced too."""
        is_same = new is not None and self.path.is_file() and filecmp.cmp(new, self.path, shallow=False)
        check_output(self.path, Permit(OVERWRITE_REMEDY, self._is_ours, self.inputs, self.overwrite or is_same))

    @contextmanager
    def writing(self) -> Iterator[IO[bytes]]:
        def sign(new: Path) -> None:
            self.check(new)
            self._receipt().add(self.path.resolve().name, new)

        with whole_file(self.path, sign) as stream:
            yield stream

    @property
    def is_on_record(self) -> bool:
        return self.path.resolve().name in self._receipt()

    def _is_ours(self, path: Path) -> bool:
        if not path.stat().st_size:  # an empty file, such as `mktemp` makes
            return True
        return self._receipt().made_from(path.resolve().name, path) is not None

    def _receipt(self) -> Receipt:
        return Receipt(self.path.resolve().with_name(RECEIPT_FILE))


def digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
