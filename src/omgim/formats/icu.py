"""ICU messages such as `{n, plural, one {# file} other {# files}}`: the syntax stays, the branches are translated."""

import re
from dataclasses import dataclass

from omgim.formats.drafts import Draft, Drafter
from omgim.formats.stand_ins import StandIns

MAX_DEPTH = 20
_SELECTOR = re.compile(r"\{\s*[\w.]+\s*,\s*(?P<kind>plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?")
_FORMATTED = re.compile(r"\{\s*[\w.]+\s*,\s*(?:number|date|time|spellout|ordinal|duration)\s*(?:,[^{}]*)?\}")
_ARGUMENT = re.compile(r"\{\{[^{}]*\}\}|\{[^{}]*\}")
_BRANCH = re.compile(r"\s*=?[\w.-]+\s*\{")
_SELECTOR_END = re.compile(r"\s*\}")
_QUOTED = {False: re.compile(r"'[{}](?:[^']|'')*+'"), True: re.compile(r"'[{}#](?:[^']|'')*+'")}
_TEXT = re.compile(r"''|[^{}#']+|[#']")


class _MalformedError(Exception):
    pass


@dataclass(frozen=True)
class _Fixed:
    """An argument, `#`, or quoted syntax."""

    raw: str


@dataclass(frozen=True)
class _Selector:
    head: str
    branches: list[tuple[str, list["_Part"]]]  # each with its key and opening brace, as written
    tail: str
    is_plural: bool


_Part = str | _Fixed | _Selector


def is_icu(message: str) -> bool:
    return "{" in message and bool(_SELECTOR.search(message) or _FORMATTED.search(message))


def translate_icu(message: str, drafter: Drafter) -> Draft:
    """A message that is malformed or nested beyond reason comes back as it was, flagged."""
    try:
        parts, end = _parse(message, 0, in_plural=False, depth=0)
        if end < len(message):
            raise _MalformedError
    except _MalformedError:
        return Draft.kept(message).flagged("bad_syntax")
    draft = _translate(parts, drafter, in_plural=False)
    return Draft.joined(message, draft.text, [draft])


def _parse(message: str, position: int, in_plural: bool, depth: int) -> tuple[list[_Part], int]:
    parts: list[_Part] = []
    while position < len(message) and message[position] != "}":
        if head := _SELECTOR.match(message, position):
            selector, position = _parse_selector(head, in_plural, depth + 1)
            parts.append(selector)
        elif fixed := _ARGUMENT.match(message, position) or _QUOTED[in_plural].match(message, position):
            parts.append(_Fixed(fixed[0]))
            position = fixed.end()
        elif text := _TEXT.match(message, position):
            parts.append(_Fixed("#") if in_plural and text[0] == "#" else text[0].replace("''", "'"))
            position = text.end()
        else:
            raise _MalformedError
    return parts, position


def _parse_selector(head: re.Match[str], in_plural: bool, depth: int) -> tuple[_Selector, int]:
    message, position, is_plural = head.string, head.end(), head["kind"] != "select"
    branches = []
    while depth <= MAX_DEPTH and (key := _BRANCH.match(message, position)):
        parts, position = _parse(message, key.end(), in_plural or is_plural, depth)
        branches.append((key[0], parts))
        position += 1
    if not branches or not (tail := _SELECTOR_END.match(message, position)):
        raise _MalformedError
    return _Selector(head[0], branches, tail[0], is_plural), tail.end()


def _translate(parts: list[_Part], drafter: Drafter, in_plural: bool) -> Draft:
    selectors = [index for index, part in enumerate(parts) if isinstance(part, _Selector)]
    if len(selectors) == 1 and _can_move_inside(parts):
        before, selector, after = parts[: selectors[0]], parts[selectors[0]], parts[selectors[0] + 1 :]
        assert isinstance(selector, _Selector)
        return _translate_branches(selector, before, after, drafter, in_plural)
    stand_ins = StandIns("".join(part for part in parts if isinstance(part, str)))
    hidden, drafts = [], []
    for part in parts:
        if isinstance(part, _Selector):
            drafts.append(_translate_branches(part, [], [], drafter, in_plural))
            hidden.append(stand_ins.single(drafts[-1].text))
        else:
            hidden.append(part if isinstance(part, str) else stand_ins.single(part.raw))
    draft = stand_ins.translate("".join(hidden), drafter, lambda text: _escape(text, in_plural))
    return Draft.joined("", draft.text, [draft, *drafts])


def _can_move_inside(parts: list[_Part]) -> bool:
    """Whether the words around a selector can join its branches, which then are whole sentences.

    Word order differs between languages, so that is the only way to translate them well. But `#` would change meaning.
    """
    words = [part for part in parts if isinstance(part, str)]
    return _Fixed("#") not in parts and "#" not in words and any(word.strip() for word in words)


def _translate_branches(
    selector: _Selector, before: list[_Part], after: list[_Part], drafter: Drafter, in_plural: bool
) -> Draft:
    in_plural = in_plural or selector.is_plural
    drafts = [_translate([*before, *parts, *after], drafter, in_plural) for _, parts in selector.branches]
    branches = (f"{key}{draft.text}}}" for (key, _), draft in zip(selector.branches, drafts, strict=True))
    return Draft.joined("", selector.head + "".join(branches) + selector.tail, drafts)


def _escape(text: str, in_plural: bool) -> str:
    """An apostrophe quotes what follows only if that is syntax, and syntax may follow the end of this text."""
    text = re.sub(r"'+(?=[{}#<>|]|$)|'{2,}|(?<=[{}#])'", lambda quotes: quotes[0] * 2, text)
    return re.sub(r"[{}#][{}#']*" if in_plural else r"[{}][{}']*", r"'\g<0>'", text)
