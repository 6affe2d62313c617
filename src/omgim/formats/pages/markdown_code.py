"""A rule for markdown-it: lines that a site generator reads as code, though CommonMark reads them as prose."""

from bisect import bisect_left

import regex
from markdown_it.rules_block import StateBlock

# The tags of Hugo, and of Liquid, Jinja and Markdoc.
TEMPLATE_TAG = regex.compile(
    r"(?:\{\{-? ?(?P<hugo>[<%])|\{%-?)\s*+(?P<closes>/ ?|end)?(?P<name>[\w./-]*+)(?P<arguments>.{0,2000}?)"
    r"(?(hugo)[>%] ?-?\}\}|%\})",
    regex.DOTALL,
)
_HOLDS_CODE = regex.compile(
    r"(?:highlight|prism|(?:raw-?|unsafe-?)?html|mermaid|goat|chart|plantuml|graphviz|katex|math|latex|comment|"
    r"command|terminal|console|shell|script|[\w-]*code(?:-?block|-?toggle)?)",
    regex.IGNORECASE,
)
_NAMES_A_LANGUAGE = regex.compile(r"\b(?:code)?lang(?:uage)?=")
# A value, an include or a comment.
_OTHER_TAG = regex.compile(r"\{\{.{0,2000}?\}\}|\{([*!#]).{0,2000}?\1\}", regex.DOTALL)
_OPENS_MATH = regex.compile(r"\$\$|\\\[|\\begin\{(?P<name>[a-zA-Z*]{1,20})\}|--8<--(?= *+$)", regex.MULTILINE)
_CLOSER = regex.compile(
    r"\$\$|\\\]|\\end\{[a-zA-Z*]{1,20}\}|--8<--"
    r"|(?:\{\{-? ?[<%]\s*+/ ?|\{%-?\s*+(?:/|end))(?P<name>[\w./-]++)[^{}]{0,20}+\}\}?"
    r"|(?P<blank>\n(?=[ \t>]*+\n))"
)
# An equation may have a label after it.
_REST_OF_LINE = regex.compile(r"[ \t]*+(?:(?:\([^()\n]*+\)|\{#[^{}\n]*+\})[ \t]*+)?$", regex.MULTILINE)
_SPACES = regex.compile(r"[ \t]*+")
# Pandoc and Slidev accept settings anywhere on a page.
_SETTINGS = regex.compile(
    r"---[ \t]*+\n[a-z][\w-]*+:\s.*+\n(?:(?:[\w-]++:\s|[ #]|- ).*+\n){0,200}+(?:---|\.\.\.)[ \t]*+$", regex.MULTILINE
)


def holds_code(tag: "regex.Match[str]") -> bool:
    """Whether what lies between this opening tag and its closing one is code."""
    is_meant = _HOLDS_CODE.fullmatch(tag["name"]) or _NAMES_A_LANGUAGE.search(tag["arguments"])
    return bool(is_meant) and not tag["closes"] and not tag["arguments"].rstrip().endswith("/")


def code_lines(state: StateBlock, line: int, last: int, silent: bool) -> bool:
    """`silent` asks whether the lines end a paragraph."""
    start = state.bMarks[line] + state.tShift[line]
    if state.src[start : start + 1] not in ("{", "$", "\\", "-") or state.is_code_block(line):
        return False
    end = _tags_end(state, start) or _math_end(state, start, silent)
    if not end and not silent and (settings := _SETTINGS.match(state.src, start)):
        end = settings.end()
    if not end or not _REST_OF_LINE.match(state.src, end):
        return False
    if not silent:
        state.line = min(last, bisect_left(state.eMarks, end, line) + 1)
    return True


def _tags_end(state: StateBlock, start: int) -> int | None:
    end = None
    while tag := TEMPLATE_TAG.match(state.src, start) or _OTHER_TAG.match(state.src, start):
        end = tag.end()
        if tag.re is TEMPLATE_TAG and holds_code(tag):
            end = _next_closer(state, tag["name"], end) or end
        start = spaces.end() if (spaces := _SPACES.match(state.src, end)) else end
    return end


def _math_end(state: StateBlock, start: int, in_paragraph: bool) -> int | None:
    """Where a block of math ends, or a list of files to include."""
    if not (opener := _OPENS_MATH.match(state.src, start)):
        return None
    closer = rf"\end{{{opener['name']}}}" if opener["name"] else opener[0].replace("[", "]")
    if not (end := _next_closer(state, closer, opener.end())):
        return None
    stands_alone = _REST_OF_LINE.match(state.src, opener.end())
    if (
        opener[0] == "\\["
        and not stands_alone
        and not regex.search(r"[\\=^_]", state.src[opener.end() : end - 2][:200])
    ):
        return None  # these are just escaped brackets
    has_blank_line = (_next_closer(state, "", opener.end()) or end) < end
    return None if has_blank_line and (in_paragraph or not stands_alone) else end


def _next_closer(state: StateBlock, name: str, start: int) -> int | None:
    """Where the next closer ends. All are found in one pass, so that unclosed openers do not take quadratic time."""
    if "closers" not in state.env:
        state.env["closers"] = {}
        for found in _CLOSER.finditer(state.src):
            key = "" if found["blank"] else found["name"] or found[0]
            state.env["closers"].setdefault(key, []).append(found.span())
    spans = state.env["closers"].get(name, [])
    index = bisect_left(spans, (start, start))
    return spans[index][1] if index < len(spans) else None
