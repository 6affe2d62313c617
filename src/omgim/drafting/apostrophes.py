"""Keeping a translation's apostrophes from quoting a field. In MessageFormat, `'{name}'` shows `{name}` literally."""

import re

from omgim.text.span import blanked
from omgim.text.spans import find_spans

_FIELD = re.compile(r"(?<![{$%#])\{(?:(?P<number>\d+)|\w+)(?:,[^{}]*)?\}")


def with_safe_apostrophes(text: str, source: str) -> str:
    """A file seldom says whether it is MessageFormat, but typographic apostrophes are right either way."""
    if "'" not in text or "'{" in source or not (fields := list(_FIELD.finditer(source))):
        return text
    # ICU treats an apostrophe as a quote only before a brace. Java, whose fields are numbers, does so everywhere.
    if "'{" not in text and ("'" in source or not any(field["number"] for field in fields)):
        return text
    return with_typographic_apostrophes(text)


def with_typographic_apostrophes(text: str) -> str:
    """Replaces straight apostrophes outside spans. A doubled one becomes a single one."""
    if "'" not in text:
        return text
    prose, letters = blanked(text, find_spans(text)), list(text)
    for start, end in (signs.span() for signs in re.finditer("'+", prose)):
        letters[start:end] = ["‘" if not text[start - 1 : start].strip(" (") else "’", *[""] * (end - start - 1)]
    return "".join(letters)
