"""Translating an ICU message: the syntax stays, and the branches are translated."""

import re

from omgim.drafting.drafter import Drafter, together
from omgim.drafting.drafts import Draft
from omgim.drafting.stand_ins import StandIns
from omgim.formats.messages.icu import Fixed, MalformedError, Part, Selector, parse
from omgim.formats.messages.plurals import plural_categories

_SELECTS = re.compile(r",\s*(?:plural|select)")
_NUMBERED = re.compile(r"\{\d")
_APOSTROPHE = re.compile(r"(?P<syntax>''|'[{}][^']*(?:''[^']*)*'|\{[^{}]*\})|'")


async def translate_icu(message: str, drafter: Drafter) -> Draft:
    """A message that is malformed or nested beyond reason comes back as it was, flagged."""
    try:
        parts = parse(message)
    except MalformedError:
        return Draft.kept(message).flagged("bad_syntax")
    draft = await _translate(parts, drafter, in_plural=False)
    # Java takes every single apostrophe for a quote, where ICU takes only those before syntax.
    is_java = not _SELECTS.search(message) and ("''" in message or _NUMBERED.search(message))
    text = _APOSTROPHE.sub(lambda found: found["syntax"] or "''", draft.text) if is_java else draft.text
    return Draft.joined(message, text, [draft])


async def _translate(parts: list[Part], drafter: Drafter, in_plural: bool) -> Draft:
    selectors = [index for index, part in enumerate(parts) if isinstance(part, Selector)]
    if len(selectors) == 1 and _can_move_inside(parts):
        before, selector, after = parts[: selectors[0]], parts[selectors[0]], parts[selectors[0] + 1 :]
        assert isinstance(selector, Selector)
        return await _translate_branches(selector, before, after, drafter, in_plural)
    stand_ins = StandIns("".join(part for part in parts if isinstance(part, str)))
    hidden, drafts = [], []
    for part in parts:
        if isinstance(part, Selector):
            drafts.append(await _translate_branches(part, [], [], drafter, in_plural))
            hidden.append(stand_ins.single(drafts[-1].text))
        else:
            hidden.append(part if isinstance(part, str) else stand_ins.single(part.raw))
    draft = await stand_ins.translate("".join(hidden), drafter, lambda text: _escape(text, in_plural))
    return Draft.joined("", draft.text, [draft, *drafts])


def _can_move_inside(parts: list[Part]) -> bool:
    """Whether the words around a selector can join its branches, which then are whole sentences.

    Word order differs between languages, so that is the only way to translate them well. But `#` would change meaning.
    """
    words = [part for part in parts if isinstance(part, str)]
    return Fixed("#") not in parts and "#" not in words and any(word.strip() for word in words)


async def _translate_branches(
    selector: Selector, before: list[Part], after: list[Part], drafter: Drafter, in_plural: bool
) -> Draft:
    in_plural = in_plural or selector.is_plural
    wanted = _with_needed_forms(selector, drafter.target_lang)
    drafts = await together(_translate([*before, *parts, *after], drafter, in_plural) for _, parts in wanted)
    branches = (f"{key}{draft.text}}}" for (key, _), draft in zip(wanted, drafts, strict=True))
    return Draft.joined("", selector.head + "".join(branches) + selector.tail, drafts)


def _with_needed_forms(selector: Selector, language: str) -> list[tuple[str, list[Part]]]:
    """The source's branches, and before `other` a copy of it for each form that only the target's language has."""
    keys = [key.strip(" {\t\r\n") for key, _ in selector.branches]
    if not selector.is_plural or "other" not in keys:
        return selector.branches
    key, parts = selector.branches[at := keys.index("other")]
    needed = plural_categories(language, ordinal="selectordinal" in selector.head)
    added = [
        (key.replace("other", form), parts)
        for form in needed
        if form not in keys and (form, "=1" in keys) != ("one", True)
    ]
    return [*selector.branches[:at], *added, *selector.branches[at:]]


def _escape(text: str, in_plural: bool) -> str:
    """An apostrophe quotes what follows only if that is syntax, and syntax may follow the end of this text."""
    text = re.sub(r"'+(?=[{}#<>|]|$)|'{2,}|(?<=[{}#])'", lambda quotes: quotes[0] * 2, text)
    return re.sub(r"[{}#][{}#']*" if in_plural else r"[{}][{}']*", r"'\g<0>'", text)
