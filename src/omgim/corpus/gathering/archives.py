"""Reading chosen files out of a package, in memory. No name from an archive ever becomes a path on the disk."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import struct
import subprocess
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from omgim.corpus.gathering.downloads import SourceError
from omgim.errors import first_line

# Far above real catalogs, of which the largest have a few megabytes.
MAX_FILE_BYTES = 32 * 2**20
MAX_PACKAGE_BYTES = 256 * 2**20

# zipfile raises the last two for an unknown compression or a password, and for a name that is not UTF-8.
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open, "": nullcontext}

_AR_MAGIC = b"!<arch>\n"
_AR_HEADER = struct.Struct("16s32x10s2x")  # a member's name and size

File = tuple[PurePosixPath, bytes]
_Member = tuple[str, Callable[[], IO[bytes] | None]]  # a name, and how to open it


def read_files(archive: Path, wanted: Callable[[PurePosixPath], bool]) -> Iterator[File]:
    """The wanted files of a Debian package or a wheel, and of the Mozilla language packs in it."""
    left = MAX_PACKAGE_BYTES

    def read(members: Iterator[_Member], outermost: bool) -> Iterator[File]:
        nonlocal left
        for name, open_member in members:
            path = PurePosixPath(name)
            is_pack = outermost and path.suffix == ".xpi"
            if not (is_pack or wanted(path)) or not (stream := open_member()):
                continue
            with stream:
                data = stream.read(MAX_FILE_BYTES + 1)
            left -= len(data)
            if len(data) > MAX_FILE_BYTES or left < 0:
                raise SourceError(f"it unpacks to more than the size limit, at {path}")
            yield from read(_zip_members(io.BytesIO(data)), False) if is_pack else [(path, data)]

    try:
        # The archive is closed before it is deleted, since Windows cannot delete an open file.
        with closing(_deb_members(archive) if archive.suffix == ".deb" else _zip_members(archive)) as members:
            yield from read(members, True)
    except DAMAGE as error:
        archive.unlink(missing_ok=True)
        raise SourceError(f"it cannot be unpacked ({first_line(error)}); the next run downloads it again") from None


def _deb_members(path: Path) -> Generator[_Member]:
    with _deb_files(path) as stream:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=2**16) as tar:
            yield from ((member.name, partial(tar.extractfile, member)) for member in tar if member.isfile())
        # Read on to the checksum, since a stream that is cut between two files looks complete.
        while stream.read(2**16):
            pass


@contextmanager
def _deb_files(path: Path) -> Iterator[IO[bytes]]:
    """The package's files, as an uncompressed tar archive."""
    compression, data = _data_member(path)
    if compression in DECOMPRESSORS:
        with DECOMPRESSORS[compression](io.BytesIO(data)) as stream:
            yield stream
        return
    # Ubuntu's packages use Zstandard, which Python lacks before 3.14. dpkg-deb is used only to decompress.
    if not shutil.which("dpkg-deb"):
        raise SourceError(f"its compression ({compression}) needs dpkg-deb, which this machine does not have")
    command = ["dpkg-deb", "--fsys-tarfile", str(path.absolute())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        yield process.stdout
    if process.returncode:
        raise EOFError("cut short")


def _data_member(path: Path) -> tuple[str, bytes]:
    """A package is an `ar` archive. Returns the suffix of its data.tar and that member's bytes."""
    end = path.stat().st_size
    with path.open("rb") as file:
        if file.read(len(_AR_MAGIC)) != _AR_MAGIC:
            raise ValueError("not a Debian package")
        while len(header := file.read(_AR_HEADER.size)) == _AR_HEADER.size:
            name, digits = _AR_HEADER.unpack(header)
            if not 0 <= (size := int(digits)) <= end - file.tell():
                break
            if data := re.fullmatch(rb"data\.tar(\.\w+)?/? *", name):
                return (data[1] or b"").decode(), file.read(size)
            file.seek(size + size % 2, io.SEEK_CUR)
    raise EOFError("cut short")


def _zip_members(file: Path | IO[bytes]) -> Generator[_Member]:
    with zipfile.ZipFile(file) as archive:
        yield from ((member.filename, partial(archive.open, member)) for member in archive.infolist())
