"""Where records are kept: in a `.omgim` folder, away from published files, under their translation's path."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from omgim.errors import InputError
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.formats.unit import Unit
from omgim.storage.files import whole_file
from omgim.text.language_tags import serves
from omgim.text.wording import wording
from omgim.units import record_lines
from omgim.units.record import Record
from omgim.units.record_lines import Header

FOLDER = ".omgim"
PROJECT_FILE = "omgim.yaml"
_SUFFIX = ".jsonl"
_LOCK_SECONDS = 60
_GIT_FILES = {".gitattributes": f"*{_SUFFIX} merge=union\n", ".gitignore": "/.lock\n*.journal\n*.partial\n"}


def root_of(translation: Path, output: Path) -> Path:
    """The folder whose `.omgim` holds the record. `output` is the job's output file or folder."""
    real = translation.resolve()
    for folder in real.parents:
        is_marked = (folder / FOLDER).is_dir() or (folder / PROJECT_FILE).is_file() or (folder / ".git").exists()
        if is_marked and os.access(folder / FOLDER if (folder / FOLDER).is_dir() else folder, os.W_OK):
            return folder
    beside = output.resolve().parent
    if not real.is_relative_to(beside):  # a symbolic link leads out of the folder
        return real.parent
    return output.resolve() if output.is_dir() and not os.access(beside, os.W_OK) else beside


def record_path(root: Path, translation: Path, language: str = "") -> Path:
    """Give `language` for a file that holds several languages."""
    path = root / FOLDER / translation.resolve().relative_to(root)
    return path.with_name(".".join(filter(None, (path.name, language))) + _SUFFIX)


def records_of(translation: Path, language: str = "") -> list[Path]:
    """A record may be in a higher folder than it belongs in, for example if `omgim.yaml` was added later."""
    return [path for root in roots_above(translation) if (path := record_path(root, translation, language)).is_file()]


def roots_above(translation: Path) -> list[Path]:
    """The folders above the translation that have a `.omgim`, the nearest first."""
    return [folder for folder in translation.resolve().parents if (folder / FOLDER).is_dir()]


def prepare_folder(root: Path) -> Path:
    folder = root / FOLDER
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in _GIT_FILES.items():
            (folder / name).write_bytes(content.encode())
    return folder


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Held while a translation and its record are written."""
    from filelock import FileLock, Timeout

    path = prepare_folder(root) / ".lock"
    try:
        with FileLock(path, timeout=_LOCK_SECONDS, mode=0o666):
            yield
    except Timeout:
        raise InputError(f"{path}: another omgim has been writing here for a minute. Stop it, and try again.") from None


def private_mode(root: Path, *paths: Path) -> int:
    """The permissions for a file in `.omgim`, so that nobody can read it who cannot read these paths."""
    mode, group = 0o666, (root / FOLDER).stat().st_gid
    for path in (path.resolve() for path in paths):
        for place in (path, *(folder for folder in path.parents if not root.is_relative_to(folder))):
            with suppress(FileNotFoundError):
                status = place.stat()
                # For a folder, the right to enter it decides who can read what is inside.
                readers = (status.st_mode & 0o011) * 0o6 if stat.S_ISDIR(status.st_mode) else status.st_mode & 0o066
                mode &= 0o600 | (readers if status.st_gid == group else (readers & 0o006) * 0o11)
    return mode


@contextmanager
def private_file(path: Path, mode: int) -> Iterator[IO[bytes]]:
    if path.is_file() and path.stat().st_mode & 0o777 & ~mode:
        path.chmod(path.stat().st_mode & mode)
    with whole_file(path) as stream:
        Path(stream.name).chmod(Path(stream.name).stat().st_mode & mode)
        yield stream


@dataclass(frozen=True)
class Stored:
    """A record on disk."""

    path: Path
    source: Path
    translation: Path

    @cached_property
    def record(self) -> Record:
        try:
            return record_lines.load(self.path.read_bytes(), self.path, Record())
        except FileNotFoundError:  # since it was listed, an update has merged it into the record of a renamed file
            return Record()

    @property
    def is_orphan(self) -> bool:
        """Its source or its translation has been renamed or removed."""
        return not self.source.exists() or not self.translation.exists()


class Store:
    """The records of one language in one `.omgim` folder. They are read when a file's own record lacks a text."""

    def __init__(self, root: Path, language: str) -> None:
        self.root, self._language = root, language

    @cached_property
    def stored(self) -> list[Stored]:
        found, folder = [], self.root / FOLDER
        for path in sorted(folder.rglob(f"*{_SUFFIX}")):
            header = record_lines.read_header(path) if os.access(path, os.R_OK) and path.is_file() else None
            if header and serves(header.lang, self._language):
                name = path.name.removesuffix(_SUFFIX)
                translation = self.root / path.relative_to(folder).with_name(name)
                shared = translation.with_name(name.removesuffix(f".{header.lang}"))  # a file of several languages
                if not translation.exists() and shared.suffix.lower() in DOCUMENT_FORMATS:
                    translation = shared
                found.append(Stored(path, self.root / header.source, translation))
        return found

    @cached_property
    def orphans(self) -> list[Stored]:
        return [stored for stored in self.stored if stored.is_orphan]

    def elsewhere(self, besides: Sequence[Path]) -> Callable[[str], list[Unit]] | None:
        """A function that looks a wording up in all records except these, or None if there are no others."""
        if all(stored.path in besides for stored in self.stored):
            return None
        return lambda text: [unit for path, unit in self._by_text.get(text, ()) if path not in besides]

    @cached_property
    def _by_text(self) -> dict[str, list[tuple[Path, Unit]]]:
        found: dict[str, list[tuple[Path, Unit]]] = {}
        for stored in self.stored:
            for unit in (*stored.record.current, *stored.record.past):
                found.setdefault(wording(unit.targets), []).append((stored.path, unit))
        return found

    def header(self, source: Path) -> Header:
        with suppress(ValueError):  # on Windows, it may be on another drive
            source = Path(os.path.relpath(source.resolve(), self.root))
        return Header(self._language, source.as_posix())
