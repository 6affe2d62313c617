"""Translating a paragraph of Markdown, so that its references still work and its words do not turn into markup."""

from dataclasses import replace

import regex
from markdown_it.common.utils import normalizeReference

from omgim.drafting.drafter import Drafter
from omgim.drafting.drafts import Draft
from omgim.drafting.stand_ins import StandIns
from omgim.drafting.template_tags import CODE, hide_template_tags
from omgim.formats.pages.passages import Passage

_TARGET = r"(?:\((?:[^()]|\([^()]*+\)){0,2000}+\)|\[[^\[\]]*+\])"
_ATTRIBUTES = r"\{(?=[:.#]| [.#]| ?[\w-]++=)[^{}]*+\}"
_FIXED = (
    rf"\{{[\w:-]++\}}`[^`]++`|(?<!`)`[^`]++`{_ATTRIBUTES}",  # code with a role before it or attributes after it
    rf"\[!\[[^\[\]]*+\]{_TARGET}?(?:{_ATTRIBUTES})?\]{_TARGET}(?:{_ATTRIBUTES})?",  # a badge
    r"\[\^[^\[\]\s]+\]|!?\[\[[^\[\]]+\]\]|\[-?@[^\[\]]+\](?![(\[])|<!--.{0,2000}?-->",
    r"\$\$[^$]+\$\$|\$(?![\s\d])[^$`]+(?<!\s)\$(?!\d)|\\\\?\((?:[^\\]|\\[^()]){1,500}?\\\\?\)",  # math
)
_HIDDEN = regex.compile(
    rf"(?P<fixed>{'|'.join(_FIXED)})|{CODE}|\\."
    r"|(?P<opening>!?\[)(?P<words>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\]|(?!\())"
    r"|(?<!\S)(?P<mark>==|\^\^)(?P<marked>\w[^=^`\[\]]{0,500}?)(?<=\S)(?P=mark)"
    rf"|(?<![\w*])(?P<stars>\*\*?)(?P<stressed>\w[^*`\[\]]{{0,500}}+)(?P=stars)(?P<attributes>{_ATTRIBUTES})"
)
_OPENS_BLOCK = regex.compile(
    r"#{1,6}(?: |$)|[-+*](?: |$)|\d{1,9}[.)](?: |$)|>|[-=*_| :]+$|~~~|```|!!!|\?\?\?|:::|///|=== |\$\$|\[[^\]]*\]:"
)
_HTML_BLOCK = regex.compile(r"<[a-zA-Z/!?]")
# The model may treat emphasis as reStructuredText's, which needs a backslash before a Korean particle.
_JOINER = regex.compile(r"(?:(?<=\w)\*{1,3}|`|(?P<after_sign>\*{1,3}))(?P<joiner>\\ ?)(?=[\w(])")
_INLINE_MARKS = "\\`*_[<~"


async def translate(source: str, passage: Passage, drafter: Drafter) -> Draft:
    return await translate_inline(source, source, StandIns(source), passage, drafter)


async def translate_inline(source: str, shown: str, stand_ins: StandIns, passage: Passage, drafter: Drafter) -> Draft:
    """`shown` is the source after a dialect, such as MDX, has hidden its own markup."""

    def hide(match: regex.Match[str]) -> str:
        if match["fixed"]:
            return stand_ins.single(stand_ins.reveal(match[0]))
        if match["mark"]:
            return match["marked"].join(stand_ins.pair(match["mark"], match["mark"]))
        if match["stars"]:
            return match["stressed"].join(stand_ins.pair(match["stars"], match["stars"] + match["attributes"]))
        label = match["label"] or match["words"]
        if not label or normalizeReference(label) not in passage.references:
            return match[0]
        if regex.fullmatch(r"`[^`]+`|[\W\d]+", match["words"]):
            return stand_ins.single(match[0])
        # In `[guide]` the words are also the label, so the label must be spelled out once they are translated.
        opening, closing = stand_ins.pair(match["opening"], f"][{label}]")
        return opening + match["words"] + closing

    hidden = _HIDDEN.sub(hide, hide_template_tags(shown, stand_ins))
    draft = drafter.recall(source) or await stand_ins.translate(hidden, drafter, lambda text: _escape_new(text, hidden))
    if draft.origin == "kept":
        return Draft.kept(source)
    text = regex.sub(r"[\r\n]+", " ", draft.text).strip()
    if passage.kind in ("th", "td"):
        text = regex.sub(r"(?<!\\)\|", r"\\|", text)
    else:
        text = _keep_from_opening_block(text, source)
    if passage.kind == "title" and '"' not in source:
        text = text.replace('"', "'")  # a title may be enclosed in double quotes
    if not source.endswith("#"):
        text = regex.sub(r"(?<= )#+$", r"\\\g<0>", text)  # a heading drops a final # unless it is escaped
    return replace(draft, source=source, text=text)


def _escape_new(text: str, source: str) -> str:
    """Escapes the markup characters that the source lacks, since the model made them up."""
    if "\\" in text and not _JOINER.search(source):
        text = _JOINER.sub(lambda m: m[0].removesuffix(m["joiner"]) + (" " if m["after_sign"] else ""), text)
    for mark in _INLINE_MARKS:
        if mark in text and mark not in source:
            text = text.replace(mark, f"\\{mark}")
    return text


def _keep_from_opening_block(text: str, source: str) -> str:
    if _OPENS_BLOCK.match(text) and not _OPENS_BLOCK.match(source):
        return regex.sub(r"^\d*", r"\g<0>\\", text, count=1)
    if text.startswith("<!--") and not _HTML_BLOCK.match(source):
        return f"&#8203;{text}"  # a comment that starts a line would hide the rest of it
    return text
