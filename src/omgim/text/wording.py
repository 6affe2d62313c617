"""Comparing texts while ignoring the changes that a code formatter makes."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Formatters choose between these marks of emphasis, quotes and ellipses, and add or drop backslashes.
_RESPELLED = re.compile(r"[_'‘’“”…\\]| ?/>|(?<=[\u3000-\u9fff]) (?=[\u3000-\u9fff])")
_SPELLING = dict.fromkeys("'‘’“”", '"') | {"_": "*", "…": "...", "/>": ">", " />": ">"}


def wording(texts: Sequence[str]) -> str:
    """Equal for texts that differ only in their wrapping, their escapes or the spelling of their markup."""
    return _wording(texts[0]) if len(texts) == 1 else "\n".join(map(_wording, texts))


@lru_cache(100_000)  # a job looks at each text of a file several times
def _wording(text: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", html.unescape(text)).split())
    return _RESPELLED.sub(lambda sign: _SPELLING.get(sign[0], ""), words)


def digest(text: str) -> str:
    """A short hash of a text that ignores white space. Stored files hold these hashes, so it must never change."""
    return hashlib.blake2b(" ".join(text.split()).encode("utf-8", "surrogatepass"), digest_size=4).hexdigest()
