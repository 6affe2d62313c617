"""Bytes into text. Unless the user or the file names the encoding, chardet chooses among the likely ones."""

import codecs
import io
import logging
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from omgim.errors import InputError
from omgim.formats.limits import MAX_LINE_CHARACTERS
from omgim.formats.options import ReadOptions
from omgim.formats.packing import open_bytes
from omgim.text.languages import primary_language

log = logging.getLogger(__name__)

# UTF-32 comes first, because its byte order mark starts with UTF-16's.
_UNICODE = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
_CODE_PAGES = ("cp932", "gb18030", "big5hkscs", "cp874", *(f"cp{number}" for number in range(1250, 1259)))
# Most files labelled EUC-KR are really Windows' cp949, and Python's euc_kr cannot read 똠.
_READ_AS = {"euc_kr": "cp949", "utf-8-sig": "utf-8", "utf-16": "", "utf-32": ""}
_DECLARATION = re.compile(
    rb"""(?:\A\s*<\?xml[^>]*?encoding\s*=\s*["']|Content-Type:[^\r\n]*?charset=|\A(?is:\s*<.*?<meta[^<>]*charset=["']?))"""
    rb"([\w.:-]+)"
)
_CHUNK_BYTES = 2**20


def find_encoding(stream: IO[bytes], name: str, options: ReadOptions, declares: bool = False) -> tuple[str, bytes]:
    """The encoding and the byte order mark. With `declares`, the file may state its own, as XML and catalogs do."""
    head = stream.readline(_CHUNK_BYTES) + stream.read(2**16) + stream.readline(_CHUNK_BYTES)
    if (named := _codec(options.encoding or "utf-16")) is None:
        raise InputError(f"unknown encoding {options.encoding!r}. Give --encoding a name such as utf-8 or cp949.")
    for encoding in _UNICODE:
        if head.startswith(bom := "\ufeff".encode(encoding)):
            return encoding, bom
    declared = _codec(match[1].decode()) if declares and (match := _DECLARATION.search(head)) else None
    declared = None if declared in _UNICODE else declared
    # chardet looks only at the start of what it is given, and a file's first megabytes may be plain English.
    lines = (line for part in (io.BytesIO(head), stream) for line in iter(partial(part.readline, 2**16), b""))
    sample = b"".join(islice((line for line in lines if not is_plain(line, options)), 100))
    if not sample:
        return declared or "utf-8", b""
    stated = named or declared
    # UTF-8 wins, because --encoding applies to all of a command's files, and editors leave old declarations in place.
    if stated and _is_utf8(sample):
        if named and named != "utf-8":  # a word or two in a legacy encoding can be valid UTF-8 by chance
            log.warning(f"{name}: read as UTF-8 in spite of --encoding. If that is wrong, convert it to UTF-8.")
        return "utf-8", b""
    if stated and (b"\0" in sample) == stated.startswith(("utf-16", "utf-32")):
        return stated, b""
    return _guess(sample, name, options.languages), b""


def is_plain(data: bytes, options: ReadOptions) -> bool:
    """Whether it is ASCII without UTF-16's zero bytes. ISO-2022's escapes count only if an encoding is named."""
    return data.isascii() and b"\0" not in data and not (options.encoding and b"\x1b" in data)


def _is_utf8(sample: bytes) -> bool:
    """Whether it is UTF-8, and not just ASCII or UTF-16. The sample may end in the middle of a character."""
    try:
        return b"\0" not in sample and not codecs.getincrementaldecoder("utf-8")().decode(sample).isascii()
    except UnicodeDecodeError:
        return False


def _guess(sample: bytes, name: str, languages: tuple[str, str]) -> str:
    import chardet
    from chardet.registry import REGISTRY

    # English is left out: it is nearly all ASCII, and its code page would match short texts in any language.
    written = set(map(primary_language, languages)) - {"en"}
    pages = [page for page in _CODE_PAGES if written & set(map(primary_language, REGISTRY[page].languages))]
    likely = [*_UNICODE, "cp949", *pages]
    found = chardet.detect(sample, include_encodings=likely, no_match_encoding="utf-8", compat_names=False)["encoding"]
    if found and found not in _UNICODE:
        log.warning(f"{name}: read as {found.upper()}, which is a guess. If that is wrong, name it with --encoding.")
    return found or "utf-8"


def _codec(name: str) -> str | None:
    """Python's name for a text encoding. It is empty if the byte order is left open, and None for an unknown name."""
    try:
        "a".encode(name)  # also refuses codecs that are not for text, such as base64
    except (LookupError, UnicodeError):
        return None
    return _READ_AS.get(codecs.lookup(name).name, codecs.lookup(name).name)


def not_text(name: str, line: int, encoding: str, error: UnicodeDecodeError) -> InputError:
    """`line` is the line on which the bytes being decoded start."""
    line += error.object[: error.start].decode(encoding, "ignore").count("\n")
    return InputError(
        f"{name}, line {line}: not valid {encoding.upper()} text. "
        "Save it as UTF-8, or name its encoding with --encoding (such as cp1252 or shift_jis)."
    )


class TextFile:
    """A text file of any size, gzipped or not, checked once and then read as often as needed."""

    def __init__(self, path: Path, options: ReadOptions, declares: bool = False) -> None:
        self.path = path
        with open_bytes(path) as stream:
            self.encoding, self.bom = find_encoding(stream, str(path), options, declares)
        self.line_end = "\n" if self._checked_lines() > 1 else "\r"

    def _checked_lines(self) -> int:
        line = 1
        with open_bytes(self.path) as stream:
            try:
                for text in codecs.iterdecode(iter(partial(stream.read, _CHUNK_BYTES), b""), self.encoding):
                    line += text.partition("\0")[0].count("\n")
                    if "\0" in text:
                        raise InputError(f"{self.path}, line {line}: holds a zero byte. Save it as UTF-8 text.")
            except UnicodeDecodeError as error:
                raise not_text(str(self.path), line, self.encoding, error) from None
        return line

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
                # Joining files with `cat` leaves byte order marks at the start of lines.
                yield line.rstrip("\r\n").removeprefix("\ufeff")

    def _open(self, newline: str) -> IO[str]:
        stream = open_bytes(self.path)
        stream.read(len(self.bom))
        return io.TextIOWrapper(stream, self.encoding, newline=newline)
