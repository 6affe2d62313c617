"""Which files of a package are in the wanted language, and their pairs of English and translation."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from omgim.corpus.gathering.archives import File
from omgim.corpus.gathering.locales import Locale, parse_locale
from omgim.corpus.reading import TextPair
from omgim.errors import first_line
from omgim.formats.catalogs import mo, po
from omgim.formats.messages.language_packs import READERS, Texts
from omgim.formats.options import ReadOptions

log = logging.getLogger(__name__)

_GETTEXT = (".mo", ".po")
_ENGLISH = (parse_locale("en-US"), parse_locale("en-GB"))  # in order of preference
# Files that teach no grammar: names of places, languages and currencies, and Mozilla's settings for a locale.
_NO_PROSE = ("iso_", "continents-cities", "timezones.", "languageNames.", "regionNames.", "intl.", "calendar-extract.")


class CatalogReader:
    def __init__(self, locale: Locale, skipped: Counter[str]) -> None:
        self.locale = locale
        self.options = ReadOptions("en", locale.language)
        self.skipped = skipped

    def wants(self, path: PurePosixPath) -> bool:
        if path.name.startswith(_NO_PROSE):
            return False
        if path.suffix in _GETTEXT:
            return self.locale in _gettext_locales(path)
        return path.suffix in READERS and self._place(path) is not None

    def pairs(self, name: str, files: Iterable[File]) -> list[TextPair]:
        catalogs: dict[PurePosixPath, po.Catalog] = {}
        texts: defaultdict[tuple[str, ...], dict[Locale | None, Texts]] = defaultdict(dict)
        for path, data in files:
            try:
                if path.suffix in _GETTEXT:
                    catalogs[path] = self._parse(path, data)
                elif place := self._place(path):
                    texts[place[0]][place[1]] = READERS[path.suffix](data)
            except (ValueError, RecursionError) as error:
                log.warning(f"{name}: skipped {path.name}, which is damaged ({first_line(error)})")
        pairs: list[TextPair] = []
        for path, catalog in sorted(catalogs.items()):
            if path.suffix == ".mo" or path.with_suffix(".mo") not in catalogs:
                pairs += [pair[:2] for pair in po.catalog_pairs(catalog, self.options, self.skipped)]
        for _, versions in sorted(texts.items()):
            english = next(filter(None, map(versions.get, _ENGLISH)), {})
            pairs += [(english[key], text) for key, text in versions.get(self.locale, {}).items() if key in english]
        return pairs

    def _parse(self, path: PurePosixPath, data: bytes) -> po.Catalog:
        parse = mo.parse if path.suffix == ".mo" else po.parse_bytes
        catalog = parse(data, path.name, self.options)
        # Programs go by the path, so a header that was copied from another language is common, and is overridden.
        return replace(catalog, header=catalog.header | {"language": self.locale.language})

    def _place(self, path: PurePosixPath) -> tuple[tuple[str, ...], Locale | None] | None:
        """The path with its language blanked out, which the same file has in every language, and that language."""
        parts = (*path.parent.parts, path.stem, path.suffix)
        for locale in (*_ENGLISH, self.locale):
            if locale in map(parse_locale, parts):
                return tuple("" if parse_locale(part) == locale else part for part in parts), locale
        return None


def _gettext_locales(path: PurePosixPath) -> list[Locale | None]:
    """From `ko/LC_MESSAGES/app.mo`, `ko/app.mo`, `ko.po` or `app-ko_KR.mo`."""
    if path.parent.name == "LC_MESSAGES":
        return [parse_locale(path.parent.parent.name)]
    return [parse_locale(name) for name in (path.parent.name, path.stem, path.stem.rpartition("-")[2])]
