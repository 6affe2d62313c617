"""Updating a translation without a model, when an item is added to or removed from a list of literals."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from omgim.memory.fitting import changed, is_rst, replacement
from omgim.memory.tokens import Token, tokenize
from omgim.text.languages import primary_language

_GAP = re.compile(r", |,? (and|or) ")
_KOREAN = {"and": " 및 ", "or": " 또는 "}
_OWN_GAP = re.compile(r",? (?:\w{1,3}|oder) |, ")
_KOREAN_GAP = re.compile(r",? (?:및|또는|그리고) |, |[\\ ]?(?:와|과|이?나) ")


class _List(NamedTuple):
    items: list[Token]
    conjunction: str


def with_same_lists(old_source: str, old_target: str, source: str, target_lang: str) -> tuple[str, str]:
    """The old source and its translation, with the new source's items in their lists."""
    is_korean = primary_language(target_lang) == "ko"
    new_lists = list(_lists(source))
    for new in new_lists if len(new_lists) < 50 else ():
        kin = [old for old in _lists(old_source) if set(_texts(old.items)) & set(_texts(new.items))]
        if len(kin) != 1 or len((old := kin[0]).items) == len(new.items):
            continue
        if len({old.conjunction, new.conjunction} - {""}) != 1 or not (own := _place(old, old_target, is_korean)):
            continue
        if sum(bool(set(_texts(old.items)) & set(_texts(other.items))) for other in new_lists) > 1:
            continue
        gap = old_target[own[-2].end : own[-1].start] if len(own) > 1 else ""
        if is_korean and not re.match(", | (?:및|또는|그리고) ", gap):
            gap = _KOREAN.get(new.conjunction, ", ")
        *others, last = _texts(new.items)
        written = ", ".join(others) + gap + last if others else last
        if gap and (change := replacement(old_target, own, new.items, written, is_rst(new.items))):
            now = source[new.items[0].start : new.items[-1].end]
            old_source = changed(old_source, [(old.items[0].start, old.items[-1].end, now)])
            old_target = changed(old_target, [change])
    return old_source, old_target


def _items(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.span and token.span.kind in ("code", "word")]


def _texts(items: list[Token]) -> list[str]:
    return [item.text for item in items]


def _lists(text: str) -> Iterator[_List]:
    """A single literal counts as a list of one."""
    items = _items(text)
    found: list[Token] = []
    conjunction = ""
    for item, following in zip(items, [*items[1:], None], strict=False):
        found.append(item)
        gap = _GAP.fullmatch(text, item.end, following.start) if following and not conjunction else None
        if not gap:
            if conjunction:
                yield _List(found, conjunction)
            else:
                yield from (_List([alone], "") for alone in found)
            found = []
        conjunction = gap[1] if gap and gap[1] else ""


def _place(listed: _List, target: str, is_korean: bool) -> list[Token]:
    """The list's items in the translation, if each appears once and they are side by side."""
    own = [item for item in _items(target) if item.text in _texts(listed.items)]
    gaps = (target[one.end : other.start] for one, other in pairwise(own))
    is_list = _texts(own) == _texts(listed.items) and all(map((_KOREAN_GAP if is_korean else _OWN_GAP).fullmatch, gaps))
    return own if is_list else []
