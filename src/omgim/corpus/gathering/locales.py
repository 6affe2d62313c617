"""Telling which of the many spellings of a locale mean the same written language."""

import re
from functools import cache

from omgim.text.language_tags import Tag, parse_tag

# Most names in a package are not locales: `ko.js` is a file name, while `ko_KR.UTF-8` is a locale.
_MAY_BE_LOCALE = re.compile(r"[a-z]{2,3}(?:[-_][A-Za-z0-9]+)*(?:\.(?i:utf-?8))?(?:@[A-Za-z]+)?")


class Locale(Tag):
    """A tag with its script and region filled in. `zh_CN` equals `zh-Hans` and `de` equals `de_DE`, but not `de_CH`."""

    def package_spellings(self) -> list[str]:
        """How it may be written in the name of a package: `sv` and `sv-se`, but only `pt-br`."""
        endings = ("", self.region, self.variant)
        spellings = dict.fromkeys(f"{self.language}-{ending}".lower().rstrip("-") for ending in endings)
        return [spelling for spelling in spellings if parse_locale(spelling) == self] or [str(self).lower()]


@cache
def parse_locale(tag: str) -> Locale | None:
    """None for a name that is not a locale of a known language."""
    if not _MAY_BE_LOCALE.fullmatch(tag) or not Tag(parse_tag(tag).language).in_full().script:
        return None
    return Locale(*parse_tag(tag).in_full())
