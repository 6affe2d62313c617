"""Writing files and folders whole or not at all, and finding the files that ship with omgim."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from omgim.errors import InputError
from omgim.storage.ownership import Permit
from omgim.storage.partials import partial

# Valid in JSON as they are, but many readers end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def check_output(path: Path, permit: Permit) -> None:
    """Refuse a path at which no file can be written, or one whose file the permit does not cover."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file is to be written. Choose another name.")
    if not (folder := next(parent for parent in path.absolute().parents if parent.exists())).is_dir():
        raise InputError(f"{folder} is a file, so nothing can be written inside it. Choose another place.")
    if path.is_file():  # a pipe or a device loses nothing
        permit.check(path)


@contextmanager
def whole_file(path: Path, check: Callable[[Path], object] | None = None) -> Iterator[IO[bytes]]:
    """A binary stream whose content appears at `path` only if the block ends without an error.

    `check` gets the finished content's file just before that, and may refuse. Only omgim's own files go without one.
    """
    if path.exists() and not path.is_file() and not path.is_dir():
        with path.open("wb") as device:  # a pipe or /dev/stdout must not be replaced
            yield device
        return
    path = Path(os.path.realpath(path))
    with partial(path) as new:
        with new.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if check:
            check(new)
        if path.is_file():
            shutil.copymode(path, new)
        new.replace(path)


@contextmanager
def whole_folder(path: Path, permit: Permit | None = None) -> Iterator[Path]:
    """A scratch folder that takes the place of `path` only if the block ends without an error.

    The permit must cover all that is at `path`. Without one, nothing may be there.
    """
    permit = permit or Permit("Move it away, and run the command again.")
    permit.check_folder(path)
    path = path.absolute()
    with partial(path, is_folder=True) as scratch:
        (new := scratch / "new").mkdir()
        yield new
        flush_folder(new)
        permit.check_folder(path)
        if path.exists():
            path.rename(scratch / "old")
        new.rename(path)


def flush_folder(folder: Path) -> None:
    """Push a folder's files to the disk, so that a power cut cannot leave them named but empty."""
    for file in folder.rglob("*"):
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())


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
    return (
        _LINE_BREAKS.sub(lambda end: f"\\u{ord(end[0]):04x}", json.dumps(content, ensure_ascii=False, default=str))
        + "\n"
    )


def shipped(relative: str) -> Path:
    """A path under `configs/` or `data/`: inside the package when installed, at the top of a checkout."""
    package = Path(__file__).parents[1]
    return package / relative if (package / relative).exists() else package.parents[1] / relative
