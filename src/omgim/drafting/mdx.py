"""Translating MDX. Components and expressions are kept, and a stray `{` or `<` is escaped so that the page builds."""

import regex

from omgim.drafting.drafter import Drafter
from omgim.drafting.drafts import Draft
from omgim.drafting.markdown import CODE, translate_inline
from omgim.drafting.stand_ins import StandIns
from omgim.formats.pages.mdx import code_end
from omgim.formats.pages.passages import Passage

_SIGN = regex.compile(rf"{CODE}|\\.|\$\$?[^$`\s][^$`]*\$\$?|(?P<opening>[<{{])")
_SIMPLE_TAG = regex.compile(r"<[^<>{}]*>")  # the pipeline itself keeps these, and keeps them paired


async def translate(source: str, passage: Passage, drafter: Drafter) -> Draft:
    stand_ins, shown, position = StandIns(source), [], 0
    for start, end in _code(source):
        if end > start + 1 and not _SIMPLE_TAG.fullmatch(source, start, end):
            shown += [source[position:start], stand_ins.single(source[start:end])]
            position = end
    draft = await translate_inline(source, "".join(shown) + source[position:], stand_ins, passage, drafter)
    text, known = draft.text, {source[start:end] for start, end in _code(source)}
    for start, end in reversed(_code(text)):
        if text[start:end] not in known:
            text = f"{text[:start]}\\{text[start:]}"
    return draft.saying(text)


def _code(text: str) -> list[tuple[int, int]]:
    """The tags and expressions outside code spans, and each `<` or `{` that opens neither."""
    found, position = [], 0
    while sign := _SIGN.search(text, position):
        position = sign.end()
        if sign["opening"]:
            position = code_end(text, sign.start()) or position
            found.append((sign.start(), position))
    return found
