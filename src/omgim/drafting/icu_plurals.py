"""The branches that an ICU plural needs in the target's language, each with the text to translate it from."""

import re

from omgim.formats.messages.icu import Fixed, Part, Selector
from omgim.formats.messages.plurals import plural_categories

_Branch = tuple[str, list[Part]]
_NUMBERS = {"zero": 0, "one": 1, "two": 2}  # the number that a source's branch was probably worded for
_OFFSET = re.compile(r"offset:\s*(\d{1,9})")
_ONE = re.compile(r"(?<![\w.,/-])(?:[Oo]ne|1)(?= \w)")


def with_needed_forms(selector: Selector, language: str) -> list[_Branch]:
    """The source's branches, plus a copy of `other` for each form that only the target language has."""
    keys = [key.strip(" {\t\r\n") for key, _ in selector.branches]
    if not selector.is_plural or "other" not in keys:
        return selector.branches
    is_ordinal = "selectordinal" in selector.head
    needed, (other_key, general) = plural_categories(language, is_ordinal), selector.branches[keys.index("other")]
    offset = int(found[1]) if (found := _OFFSET.search(selector.head)) else 0
    exact = {int(key[1:]) - offset for key in keys if re.fullmatch(r"=\d{1,9}", key)}
    # Flutter has no #. It treats "=1" as another name for "one", and allows only one of the two in a message.
    may_be_flutters = Fixed("#") not in general and Fixed(selector.head.partition(",")[0].rstrip() + "}") in general
    small = {} if is_ordinal else {form: number for form, number in _NUMBERS.items() if form in needed}
    forms = {f"={number + offset}": form for form, number in small.items() if form not in keys} | {f: f for f in small}
    covered = {forms.get(key, key) for key in keys}
    branches: list[_Branch] = []
    for name, (key, parts) in zip(keys, selector.branches, strict=True):
        if name == "other":
            branches += [(other_key.replace("other", form), general) for form in needed if form not in covered]
        if not (form := forms.get(name)):
            branches.append((key, parts))
            continue
        serves_others = bool(set(needed[form]) - exact - {small[form]})  # "one" serves 0 in French, and 21 in Russian
        lacks_number = serves_others and _fields(parts) < _fields(general)
        if not may_be_flutters and (name != form or (lacks_number and small[form] not in exact)):
            branches.append((key.replace(name, f"={small[form] + offset}"), parts))
        own_key = key.replace(name, form) if serves_others or not may_be_flutters else key
        branches.append((own_key, _with_number(parts, general) if lacks_number else parts))
    return branches


def _fields(parts: list[Part]) -> int:
    """How many values a text shows. The number is often not `#`, but another argument that holds it formatted."""
    nested = (max(_fields(own) for _, own in part.branches) for part in parts if isinstance(part, Selector))
    return sum(isinstance(part, Fixed) and part.raw[0] != "'" for part in parts) + sum(nested)


def _with_number(parts: list[Part], general: list[Part]) -> list[Part]:
    """Turns `One file` into `# file`, which keeps the noun's form. If that fails, returns the general text."""
    ones = [(at, found) for at, part in enumerate(parts) if isinstance(part, str) for found in _ONE.finditer(part)]
    lacking = [part for part in general if isinstance(part, Fixed) and part not in parts]
    if len(ones) != 1 or len(lacking) != 1:
        return general
    at, found = ones[0]
    return [*parts[:at], found.string[: found.start()], *lacking, found.string[found.end() :], *parts[at + 1 :]]
