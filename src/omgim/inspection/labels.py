"""Token pieces as people can read them. Imports no torch."""

import re
from collections.abc import Sequence
from itertools import groupby

SPACE_MARK = "▁"
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


def printable(text: str) -> str:
    """Escapes line breaks and terminal control codes, so that they are shown and have no effect."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def label(piece: str) -> str:
    return printable(piece.replace(" ", SPACE_MARK))


def labels(pieces: Sequence[str]) -> list[str]:
    """Labels for consecutive pieces. The bytes of one character are named after it: 똠 1/3, 똠 2/3, 똠 3/3."""
    found: list[str] = []
    for are_bytes, run in groupby(pieces, key=lambda piece: bool(_BYTE.fullmatch(piece))):
        alike = list(run)
        found += _byte_labels(alike) if are_bytes else map(label, alike)
    return found


def _byte_labels(pieces: list[str]) -> list[str]:
    found: list[str] = []
    for char in bytes(int(piece[3:5], 16) for piece in pieces).decode(errors="surrogateescape"):
        if "\udc80" <= char <= "\udcff":  # a byte that belongs to no character
            found.append(pieces[len(found)])
        elif (size := len(char.encode())) == 1:
            found.append(label(char))
        else:
            found += [f"{label(char)} {part}/{size}" for part in range(1, size + 1)]
    return found
