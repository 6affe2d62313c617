"""Keeping a translation's apostrophes from quoting a field, as they do in MessageFormat: `'{name}'` shows `{name}`."""

import re

from omgim.text.span import blanked
from omgim.text.spans import find_spans

_FIELD = re.compile(r"(?<![{$%#])\{(?:(?P<number>\d+)|\w+)(?:,[^{}]*)?\}")


def with_safe_apostrophes(text: str, source: str) -> str:
    """Seldom does a file say whether it is MessageFormat, and typographic apostrophes are right either way."""
    if "'" not in text or "'{" in source or not (fields := list(_FIELD.finditer(source))):
        return text
    # ICU takes an apostrophe for a quote only before a brace. Java, whose fields are numbers, takes any for one.
    if "'{" not in text and ("'" in source or not any(field["number"] for field in fields)):
        return text
    prose, letters = blanked(text, find_spans(text)), list(text)
    for at in (sign.start() for sign in re.finditer("'", prose)):
        letters[at] = "‘" if not text[at - 1 : at].strip(" (") else "’"
    return "".join(letters)
