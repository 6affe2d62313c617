"""Which plural forms a language has, as gettext numbers them and as CLDR names them."""

import gettext
import re
from dataclasses import dataclass
from functools import cache

from omgim.text.languages import primary_language

_COUNTS = range(200)  # enough to meet every form but those for millions
CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_HEADER = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class PluralForms:
    count: int
    indices: tuple[int, ...]  # the form that is used for 0, 1, 2 and so on

    @staticmethod
    @cache
    def from_header(header: str) -> "PluralForms | None":
        """Reads `nplurals=2; plural=n != 1;`. A template's placeholder or a broken rule gives nothing."""
        if not (match := _HEADER.search(header)):
            return None
        try:
            rule = gettext.c2py(match[2].strip())
            return PluralForms(int(match[1]), tuple(rule(n) for n in _COUNTS))
        except (ValueError, ArithmeticError):
            return None

    @staticmethod
    @cache
    def of_language(language: str) -> "PluralForms":
        from babel import UnknownLocaleError
        from babel.messages.plurals import get_plural

        try:
            known = PluralForms.from_header(get_plural(language.replace("-", "_")).plural_forms)
        except (UnknownLocaleError, ValueError):
            known = None
        return known or PluralForms(2, tuple(int(n != 1) for n in _COUNTS))

    def typical_indices(self) -> tuple[int, int]:
        """The forms for one thing and for several."""
        return self.indices[1], self.indices[5]

    def is_only_for_one(self, index: int) -> bool:
        """False for Korean's single form, and for the Russian one that serves 21 as well as 1."""
        return self.indices[1] == index and index not in self.indices[2:]


@cache
def plural_categories(language: str, ordinal: bool = False) -> dict[str, list[int]]:
    """The categories that a language needs, in CLDR's order, each with the small numbers that it serves."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(primary_language(language))
    except (UnknownLocaleError, ValueError):
        locale = Locale("en")
    rule = locale.ordinal_form if ordinal else locale.plural_form
    served = {category: [n for n in _COUNTS if rule(n) == category] for category in CATEGORIES}
    return {category: numbers for category, numbers in served.items() if numbers or category == "other"}
