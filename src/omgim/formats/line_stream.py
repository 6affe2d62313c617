"""Lines from a pipe, a terminal or a redirected file, in blocks of whatever has arrived."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BufferedIOBase

from omgim.errors import InputError
from omgim.formats.encoding import decode
from omgim.formats.limits import MAX_LINE_CHARACTERS

# One read returns at once with what there is: a typed line, a pipe's buffer, or this much of a file.
BLOCK_BYTES = 2**18
_LONGEST_CHARACTER = 4


def line_blocks(stream: BufferedIOBase, name: str, encoding: str | None = None) -> Iterator[list[str]]:
    """Lines without their LF. Nothing else ends a line, so that line N is what `wc -l` and `paste` take it for."""
    decoder: codecs.IncrementalDecoder | None = None
    unfinished, number = "", 1
    try:
        for data in iter(partial(stream.read1, BLOCK_BYTES), b""):
            if decoder is None and (encoding or not data.isascii() or b"\0" in data):
                found, bom = _recognise(data, name, encoding)
                decoder, data = codecs.getincrementaldecoder(found)(), data[len(bom) :]
            *lines, unfinished = (unfinished + (decoder.decode(data) if decoder else data.decode())).split("\n")
            if len(lines[0] if lines else unfinished) > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{name}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters. Break it into paragraphs."
                )
            if lines:
                number += len(lines)
                yield lines
        if unfinished := unfinished + (decoder.decode(b"", final=True) if decoder else ""):
            yield [unfinished]
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {number}: not valid {error.encoding.upper()} text. "
            "Convert it to UTF-8, or name its encoding with --encoding (such as cp1252 or shift_jis)."
        ) from None


def _recognise(data: bytes, name: str, encoding: str | None) -> tuple[str, bytes]:
    """The encoding and byte order mark, from the first block that is not ASCII. It may end inside a character."""
    if encoding is None and b"\0" not in data:
        with suppress(UnicodeDecodeError):
            codecs.getincrementaldecoder("utf-8")().decode(data)
            return "utf-8", codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    for cut in range(_LONGEST_CHARACTER):
        with suppress(InputError):
            decoded = decode(data[: len(data) - cut], name, encoding)
            return decoded.encoding, decoded.bom
    return decode(b"", name, encoding).encoding, b""  # decoding will then name the bad line
