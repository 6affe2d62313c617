"""Keeping the translation of a format string valid."""

from collections.abc import Iterable
from itertools import count

import regex

from omgim.text.directives import PRINTF

DIRECTIVE = regex.compile(rf"%%|%\{{\w+\}}|{PRINTF}")
BRACE_FIELD = regex.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]")  # of Python's `str.format`
_NAMED = regex.compile(r"[($\[{]|<(?!PRI)")  # marks a named or numbered directive
_OF_DATE = regex.compile(r"%[-#0]?[YyBHIMj]")
_WITHOUT_ARGUMENT = ("%%", "%n", "%m")  # Java's line break, and glibc's error message


def can_be_printf(text: str) -> bool:
    """False for a date such as `%B %d, %Y`, and for Symfony's `%count%`."""
    return "%" not in DIRECTIVE.sub("", text) and not any(map(_OF_DATE.fullmatch, DIRECTIVE.findall(text)))


def directives_agree(text: str, source: str) -> bool:
    return arguments_of(text) == arguments_of(source) and "%" not in DIRECTIVE.sub("", text)


def with_doubled_percent_signs(text: str, source: str) -> str:
    """Escapes each `%` in the text that does not start one of the source's directives."""
    if "%" in DIRECTIVE.sub("", source):
        return text
    known = {"%%", *DIRECTIVE.findall(source), *arguments_of(source)}
    return regex.sub(rf"{DIRECTIVE.pattern}|%", lambda found: found[0] if found[0] in known else f"%{found[0]}", text)


def with_outer_newlines(text: str, source: str) -> str:
    """Gives the text the source's leading and trailing newlines, as `msgfmt --check` requires."""
    before, _, after = source.partition(source.strip("\n") or source)
    return before + text.strip("\n") + after


def is_positional(directive: str) -> bool:
    """Whether the directive takes the next argument, rather than a named one, a numbered one or none."""
    return directive not in _WITHOUT_ARGUMENT and not _NAMED.search(directive)


def positional(text: str) -> list[str]:
    return list(filter(is_positional, DIRECTIVE.findall(text)))


def numbered(directives: Iterable[str], first: int = 1) -> list[str]:
    """The directives with argument numbers. A star takes an argument before the value: `%.*s` is `%2$.*1$s`."""
    numbers, written = count(first), []
    for directive in directives:
        rest = regex.sub(r"\*", lambda _: f"*{next(numbers)}$", directive[1:])
        written.append(f"%{next(numbers)}${rest}")
    return written


def arguments_of(text: str) -> set[str]:
    """What each argument is formatted as, whatever the order."""
    others = (found for found in DIRECTIVE.findall(text) if found != "%%" and not is_positional(found))
    return {*numbered(positional(text)), *others}
