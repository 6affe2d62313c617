"""Translating an ICU message: the syntax stays, and the branches are translated."""

import re
from dataclasses import dataclass, replace

from omgim.drafting.apostrophes import with_typographic_apostrophes
from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.icu_plurals import with_needed_forms
from omgim.drafting.stand_ins import StandIns
from omgim.formats.messages.icu import SIGNS, Fixed, MalformedError, Part, Place, Selector, parse
from omgim.translation.quality.flags import BAD_SYNTAX

_SELECTS = re.compile(r",\s*(?:plural|select)")
_NUMBERED = re.compile(r"\{\d")
_POSSESSIVE = re.compile(r"(?<=\w)'(?=\})")  # an apostrophe that ends a branch, which Flutter does not treat as a quote
# Two quoted signs side by side, which would be read as an escaped apostrophe.
_ADJOINING = re.compile(r"(?<=[#<≤|])''(?=[#<≤|])")
_FIT_FOR_CHOICE = re.compile(r"\{[\w\s,]*\}")


@dataclass(frozen=True)
class _Context:
    drafter: Drafter
    doubles_apostrophes: bool  # Java needs this, and so does Flutter with `use-escaping`
    place: Place = "message"

    def polish(self, text: str) -> str:
        """Uses typographic apostrophes where doubling is unsafe.

        By default Flutter shows both of two apostrophes, and inside a choice Java may need four.
        """
        return text if self.doubles_apostrophes and self.place != "choice" else with_typographic_apostrophes(text)

    def escape(self, text: str) -> str:
        """In ICU, an apostrophe starts a quote only before syntax. Syntax may also follow the end of this text."""
        quotes = "'" if self.doubles_apostrophes else r"'+(?=[{}#<>|]|$)|'{2,}|(?<=[{}#])'"
        text, signs = re.sub(quotes, r"\g<0>\g<0>", text), SIGNS[self.place]
        return re.sub(rf"[{signs}][{signs}']*", r"'\g<0>'", text)


async def translate_icu(message: str, drafter: Drafter) -> Draft:
    """A message that is malformed or too deeply nested comes back unchanged and flagged."""
    try:
        parts = parse(message if "'{" in message else _POSSESSIVE.sub("’", message))
    except MalformedError:
        return Draft.kept(message).flagged(BAD_SYNTAX)
    is_java = _NUMBERED.search(message) is not None and not _SELECTS.search(message)
    draft = await _translate(parts, _Context(drafter, doubles_apostrophes=is_java or "''" in message))
    return Draft.joined(message, draft.text, [draft])


async def _translate(parts: list[Part], context: _Context) -> Draft:
    selectors = [index for index, part in enumerate(parts) if isinstance(part, Selector)]
    if len(selectors) == 1:
        before, selector, after = parts[: selectors[0]], parts[selectors[0]], parts[selectors[0] + 1 :]
        assert isinstance(selector, Selector)
        if _can_move_inside([*before, *after], selector):
            return await _translate_branches(selector, before, after, context)
    stand_ins = StandIns("".join(part for part in parts if isinstance(part, str)))
    hidden, drafts = [], []
    for part in parts:
        if isinstance(part, Selector):
            drafts.append(await _translate_branches(part, [], [], context))
            hidden.append(stand_ins.single(drafts[-1].text))
        else:
            hidden.append(part if isinstance(part, str) else stand_ins.single(part.raw))
    draft = await stand_ins.translate("".join(hidden), context.drafter, context.escape, context.polish)
    return Draft.joined("", draft.text, [draft, *drafts])


def _can_move_inside(parts: list[Part], selector: Selector) -> bool:
    """Whether the words around a selector can be moved into its branches, to make each a whole sentence.

    Word order differs between languages, so only whole sentences translate well. But a `#` would change its meaning
    there, and inside a choice so would quoted text and number patterns.
    """
    if selector.limits and not all(_FIT_FOR_CHOICE.fullmatch(part.raw) for part in parts if isinstance(part, Fixed)):
        return False
    words = [part for part in parts if isinstance(part, str)]
    return Fixed("#") not in parts and "#" not in words and any(word.strip() for word in words)


async def _translate_branches(selector: Selector, before: list[Part], after: list[Part], context: _Context) -> Draft:
    if selector.limits:
        context = replace(context, place="choice")
    elif selector.is_plural:
        context = replace(context, place="plural")
    wanted = with_needed_forms(selector, context.drafter.target_lang)
    drafts = await together(_translate([*before, *parts, *after], context) for _, parts in wanted)
    if selector.limits:
        branches = (
            limit + _ADJOINING.sub("", draft.text) for limit, draft in zip(selector.limits, drafts, strict=True)
        )
    else:
        branches = (f"{key}{draft.text}}}" for (key, _), draft in zip(wanted, drafts, strict=True))
    return Draft.joined("", selector.head + "".join(branches) + selector.tail, drafts)
