"""Reading compiled gettext catalogs. Babel's and Python's own readers lose contexts or plural sources."""

import io
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.catalogs import po
from omgim.formats.encoding import find_encoding
from omgim.formats.limits import check_unpacked_size
from omgim.formats.options import ReadOptions
from omgim.formats.packing import open_bytes

_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def read_pairs(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """Source, target and number of each entry."""
    with open_bytes(path) as stream:
        return po.catalog_pairs(parse(stream.read(), str(path), options), options, skipped)


def parse(data: bytes, name: str, options: ReadOptions) -> po.Catalog:
    originals, translations = _string_tables(data, name)
    all_text = b"\n".join(translations + originals).replace(b"\0", b"\n")
    encoding, _ = find_encoding(io.BytesIO(all_text), name, options, declares=True)
    entries: list[po.Entry] = []
    header: dict[str, str] = {}
    for original, translation in zip(originals, translations, strict=True):
        if not original:  # the header, in which translators' names are often in an older encoding
            header = po.header_fields(translation.decode(encoding, "replace"))
            continue
        number = len(entries) + 1
        try:
            context, has_context, ids = original.decode(encoding).rpartition("\x04")
            forms = tuple(translation.decode(encoding).split("\0"))
        except UnicodeDecodeError:
            raise InputError(
                f"{name}, entry {number}: not valid {encoding.upper()} text. Name its encoding with --encoding."
            ) from None
        singular, _, plural = ids.partition("\0")
        entries.append(po.Entry(context if has_context else None, singular, plural or None, forms, (), number))
    return po.Catalog(entries, header, obsolete=0)


def _string_tables(data: bytes, name: str) -> list[list[bytes]]:
    """The originals and the translations, each a table of lengths and offsets."""
    damaged = InputError(f"{name}: not a whole compiled gettext catalog. Compile it again, or give its PO file.")
    try:
        order = _BYTE_ORDERS[data[:4]]
        count, *starts = struct.unpack_from(f"{order}3I", data, 8)
        tables = [list(struct.iter_unpack(f"{order}2I", data[start : start + 8 * count])) for start in starts]
    except (KeyError, struct.error):
        raise damaged from None
    if any(len(table) < count or any(length + at > len(data) for length, at in table) for table in tables):
        raise damaged
    # A small file could expand enormously, since all its entries can point at the same bytes.
    check_unpacked_size(name, len(data), sum(length for table in tables for length, _ in table))
    return [[data[at : at + length] for length, at in table] for table in tables]
