"""Finding the parts of a text that translation must not touch."""

import re

from omgim.text.span import Kind, Span, Style, united
from omgim.text.span_patterns import SPAN, SPAN_HINT
from omgim.text.unknown_syntax import find_unknown

_WHOLE: dict[str, tuple[Kind, Style]] = {
    "mask": ("code", "plain"),
    "literal": ("code", "rst"),
    "backticks": ("code", "markdown"),
    "footnote": ("code", "rst"),
    "substitution": ("code", "rst"),
    "note": ("code", "ornament"),
    "field": ("code", "field"),
    "link": ("code", "link"),
    "interval": ("code", "interval"),
    "address": ("code", "plain"),
    "escape": ("code", "plain"),
    "rooted_path": ("code", "plain"),
    "option": ("code", "plain"),
    "emoji": ("code", "ornament"),
    "keycap": ("code", "ornament"),
    "url": ("code", "url"),
    "path": ("code", "plain"),
    "dunder": ("word", "plain"),
    "name": ("word", "plain"),
    "number": ("number", "plain"),
    "negative": ("number", "plain"),
}
_ROLES_OF_PROSE = {":term:", ":dfn:"}
_ROLES_WITH_TITLES = {":term:", ":ref:", ":doc:", ":download:", ":numref:"}
_TAG_NAME = re.compile(r"[<\[]/?([^\s/>\]=]+)")
# XLIFF writes the two ends of a pair as separate elements.
_XLIFF_OPENER_OF = {"ex": "bx", "ept": "bpt", "ec": "sc"}
_LAYOUT_TAGS = {"br", "hr", "wbr", "img", "p", "li", "div", "i", "b", "u", "font", "*"}
_ARGUMENT = re.compile(r"[A-Za-z]|(?=.*(?:[_\d]|[a-z][A-Z]))[A-Za-z_][A-Za-z0-9_.]*")
_WORD_AFTER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_WORD_BEFORE = re.compile(r"\b[A-Za-z]\w*$", re.ASCII)
_DEEPEST_NESTING = 32


def find_spans(text: str) -> list[Span]:
    """The spans in order. They never overlap, and pairs are properly nested."""
    known = _Scanner(text).scan(0, len(text)) if SPAN_HINT.search(text) else []
    return united(text, known, find_unknown(text, known))


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: list[Span] = []
        self.waiting: list[tuple[str, Span]] = []  # possible openers, each with the name that would close it

    def scan(self, start: int, end: int) -> list[Span]:
        for match in SPAN.finditer(self.text, start, end):
            name = match.lastgroup
            if name is None:
                continue
            span = Span(match.start(name), match.end(), match[name], "code")
            if name in _WHOLE:
                span.kind, span.style = _WHOLE[name]
                self.spans.append(span)
            elif name in ("role", "reference"):
                self._add_interpreted_text(span)
            elif name in ("tag", "element", "shortcode"):
                self._add_tag(span)
            elif name == "stand_in":
                self._add_stand_in(span)
            elif name == "emphasis":
                self._add_emphasis(span)
            elif name == "link_start":
                span.style = "markdown"
                self._open("[", span)
            else:
                self._add_link_end(span)
        return self._without_lone_openers() if self.waiting or "open" in (s.kind for s in self.spans) else self.spans

    def _open(self, name: str, span: Span) -> None:
        span.kind = "open"
        self.spans.append(span)
        self.waiting.append((name, span))
        del self.waiting[:-_DEEPEST_NESTING]

    def _take_opener(self, name: str) -> Span | None:
        """Removes and returns the nearest opener of that name. Later openers are dropped, as pairs cannot cross."""
        for index in reversed(range(len(self.waiting))):
            if self.waiting[index][0] == name:
                opener = self.waiting[index][1]
                del self.waiting[index:]
                return opener
        return None

    def _close(self, opener: Span, closer: Span) -> None:
        closer.kind, closer.style = "close", opener.style
        opener.partner, closer.partner = closer, opener
        only = self.spans[-1]
        if (only.start, only.end) == (opener.end, closer.start) and only.kind in ("code", "number"):
            # Markup around nothing but code, as in <b>%s</b>, has no text to translate and moves as one.
            style = "field" if only.style == "field" else opener.style
            self.spans[-2:] = [Span(opener.start, closer.end, self.text[opener.start : closer.end], "code", style)]
        else:
            self.spans.append(closer)

    def _add_interpreted_text(self, span: Span) -> None:
        """A reStructuredText role or link: code as a whole, unless it shows prose."""
        span.style = "rst"
        role, content, suffix = span.text.split("`")
        title, bracket, _ = content.rpartition(" <")
        if bracket and content.endswith(">"):
            translated = not role or role in _ROLES_WITH_TITLES
            ending = span.text[len(role) + 1 + len(title) :]
        else:
            title = content
            translated = role in _ROLES_OF_PROSE or (not role and title[0] != "<")
            # The title is also the link's target, which a translated title has to spell out.
            target = {":term:": f" <{title}>", "": f" <{title}_>"}.get(role, "")
            ending = f"{target}`{suffix}"
        if not translated or not title or title != title.strip() or title[0] in "!~" or not title.isprintable():
            self.spans.append(span)
            return
        start = span.start + len(role) + 1
        end = start + len(title)
        opener = Span(span.start, start, role + "`", "open", "rst")
        self.spans.append(opener)
        if SPAN_HINT.search(title):
            self.spans += _Scanner(self.text).scan(start, end)
        self._close(opener, Span(end, span.end, ending, "close"))

    def _add_tag(self, span: Span) -> None:
        name = _TAG_NAME.findall(span.text)[0].lower()
        span.style = "ornament" if name in _LAYOUT_TAGS else "tag"
        if span.text[1] == "/" or name in _XLIFF_OPENER_OF:
            if opener := self._take_opener(span.text[0] + "/" + _XLIFF_OPENER_OF.get(name, name)):
                opener.style = "tag"
                self._close(opener, span)
            else:
                span.style = "ornament"
                self.spans.append(span)
        elif name in _XLIFF_OPENER_OF.values() or not span.text.endswith(("/>", "/]", f"</{name}>")):
            self._open(span.text[0] + "/" + name, span)
        else:
            self.spans.append(span)

    def _add_stand_in(self, span: Span) -> None:
        """A stand-in does not show what it replaces. Two that enclose words are treated as a pair of tags."""
        before, after = self.text[span.start - 1 : span.start], self.text[span.end : span.end + 1]
        span.style = "unknown"
        if (before.isalnum() or before in tuple(".!?:")) and (opener := self._take_opener("[X")):
            self._close(opener, span)
        elif after.isalnum():
            self._open("[X", span)
        else:
            self.spans.append(span)

    def _add_emphasis(self, span: Span) -> None:
        before, after = self.text[span.start - 1 : span.start], self.text[span.end : span.end + 1]
        span.style = "star" if span.text in ("*", "**") else "markdown"
        if before.strip() and not _is_ascii_word(after):
            if opener := self._take_opener(span.text):
                self._close_emphasis(opener, span)
                return
            if span.text == "***" and [name for name, _ in self.waiting[-2:]] in (["*", "**"], ["**", "*"]):
                middle = span.start + len(self.waiting[-1][0])
                for start, end in ((span.start, middle), (middle, span.end)):
                    self._close(self.waiting.pop()[1], Span(start, end, self.text[start:end], "close"))
                return
            if span.text in ("_", "__") and self._add_bare_reference(span):
                return
        if after.strip() and not _is_ascii_word(before):
            self._open(span.text, span)

    def _close_emphasis(self, opener: Span, closer: Span) -> None:
        length = closer.start - opener.end
        if opener.text == "*" and length < 100 and _ARGUMENT.fullmatch(self.text, opener.end, closer.start):
            while self.spans.pop() is not opener:
                pass
            self.spans.append(Span(opener.start, closer.end, self.text[opener.start : closer.end], "word", "star"))
        else:
            self._close(opener, closer)

    def _add_bare_reference(self, underscore: Span) -> bool:
        """reStructuredText's `Name_`."""
        free_from = max(self.spans[-1].end if self.spans else 0, underscore.start - 60)
        word = _WORD_BEFORE.search(self.text, free_from, underscore.start)
        if word:
            self.spans.append(Span(word.start(), underscore.end, word[0] + underscore.text, "word", "rst"))
        return word is not None

    def _add_link_end(self, span: Span) -> None:
        opener = self._take_opener("[")
        if opener and span.text != "]":
            self._close(opener, span)
        elif span.text != "]":
            self.spans.append(span)

    def _without_lone_openers(self) -> list[Span]:
        """An opener that nothing closed is a lone tag, the start of a name such as `*args`, or ordinary text."""
        kept = []
        for span, following in zip(self.spans, [*self.spans[1:], None], strict=True):
            if span.kind == "open" and span.partner is None:
                if span.style in ("tag", "ornament", "unknown"):
                    span.kind = "code"
                elif span.text[0] not in "*_":
                    continue
                elif word := _WORD_AFTER.match(self.text, span.end, following.start if following else len(self.text)):
                    span = Span(span.start, word.end(), span.text + word[0], "word")
                else:
                    continue
            kept.append(span)
        return kept


def _is_ascii_word(character: str) -> bool:
    return character.isascii() and character.isalnum()
