"""Hiding the shortcodes and template tags within a paragraph of Markdown."""

import regex

from omgim.drafting.stand_ins import StandIns
from omgim.formats.pages.markdown_code import TEMPLATE_TAG, holds_code

CODE = r"(?<!`)(?P<ticks>`++).{1,2000}?(?<!`)(?P=ticks)(?!`)"
_TAG = regex.compile(rf"{CODE}|(?P<target>\]\((?:[^()]|\([^()]*+\)){{0,2000}}+\))|{TEMPLATE_TAG.pattern}", regex.DOTALL)
_BRANCHES = {"if", "unless", "ifversion", "for", "case", "else", "elif", "elsif", "when"}
_DEEPEST_NESTING = 32


def hide_template_tags(text: str, stand_ins: StandIns) -> str:
    """Words stay inside their pair of tags, and never cross a branch or a tag that closes in another paragraph."""
    if "{%" not in text and "{{" not in text:
        return text
    pieces, position = [], 0
    opened: list[tuple[int, regex.Match[str]]] = []  # each with its index in `pieces`
    for tag in _TAG.finditer(text):
        if tag["ticks"]:
            continue
        pieces.append(text[position : tag.start()])
        position = tag.end()
        if tag["target"]:
            pieces.append(TEMPLATE_TAG.sub(lambda inner: stand_ins.single(inner[0]), tag[0]))
        elif tag["name"] in _BRANCHES:
            pieces.append(stand_ins.boundary(tag[0]))
        elif tag["closes"] is None:
            opens_sentence = not tag.start() and not text[position : position + 2].strip()[:1].islower()
            opened = [*opened[-_DEEPEST_NESTING:], (len(pieces), tag)]
            pieces.append((stand_ins.boundary if opens_sentence else stand_ins.single)(tag[0]))
        elif depths := [depth for depth, (_, opener) in enumerate(opened) if tag["name"] in (opener["name"], "")]:
            (at, opener), opened = opened[depths[-1]], opened[: depths[-1]]
            if holds_code(opener) or opener["name"] in ("raw", "kbd"):
                pieces[at:] = [stand_ins.single(text[opener.start() : position])]
            else:
                pieces[at], closing = stand_ins.pair(opener[0], tag[0])
                pieces.append(closing)
        else:
            pieces.append(stand_ins.boundary(tag[0]))
    return "".join(pieces) + text[position:]
