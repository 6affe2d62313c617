"""Translating the text of a subtitle's cue, and keeping its styling."""

import html
import re
from dataclasses import replace

from omgim.drafting.drafter import Drafter
from omgim.drafting.drafts import Draft
from omgim.drafting.stand_ins import StandIns, translate_hiding
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.srt import OVERRIDE

_PART = re.compile(r"<(?P<tag>\w+)(?:[ .][^<>]*)?>(?=.*?</(?P=tag)>)|</(?P<closed>\w+)>|<[^<>]*>|(?P<text>[^<]+|<)")


async def translate_srt(source: str, passage: Passage, drafter: Drafter) -> Draft:
    draft = await translate_hiding(source, OVERRIDE, drafter)
    return draft if draft.origin == "kept" else draft.saying(draft.text.replace("-->", "→"))


async def translate_vtt(source: str, passage: Passage, drafter: Drafter) -> Draft:
    stand_ins = StandIns(source)
    closers: list[tuple[str, str]] = []

    def hide(part: re.Match[str]) -> str:
        if part["text"]:
            return html.unescape(part[0])
        if part["tag"]:
            opening, closing = stand_ins.pair(part[0], f"</{part['tag']}>")
            closers.append((part["tag"], closing))
            return opening
        return closers.pop()[1] if closers and closers[-1][0] == part["closed"] else stand_ins.single(part[0])

    draft = await stand_ins.translate(_PART.sub(hide, source), drafter, lambda text: html.escape(text, quote=False))
    return replace(draft, source=source)
