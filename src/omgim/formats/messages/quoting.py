"""Writing a message for a keyed file, with the escapes that its format needs and those that the file uses."""

import re

from omgim.formats.messages.layout import Layout
from omgim.formats.registry import Format

HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # a lone surrogate, which an escape can produce but which is not text


class Quoter:
    def __init__(self, format: Format, file: Layout, is_translation: bool) -> None:
        self._quote, self._escaped = format.parser.quote, HALF_CHARACTER
        if format.is_ascii and max(file.text, default="") <= "\xff":  # perhaps Latin-1
            self._escaped = re.compile("[^\x00-\x7f]" if file.text.isascii() else "[^\x00-\xff]")
        elif is_translation and file.escapes_letters:
            self._escaped = re.compile("[^\x00-\x7f]")

    def __call__(self, message: str, like: str) -> str:
        return self._escaped.sub(_as_escapes, self._quote(message, like))


def _as_escapes(letter: re.Match[str]) -> str:
    digits = letter[0].encode("utf-16-be", "surrogatepass").hex()
    return "".join(f"\\u{digits[at : at + 4]}" for at in range(0, len(digits), 4))
