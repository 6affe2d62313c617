"""Putting spans back in place of their masks, joined correctly to the words around them."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from omgim.text.masks import SPLIT_AT_MASKS, opener_of
from omgim.text.particles import agree
from omgim.text.protection import Protected
from omgim.text.span import Span

Markup = Literal["rst", "markdown"]
_Fragment = tuple[str, Span | None]

# What reStructuredText lets touch inline markup, beside white space and non-ASCII punctuation.
_BEFORE_RST = "-:/'\"<([{"
_AFTER_RST = "-.,:;!?\\/'\")]}>"
_QUOTES = "'\"”’」』"


def markup_of(spans: Sequence[Span]) -> Markup | None:
    """The markup language of a text, if any of its spans shows which it is."""
    styles = {span.style for span in spans if span.text[:1] != "|"}  # |name| is also a placeholder
    return "rst" if "rst" in styles else "markdown" if "markdown" in styles or "tag" in styles else None


def restore(protected: Protected, masked: str, korean: bool, markup: Markup | None = None) -> str:
    """The finished translation. `masked` must hold each of the sentence's masks once: see `repair`."""
    if protected.masked.endswith("::") and not masked.endswith("::"):  # reStructuredText: a code block follows
        masked = masked.rstrip(":.") + "::"
    if not protected.spans:
        return masked
    parts = SPLIT_AT_MASKS.split(masked)
    fragments: list[_Fragment] = [(parts[0], None)]
    spoken: str | None = ""
    unchanged: set[int] = set()  # where the closers start whose text was not translated
    for index in range(1, len(parts), 2):
        mask, following = parts[index], parts[index + 1]
        span = protected.spans[mask]
        text = span.text
        if span.kind == "open":
            following = _with_emphasised_term(protected, mask, following.lstrip(), markup)
        elif span.kind == "close":
            inside = fragments[-1][0].rstrip()
            fragments[-1] = (inside, None)
            spoken = inside or spoken
            if parts[index - 2] == opener_of(mask) and inside == protected.inside(opener_of(mask)):
                text = protected.source[span.start : span.end]
                unchanged.add(span.start)
        else:
            spoken = _spoken(span)
        if korean and span.kind != "open":
            bare = following.lstrip(_QUOTES)
            following = following[: len(following) - len(bare)] + agree(spoken, bare)
        fragments += [(text, span), (following, None)]
    fragments = [fragment for fragment in fragments if fragment[0]]
    joined = [fragments[0][0]]
    for left, right in pairwise(fragments):
        # Single stars around an untranslated word are how reStructuredText marks an argument.
        is_argument = left[1] and left[0][-2:] != "**" and (left[1].kind == "word" or left[1].start in unchanged)
        separator = _separator(protected.source, left, right, markup or ("rst" if is_argument else None))
        if not separator and left[1] and left[1].style == "star" and left[1].kind != "open" and right[0][0].isalnum():
            # Markdown does not close emphasis between a sign and a letter, as in **f()**를.
            separator = "" if "".join(joined[-3:]).rstrip("*")[-1:].isalnum() else " "
        joined += [separator, right[0]]
    return "".join(joined)


def _with_emphasised_term(protected: Protected, opener: str, inside: str, markup: Markup | None) -> str:
    term = (protected.emphasised_terms or {}).get(opener)
    if term is None or (inside.strip() == protected.inside(opener) and markup != "markdown"):
        return inside
    return term


def _spoken(span: Span) -> str | None:
    """What a reader sees of a span; `None` for a value filled in later, or a picture."""
    if span.style in ("field", "link", "ornament") or (span.style == "rst" and span.text[0] == "|"):
        return None
    if span.style == "unknown" and span.kind == "code":
        return None
    return span.shown or None


def _separator(source: str, left: _Fragment, right: _Fragment, markup: Markup | None) -> str:
    """What must stand between two fragments so that each span is still read as itself."""
    (left_text, left_span), (right_text, right_span) = left, right
    last, first = left_text[-1], right_text[0]
    if last.isspace() or first.isspace():
        return ""
    if left_span and left_span.style == "link" and source[left_span.end : left_span.end + 1] != first:
        return " "  # or Vue would read on, and look for another key
    if (left_span and left_span.kind == "open") or (right_span and right_span.kind == "close"):
        return ""
    if left_span and right_span and left_span.end == right_span.start:
        return ""
    if right_span and _is_delimited(right_span, markup) and not _may_touch(last, _BEFORE_RST, "Ps"):
        return "\\ " if source.endswith("\\ ", 0, right_span.start) else " "
    if left_span and _is_delimited(left_span, markup) and not _may_touch(first, _AFTER_RST, "Pe"):
        if markup != "rst" or right_span:
            return " "
        return "\\ " if first.isascii() and first.isalnum() else "\\"
    if left_span and left_span.style == "url" and (first.isalnum() or right_span):
        return " "  # or whatever makes links would take the next word for part of the address
    return " " if _would_merge(source, left, right) else ""


def _is_delimited(span: Span, markup: Markup | None) -> bool:
    """Whether the span stops being markup when a word touches it. If `markup` is unknown, that is assumed."""
    if span.style in ("rst", "star"):
        return markup != "markdown"
    return span.style == "markdown" and (span.text[-1] == "_" or (markup == "rst" and span.text[0] == "`"))


def _may_touch(character: str, ascii_signs: str, bracket_category: str) -> bool:
    if character.isascii():
        return character in ascii_signs
    return unicodedata.category(character) in (bracket_category, "Pd", "Po", "Pi", "Pf")


def _would_merge(source: str, left: _Fragment, right: _Fragment) -> bool:
    (left_text, left_span), (right_text, right_span) = left, right
    last, first = left_text[-1], right_text[0]
    if last + first in ("``", "**", ":`", "::"):
        return True
    if right_span and first in ":@!" and last.isalnum() and not source[: right_span.start][-1:].isalnum():
        return True  # :name is a field only where a word starts
    if not (last.isascii() and last.isalnum() and first.isascii() and first.isalnum()):
        return False
    if left_span and left_span.kind == "number":
        return right_span is not None or first.isdigit()  # units and endings may follow a number
    if left_span and not right_span:
        return source[left_span.end : left_span.end + 1] != first
    return not right_span or source[right_span.start - 1 : right_span.start] != last
