"""Checking that a masked translation holds each span once and no other markup, and making it so if it does not."""

import re

from omgim.text.masks import MASK, SPLIT_AT_MASKS, closer_of, has_words, is_closer, is_opener, opener_of
from omgim.text.particles import PARTICLE
from omgim.text.protection import Protected, family_of
from omgim.text.span import Span
from omgim.text.spans import find_spans

_EMPTY_PAIR = re.compile(r"(⟦([A-Z]\d+)⟧)\s*(⟦/\2⟧)")
_MARKUP_SIGN = re.compile(r"[`*\\{}<>|%&⟦⟧]")
_ROLE_NAME = re.compile(r":[\w:.+-]+:(?=`)")
_ITEM = re.compile(rf"{MASK.pattern}|\s+|[.,:;!?。，、()\"“”]|[^\s.,:;!?。，、()\"“”⟦]+")
_CLEANING_PASSES = 2  # deleting a sign can join its neighbours into new markup
_NO_SPAN = "⟦W0⟧"  # stands for an empty pair that the source lacks, so that it is removed like any stray mask
_FIRST_WORD = re.compile(r"^\w+")
_SPACES = re.compile(r"  +| (?=[.,](?: |$))")


def fill_empty_pairs(protected: Protected, masked: str) -> str:
    """An empty pair is a model's way to say that the text inside stays as it is."""

    def fill(pair: re.Match[str]) -> str:
        if pair[1] in protected.spans and masked.find(pair[1]) == pair.start():
            return pair[1] + protected.masked_inside(pair[1]) + pair[3]
        return _NO_SPAN

    return _EMPTY_PAIR.sub(fill, masked) if "⟦/" in masked else masked


def is_intact(protected: Protected, masked: str) -> bool:
    if not protected.spans:
        return not _stray_signs(protected, masked) and not _invented(protected, masked)
    masks = MASK.findall(masked)
    if len(masks) != len(protected.spans) or protected.spans.keys() != set(masks):
        return False
    if "⟦/" in masked and _broken_pairs(protected, masks):
        return False
    words = MASK.sub(" ", masked)
    return not (_stray_signs(protected, words) or _invented(protected, words) or _spelled_out(protected, words))


def repair(protected: Protected, masked: str) -> str:
    """Makes a small change to the translation, after which `is_intact` holds."""
    masked = fill_empty_pairs(protected, masked)
    for _ in range(_CLEANING_PASSES):
        masked = _without_inventions(protected, masked)
    items = _ITEM.findall(masked)
    for mask, span in protected.spans.items():
        if span.partner or mask in items:
            continue
        if span.shown in items and span.shown not in protected.masked:  # copied without its markup
            items[items.index(span.shown)] = mask
        else:
            _insert(items, _place_like_source(protected, mask, items), [mask])
    anchors = {}
    for opener in _broken_pairs(protected, [item for item in items if item[:1] == "⟦"]):
        halves = [index for index, item in enumerate(items) if item in (opener, closer_of(opener))]
        anchors[opener] = halves[0] if halves else -1
        for index in halves:
            items[index] = ""
    for opener in protected.spans:
        if opener in anchors and opener not in items:
            _put_pair_back(protected, opener, items, anchors[opener])
    repaired = fill_empty_pairs(protected, _SPACES.sub(lambda gap: gap[0][1:2], "".join(items)).strip())
    # The last resort, for an answer that is mostly broken markup: the source itself is always intact.
    return repaired if is_intact(protected, repaired) else protected.masked


def _invented(protected: Protected, words: str) -> list[Span]:
    """Markup that the source lacks, and further copies of the names and numbers that it has."""
    spans = find_spans(words)
    if not spans:
        return spans
    source = MASK.sub(" ", protected.masked)
    shown = {span.text for span in find_spans(source)}
    hidden = {span.shown for span in protected.spans.values()}
    return [span for span in spans if span.text not in shown and (span.text in hidden or not _is_bare(span))]


def _spelled_out(protected: Protected, words: str) -> list[str]:
    """The masks whose text is in `words` too, even if glued to another word. Short texts occur by chance."""
    return [
        mask
        for mask, span in protected.spans.items()
        if span.text in words and len(span.text) > 3 and span.style != "term" and span.text not in protected.masked
    ]


def _is_bare(span: Span) -> bool:
    return span.kind in ("word", "number") and span.style in ("plain", "term")


def _stray_signs(protected: Protected, words: str) -> set[str]:
    signs = set(_MARKUP_SIGN.findall(words))
    if ":" in words:  # the name of a role whose backticks got lost
        roles = (_ROLE_NAME.match(span.text) for span in protected.spans.values())
        signs |= {role[0] for role in roles if role and role[0] in words}
    if not signs:
        return signs
    if all(span.style != "field" for span in protected.spans.values()):
        signs.discard("%")  # a fair translation of "percent", except in a format string
    source = MASK.sub(" ", protected.masked)
    return {sign for sign in signs if sign not in source}


def _without_inventions(protected: Protected, masked: str) -> str:
    """Removes markup that the model made up. That is usually a garbled span, so a missing span takes its place."""
    parts = SPLIT_AT_MASKS.split(masked)
    missing = [mask for mask in protected.spans if mask[1] in "CWNE" and mask[1:] not in masked]

    def take_missing(families: str) -> str:
        mask = next((mask for family in families for mask in missing if mask[1] == family), "")
        if mask:
            missing.remove(mask)
        return mask + protected.masked_inside(mask) + closer_of(mask) if mask[1:2] == "E" else mask

    seen = set()
    for index, part in enumerate(parts):
        if index % 2:
            if part in seen or part not in protected.spans:
                parts[index] = "" if is_opener(part) or is_closer(part) else take_missing(part[1] + "CWEN")
                if not parts[index] and not is_closer(part):
                    parts[index + 1] = _without_particle(parts[index + 1])
            seen.add(part)
            continue
        invented = {span.start for span in _invented(protected, part)}
        replaced = []
        for span in find_spans(part):
            family = family_of(part, span)
            mask = "" if span.partner else take_missing(family if _is_bare(span) else "CW")
            if mask or span.start in invented:
                replaced.append((span, mask))
        for span, mask in reversed(replaced):
            rest = part[span.end :]
            part = part[: span.start] + (mask + rest if mask or span.partner else _without_particle(rest))
        for mask in _spelled_out(protected, part):
            part = part.replace(protected.spans[mask].text, " ")
        pieces = SPLIT_AT_MASKS.split(part)
        for sign in sorted(_stray_signs(protected, "".join(pieces[::2])), key=len, reverse=True):
            pieces[::2] = [piece.replace(sign, "") for piece in pieces[::2]]
        parts[index] = "".join(pieces)
    return "".join(parts)


def _without_particle(following: str) -> str:
    return _FIRST_WORD.sub("", following) if PARTICLE.match(following) else following


def _broken_pairs(protected: Protected, masks: list[str]) -> set[str]:
    """The openers of pairs that lack a half, cross another pair, or hold markup that they did not hold before."""
    broken = {mask for mask in protected.spans if is_opener(mask)}
    spoiled = set()
    unclosed: list[str] = []
    for mask in masks:
        if is_closer(mask):
            if opener_of(mask) in unclosed:
                del unclosed[unclosed.index(opener_of(mask)) :]
                broken.discard(opener_of(mask))
            continue
        span = protected.spans[mask]
        for opener in unclosed:
            was_inside = protected.spans[opener].start < span.start < protected.spans[closer_of(opener)].start
            if not was_inside and (not _is_bare(span) or opener in (protected.emphasised_terms or ())):
                spoiled.add(opener)
        if is_opener(mask):
            unclosed.append(mask)
    return broken | spoiled


def _put_pair_back(protected: Protected, opener: str, items: list[str], anchor: int) -> None:
    """Restores a lost pair of masks around as many words as it has in the source.

    It starts where the model wrote one half of the pair, or else at the same relative place as in the source.
    """
    inside = protected.masked_inside(opener)
    free = _outside_pairs(items)
    # What is glued to a mask is its particle or ending, not a word.
    words = [i for i in free if has_words(items[i]) and not (i and items[i - 1][:1] == "⟦")]
    place = anchor if anchor >= 0 else _place_like_source(protected, opener, items)
    copied = [index for index in words if items[index] == inside.strip()]
    # A lost word in single stars is most often an argument's name, which is better copied than guessed at.
    if not words or not has_words(inside) or (opener[1] == "E" and anchor < 0 and not copied):
        content = _ITEM.findall(inside)
        items[:] = ["" if item[:1] == "⟦" and item in content else item for item in items]
        place = min(_outside_pairs([*items, ""]), key=lambda index: abs(index - place))
        _insert(items, place, [opener, *content, closer_of(opener)])
        return
    first = last = copied[0] if copied else min(words, key=lambda index: (index < place, abs(index - place)))
    for _ in inside.split()[1:]:
        if last + 2 in words and items[last + 1].isspace():
            last += 2
    items[first : last + 1] = [opener, *items[first : last + 1], closer_of(opener)]


def _outside_pairs(items: list[str]) -> list[int]:
    """The indexes of the items that are not inside a pair."""
    depth, free = 0, []
    for index, item in enumerate(items):
        if depth == 0:
            free.append(index)
        if item[:1] == "⟦":
            depth += is_opener(item) - is_closer(item)
    return free


def _place_like_source(protected: Protected, mask: str, items: list[str]) -> int:
    """The gap between words that lies as far into the translation as the mask lies into the source."""
    end = len(items)
    while end and not items[end - 1].strip(" .:!?。"):
        end -= 1
    before = len(protected.masked.partition(mask)[0])
    wanted = end * before / max(1, len(protected.masked.rstrip(".:!?。")) - len(mask))
    gaps = [index for index in _outside_pairs(items[:end]) if items[index].isspace()]
    return min([0, *gaps, end], key=lambda index: abs(index - wanted))


def _insert(items: list[str], index: int, new: list[str]) -> None:
    is_followed = index < len(items) and items[index] not in tuple(".,:;!?。")
    items[index:index] = [" ", *new, " " if is_followed else ""]
