"""Keeping a Markdown page's links to its own headings working. An anchor is made from its heading's words."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import unquote

import regex

_CODE = r"(?P<ticks>`++)[^`]*+(?P=ticks)"
_LINK = regex.compile(
    rf"""{_CODE}|(?:\]\(\s*+<?|^ {{0,3}}\[[^\[\]\n]++\]:\s*+<?|\bhref=["'])#\K(?P<name>[^\s()<>"']++)""",
    regex.MULTILINE,
)
_OWN_ID = regex.compile(r"(?:\{(?::|/\*)? *#|\[\[)([\w.-]+)")
_TAG_ID = regex.compile(r"""\b(?:id|name)=["']([\w.-]+)""")
_MARKUP = regex.compile(rf"(?P<code>{_CODE})|\]\([^()]*+\)|<[^<>]*+>|(?<![\w])_++|_++(?!\w)")


def anchors(headings: Iterable[tuple[str, str]]) -> Iterator[str]:
    """The anchor of each heading, given as its words and its whole text: its explicit id, or else GitHub's."""
    counts: Counter[str] = Counter()
    for words, text in headings:
        if own := _OWN_ID.search(text.replace(words, "")):
            yield own[1]
            continue
        plain = html.unescape(_MARKUP.sub(lambda mark: mark["code"] or "", words)).strip()
        name = regex.sub(r"[^\p{L}\p{N}\p{M}_ -]", "", plain.lower()).replace(" ", "-")
        yield f"{name}-{counts[name]}" if counts[name] else name
        counts[name] += 1


def renames(pairs: Iterable[tuple[str, str]], page: str) -> dict[str, str]:
    """Maps each old anchor to its new one, unless a tag in the page still has the old one as its id."""
    kept = set(_TAG_ID.findall(page))
    return {_loosely(old): new for old, new in pairs if new and old != new and old not in kept}


def relinked(block: str, renamed: Mapping[str, str]) -> str:
    if not renamed or "#" not in block:
        return block
    return _LINK.sub(lambda link: renamed.get(_loosely(link["name"]), link[0]) if link["name"] else link[0], block)


def _loosely(anchor: str) -> str:
    """Collapses hyphens, because sites differ in how they treat punctuation between spaces."""
    return regex.sub("-+", "-", unquote(anchor).lower()).strip("-")
