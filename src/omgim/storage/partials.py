"""The hidden files and folders in which an output is assembled, and the clean-up of those that killed jobs left."""

import os
import platform
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Names include the machine, because on a shared disk a process id means something only on its own machine.
_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"
_NAME = re.compile(r"\.omgim-(?P<output>[0-9a-f]{8})-(?P<machine>[0-9a-f]{8})-(?P<pid>[0-9]{1,9})\.partial")
_LARGE_FOLDER = 1000  # entries
# These are cleared only once, as listing one for each of its files would take quadratic time.
_cleared_large_folders: set[Path] = set()


@contextmanager
def partial(path: Path, is_folder: bool = False) -> Iterator[Path]:
    """An empty file or folder beside `path`. What the block does not move away is deleted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(path)
    own = path.with_name(f".omgim-{_short(path.name)}-{_MACHINE}-{os.getpid()}.partial")
    _delete(own)
    try:
        if is_folder:
            own.mkdir()
        else:
            own.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # name the output, not the hidden file
    try:
        yield own
    finally:
        _delete(own)


def _short(name: str) -> str:
    """A hash of the name, which may already be as long as the file system allows."""
    return f"{zlib.crc32(os.fsencode(name)):08x}"


def clear_abandoned(output: Path) -> None:
    """Delete what killed jobs left beside `output`."""
    if output.parent in _cleared_large_folders:
        return
    with suppress(OSError):
        names = os.listdir(output.parent)  # noqa: PTH208 (a Path for each would cost more than the write)
        if len(names) > _LARGE_FOLDER:
            _cleared_large_folders.add(output.parent)
        for name in names:
            if name.endswith(".partial") and _is_abandoned(name, output.name):
                _delete(output.with_name(name))


def _is_abandoned(name: str, output: str) -> bool:
    """Another machine's process cannot be checked, so its file is deleted only when that output is written again."""
    if not (found := _NAME.fullmatch(name)):
        return False
    return _is_gone(int(found["pid"])) if found["machine"] == _MACHINE else found["output"] == _short(output)


def _is_gone(pid: int) -> bool:
    import psutil

    try:
        return bool(psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _delete(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
