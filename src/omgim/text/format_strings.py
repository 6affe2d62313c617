"""Keeping the translation of a format string valid."""

import regex

from omgim.text.directives import PRINTF

DIRECTIVE = regex.compile(rf"%%|%\{{\w+\}}|{PRINTF}")
BRACE_FIELD = regex.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]")  # of Python's `str.format`
_NAMED = regex.compile(r"[($\[{]|<(?!PRI)")  # or numbered


def directives_agree(text: str, source: str) -> bool:
    return arguments_of(text) == arguments_of(source) and "%" not in DIRECTIVE.sub("", text)


def with_source_directives(text: str, source: str, can_number: bool) -> str:
    """Doubles a stray percent sign, and numbers the directives if the translation has reordered them."""
    if "%" not in DIRECTIVE.sub("", source):
        known = {"%%", *DIRECTIVE.findall(source)}
        text = regex.sub(
            rf"{DIRECTIVE.pattern}|%", lambda found: found[0] if found[0] in known else f"%{found[0]}", text
        )
    wanted, found = positional(source), positional(text)
    if not can_number or found == wanted or sorted(found) != sorted(wanted):
        return text
    numbers = {directive: [n for n, d in enumerate(wanted, 1) if d == directive] for directive in wanted}
    return DIRECTIVE.sub(lambda m: f"%{numbers[m[0]].pop(0)}${m[0][1:]}" if m[0] in numbers else m[0], text)


def with_outer_newlines(text: str, source: str) -> str:
    """`msgfmt --check` insists on them."""
    before, _, after = source.partition(source.strip("\n") or source)
    return before + text.strip("\n") + after


def positional(text: str) -> list[str]:
    return [found for found in DIRECTIVE.findall(text) if found != "%%" and not _NAMED.search(found)]


def arguments_of(text: str) -> set[str]:
    """What each argument is formatted as, whatever the order."""
    numbered = {f"%{number}${directive[1:]}" for number, directive in enumerate(positional(text), 1)}
    return numbered | {found for found in DIRECTIVE.findall(text) if _NAMED.search(found)}
