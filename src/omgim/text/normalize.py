"""The one Unicode form in which a model sees text."""

import unicodedata


def normalize(text: str) -> str:
    """NFC. The compatibility forms would rewrite ㅋ, ① and ㎡."""
    return unicodedata.normalize("NFC", text)
