"""Which plural forms a language has, as gettext numbers them and as CLDR names them."""

import gettext
import re
from dataclasses import dataclass
from functools import cache

from omgim.text.languages import primary_language

_COUNTS = range(200)  # enough to reach every form except those for millions and fractions
CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_HEADER = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class PluralForms:
    count: int
    indices: tuple[int, ...]  # the form that is used for 0, 1, 2 and so on

    @staticmethod
    @cache
    def from_header(header: str) -> "PluralForms | None":
        """Reads `nplurals=2; plural=n != 1;`. Returns None for a template's placeholder or a broken rule."""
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
        indices = known.indices if known else tuple(int(n != 1) for n in _COUNTS)
        used = sorted(set(indices))  # drops unused forms, such as French's for millions, which gettext programs lack
        return PluralForms(len(used), tuple(map(used.index, indices)))

    def typical_indices(self) -> tuple[int, int]:
        """The forms for one thing and for several."""
        return self.indices[1], self.indices[5]

    def is_only_for_one(self, index: int) -> bool:
        """False for Korean's single form, for French's that also serves 0, and for Russian's that also serves 21."""
        return self.indices[1] == index and self.indices.count(index) == 1


@cache
def plural_categories(language: str, ordinal: bool = False) -> dict[str, list[int]]:
    """A language's categories in CLDR's order, each with some of the whole numbers that it serves, if any."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(primary_language(language))
    except (UnknownLocaleError, ValueError):
        locale = Locale("en")
    rule = locale.ordinal_form if ordinal else locale.plural_form
    own = (category for category in CATEGORIES if category in rule.tags or category == "other")
    return {category: [n for n in (*_COUNTS, 10**6) if rule(n) == category] for category in own}
