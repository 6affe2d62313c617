"""Telling code, commands and identifiers from prose, in the formats that do not mark them."""

import regex

from omgim.text.directives import PRINTF
from omgim.text.normalize import has_letters

_PROMPT = regex.compile(r"\s*(?:>>> |\$ [\w./]|#!/|#include |#define |[A-Z]:\\[^>\n]*> ?\w)")
_LITERAL = regex.compile(r"``.+?``|(?::[\w:.-]{1,40}:)?`[^`]+`_{0,2}")
_PROSE_ROLE = regex.compile(r"(?::(?:ref|term|dfn|doc|abbr|guilabel):`|`[^`<]+ <|`[^`]+`_)")
_FIELD_OR_TAG = regex.compile(PRINTF + r"|\$?\{\{?[\w.:! ]*\}\}?|</?[a-z][^<>]*>")
_WORD = regex.compile(
    r"""[\p{Pi}\p{Ps}"'*_¿¡&]*(?:\p{Lu}?[\p{Ll}\p{M}&]+|[\p{Lu}&]+s?|\p{Lo}.*)"""
    r"""(?:[-'’/]\p{L}+)*(?:\(s\))?[\p{Pf}\p{Pe}\p{Po}*]*"""
)
_IDENTIFIER = regex.compile(r"[\w-]*\w(?:[._]\w|\w\(|://)\S*|[-_./\\~]+\w\S*|\S+[@=]\S+|[a-z]+[A-Z]\w*")
_DECLARATION = regex.compile(
    r"\s*(?:from [\w.]+ import |(?:async )?def \w+[(\[]|class \w+\(.*\):|export \w+=|import [\w.]+ as \w+$)"
)
_STATEMENT = regex.compile(
    r"^\s*[\w.\[\]*]+(?:, \w+)* [-+|*/]?= \S|\w\(.*\);\s*$|^\s*import \w+\.[\w.]+$"
    r"|^\s*(?:[a-z_]|\w+[._A-Z](?=[a-z_]))[\w.]*\((?!s\)|\) ).*\)\s*$"
)
_COMMAND = regex.compile(r"[a-z./][\w./-]*(?: [\w.-]+)? --?[a-zA-Z]")
_FULL_STOP = regex.compile(r"\w\.$")
_LONGEST_LINE = 400  # longer lines are prose, or at least not worth a closer look


def is_code(text: str) -> bool:
    """In doubt, a text counts as prose: a needless draft costs a reviewer less than a message that was skipped."""
    if _PROMPT.match(text):
        return True
    lines = [line for line in text.split("\n") if has_letters(line)]
    return 2 * sum(map(_is_code_line, lines)) > len(lines) or not lines


def reads_as_sentence(text: str) -> bool:
    words = _LITERAL.sub("code", text).split()
    plain = sum(_WORD.fullmatch(word) is not None for word in words)
    return len(words) > 2 and plain > 0.7 * len(words) and text.endswith((".", ":", "?", ".)"))


def _is_code_line(line: str) -> bool:
    if _DECLARATION.match(line):
        return True
    if len(line) > _LONGEST_LINE or _PROSE_ROLE.search(line) or reads_as_sentence(line):
        return False
    bare = _LITERAL.sub(" ", line)
    words = [word for word in _FIELD_OR_TAG.sub(" ", bare).split() if has_letters(word)]
    if all(_IDENTIFIER.fullmatch(word) and not _WORD.fullmatch(word) for word in words):
        return True
    plain = sum(_WORD.fullmatch(word) is not None for word in words)
    return bool(_STATEMENT.search(bare) or _COMMAND.match(bare)) and plain < 6 and not _FULL_STOP.search(line)
