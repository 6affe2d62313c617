"""ICU messages such as `{n, plural, one {# file} other {# files}}`, as text, arguments and selectors.

Java's `{0,choice,1#a file|1<{0} files}` is a selector too.
"""

from dataclasses import dataclass
from typing import Literal

import regex

Place = Literal["message", "plural", "choice"]  # what kind of text a part is in
MAX_DEPTH = 20
_SELECTOR = regex.compile(r"\{\s*[\w.]+\s*,\s*(?P<kind>plural|selectordinal|select|choice)\s*,(?:\s*offset:\s*\d+)?")
_FORMATTED = regex.compile(r"\{\s*[\w.]+\s*,\s*(?:number|date|time|spellout|ordinal|duration)\s*(?:,[^{}]*)?\}")
_ARGUMENT = regex.compile(r"\{\{[^{}]*\}\}|\{[^{}]*\}")
_BRANCH = regex.compile(r"\s*=?[\w.-]+\s*\{")
_LIMIT = regex.compile(r"\|?\s*(-?(?:[\d.]+|∞))\s*[#<≤]")
_SELECTOR_END = regex.compile(r"\s*\}")
# The characters that are syntax in each place.
SIGNS: dict[Place, str] = {"message": "{}", "plural": "{}#", "choice": "{}#<≤|"}
_QUOTED = {place: regex.compile(rf"'[{signs}](?:[^']|'')*+'") for place, signs in SIGNS.items()}
_DOUBLED = regex.compile(r"(?<!')''\{|\}''(?!')|\w''(?:[a-z]|[A-Z][a-z])")
_TEXT = regex.compile(r"''|[^{}#'|]+|[#'|]")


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
    limits: tuple[str, ...] = ()  # the limit before each branch of a choice, whose keys are then written as a plural's


Part = str | Fixed | Selector


def is_icu(message: str) -> bool:
    return "{" in message and bool(_SELECTOR.search(message) or _FORMATTED.search(message))


def doubles_apostrophes(message: str) -> bool:
    """Doubled apostrophes show that a message is MessageFormat, even if its arguments are plain."""
    return "''" in message and _DOUBLED.search(message) is not None


def branch_texts(message: str) -> dict[str, str] | None:
    """The whole text for each branch, by its key, or under "" if there are no branches. None for several selectors."""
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
    parts, end = _parse(message, 0, "message", depth=0)
    if end < len(message):
        raise MalformedError
    return parts


def _parse(message: str, position: int, place: Place, depth: int) -> tuple[list[Part], int]:
    parts: list[Part] = []
    while position < len(message) and message[position] not in ("}|" if place == "choice" else "}"):
        if head := _SELECTOR.match(message, position):
            is_choice = head["kind"] == "choice"
            selector, position = (
                _parse_choice(head, depth + 1) if is_choice else _parse_selector(head, place, depth + 1)
            )
            parts.append(selector)
        elif fixed := _ARGUMENT.match(message, position) or _QUOTED[place].match(message, position):
            parts.append(Fixed(fixed[0]))
            position = fixed.end()
        elif text := _TEXT.match(message, position):
            parts.append(Fixed("#") if place == "plural" and text[0] == "#" else text[0].replace("''", "'"))
            position = text.end()
        else:
            raise MalformedError
    return parts, position


def _parse_selector(head: regex.Match[str], place: Place, depth: int) -> tuple[Selector, int]:
    message, position, is_plural = head.string, head.end(), head["kind"] != "select"
    branches = []
    while depth <= MAX_DEPTH and (key := _BRANCH.match(message, position)):
        parts, position = _parse(message, key.end(), "plural" if is_plural else place, depth)
        branches.append((key[0], parts))
        position += 1
    if not branches or not (tail := _SELECTOR_END.match(message, position)):
        raise MalformedError
    return Selector(head[0], branches, tail[0], is_plural), tail.end()


def _parse_choice(head: regex.Match[str], depth: int) -> tuple[Selector, int]:
    message, position = head.string, head.end()
    branches, limits = [], []
    while depth <= MAX_DEPTH and (limit := _LIMIT.match(message, position)):
        parts, position = _parse(message, limit.end(), "choice", depth)
        branches.append((f"={limit[1]}" if message.startswith("|", position) else "other", parts))
        limits.append(limit[0])
    if not branches or not message.startswith("}", position):
        raise MalformedError
    return Selector(head[0], branches, "}", is_plural=False, limits=tuple(limits)), position + 1
