"""WebVTT's cue text, which has tags, times and character references."""

import html
import re
from dataclasses import replace

from omgim.documents.drafts import Draft, Drafter
from omgim.documents.stand_ins import StandIns
from omgim.formats.pages.passages import Passage

_PART = re.compile(r"<(?P<tag>\w+)(?:[ .][^<>]*)?>(?=.*?</(?P=tag)>)|</(?P<closed>\w+)>|<[^<>]*>|(?P<text>[^<]+|<)")


def translate(source: str, passage: Passage, drafter: Drafter) -> Draft:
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

    draft = stand_ins.translate(_PART.sub(hide, source), drafter, lambda text: html.escape(text, quote=False))
    return replace(draft, source=source)
