"""Bytes into text: UTF-8, UTF-16 and CP949 are recognised, and any other encoding can be named."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from omgim.errors import InputError
from omgim.formats.limits import MAX_LINE_CHARACTERS
from omgim.formats.packing import open_bytes

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# What people call EUC-KR was written by Windows, and Python's codec of that name cannot read 똠.
_READ_AS = {"euc_kr": "cp949", "utf-8-sig": "utf-8"}
_CHUNK_BYTES = 2**20
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f\d]")

_Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        """Text saved the way the original was. Raises UnicodeEncodeError if that encoding lacks a character."""
        return self.bom + text.encode(self.encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    """Line ends are left alone. A byte order mark outranks `encoding`."""
    found, bom = _find_encoding(partial(io.BytesIO, data), name, encoding)
    return Decoded(data[len(bom) :].decode(found), found, bom)


class TextFile:
    """A text file of any size, gzipped or not, checked once and then read as often as needed."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.encoding, self._bom = _find_encoding(partial(open_bytes, path), str(path), encoding)
        self.line_end = "\n" if any("\n" in chunk for chunk in self.chunks()) else "\r"

    def chunks(self) -> Iterator[str]:
        with self._open(newline="") as text:
            yield from iter(partial(text.read, _CHUNK_BYTES), "")

    def lines(self) -> Iterator[str]:
        """Lines without their ends. Unlike `str.splitlines`, U+2028, U+0085 and a stray CR stay inside a line."""
        with self._open(newline=self.line_end) as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 2), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS + 1:
                    raise InputError(
                        f"{self.path}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. "
                        "Put one sentence or paragraph on each line."
                    )
                # Joining files with `cat` leaves their marks at the start of lines.
                yield line.rstrip("\r\n").removeprefix("\ufeff")

    def _open(self, newline: str) -> IO[str]:
        stream = open_bytes(self.path)
        stream.read(len(self._bom))
        return io.TextIOWrapper(stream, self.encoding, newline=newline)


def _find_encoding(opener: _Opener, name: str, asked: str | None) -> tuple[str, bytes]:
    with opener() as stream:
        head = stream.read(4096)
    bom = next((mark for mark in _BOMS if head.startswith(mark)), b"")
    encoding = _BOMS.get(bom) or (_codec_name(asked) if asked else None)
    if encoding in (None, "utf-16"):
        encoding = _unmarked_utf16(head) or ("utf-16-le" if encoding else None)
    bad_line = _first_bad_line(opener, name, encoding or "utf-8")
    if bad_line is None:
        return encoding or "utf-8", bom
    if encoding is None and _first_bad_line(opener, name, "cp949") is None and _reads_as_korean(opener):
        return "cp949", b""
    raise InputError(
        f"{name}, line {bad_line}: not valid {(encoding or 'utf-8').upper()} text. "
        "Save the file as UTF-8, or name its encoding with --encoding (such as cp1252 or shift_jis)."
    )


def _codec_name(asked: str) -> str:
    try:
        "a".encode(asked)  # also refuses codecs that are not for text, such as base64
    except (LookupError, UnicodeError):
        raise InputError(f"unknown encoding {asked!r}. Give --encoding a name such as utf-8 or cp949.") from None
    name = codecs.lookup(asked).name
    return _READ_AS.get(name, name)


def _unmarked_utf16(head: bytes) -> str | None:
    """Spaces, line ends and Latin letters have a zero byte, always on the same side."""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 40 <= len(head) or min(even, odd) * 2 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _first_bad_line(opener: _Opener, name: str, encoding: str) -> int | None:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    with opener() as stream:
        while True:
            chunk = stream.read(_CHUNK_BYTES)
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeDecodeError as error:
                return line + error.object[: error.start].decode(encoding, "ignore").count("\n")
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise InputError(f"{name}, line {line}: holds a zero byte, so it is not text. Save it as UTF-8 text.")
            if not chunk:
                return None
            line += text.count("\n")


def _reads_as_korean(opener: _Opener) -> bool:
    """Other legacy encodings often pass as CP949, but then give Hanja and rare syllables."""
    with io.TextIOWrapper(opener(), "cp949") as text:
        chunks = iter(partial(text.read, 2**14), "")
        letters = next(filter(None, map(_FOREIGN_LETTER.findall, chunks)), [])
    common = sum("ㄱ" <= letter <= "ㅣ" or _is_common_syllable(letter) for letter in letters)
    return common >= 0.75 * len(letters)


def _is_common_syllable(letter: str) -> bool:
    return "가" <= letter <= "힣" and len(letter.encode("euc_kr")) == 2
