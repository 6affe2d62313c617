"""Lines from a pipe, a terminal or a redirected file, in blocks of whatever has arrived."""

import codecs
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase, BytesIO

from omgim.errors import InputError
from omgim.formats.encoding import find_encoding, is_plain, not_text
from omgim.formats.limits import MAX_LINE_CHARACTERS
from omgim.formats.options import ReadOptions

# One read returns at once with what there is: a typed line, a pipe's buffer, or this much of a file.
BLOCK_BYTES = 2**18


def line_blocks(stream: BufferedIOBase, name: str, options: ReadOptions) -> Iterator[list[str]]:
    """Lines without their LF. Nothing else ends a line, so that line N is what `wc -l` and `paste` take it for."""
    decoder: codecs.IncrementalDecoder | None = None
    unfinished, number, found = "", 1, "utf-8"
    try:
        for data in iter(partial(stream.read1, BLOCK_BYTES), b""):
            if decoder is None and not is_plain(data, options):
                found, bom = find_encoding(BytesIO(data), name, options)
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
        raise not_text(name, number, found, error) from None
