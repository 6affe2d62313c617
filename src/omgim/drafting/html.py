"""HTML: a run of text with its inline tags, and the attributes that people read."""

import html
import re

from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.stand_ins import StandIns
from omgim.formats.pages.html import Token, tokens
from omgim.formats.pages.passages import Passage

_ATTRIBUTE = re.compile(r"""(?P<head>(?P<name>[^\s"'<>/=]+)\s*=\s*)(?P<value>"[^"]*"|'[^']*'|[^\s>]+)|>.*""", re.DOTALL)
_TEMPLATE = re.compile(r"(\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|<%.*?%>)", re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n\f]+")


async def translate(source: str, passage: Passage, drafter: Drafter) -> Draft:
    stand_ins, parts = StandIns(source), tokens(source)
    closers, attributes = _closers(parts), list[Draft]()
    hidden: dict[int, str] = {}
    for token in parts:
        written = source[token.start : token.end]
        if token.kind == "text":
            hidden[token.start] = _hide_templates(written, stand_ins)
        elif closer := closers.get(token.start):
            tag = await _with_attributes(written, token, drafter, attributes)
            hidden[token.start], hidden[closer.start] = stand_ins.pair(tag, source[closer.start : closer.end])
        elif token.start not in hidden:
            hidden[token.start] = stand_ins.single(await _with_attributes(written, token, drafter, attributes))
    shown = "".join(hidden[token.start] for token in parts)
    draft = await stand_ins.translate(shown, drafter, _escape)
    return Draft.joined(source, draft.text, [draft, *attributes])


def _closers(parts: list[Token]) -> dict[int, Token]:
    """Maps the position of each opening tag to the tag that closes it."""
    closers, opened = {}, []
    for token in parts:
        if token.kind == "open":
            opened.append(token)
        elif token.kind == "close" and opened and opened[-1].tag == token.tag:
            closers[opened.pop().start] = token
    return closers


def _hide_templates(written: str, stand_ins: StandIns) -> str:
    pieces = _TEMPLATE.split(written)
    return "".join(
        stand_ins.single(piece) if odd % 2 else _SPACE.sub(" ", html.unescape(piece))
        for odd, piece in enumerate(pieces)
    )


def _escape(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&#160;")


async def _with_attributes(written: str, token: Token, drafter: Drafter, drafts: list[Draft]) -> str:
    """The tag with its visible attributes translated. Their drafts are added to `drafts`."""

    async def translated(attribute: re.Match[str]) -> str:
        if (name := (attribute["name"] or "").lower()) not in token.shown:
            return attribute[0]
        quote = attribute["value"][0] if attribute["value"][0] in "\"'" else '"'
        value = attribute["value"].strip(quote)
        if name.endswith("lang") and not _TEMPLATE.search(value):
            draft = Draft(value, drafter.target_lang.replace("_", "-"))
        else:
            stand_ins = StandIns(value)
            shown = _hide_templates(value, stand_ins)
            draft = await stand_ins.translate(
                shown, drafter, lambda text: _escape(text).replace(quote, html.escape(quote))
            )
        drafts.append(draft)
        return attribute[0] if draft.origin == "kept" else f"{attribute['head']}{quote}{draft.text}{quote}"

    if not token.shown:
        return written
    texts = iter(await together(map(translated, _ATTRIBUTE.finditer(written))))
    return _ATTRIBUTE.sub(lambda _: next(texts), written)
