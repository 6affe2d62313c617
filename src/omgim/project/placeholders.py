"""Checking that a translation's placeholders will get the same values as the source's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex

from omgim.errors import InputError
from omgim.formats.messages import icu
from omgim.formats.messages.plurals import CATEGORIES, plural_categories
from omgim.formats.unit import Syntax
from omgim.text.fields import DATE_FORMAT, FIELD, arguments_in
from omgim.text.format_strings import DIRECTIVE, positional

_SURELY_A_FIELD = regex.compile(r"[$#%]?\{+[\w.]+\}+|\$t\(.*|%(?:\d+\$|\(\w+\))?[sd@]|%\d+\$.+")
_COUNT = regex.compile(r"(?i)%.*[diu]$|count|num|\bn\b")
_ARGUMENT_NAME = regex.compile(r"\{\s*([\w.]+)")
_QUOTING = regex.compile(r"(?<!')'\{")


def require(missing: Iterable[str]) -> None:
    if names := ", ".join(dict.fromkeys(missing)):
        raise InputError(f"It lacks {names}. Put that in as the source spells it.")


def forbid(added: Iterable[str]) -> None:
    if names := ", ".join(dict.fromkeys(added)):
        raise InputError(f"The source has no {names}. Remove that, or spell it as the source does.")


def check_placeholders(text: str, source: str, syntax: Syntax, lang: str, numbers: Sequence[int] | None) -> None:
    """For a plural form, `numbers` are the numbers that it is shown for."""
    is_icu = (icu.is_icu(source) or icu.is_icu(text)) and _is_sound_icu(source)
    if (is_icu or icu.doubles_apostrophes(source)) and _QUOTING.search(text) and not _QUOTING.search(source):
        raise InputError("An apostrophe before { turns the placeholder into text. Write it as '' or ’.")
    if is_icu:
        _check_icu(text, source, lang)
    elif not DATE_FORMAT.search(source):
        _check_fields(text, source, syntax, numbers)


def _check_fields(text: str, source: str, syntax: Syntax, numbers: Sequence[int] | None) -> None:
    is_printf = bool(syntax.printf) and any(_is_format(one) for one in (source, *syntax.plural_forms))
    wanted, found = arguments_in(source, is_printf), arguments_in(text, is_printf)
    allowed = {key for form in syntax.plural_forms for key in arguments_in(form, is_printf)}.union(wanted)
    # A $ before a known field is a currency sign.
    found = {key[1:] if key[0] == "$" and key[1:] in allowed else key: field for key, field in found.items()}
    lost = [field for key, field in wanted.items() if key not in found and not _is_merely_joined(field, text)]
    is_strict = {key[0] for key in allowed}
    added = [
        f for key, f in found.items() if key not in allowed and (key[0] in is_strict or _SURELY_A_FIELD.fullmatch(f))
    ]
    added = [field for field in added if DIRECTIVE.fullmatch(field) or field not in source]
    # "One file" may omit the number if the form is only for small counts. Russian also uses it for 21, 31 and so on.
    is_number = len(lost) == 1 and (len(wanted) == 1 or _COUNT.search(lost[0]))
    if numbers is not None and (
        list(numbers) == [0] or (is_number and len(numbers) <= 2 and max(numbers, default=0) < 3)
    ):
        lost = []
    if _in_order([*lost, *added]) and (have := _in_order(found.values())) and (want := _in_order(wanted.values())):
        _explain_order(have, want)
    if lost and added:
        raise InputError(f"It lacks {', '.join(lost)} and has {', '.join(added)}. Spell that as the source does.")
    require(lost)
    forbid(added)
    if is_printf and "%" in DIRECTIVE.sub("", text):
        raise InputError("It has a lone % beside placeholders. Write a percent sign as %%.")
    if syntax.printf == "ordered" and regex.search(r"%\d+\$", text):
        raise InputError("This program cannot number its placeholders. Keep the source's order.")
    if any("{" in key for key in wanted):
        forbid(brace for brace in "{}" if brace in FIELD.sub("", text) and brace not in FIELD.sub("", source))


def _is_format(source: str) -> bool:
    """Whether it is a format string. It cannot be with a lone %, and Android formats only messages with arguments."""
    return bool(FIELD.search(source)) and "%" in source and "%" not in DIRECTIVE.sub("", source)


def _is_merely_joined(field: str, text: str) -> bool:
    """Whether the field is there but touches a word, as in `您好:name`. The program still finds it."""
    if DIRECTIVE.fullmatch(field) or "{" in field:
        return False
    boundary = r"(?!\w)" if field[-1].isalnum() else ""
    return regex.search(regex.escape(field) + boundary, text, regex.ASCII) is not None


def _in_order(fields: Iterable[str]) -> list[str]:
    return positional("".join(filter(DIRECTIVE.fullmatch, fields)))


def _explain_order(have: list[str], want: list[str]) -> None:
    if Counter(have) == Counter(want):
        numbered = " ".join(f"%{number}${directive[1:]}" for number, directive in enumerate(want, 1))
        raise InputError(f"Its placeholders are filled in by their order. Keep that, or number them: {numbered}.")
    if len(have) < len(want):
        require(Counter(want) - Counter(have))
    if len(have) > len(want):
        raise InputError(f"It has {len(have)} placeholders, and the source {len(want)}. Make them agree.")


def _is_sound_icu(message: str) -> bool:
    try:
        return bool(icu.parse(message))
    except icu.MalformedError:
        return False


def _check_icu(text: str, source: str, lang: str) -> None:
    try:
        parts, original = icu.parse(text), icu.parse(source)
    except icu.MalformedError:
        parts = original = []
    if not parts or not all("other" in _keys(selector) for selector in _selectors(parts)):
        raise InputError("It is not a valid ICU message. Close each brace, and keep the branch `other`.")
    found, wanted = list(_icu_arguments(parts, "")), list(_icu_arguments(original, ""))
    require(name for name, is_shown in wanted if is_shown and (name, True) not in found)
    forbid(name for name, _ in found if name not in dict(wanted))
    choices = {(_name(one), key) for one in _selectors(original) if not one.is_plural for key in _keys(one)}
    for selector in _selectors(parts):
        if selector.is_plural:
            _check_plural(selector, lang)
        elif _name(selector) in dict(choices):
            lacks_one = any(name == _name(selector) and key not in _keys(selector) for name, key in choices)
            forbid(f"branch {key}" for key in _keys(selector) if lacks_one and (_name(selector), key) not in choices)


def _check_plural(selector: icu.Selector, lang: str) -> None:
    keys = [key for key in _keys(selector) if not key.startswith("=")]
    forbid(f"branch {key}" for key in keys if key not in CATEGORIES)
    # `other` alone is a wording that fits any number. Beside other forms, it may replace only one missing form.
    if lang and len(keys) > 1 and "selectordinal" not in selector.head:
        exact = {key[1:] for key in _keys(selector)}
        used = [
            name for name, numbers in plural_categories(lang).items() if {str(n) for n in numbers if n < 200} - exact
        ]
        if len(absent := [name for name in used if name not in keys or name == "other"]) > 1:
            raise InputError(f"It lacks the plural forms {', '.join(n for n in absent if n != 'other')}. Add them.")


def _selectors(parts: list[icu.Part]) -> Iterator[icu.Selector]:
    for part in parts:
        if isinstance(part, icu.Selector):
            yield part
            for _, branch in part.branches:
                yield from _selectors(branch)


def _keys(selector: icu.Selector) -> list[str]:
    return [key.strip(" {\t\r\n") for key, _ in selector.branches]


def _name(selector: icu.Selector) -> str:
    return f"{{{_ARGUMENT_NAME.findall(selector.head)[0]}}}"


def _icu_arguments(parts: list[icu.Part], number: str) -> Iterator[tuple[str, bool]]:
    """Each argument, and whether it is shown. One that only picks a branch may be dropped, as Korean has no plural."""
    for part in parts:
        if isinstance(part, icu.Selector):
            yield _name(part), False
            for _, branch in part.branches:
                yield from _icu_arguments(branch, _name(part) if part.is_plural else number)
        elif isinstance(part, icu.Fixed) and part.raw[0] != "'":
            names = _ARGUMENT_NAME.findall(part.raw)
            yield f"{{{names[0]}}}" if names else number or part.raw, True
