"""Finding a page's front matter, in each form that site generators accept."""

import json
import re

_END = r"[ \t]*(?:\r\n?|\n|\Z)"
_OPENING = re.compile(rf"(?P<before>\s*)(?P<fence>---|\+\+\+|;;;|= yaml =)(?:ya?ml|toml|json|js)?{_END}")
_CLOSING = re.compile(r"(?<![^\r\n])(?P<fence>---|\+\+\+|;;;|= yaml =|\.\.\.)[ \t]*(?![^\r\n])")
_SETTING = re.compile(r"""(?<![^\r\n])(?:[\w$.-]{1,80}|"[^"\r\n]{1,80}")(?::(?:\s|\Z)|[ \t]*=)""")
_FIRST_LINE = re.compile(r"^(?![#\s])[^\r\n]+", re.MULTILINE)
# Front matter without fences: that of Pelican, MkDocs and Hexo, Pandoc's title block, and Hugo's Org mode lines.
_BARE_LINE = re.compile(
    r"(?:(?P<key>[A-Za-z][\w-]{0,40}):(?![^\s])|(?P<title>% |#\+\w+(?:\[\])?:)|[ \t]+\S|- )[^\r\n]*(?:\r\n?|\n|\Z)"
)
_RULE = re.compile(rf"---{_END}")
_USUAL_KEYS = {"title", "date", "author", "authors", "slug", "layout", "template", "tags", "category", "permalink"}


def front_matter_end(text: str) -> int:
    """Returns 0 for a page without front matter."""
    return _fenced(text) or _json(text) or _bare(text)


def _fenced(text: str) -> int:
    if not (opening := _OPENING.match(text)):
        return 0
    closings = _CLOSING.finditer(text, opening.end())
    if not (closing := next((found for found in closings if found["fence"] in (opening["fence"], "...")), None)):
        return 0
    inside = text[opening.end() : closing.start()].replace("\r", "\n")
    if opening["fence"] != "---" or not (opening["before"] or inside.startswith("\n")):
        return closing.end()
    # With a blank line, the fences may instead be two horizontal rules with prose between them.
    first = _FIRST_LINE.search(inside)
    return closing.end() if first and _SETTING.match(first[0]) else 0


def _json(text: str) -> int:
    try:
        return json.JSONDecoder().raw_decode(text)[1] if text.startswith("{") else 0
    except (ValueError, RecursionError):
        return 0


def _bare(text: str) -> int:
    end, is_meant = 0, False
    while (line := _BARE_LINE.match(text, end)) and (end or line["key"] or line["title"]):
        end, is_meant = line.end(), is_meant or bool(line["title"]) or (line["key"] or "").lower() in _USUAL_KEYS
    if not is_meant:
        return 0
    return rule.end() if (rule := _RULE.match(text, end)) else end
