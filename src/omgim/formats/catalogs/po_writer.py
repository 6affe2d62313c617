"""Writing a gettext entry. A draft is marked fuzzy, so that gettext ignores it until it is approved."""

import re
from collections.abc import Sequence

from omgim.formats.catalogs.po import ESCAPES, FLAG_LINE, Entry

_WIDTH = 79
_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in ESCAPES.items()})
_WORD_WITH_SPACES = re.compile(r"[^ ]+ *| +")
_TRANSLATOR_COMMENTS = re.compile(r"(?:#(?![.:,|])[^\r\n]*\s+)*")
_BEFORE_FLAGS = re.compile(r"(?:#(?!\|)[^\r\n]*\s+)*")
_OWN_NOTE = re.compile(r"^[ \t]*# omgim: [^\r\n]*(?:\r\n?|\n)", re.MULTILINE)
_REVIEW_LINE = re.compile(r"^[ \t]*(?:#\||#,(?: *fuzzy *,?)+(?![^\r\n]))[^\r\n]*(?:\r\n?|\n)", re.MULTILINE)
_FUZZY = re.compile(r"^([ \t]*#(?:,[^\r\n]*?)?), *fuzzy\b", re.MULTILINE)


def approved_comments(comments: str) -> str:
    return _FUZZY.sub(r"\1", _REVIEW_LINE.sub("", _OWN_NOTE.sub("", comments)))


def draft_comments(comments: str, notes: Sequence[str], flags: Sequence[str], newline: str) -> str:
    """Adds the notes after the translators' comments, and the flags before any other flags."""
    comments = _OWN_NOTE.sub("", comments)
    if flags and (line := FLAG_LINE.search(comments)):
        comments = f"{comments[: line.start(1)]} {', '.join(flags)},{comments[line.start(1) :]}"
    elif flags:
        comments = _BEFORE_FLAGS.sub(lambda head: f"{head[0]}#, {', '.join(flags)}{newline}", comments, count=1)
    written = "".join(f"# {note}{newline}" for note in notes)
    return _TRANSLATOR_COMMENTS.sub(lambda head: head[0] + written, comments, count=1)


def msgstr_lines(entry: Entry, forms: Sequence[str]) -> list[str]:
    keywords = ["msgstr"] if entry.plural is None else [f"msgstr[{index}]" for index in range(len(forms))]
    return [line for keyword, form in zip(keywords, forms, strict=True) for line in _quoted(keyword, form)]


def _quoted(keyword: str, message: str) -> list[str]:
    """Wraps lines much as gettext's own tools do, so that running them later gives a small diff."""
    escaped = [line.translate(_ESCAPED) for line in re.findall(r"[^\n]*\n|[^\n]+", message)]
    if len(escaped) <= 1 and _columns(whole := f'{keyword} "{"".join(escaped)}"') <= _WIDTH:
        return [whole]
    rows = []
    for line in escaped:
        row = ""
        for word in _WORD_WITH_SPACES.findall(line):
            if row and _columns(row + word) > _WIDTH - 2:
                rows.append(row)
                row = ""
            row += word
        rows.append(row)
    return [f'{keyword} ""', *(f'"{row}"' for row in rows)]


def _columns(text: str) -> int:
    """Hangul and Han take two columns and three bytes. Other scripts are measured a little wide, which is harmless."""
    return (len(text) + len(text.encode("utf-8", "replace"))) // 2
