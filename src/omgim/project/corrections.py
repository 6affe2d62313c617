"""Whether a translation would break the program that shows it. Its wording is not checked.

`omgim check` calls such a text broken, and the review page refuses it.
"""

import re
from collections.abc import Iterator, Sequence

from omgim.errors import InputError
from omgim.formats.messages.plurals import CATEGORIES, PluralForms, plural_categories
from omgim.formats.unit import Syntax, Unit
from omgim.project.markup import check_links, check_tags, without_code
from omgim.project.placeholders import check_placeholders, require
from omgim.text.fields import fields_in
from omgim.text.spans import find_spans
from omgim.text.user_patterns import find_matches

# A text without any of these characters has nothing to check.
_SIGN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff%{}<\]$@]|[:!_][\w/]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SIGIL = re.compile(r"[\[{%$]")
_BRACKETED_WORDS = re.compile(r"\[[A-Za-z][a-z -]*\]")
_IDENTITY = re.compile(r'<[^<>]*\b(?:id|mid)="[^<>]*>')


def problem_of(unit: Unit, lang: str, patterns: Sequence[str] = ()) -> str:
    """Why the unit's own translation is broken, if it is."""
    if unit.syntax.kind == "code" or unit.sources == unit.targets or len(unit.sources) != len(unit.targets):
        return ""
    for at, (source, text) in enumerate(zip(unit.sources, unit.targets, strict=True)):
        if not text.strip() and unit.syntax.plural_forms and source.strip():
            return f"Its plural form {at} is empty. Fill in each one."
        if text.strip() and (patterns or _SIGN.search(source) or _SIGN.search(text) or unit.syntax.printf):
            try:
                _check(text, source, unit.syntax, lang, _numbers_served(unit, at, lang))
                require(span.text for span in find_matches(patterns, source) if span.text not in text)
            except InputError as error:
                return str(error)
    return ""


def check_form(unit: Unit, at: int, text: str, lang: str, patterns: Sequence[str] = ()) -> None:
    """Raises with the reason why `text` cannot take the place of the unit's text number `at`."""
    draft = unit.targets[at]
    source = unit.sources[at] if len(unit.sources) == len(unit.targets) else draft
    _check(text, source, unit.syntax, lang, _numbers_served(unit, at, lang), draft)
    _check_kept(text, source, draft, patterns)


def check_correction(text: str, source: str, patterns: Sequence[str] = ()) -> None:
    """Like `check_form`, for a message that is in no file."""
    check_form(Unit((), (source,), (source,)), 0, text, "", patterns)


def _check(text: str, source: str, syntax: Syntax, lang: str, numbers: Sequence[int] | None, draft: str = "") -> None:
    if not text.strip():
        raise InputError("It is empty. Type a translation.")
    if odd := set(_CONTROL.findall(text)).difference(source, draft):
        raise InputError(f"It holds the control character U+{ord(min(odd)):04X}. Remove that.")
    if is_message := syntax.kind in ("message", "xliff"):
        check_placeholders(text, source, syntax, lang, numbers)
    else:
        text, source = without_code(text), without_code(source)
    if syntax.kind == "xliff":
        require(tag for tag in _IDENTITY.findall(source) if tag not in text)
    check_tags(text, source, is_message)
    check_links(text, source, lang)


def _numbers_served(unit: Unit, at: int, lang: str) -> Sequence[int] | None:
    """The small numbers that a plural form is shown for. None if the text is not such a form."""
    if not unit.syntax.plural_forms:
        return None
    category = unit.id[-1].rpartition("_")[2]
    if unit.syntax.group is not None and category in CATEGORIES:
        if category == "one" and "%{" in "".join(unit.syntax.plural_forms):
            return [1]  # Rails uses English rules unless a project adds its own
        unused = [0] if category == "zero" else []
        return None if category == "other" else plural_categories(lang).get(category, unused)
    forms = PluralForms.of_language(lang)
    if forms.count != len(unit.targets):  # the catalog has a rule of its own, whose last form is the general one
        return [at + 1] if at < len(unit.targets) - 1 else None
    return [number for number, index in enumerate(forms.indices) if index == at]


def _check_kept(text: str, source: str, draft: str, patterns: Sequence[str]) -> None:
    """Protected spans and literals are required only if the draft had them."""
    kept = (span.text for span in find_matches(patterns, source)), _literals(source)
    require(literal for group in kept for literal in group if literal in draft and literal not in text)


def _literals(source: str) -> Iterator[str]:
    """Code, tags with an id, and syntax that no dialect knows."""
    for span in find_spans(source):
        is_code = span.style in ("markdown", "rst") and span.kind == "code" and not span.text.startswith("](")
        has_identity = span.style == "tag" and _IDENTITY.fullmatch(span.text)
        is_odd = span.style == "unknown" and _SIGIL.search(span.text) and not _BRACKETED_WORDS.fullmatch(span.text)
        if is_code or has_identity or (is_odd and not fields_in(span.text)):
            yield span.text
