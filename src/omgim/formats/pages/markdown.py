"""Markdown: markdown-it finds the paragraphs, headings and table cells, and this module finds their positions."""

from collections.abc import Iterator
from itertools import pairwise

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.pages.front_matter import front_matter_end
from omgim.formats.pages.markdown_code import code_lines
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.plain import Span, line_spans
from omgim.text.normalize import has_letters

SYNTAX = "markdown"
# Lines that site generators read as directives, though CommonMark reads them as prose. Some end with a title.
_DIRECTIVE = regex.compile(
    "|".join(
        (
            r"/{3,} *(?!html\b)[\w-]+ *\| *(?:[<>^] *)?(?P<title>.+)",
            r":{3,} ?(?:[a-z-]+|\{[\w-]+\}) +(?![{#.]|\S+$(?<=\.\w\w\w)|\w+=)(?P<title>.+)",
            r":{3,}[a-z-]+\[(?P<title>[^\[\]]+)\]",
            r"\[![\w-]+\][+-]? +(?P<title>.+)",  # an alert
            r":::|///|\[![^\[\]]*(?:\[[^\[\]]*\]\([^()]*\))?\]\s*[+-]?$|\[\[?_?(?i:toc)_?\]\]?$",
            r"\{[:*!].*\}$|\{ ?[.#][^{}]*\}$|\([\w:.-]+\)=$|\*\[[^\[\]]+\]:",  # attributes, a target, an abbreviation
            r"-+8<-+|<<<? ?[@(\[./]|[!@#](?i:include|import)\b|!\[\[[^\[\]]+\]\]$|@\[\w[^\[\]]*\]\([^()]*\)$",
            r"(?:import|export) .*[\"';{]$",
        )
    )
)
_TAKES_OPTIONS = regex.compile(r"(?:///|:::)[/:]* *[^\s/:]")
_OPTION = regex.compile(r":[\w-]+:(?: |$)|(?<=    |\t)(?:[\w-]+:(?: |$)|- )")
_TAB = regex.compile(r"(?<=(?:\A|[\r\n])[ \t>]{0,100})===(?P<flags>[!+]{0,2}) (?= *\")")
_QUOTED_TITLE = regex.compile(r'[^"]*"(?P<title>.+)"$')
_IN_TAGS = regex.compile(r"\{[{%].*[%}]\}$")
_IMAGE = r"!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])(?:\{[^{}]*+\})?"
_PICTURES = regex.compile(rf"(?:(?:{_IMAGE}|\[{_IMAGE}\](?:\([^()]*+\)|\[[^\[\]]*+\])|<[^<>]*+>|&nbsp;) *+)++$")
_LEAD = regex.compile(r"\[[ xX]\]\s+|: +")  # a task's box, or a definition's colon
_ATTRIBUTES = r"\\?\{ ?(?:[#:.]|[\w-]++=)[^{}]*+\}"
# The end of a line that is not prose: attributes that belong to no link or emphasis, a block's id, or a hard break.
_TRAIL = regex.compile(rf"(?:\s|(?<![)\]*`])){_ATTRIBUTES}$|\s\^[\w-]++$|\\$|<br ?/?>$")
_HEADING_TRAIL = regex.compile(
    rf"(?:\s#++)?(?:\s?(?:{_ATTRIBUTES}|\{{-\}}|\[\[[\w-]++\]\]|\{{/\*[^*]*+\*/\}}|<!--[^<>]*+>)){{1,4}}$|{_TRAIL.pattern}"
)


def block_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 3}).enable("table").disable("inline")
    parser.block.ruler.before(
        "table", "site_code", code_lines, {"alt": ["paragraph", "reference", "blockquote", "list"]}
    )
    return parser.use(footnote_plugin, move_to_end=False).use(admon_plugin)


_PARSER = block_parser()


def passages(text: str, name: str, parser: MarkdownIt = _PARSER) -> Iterator[Passage]:
    skipped = front_matter_end(text)
    # A content tab has the same layout as an admonition, so it is parsed as one.
    body = _TAB.sub(lambda tab: "!!! " + "t" * len(tab["flags"]), text[skipped:])
    environment: dict = {}
    tokens = parser.parse(regex.sub(r"[^\r\n]", " ", text[:skipped]) + body, environment)
    if any(token.level > MAX_NESTING for token in tokens):
        raise nested_too_deeply(name)
    references = environment.get("references", {})
    lines = line_spans(text)
    position = 0
    for opener, token in pairwise(tokens):
        if token.type != "inline" or not token.map or not token.content:
            continue
        if opener.type == "admonition_title_open":
            # Without quotes, the title is made from the admonition's kind, which is a keyword.
            if (quoted := _QUOTED_TITLE.match(text, *lines[token.map[0]])) and has_letters(quoted["title"]):
                yield Passage([quoted.span("title")], "title", references)
            continue
        spans = _locate(text, opener, token, lines[token.map[0] : token.map[1]], position)
        if spans is None:
            start = max(position, lines[token.map[0]][0])
            yield Passage([(start, start)], opener.tag, references, token.content)
            continue
        position = spans[-1][1]
        ending = _HEADING_TRAIL if opener.type == "heading_open" else _TRAIL
        for group in _between_hard_breaks(text, spans, ending):
            if has_letters(text[group[0][0] : group[-1][1]]):
                yield Passage(group, "li" if opener.hidden else opener.tag, references)


def _locate(text: str, opener: Token, inline: Token, lines: list[Span], position: int) -> list[Span] | None:
    """The parser gives lines but not columns, so the content is looked for on those lines."""
    if opener.tag in ("th", "td"):
        cell = inline.content.replace("|", "\\|")
        start = text.find(cell, max(position, lines[0][0]), lines[0][1])
        return [(start, start + len(cell))] if start >= 0 else None
    spans = []
    rows = [row.strip() for row in inline.content.split("\n")]
    for row, (line_start, line_end) in zip(rows, lines, strict=False):
        start = text.rfind(row, line_start, line_end)
        if start < 0:
            return None
        spans.append((start, start + len(row)))
    return spans


def _is_pictures(text: str, start: int, end: int) -> bool:
    """Whether the line has only images, such as a row of badges."""
    return text.find("![", start, end) >= 0 and _PICTURES.match(text, start, end) is not None


def _between_hard_breaks(text: str, spans: list[Span], ending: regex.Pattern[str]) -> Iterator[list[Span]]:
    group: list[Span] = []
    takes_options = False
    for start, end in spans:
        if takes_options and _OPTION.match(text[max(0, start - 4) : end], min(start, 4)):
            continue
        takes_options = bool(_TAKES_OPTIONS.match(text, start, end))
        if (directive := _DIRECTIVE.match(text, start, end)) or start == end:
            if group:
                yield group
            if directive and directive["title"]:
                yield [directive.span("title")]
            group = []
            continue
        if lead := _LEAD.match(text, start, end):
            if group:
                yield group
            group, start = [], lead.end()
        trail = ending.search(text, start, end)
        group.append((start, trail.start() if trail else end))
        stands_alone = len(group) == 1 and (_IN_TAGS.match(text, start, end) or _is_pictures(text, start, end))
        if trail or text.startswith("  ", end) or stands_alone:
            yield group
            group = []
    if group:
        yield group
