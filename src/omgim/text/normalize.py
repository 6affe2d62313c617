"""The one Unicode form in which a model sees text, and whether there is any text to see."""

import re
import unicodedata

_LETTER = re.compile(r"[^\W\d_]")


def normalize(text: str) -> str:
    """Normalises to NFC, because NFKC would rewrite ㅋ, ① and ㎡."""
    return unicodedata.normalize("NFC", text)


def has_letters(text: str) -> bool:
    return _LETTER.search(text) is not None
