"""Choosing among a folder's catalogs, of which several may be for one language: zh_CN and zh_TW, pt and pt_BR."""

import re
from pathlib import Path

from omgim.corpus.gathering.locales import parse_locale
from omgim.formats.packing import open_bytes, plain_name
from omgim.formats.registry import corpus_format
from omgim.text.languages import primary_language
from omgim.text.locale_names import is_locale, locale_in_folder, locale_in_name

_DECLARED = re.compile(
    rb"""(?:["\n\0]Language: *|\b(?:target-language|trgLang)\s*=\s*["'])([A-Za-z]{2,3}\b[\w@-]*|[a-z]{2,3}_[\w@]+)"""
)
_HEAD_BYTES = 2**16


def foreign_catalogs(files: list[Path], folder: Path, languages: tuple[str, str]) -> dict[Path, str]:
    """Those that a catalog for the very target language makes needless, each with the reason."""
    wanted = parse_locale(languages[1])
    tags = {file: tag for file in files if _is_catalog(file) and (tag := _locale_of(file, folder))}
    locales = {file: locale for file, tag in tags.items() if (locale := parse_locale(tag))}
    if wanted not in locales.values():
        return {}
    # A catalog in the source language may run backwards, unless that is English, which message ids are.
    backwards = parse_locale(languages[0]) if primary_language(languages[0]) != "en" else None
    return {
        file: f"for {tags[file]}, beside catalogs for {languages[1]}"
        for file, locale in locales.items()
        if locale not in (wanted, backwards)
        # The readers count the entries of a catalog that declares another language.
        and (locale.language in map(primary_language, languages) or not _declared(file))
        and (file.suffix.lower() in (".po", ".mo", ".gmo") or locale.language == primary_language(languages[1]))
    }


def _is_catalog(file: Path) -> bool:
    return (format := corpus_format(file)) is not None and format.module.startswith("catalogs.")


def _declared(file: Path) -> str | None:
    with open_bytes(file) as stream:
        return match[1].decode() if (match := _DECLARED.search(stream.read(_HEAD_BYTES))) else None


def _locale_of(file: Path, folder: Path) -> str | None:
    """Its header's, unless its name says the same more exactly: many a pt_BR.po declares plain pt."""
    stem, declared = plain_name(file).stem, _declared(file)
    places = [locale_in_folder(name) for name in reversed(file.relative_to(folder).parts[:-1])]
    name = stem if is_locale(stem.partition("@")[0]) else None
    name = name or next((named.locale for named in (*places, locale_in_name(stem)) if named), None)
    if not declared or not name:
        return declared or name
    return name if declared.isalpha() and primary_language(name) == declared.lower() else declared
