"""MDX: Markdown in which imports, components and expressions are code, and indentation is not."""

from collections.abc import Iterator
from functools import cache

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from omgim.formats.pages import markdown
from omgim.formats.pages.passages import Passage

SYNTAX = "mdx"
_LONGEST_JSX = 100_000
_OPENS = regex.compile(r"\{|<(?:/?[A-Za-z][\w.:-]*(?=[\s/>])|/?>)")
_IN_TAG = regex.compile(r""""[^"]*+"|'[^']*+'|[{>]""")
_IN_BRACES = regex.compile(
    r"""/\*.*?\*/|(?<![:\w])//[^\n]*|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'|`[^`]*+`|[{}]""", regex.S
)
_SPACES = regex.compile(r"[ \t]*")
_MODULE = regex.compile(r"(?:import|export)[ {*]")


def passages(text: str, name: str) -> Iterator[Passage]:
    return markdown.passages(text, name, _block_parser())


def code_end(text: str, start: int) -> int | None:
    """Where the tag, comment or expression that starts here ends, if one does."""
    limit = start + _LONGEST_JSX
    if text.startswith("<!--", start):
        return end + 3 if (end := text.find("-->", start, limit)) >= 0 else None
    if not _OPENS.match(text, start):
        return None
    is_tag, depth, position = text[start] == "<", 0, start
    while sign := (_IN_TAG if is_tag and not depth else _IN_BRACES).search(text, position, limit):
        depth, position = depth + (sign[0] == "{") - (sign[0] == "}"), sign.end()
        if not depth and sign[0] == (">" if is_tag else "}"):
            return position
    return None


@cache
def _block_parser() -> MarkdownIt:
    parser = markdown.block_parser().disable(["code", "html_block"])
    parser.block.ruler.before(
        "table", "mdx_code", _code_lines, {"alt": ["paragraph", "reference", "blockquote", "list"]}
    )
    return parser


def _code_lines(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """A rule for markdown-it: lines that hold nothing but tags and expressions, or an import or export."""
    position = start = state.bMarks[line] + state.tShift[line]
    if not silent and not state.level and not state.tShift[line] and _MODULE.match(state.src, start):
        while position < len(state.src) and not state.src.startswith("\n\n", position):
            end = code_end(state.src, position) if state.src[position] == "{" else None
            position = end or position + 1
    else:
        while (end := code_end(state.src, position)) and (spaces := _SPACES.match(state.src, end)):
            position = spaces.end()
        if position == start or state.src[position : position + 1] not in ("\n", ""):
            return False
    if not silent:
        state.line = min(last, line + state.src.count("\n", start, position) + 1)
    return True
