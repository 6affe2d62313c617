"""Opening a file that may be gzipped, without letting it unpack beyond the limit."""

import gzip
import io
import zlib
from pathlib import Path
from typing import IO, Any

from omgim.errors import InputError
from omgim.formats.limits import check_unpacked_size

_GZIP_MAGIC = b"\x1f\x8b"


def plain_name(path: Path) -> Path:
    """The path without a final `.gz`, whose suffix then names the format."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as stream:
        is_packed = stream.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    return io.BufferedReader(_Unpacked(path), 2**16) if is_packed else path.open("rb")


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._name = str(path)
        self._packed_size = path.stat().st_size
        self._stream = gzip.GzipFile(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto(buffer)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{self._name}: the gzip data is damaged or cut short. Get or pack it again.") from None
        check_unpacked_size(self._name, self._packed_size, self._stream.tell())
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()
