"""Standard streams that are closed or cannot be written."""

import errno
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from omgim.errors import InputError


class _Closed(io.BufferedIOBase):
    """Stands in for a closed stream. It fails only when it is used, since many commands need no input or no output."""

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        raise InputError("standard input is closed. Give the text as an argument or with --input.")

    read1 = read

    def write(self, data: Any) -> int:
        if data:
            raise InputError("standard output is closed, so the result cannot be shown. Redirect it to a file instead.")
        return 0


def stand_in_for_closed_streams() -> None:
    # Otherwise the next file to be opened gets a standard stream's number, and with it the libraries' messages.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for name in ("stdin", "stdout"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.TextIOWrapper(_Closed(), write_through=True))
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115 (for the life of the process)


def is_broken_pipe(error: OSError) -> bool:
    """Whether the program that read the output has gone, as `head` does. Windows reports that as a bad argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def drop_unwritten_output() -> None:
    """If standard output takes no more, Python would try again at exit and print a complaint."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
