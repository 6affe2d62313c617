"""Choosing among a folder's catalogs, of which several may be for one language: zh_CN and zh_TW, pt and pt_BR."""

import re
from collections import Counter
from pathlib import Path

from omgim.formats.packing import open_bytes, plain_name
from omgim.formats.registry import corpus_format
from omgim.text.language_tags import closeness
from omgim.text.languages import primary_language
from omgim.text.locale_names import locale_in_folder, locale_in_name

_DECLARED = re.compile(
    rb"""(?:["\n\0]Language: *|\b(?:target-language|trgLang)\s*=\s*["'])([A-Za-z]{2,3}\b[\w@-]*|[a-z]{2,3}_[\w@]+)"""
)
_HEAD_BYTES = 2**16


def foreign_catalogs(files: list[Path], folder: Path, languages: tuple[str, str]) -> dict[Path, str]:
    """The catalogs to skip, with the reason: those for another variant, or superseded by one for the exact target."""
    source, target = languages
    catalogs = list(filter(_is_catalog, files))
    by_language = _folders_named_by_language(catalogs, target)
    tags = {file: tag for file in catalogs if (tag := _locale_of(file, folder, file.parent in by_language))}
    has_own = any(closeness(tag, target) > 1 for tag in tags.values())
    least = 2 if has_own else 1
    foreign = {}
    for file, tag in tags.items():
        language = primary_language(tag)
        # A catalog in the source language may be usable in reverse, unless that is English, as message ids are.
        if closeness(tag, target) >= least or (language != "en" and closeness(tag, source) > 1):
            continue
        is_gettext = file.suffix.lower() in (".po", ".mo", ".gmo")
        # The readers count the entries of a catalog that declares another language.
        is_needless = has_own and is_gettext and (language == primary_language(source) or not _declared(file))
        if is_needless or (language == primary_language(target) and (has_own or language != "en")):
            foreign[file] = f"for {tag}, beside catalogs for {target}" if has_own else f"for {tag}, not {target}"
    return foreign


def _folders_named_by_language(catalogs: list[Path], target: str) -> set[Path]:
    """The folders whose catalogs are named after languages. Beside json.po and re.po, os.po is not Ossetic."""
    names = {file: locale_in_name(plain_name(file).stem) for file in catalogs}
    votes = Counter[Path]()
    for file, name in names.items():
        votes[file.parent] += 1 if name else -1
    own = {file.parent for file, name in names.items() if name and closeness(name.locale, target)}
    return own | {folder for folder, count in votes.items() if count >= 0}


def _is_catalog(file: Path) -> bool:
    return (format := corpus_format(file)) is not None and format.module.startswith("catalogs.")


def _declared(file: Path) -> str | None:
    with open_bytes(file) as stream:
        return match[1].decode() if (match := _DECLARED.search(stream.read(_HEAD_BYTES))) else None


def _locale_of(file: Path, folder: Path, are_names_languages: bool) -> str | None:
    """The header's language, unless the path gives a more exact one: many a pt_BR.po declares plain pt."""
    stem, declared = plain_name(file).stem, _declared(file)
    places = [locale_in_folder(name) for name in reversed(file.relative_to(folder).parts[:-1])]
    own = locale_in_name(stem)
    own = own if own and (are_names_languages or not stem.isalpha()) else None
    name = next((named.locale for named in (own if own and not own.rest else None, *places, own) if named), None)
    if not declared or not name:
        return declared or name
    return name if declared.isalpha() and primary_language(name) == primary_language(declared) else declared
