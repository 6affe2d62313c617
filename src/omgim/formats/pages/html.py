"""HTML: the runs of text and inline tags that lie between the tags of blocks. Python's parser gives the positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Literal

from omgim.formats.pages.passages import Passage

SYNTAX = "html"
_INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img", "ins"),
    *("kbd", "mark", "math", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "svg", "time", "tt"),
    *("u", "var", "wbr"),
}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_VERBATIM = {"code", "kbd", "math", "pre", "samp", "script", "style", "svg", "textarea", "tt", "var"}
_SELF_ENDING = {"p", "li", "dt", "dd", "option", "td", "th", "tr"}  # their end tags may be left out
_SHOWN_ATTRIBUTES = {"alt", "title", "placeholder", "aria-label"}
_SHOWN_META = re.compile(r"(?:og:|twitter:)?(?:title|description)", re.IGNORECASE)


@dataclass
class Token:
    """An element that is not translated is one "whole" token, as are comments and void elements."""

    kind: Literal["text", "open", "close", "whole"]
    start: int
    end: int = 0
    tag: str = ""
    shown: set[str] = field(default_factory=set)  # the attributes that people read


def passages(text: str, name: str) -> Iterator[Passage]:
    run: list[Token] = []
    for token in [*tokens(text), Token("whole", len(text), len(text), "html")]:
        if token.tag in _INLINE or token.kind == "text" or (not token.tag and text.startswith("<!--", token.start)):
            run.append(token)
            continue
        for part in _sentences(text, run):
            words = text[part[0].start : part[-1].end]
            yield Passage([(part[-1].end - len(words.lstrip()), part[0].start + len(words.rstrip()))])
        run = []
        if token.shown:
            yield Passage([(token.start, token.end)], token.tag)


def _sentences(text: str, run: list[Token]) -> list[list[Token]]:
    """Splits links that have no words between them, as in a menu, since they do not form a sentence."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in run:
        if token.kind == "text" and depth <= 0 and any(map(str.isalpha, text[token.start : token.end])):
            return [run]
        parts[-1].append(token)
        depth += (token.kind == "open") - (token.kind == "close")
        if token.kind == "close" and token.tag == "a" and depth <= 0:
            parts.append([])
    return [p for p in parts if any(t.shown or (t.kind == "text" and text[t.start : t.end].strip()) for t in p)]


def tokens(text: str) -> list[Token]:
    """The tokens cover the text without gaps."""
    reader = _Reader(text)
    reader.feed(text)
    reader.close()
    for token, end in zip(reader.tokens, [*(token.start for token in reader.tokens[1:]), len(text)], strict=False):
        token.end = end
    return reader.tokens


class _Reader(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tokens: list[Token] = []
        self._line_starts = [0, *(line_end.end() for line_end in re.finditer("\n", text))]
        self._verbatim: list[str] = []  # the open elements, starting at the one that must not be translated

    def _add(self, kind: Literal["text", "open", "close", "whole"], tag: str = "") -> None:
        if not self._verbatim and not (kind == "text" and self.tokens and self.tokens[-1].kind == "text"):
            line, column = self.getpos()
            self.tokens.append(Token(kind, self._line_starts[line - 1] + column, tag=tag))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]], is_closed: bool = False) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if tag in _SELF_ENDING and self._verbatim == [tag]:
            self._verbatim = []
        refuses = (
            attributes.get("translate", "").lower() == "no" or "notranslate" in attributes.get("class", "").split()
        )
        refuses &= tag not in ("html", "body")  # on these, the mark only stops a browser from offering to translate
        is_void, is_verbatim = is_closed or tag in _VOID, refuses or tag in _VERBATIM
        self._add("whole" if is_void or is_verbatim else "open", tag)
        if not self._verbatim and not refuses:
            self.tokens[-1].shown = _shown(tag, attributes)
        if not is_void and (is_verbatim or self._verbatim):
            self._verbatim.append(tag)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs, is_closed=True)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._verbatim:
            while self._verbatim.pop() != tag:
                pass
            return
        if self._verbatim and self._verbatim[0] in _SELF_ENDING:
            self._verbatim = []
        self._add("close", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("whole")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def _shown(tag: str, attributes: dict[str, str]) -> set[str]:
    names = set(_SHOWN_ATTRIBUTES)
    if tag == "html":
        names |= {"lang", "xml:lang"}
    elif tag == "meta" and _SHOWN_META.fullmatch(attributes.get("name") or attributes.get("property", "")):
        names.add("content")
    elif tag == "input" and attributes.get("type") in ("button", "submit", "reset") and "name" not in attributes:
        names.add("value")  # with a name, the value is also sent to the server
    elif tag in ("optgroup", "option", "track"):
        names.add("label")
    return {name for name in names if attributes.get(name)}
