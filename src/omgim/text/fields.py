"""What a message's placeholders ask the program for."""

from functools import lru_cache

import regex

from omgim.text.dialects import pattern_for
from omgim.text.format_strings import DIRECTIVE, is_positional, numbered

FIELD = regex.compile(rf"%%|({pattern_for('link')}|{pattern_for('field')})", regex.ASCII | regex.DOTALL)
_BRACED = regex.compile(r"([$#%]?\{\{?)[-\s]*+([\w.$@-]*+)\s*+(?:(?:[,:!]|(?<=\{\{.*)\|)[^{}]*+)?(\}\}?)")
_PRINTF = regex.compile(r"%(?P<key>\d+\$|\(.*\)|\[\d+\]|<(?!PRI).*>)?[-+#0 ',\d.]*(?P<type>.+)")
_SAME_TYPE = str.maketrans("iXxoeEFgG", "duuufffff")
# A command's help names its arguments so, and those names are translated. An emoji is no argument either.
_PROSE = regex.compile(r"[:@][A-Z_]{2,}|:[\w+-]+:|\{\w+(?:,\w+){2,}\}|\{\w+(?:-\w+){2,}\}|\{\.\.\.\}")
_ADDRESS = regex.compile(r"@[\w-]++\.\w++|(?:%[89A-F][\dA-F]){2,}+")  # or the escapes of an address
DATE_FORMAT = regex.compile(r"%[-_^0]?[YyBbHIMjAaT]\b|%[dem]\W{1,2}%[dem]\b(?<=%m.*)")  # each language picks its own


def fields_in(text: str) -> list[str]:
    return [found[1] for found in FIELD.finditer(text) if found[1]]


@lru_cache(20_000)  # every language of a project has the same sources
def arguments_in(text: str, is_printf: bool) -> dict[str, str]:
    """Each placeholder as it is written, by what it asks the program for. Spacing and number formats may differ."""
    fields = [field for field in fields_in(_ADDRESS.sub("", text)) if not _PROSE.fullmatch(field)]
    if is_printf:  # nothing else can follow a % there, or be told from text
        fields = [one for one in DIRECTIVE.findall(text) if one != "%%"] + [one for one in fields if "{" in one]
    found, position, empty = {}, 0, 0
    for field in fields:
        if braced := _BRACED.fullmatch(field):
            name = braced[2] or str(empty)
            found[braced[1].removeprefix("#") + name + braced[3]], empty = field, empty + (not braced[2])
        elif DIRECTIVE.fullmatch(field):
            whole = numbered([field], position + 1)[0] if is_positional(field) else field
            if is_positional(field):
                position += 1 + field.count("*")
            if parts := _PRINTF.fullmatch(whole):
                found[f"%{parts['key'] or ''}{parts['type'].translate(_SAME_TYPE)}"] = field
        elif not field.startswith("{") or field.startswith(("{{", "{% ")):  # or else it is prose, as in {yes|no}
            found["".join(field.split())] = field
    return found
