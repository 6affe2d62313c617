"""Catalogs and XML name their own encoding, which an editor does not update when it saves them in another."""

import codecs
import re

_DECLARATION = re.compile(
    rb"""\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)|Content-Type:[^\r\n]*?charset=([\w.:-]+)"""
)


def declared_encoding(data: bytes) -> str | None:
    """The legacy encoding that a file names for itself, unless its bytes say otherwise."""
    if not (declaration := _DECLARATION.search(data)):
        return None
    name = (declaration[1] or declaration[2]).decode()
    if not _is_valid(data, name) or codecs.lookup(name).name.startswith("utf"):
        return None
    return name if data.isascii() or not _is_valid(data, "utf-8") else None


def _is_valid(data: bytes, encoding: str) -> bool:
    try:
        "a".encode(encoding)
        codecs.getincrementaldecoder(encoding)().decode(data)  # `data` may be only the start of a file
    except (UnicodeError, LookupError):
        return False
    return True
