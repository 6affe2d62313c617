"""ICU messages such as `{n, plural, one {# file} other {# files}}`, as text, arguments and selectors."""

from dataclasses import dataclass

import regex

MAX_DEPTH = 20
_SELECTOR = regex.compile(r"\{\s*[\w.]+\s*,\s*(?P<kind>plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?")
_FORMATTED = regex.compile(r"\{\s*[\w.]+\s*,\s*(?:number|date|time|spellout|ordinal|duration)\s*(?:,[^{}]*)?\}")
_ARGUMENT = regex.compile(r"\{\{[^{}]*\}\}|\{[^{}]*\}")
_BRANCH = regex.compile(r"\s*=?[\w.-]+\s*\{")
_SELECTOR_END = regex.compile(r"\s*\}")
_QUOTED = {False: regex.compile(r"'[{}](?:[^']|'')*+'"), True: regex.compile(r"'[{}#](?:[^']|'')*+'")}
_DOUBLED = regex.compile(r"(?<!')''\{|\}''(?!')|\w''(?:[a-z]|[A-Z][a-z])")
_TEXT = regex.compile(r"''|[^{}#']+|[#']")


class MalformedError(Exception):
    pass


@dataclass(frozen=True)
class Fixed:
    """An argument, `#`, or quoted syntax."""

    raw: str


@dataclass(frozen=True)
class Selector:
    head: str
    branches: list[tuple[str, list["Part"]]]  # each with its key and opening brace, as written
    tail: str
    is_plural: bool


Part = str | Fixed | Selector


def is_icu(message: str) -> bool:
    return "{" in message and bool(_SELECTOR.search(message) or _FORMATTED.search(message))


def doubles_apostrophes(message: str) -> bool:
    """Which gives a message away as MessageFormat, though its arguments are plain."""
    return "''" in message and _DOUBLED.search(message) is not None


def branch_texts(message: str) -> dict[str, str] | None:
    """The whole text for each branch by its key, or under "" without branches. None for several selectors."""
    if not _SELECTOR.search(message):
        return {"": message}
    try:
        parts = parse(message)
    except MalformedError:
        return None
    texts = {}
    for at, selector in ((at, part) for at, part in enumerate(parts) if isinstance(part, Selector)):
        for key, branch in selector.branches:
            whole = [*parts[:at], *branch, *parts[at + 1 :]]
            if any(isinstance(part, Selector) for part in whole):
                return None
            texts[key.strip(" {\t\r\n")] = "".join(part.raw if isinstance(part, Fixed) else str(part) for part in whole)
    return texts


def parse(message: str) -> list[Part]:
    parts, end = _parse(message, 0, in_plural=False, depth=0)
    if end < len(message):
        raise MalformedError
    return parts


def _parse(message: str, position: int, in_plural: bool, depth: int) -> tuple[list[Part], int]:
    parts: list[Part] = []
    while position < len(message) and message[position] != "}":
        if head := _SELECTOR.match(message, position):
            selector, position = _parse_selector(head, in_plural, depth + 1)
            parts.append(selector)
        elif fixed := _ARGUMENT.match(message, position) or _QUOTED[in_plural].match(message, position):
            parts.append(Fixed(fixed[0]))
            position = fixed.end()
        elif text := _TEXT.match(message, position):
            parts.append(Fixed("#") if in_plural and text[0] == "#" else text[0].replace("''", "'"))
            position = text.end()
        else:
            raise MalformedError
    return parts, position


def _parse_selector(head: regex.Match[str], in_plural: bool, depth: int) -> tuple[Selector, int]:
    message, position, is_plural = head.string, head.end(), head["kind"] != "select"
    branches = []
    while depth <= MAX_DEPTH and (key := _BRANCH.match(message, position)):
        parts, position = _parse(message, key.end(), in_plural or is_plural, depth)
        branches.append((key[0], parts))
        position += 1
    if not branches or not (tail := _SELECTOR_END.match(message, position)):
        raise MalformedError
    return Selector(head[0], branches, tail[0], is_plural), tail.end()
