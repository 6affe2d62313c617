"""Writing files and folders whole or not at all, and finding the files that ship with omgim."""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from omgim.errors import InputError, OmgimError
from omgim.storage.ownership import Permit
from omgim.storage.partials import partial

# JSON allows these unescaped, but many readers treat them as line breaks.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
_IS_WINDOWS = sys.platform == "win32"
_MOVE_WAITS = (0.01, 0.04, 0.15, 0.3, 0.5, 1, 1, 2)  # seconds


def check_output(path: Path, permit: Permit) -> None:
    """Refuse a path at which no file can be written, or one whose file the permit does not cover."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file is to be written. Choose another name.")
    if not (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_dir():
        raise InputError(f"{folder} is a file, so nothing can be written inside it. Choose another place.")
    if path.is_file():  # writing to a pipe or a device destroys nothing
        permit.check(path)


@contextmanager
def whole_file(path: Path, check: Callable[[Path], object] | None = None) -> Iterator[IO[bytes]]:
    """A binary stream whose content appears at `path` only if the block ends without an error.

    Just before that, `check` is called with the finished file, and may raise. Only omgim's own files need no check.
    """
    if path.exists() and not path.is_file() and not path.is_dir():
        with path.open("wb") as device:  # a pipe or /dev/stdout must not be replaced
            yield device
        return
    path = Path(os.path.realpath(path))
    with partial(path) as new:
        with new.open("wb") as stream:
            yield stream
            _flush(stream)
        if check:
            check(new)
        # On Windows the only mode is read-only, and a read-only copy could be neither moved into place nor deleted.
        if path.is_file() and not _IS_WINDOWS:
            shutil.copymode(path, new)
        move(new, path)


@contextmanager
def whole_folder(path: Path, permit: Permit | None = None) -> Iterator[Path]:
    """A scratch folder that takes the place of `path` only if the block ends without an error.

    The permit must cover all that is at `path`. Without one, nothing may be there.
    """
    permit = permit or Permit("Move it away, and run the command again.")
    permit.check_folder(path)
    with partial(path.absolute(), is_folder=True) as scratch:
        (new := scratch / "new").mkdir()
        yield new
        flush_folder(new)
        permit.check_folder(path)
        old = scratch / "old"
        try:
            if path.exists():
                move(path, old, named=path)
            move(new, path)
        finally:
            # Put the old folder back, or it would be deleted with the scratch folder.
            if old.exists() and not path.exists():
                move(old, path)


def move(source: Path, target: Path, named: Path | None = None) -> None:
    """Rename in one step, replacing any file at `target`. An error names `named`, or else the target.

    It retries on Windows, which refuses while either file is open, as a new file briefly is in a virus scanner.
    """
    before, named = _state(target), named or target
    for wait in _MOVE_WAITS:
        try:
            source.replace(target)
            return
        except OSError as error:
            if not (_IS_WINDOWS and isinstance(error, PermissionError)):
                raise OSError(error.errno, error.strerror, str(named)) from None
        time.sleep(wait)
        if _state(target) != before:  # the program that had it open was saving it
            raise OmgimError(f"{named} was changed by another program just now, and is kept. Run the command again.")
    raise OmgimError(
        f"{named} cannot be replaced, as it is read-only or open in a program. "
        "Close it or make it writable, and run the command again."
    )


def _state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def flush_folder(folder: Path) -> None:
    """Flush a folder's files to the disk, so that a power cut cannot leave them empty."""
    for file in folder.rglob("*"):
        if file.is_file():
            with file.open("rb+") as stream:
                _flush(stream)


def _flush(stream: IO[bytes]) -> None:
    stream.flush()
    os.fsync(stream.fileno())
    if sys.platform == "darwin":  # on macOS, fsync stops at the drive's cache, which may write a later rename first
        import fcntl

        with suppress(OSError):  # network drives do not support it
            fcntl.fcntl(stream, fcntl.F_FULLFSYNC)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copyfile(source, target)


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as stream:
        stream.write(text.encode("utf-8"))


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, indent=2) + "\n")


def json_line(content: object) -> str:
    line = json.dumps(content, ensure_ascii=False, default=str)
    return _LINE_BREAKS.sub(lambda end: f"\\u{ord(end[0]):04x}", line) + "\n"


def shipped(relative: str) -> Path:
    """A path under `configs/` or `data/`: inside the package when installed, at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / relative if (package / relative).exists() else package.parents[1] / relative
