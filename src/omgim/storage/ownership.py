"""The one rule on replacing and deleting.

A file may be replaced if omgim can show that it wrote it, or if the user named it with an overwrite flag. It never may
if the command reads it. Commands check before they start work, and `files` checks again when it writes.
"""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from omgim.errors import InputError

OVERWRITE_REMEDY = "Choose another name, or add --overwrite to replace it."
# File managers create these in every folder that they show.
_THUMBNAILS = (".DS_Store", "Thumbs.db")


@dataclass(frozen=True)
class Permit:
    """What one command may replace. An input that is a folder covers everything in it."""

    remedy: str
    is_ours: Callable[[Path], bool] = lambda path: False
    inputs: Collection[str | Path | None] = ()
    overwrite: bool = False

    def check(self, path: Path) -> None:
        if not os.path.lexists(path):
            return
        self.refuse_input(path)
        if not self.overwrite and not self.is_ours(path):
            raise InputError(f"{path} exists, and omgim has no record of writing its present content. {self.remedy}")

    def check_folder(self, folder: Path) -> None:
        """Checks a folder that will be replaced as a whole. A link is refused, since its target is not omgim's."""
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            kind = "a link" if folder.is_symlink() else "a file"
            raise InputError(f"{folder} is {kind}, where omgim needs a folder of its own. {self.remedy}")
        for path in sorted(folder.iterdir()) if folder.exists() else ():
            if path.name not in _THUMBNAILS:
                self.check(path)

    def refuse_input(self, path: Path) -> None:
        if self.is_input(path):
            raise InputError(f"{path}: this command also reads that file. Choose another place for the output.")

    def is_input(self, path: Path) -> bool:
        """Compares the files' identities on disk, so that links, `..` and letter case make no difference."""
        real = Path(os.path.realpath(path))
        return any(_identity(place) in self._input_identities for place in (real, *real.parents))

    @cached_property
    def _input_identities(self) -> set[tuple[int, int]]:
        paths = (os.path.expanduser(name) for name in self.inputs if name)  # noqa: PTH111 (Path's raises on `~$`)
        return set(filter(None, map(_identity, map(Path, paths))))


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def plain_files(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """The files that match the patterns, in the patterns' order. Links are left out, since omgim writes none."""
    found = [] if folder.is_symlink() else [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    return [path for path in dict.fromkeys(found) if path.is_file() and not path.is_symlink()]


def remove_own(folder: Path, patterns: Iterable[str]) -> None:
    """Delete these files from a folder that is known to be ours, and the folder too if nobody has added to it."""
    for path in plain_files(folder, patterns):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
