"""Which arguments a message's placeholders take from the program."""

from functools import lru_cache

import regex

from omgim.text.dialects import pattern_for
from omgim.text.format_strings import DIRECTIVE, is_positional, numbered

FIELD = regex.compile(rf"%%|({pattern_for('link')}|{pattern_for('field')})", regex.ASCII | regex.DOTALL)
_BRACED = regex.compile(r"([$#%]?\{\{?)[-\s]*+([\w.$@-]*+)\s*+(?:(?:[,:!]|(?<=\{\{.*)\|)[^{}]*+)?(\}\}?)")
_PRINTF = regex.compile(r"%(?P<key>\d+\$|\(.*\)|\[\d+\]|<(?!PRI).*>)?[-+#0 ',\d.]*(?P<type>.+)")
_SAME_TYPE = str.maketrans("iXxoeEFgG", "duuufffff")
# These only look like placeholders: an argument's name in a command's help, which is translated, or an emoji.
_PROSE = regex.compile(r"[:@][A-Z_]{2,}|:[\w+-]+:|\{\w+(?:,\w+){2,}\}|\{\w+(?:-\w+){2,}\}|\{\.\.\.\}")
_ADDRESS = regex.compile(r"@[\w-]++\.\w++|(?:%[89A-F][\dA-F]){2,}+")  # an email address, or the escapes in a URL
DATE_FORMAT = regex.compile(r"%[-_^0]?[YyBbHIMjAaT]\b|%[dem]\W{1,2}%[dem]\b(?<=%m.*)")  # a translation may change these


def fields_in(text: str) -> list[str]:
    return [found[1] for found in FIELD.finditer(text) if found[1]]


@lru_cache(20_000)  # every language of a project has the same sources
def arguments_in(text: str, is_printf: bool) -> dict[str, str]:
    """The text's placeholders, keyed by the argument that each takes. A key ignores spacing and number formats."""
    fields = [field for field in fields_in(_ADDRESS.sub("", text)) if not _PROSE.fullmatch(field)]
    if is_printf:  # in a format string, every % starts a directive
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
        elif not field.startswith("{") or field.startswith(("{{", "{% ")):  # other braces are prose, as in {yes|no}
            found["".join(field.split())] = field
    return found
