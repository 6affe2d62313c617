"""Translating one of a program's messages, which may have several lines, accelerators and ICU syntax."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache, partial

from omgim.drafting.accelerators import translate_label
from omgim.drafting.apostrophes import with_safe_apostrophes
from omgim.drafting.arguments import draft_with_arguments, safe_to_ship, unusable
from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.icu import translate_icu
from omgim.drafting.revisions import Earlier
from omgim.formats.edits import apply_edits
from omgim.formats.messages.icu import doubles_apostrophes, is_icu
from omgim.formats.messages.quoting import HALF_CHARACTER
from omgim.formats.pages.passages import Passage
from omgim.formats.pages.plain import paragraphs
from omgim.formats.pages.wrapping import rewrapped
from omgim.formats.unit import Syntax
from omgim.text.arguments import Arguments
from omgim.text.code_samples import is_code
from omgim.text.format_strings import (
    BRACE_FIELD,
    DIRECTIVE,
    can_be_printf,
    directives_agree,
    with_doubled_percent_signs,
    with_outer_newlines,
)
from omgim.text.user_patterns import find_matches

_BARS = re.compile(r"( \| )")  # Vue separates a message's plural forms with these
_BARS_OR_BREAKS = re.compile(r"( \| |(?<!(?<!%)%)%n(?![a-z_]))")  # Java's %n ends a line
_ELLIPSIS = re.compile(r"(?:\.\.\.|…)$")
# A resolution, a rate or the name of a format: 720p60, 128 kbps, 1.5x, H.264.
_SPECIFICATION = re.compile(
    r"\d[\d.,]{0,9} ?(?:[pi]\d{0,3}|[Kx]|fps|[kKMG]bps|[kMG]?Hz|px|dpi?)|[A-Z]{1,5}\.?\d[A-Z\d]{0,4}"
)
_SHORTCUT = re.compile(r"\t(?:(?:Ctrl|Alt|Shift|Cmd)[-+]\S+|F\d\d?|Del|Ins|Esc|Enter)$")


async def draft_message(source: str, earlier: Earlier, syntax: Syntax, drafter: Drafter) -> Draft:
    if syntax.printf == "numbered" and not can_be_printf(source):  # a file's messages need not all be format strings
        syntax = syntax._replace(printf="")
    is_documentation = syntax.kind == "documentation"
    translate = _translate_documentation if is_documentation else partial(_translate_forms, syntax=syntax)
    draft = replace(await draft_with_arguments(earlier, source, translate, syntax, drafter), source=source)
    if draft.origin == "kept":
        return draft
    return _fitted(draft if syntax.printf == "ordered" else safe_to_ship(draft, source), syntax)


async def _translate_documentation(message: str, drafter: Drafter) -> Draft:
    return drafter.recall(message) or (Draft.kept(message) if is_code(message) else await drafter.translate(message))


async def _translate_forms(message: str, drafter: Drafter, syntax: Syntax) -> Draft:
    parts = (_BARS_OR_BREAKS if syntax.printf == "numbered" else _BARS).split(message)
    if len(parts) == 1 or is_icu(message) or drafter.recall(message):
        return await translate_message(message, drafter, syntax.keeps_lines)
    drafts = await together(translate_message(part, drafter, syntax.keeps_lines) for part in parts[::2])
    parts[::2] = (draft.text for draft in drafts)
    return Draft.joined(message, "".join(parts), drafts)


@lru_cache(20_000)  # every language of a project asks about the same texts
def has_words(message: str, markers: str) -> bool:
    """Whether there is anything to translate in it. `markers` are the characters that may mark an accelerator."""
    words = message
    for marker in "_~":
        if marker in markers:
            words = words.replace(marker, "", 1)
    if HALF_CHARACTER.search(message) or _SPECIFICATION.fullmatch(message.strip()):
        return False
    return is_icu(message) or not is_code(words)


async def translate_message(message: str, drafter: Drafter, keeps_lines: bool = False) -> Draft:
    if remembered := drafter.recall(message):
        return remembered
    if is_icu(message) or doubles_apostrophes(message):
        return await translate_icu(message, drafter)
    if protected := "".join(span.text for span in find_matches(drafter.patterns, message)):
        drafter = replace(drafter, markers="".join(marker for marker in drafter.markers if marker not in protected))
    if not has_words(message, drafter.markers):
        return Draft.kept(message)
    groups = list(paragraphs(_SHORTCUT.sub("", message)))
    groups = [[line] for lines in groups for line in lines] if keeps_lines else groups
    drafts = await together(
        translate_label(Passage(lines).words(message), drafter, _translate_words) for lines in groups
    )
    edits = (rewrapped(message, lines, one.text) for lines, one in zip(groups, drafts, strict=True) if one.is_written)
    return Draft.joined(message, with_safe_apostrophes(apply_edits(message, edits), message), drafts)


async def _translate_words(words: str, drafter: Drafter) -> Draft:
    """A final ellipsis tells the user that a dialog or a wait follows, and models tend to drop it."""
    draft = await drafter.translate(words)
    if draft.origin == "model" and (ellipsis := _ELLIPSIS.search(words)):
        return draft.saying(draft.text.rstrip(".…。 ") + ellipsis[0])
    return draft


def _fitted(draft: Draft, syntax: Syntax) -> Draft:
    """Makes the draft of a format string work with the source's arguments, or flags it if only a person can."""
    source, agrees = draft.source, True
    text = with_outer_newlines(draft.text, source)
    if syntax.printf and DIRECTIVE.search(source):
        text = with_doubled_percent_signs(text, source)
        agrees = "%" in DIRECTIVE.sub("", source) or directives_agree(text, source)
    if syntax.has_brace_fields:
        numbered = arguments.numbered if (arguments := Arguments.of(source)) else source
        agrees &= Counter(BRACE_FIELD.findall(text)) in (Counter(BRACE_FIELD.findall(s)) for s in (source, numbered))
    return draft.saying(text) if agrees else unusable(draft.saying(text))
