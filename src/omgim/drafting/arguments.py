"""Drafts in which each `%s` or `{}` still gets its own argument, wherever the translation has moved it."""

import re
from dataclasses import replace

from omgim.drafting.drafter import Drafter, Translate
from omgim.drafting.drafts import Draft
from omgim.drafting.revisions import Earlier, draft_revision
from omgim.formats.messages.icu import is_icu
from omgim.formats.unit import Syntax
from omgim.memory.exact import Memory
from omgim.text.arguments import Arguments
from omgim.translation.quality.flags import BAD_SYNTAX, UNTRANSLATED

_NUMBERED = re.compile(r"%\d+\$|\{\d+[:!}]")
# An inline tag only describes the code, so a number in it would never reach the program.
_IN_XLIFF_TAG = re.compile(r"<[^<>%]*%|<(?:ph|it|bpt|ept)\b[^<%]*%")


async def draft_with_arguments(
    earlier: Earlier, source: str, translate: Translate, syntax: Syntax, drafter: Drafter
) -> Draft:
    """Like `draft_revision`, but fields that moved are numbered if the dialect allows it.

    Otherwise they are moved back, or the draft is flagged.
    """
    if is_icu(source) or not (arguments := Arguments.of(source, syntax.printf)):
        return await draft_revision(earlier, source, translate, drafter)
    draft = await translate(source, drafter) if drafter.recall(source) else None
    is_recalled = draft is not None and draft.origin == "memory"
    if draft is None or not is_recalled:
        draft = await draft_revision(earlier, arguments.numbered, translate, drafter)
        if draft.origin in ("revised", "memory") and not arguments.are_all_in(draft.text):
            draft = await translate(arguments.numbered, replace(drafter, memory=Memory()))
    if not draft.is_written:
        return replace(draft, source=source, text=source)
    if is_recalled and syntax.printf != "ordered" and arguments.have_numbers_in(draft.text):
        return draft
    can_number = _can_number(arguments, earlier, syntax)
    text, is_right = arguments.fitted(draft.text, drafter.target_lang, can_number)
    alternatives = arguments.fitted_alternatives(draft.alternatives, drafter.target_lang, can_number)
    draft = replace(draft, source=source, text=text, alternatives=alternatives)
    return draft if is_right else unusable(draft)


def unusable(draft: Draft) -> Draft:
    return replace(draft, quality=None if draft.quality is None else 0.0).flagged(BAD_SYNTAX)


def safe_to_ship(draft: Draft, source: str) -> Draft:
    """Falls back to the source if arguments were swapped, since the program would crash or show the wrong value."""
    is_exchanged = BAD_SYNTAX in draft.flags and draft.is_written and Arguments.of(source)
    return replace(draft, text=source, alternatives=()).flagged(UNTRANSLATED) if is_exchanged else draft


def _can_number(arguments: Arguments, earlier: Earlier, syntax: Syntax) -> bool:
    if syntax.printf == "ordered" or (syntax.kind == "xliff" and _IN_XLIFF_TAG.search(arguments.numbered)):
        return False
    if earlier and _NUMBERED.search(earlier[1]) and not _NUMBERED.search(earlier[0]):
        return True  # the translator numbered the fields before, so the program must accept that
    if arguments.are_braces:
        return syntax.has_brace_fields
    return syntax.printf == "numbered" or arguments.take_numbers
