"""Finding a repository's sources and their translations, for the first `omgim.yaml`."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from omgim.corpus.content import Column
from omgim.errors import InputError
from omgim.formats.document import Document
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS, Format
from omgim.formats.unit import Bitext
from omgim.text.language_tags import closeness, parse_tag
from omgim.text.languages import scripts_of
from omgim.text.locale_names import locale_in_folder, locale_in_name
from omgim.units.lang_paths import LANG
from omgim.units.project_file import is_inside

# Folders that tools generate. The repository's .gitignore is followed too.
_FOREIGN = {"node_modules", "bower_components", "site-packages", "vendor", "Pods", "build", "dist", "runs", "_site"}
_DOCUSAURUS = f"i18n/{LANG}/docusaurus-plugin-content-docs/current"
_MOST_TRIED = 3  # how many of a file's supposed translations are opened to confirm that they are translations


@dataclass
class Found:
    """One item of `files`."""

    source: str | None  # None for catalogs that contain their source texts
    target: str
    format: Format
    langs: set[str] = field(default_factory=set)
    suffixes: set[str] = field(default_factory=set)  # for a folder: the suffixes of the files that people translate


def discover(root: Path, source_lang: str) -> tuple[list[Found], list[str]]:
    """The entries, and the patterns to ignore. Untranslated sources are listed only if nothing is translated yet."""
    files = sorted(path for path in _files(root) if _format(path) and is_inside(root / path, root))
    files = [
        path for path in files if (root / path).is_file() and (format := _format(path)) and format.claims(root / path)
    ]
    groups: dict[str, dict[str, str]] = {}
    for path in files:
        for pattern, spelling in _patterns(path):
            groups.setdefault(pattern, {})[spelling] = path
    finder = _Finder(root, source_lang, files)
    found = [one for pattern, own in groups.items() if (one := finder.entry(pattern, own))]
    found += [Found(path, path, format) for path in files if (format := _format(path)) and _holds_all(format)]
    translated = [one for one in found if one.langs or one.source == one.target]
    return finder.with_folders(translated or [*found, *finder.lone_resources()])


def _holds_all(format: Format) -> bool:
    return format.is_bilingual and format.is_keyed


def _format(path: str) -> Format | None:
    suffix = Path(path).suffix.lower()
    return None if suffix == ".txt" else DOCUMENT_FORMATS.get(suffix)  # en.txt is as often a corpus or a word list


def _files(root: Path) -> Iterator[str]:
    listed = b""
    if shutil.which("git"):
        command = ["git", "-C", str(root), "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        listed = subprocess.run(command, capture_output=True).stdout
    for path in set(map(os.fsdecode, filter(None, listed.split(b"\0")))) or _walk(root):
        if not any(map(_is_foreign, path.split("/"))) and path.isprintable() and not set(path) & set("{}%\\"):
            yield path


def _is_foreign(name: str) -> bool:
    return name.startswith(".") or name in _FOREIGN


def _walk(root: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not _is_foreign(name)]
        yield from (Path(folder, name).relative_to(root).as_posix() for name in names)


def _patterns(path: str) -> Iterator[tuple[str, str]]:
    """For each language that the path may name: the path with `{lang}` in its place, and the language's spelling."""
    *folders, name = path.split("/")
    stem, suffix = Path(name).stem, Path(name).suffix
    spellings = [
        folder.removeprefix("values-").removesuffix(".lproj") if locale_in_folder(folder) else "" for folder in folders
    ]
    spellings.append(named.locale if (named := locale_in_name(stem, suffix)) else "")
    for spelling in dict.fromkeys(filter(None, spellings)):
        parts = [
            LANG.join(part.rsplit(spelling, 1) if part is stem else _around(part, spelling))
            if own == spelling
            else part
            for part, own in zip((*folders, stem), spellings, strict=True)
        ]
        yield "/".join(parts) + suffix, spelling


def _around(folder: str, spelling: str) -> tuple[str, str]:
    return ("values-", "") if folder.startswith("values-") else ("", folder.removeprefix(spelling))


def _unnamed(pattern: str) -> str:
    """The path without its language, which is where many platforms keep the source."""
    pattern = pattern.replace(_DOCUSAURUS, "docs").replace(f"{LANG}.lproj", "Base.lproj")
    for mark in ".-_":
        pattern = pattern.replace(mark + LANG, "")
    return pattern.replace(f"{LANG}/", "")


class _Finder:
    def __init__(self, root: Path, source_lang: str, files: Sequence[str]) -> None:
        self._root, self._source_lang, self._files = root, source_lang, set(files)
        self._templates = [path for path in files if path.endswith(".pot")]

    def entry(self, pattern: str, own: dict[str, str]) -> Found | None:
        format = _format(pattern)
        assert format
        if _holds_all(format) or pattern.endswith(".pot"):
            return None
        fits = {spelling: closeness(spelling, self._source_lang) for spelling in own}
        named, unnamed = max(fits, key=fits.__getitem__), _unnamed(pattern)
        source = own[named] if fits[named] and not format.is_bilingual else None
        # Beside messages.properties, a file for en_GB or a nearly empty one for en holds only exceptions.
        if unnamed in self._files and (not source or fits[named] < 2 or 2 * self._size(source) < self._size(unnamed)):
            source = unnamed
        source = source or (self._template(pattern) if pattern.endswith(".po") else None)
        targets = {str(parse_tag(one)): path for one, path in own.items() if path != source and fits[one] < 2}
        if not source and not (format.is_bilingual and targets):
            return None
        # Any short folder name can look like a language, so each page is checked.
        if source and source == unnamed and format.is_page:
            targets = {lang: path for lang, path in targets.items() if self._is_translation(source, path, lang)}
            return Found(source, pattern, format, set(targets), {Path(pattern).suffix}) if targets else None
        tried = sorted(targets.items(), key=lambda item: -self._size(item[1]))[:_MOST_TRIED]
        if targets and not any(self._is_translation(source or path, path, lang) for lang, path in tried):
            return None
        if not targets and not (source and self._has_text(source)):
            return None
        return Found(source, pattern, format, set(targets), {Path(pattern).suffix})

    def lone_resources(self) -> Iterator[Found]:
        for path in sorted(self._files):
            if path.endswith("values/strings.xml") and (format := _format(path)) and self._has_text(path):
                yield Found(path, path.replace("values/strings.xml", f"values-{LANG}/strings.xml"), format)
            elif path in self._templates and (format := _format(path)):
                yield Found(path, Path(path).with_name(f"{LANG}.po").as_posix(), format)

    def _size(self, path: str) -> int:
        return (self._root / path).stat().st_size

    def _template(self, pattern: str) -> str | None:
        """The .pot file near the languages' folder that has the catalog's name, or else the only one there."""
        top, name = pattern.partition(LANG)[0].rpartition("/")[0], Path(_unnamed(pattern)).stem
        near = [path for path in self._templates if Path(top) in Path(path).parents[:3]]
        named = [path for path in near if Path(path).stem == name] if name != LANG else near
        return named[0] if len(named) == 1 else None

    def _read(self, source: str, target: str | None, lang: str) -> Bitext:
        options = ReadOptions(self._source_lang, lang)
        original, translated = (Document.read(self._root / p, options) if p else None for p in (source, target))
        assert original
        return original.format.reader(original, translated, options.languages)

    def _has_text(self, source: str) -> bool:
        try:
            return any(unit.syntax.kind != "code" for unit in self._read(source, None, "und").source.units)
        except InputError:
            return False

    def _is_translation(self, source: str, target: str, lang: str) -> bool:
        """Tells a translation from a language's settings, or from a page in a folder such as `io`."""
        try:
            bitext = self._read(source, target, lang)
        except InputError:  # a damaged translation is listed, so that `omgim check` reports it
            return (
                source != target and self._has_text(source) and DOCUMENT_FORMATS[Path(source).suffix.lower()].is_keyed
            )
        wanted = {unit.id: unit.sources for unit in bitext.source.units if unit.syntax.kind != "code"}
        own = [unit for unit in bitext.target.units if unit.targets and unit.syntax.kind != "code"]
        if not bitext.source.is_page:
            return bool(wanted) and (not own or any(unit.id in wanted for unit in own))
        sources, texts = (
            Column([t for one in wanted.values() for t in one]),
            Column([t for u in own for t in u.targets]),
        )
        if "Latn" not in scripts_of(lang) or "Latn" not in scripts_of(self._source_lang):
            return texts.script_fit(lang) > sources.script_fit(lang)
        return texts.english_share <= sources.english_share / 2 or not self._source_lang.startswith("en")

    def with_folders(self, found: Sequence[Found]) -> tuple[list[Found], list[str]]:
        """Replaces the files in a language's folder with that folder, so that new files are found too."""
        entries: dict[tuple[str | None, str], Found] = {}
        for one in found:
            source, target = self._folders(one) or (one.source, one.target)
            entry = entries.setdefault((source, target), Found(source, target, one.format))
            entry.langs |= one.langs
            entry.suffixes |= one.suffixes
            entry.format = one.format if one.format.is_page else entry.format
        return list(entries.values()), sorted(set(self._others(entries.values())))

    def _others(self, entries: Iterable[Found]) -> Iterator[str]:
        """Patterns for the kinds of document in a folder that nobody translates, such as a site's settings."""
        for entry in entries:
            for path in (self._root / entry.source).rglob("*") if entry.source else ():
                if path.suffix.lower() in DOCUMENT_FORMATS and path.suffix not in entry.suffixes:
                    yield f"{entry.source}/**/*{path.suffix}"

    def _folders(self, one: Found) -> tuple[str, str] | None:
        """Android's folders also hold settings, and a catalog's template lies elsewhere, so those stay single files."""
        head, _, rest = one.target.partition(_DOCUSAURUS if _DOCUSAURUS in one.target else LANG)
        _, slash, inner = rest.partition("/")
        if not one.source or not slash or LANG in rest or head.endswith("values-") or one.format.is_bilingual:
            return None
        source = one.source.removesuffix(inner).rstrip("/")
        is_named = source != head.rstrip("/") or (one.format.is_page and source != "")
        return (source, one.target.removesuffix(f"/{inner}")) if is_named else None
