"""Finding the files of a project that are the same file in two languages, by their names and folders."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from omgim.formats.messages.json_purpose import holds_messages, holds_one_object, holds_table, share_their_groups
from omgim.formats.options import ReadOptions
from omgim.formats.registry import COUNTERPART_FORMATS, Format, corpus_format
from omgim.formats.tables.headers import SOURCE, TARGET
from omgim.text.language_tags import closeness, serves
from omgim.text.languages import primary_language
from omgim.text.locale_names import locale_in_folder, locale_in_name, locale_in_path

_UNNAMED = 2  # a third side besides SOURCE and TARGET, for a file such as messages.properties that names no language
Argument = tuple[Path, Sequence[Path]]  # a file or a folder, with the files in it


@dataclass(frozen=True)
class Counterparts:
    source: Path
    target: Path  # the same file, if its format holds both languages


def find_counterparts(arguments: Sequence[Argument], options: ReadOptions) -> list[Counterparts]:
    files = [file for _, own in arguments for file in own if format_of(file)]
    if not files:
        return []
    top = Path(os.path.commonpath([_absolute(path if path.is_dir() else path.parent) for path, _ in arguments]))
    bilingual = {file for file in files if (format := format_of(file)) and format.is_bilingual}
    found = [Counterparts(file, file) for file in files if file in bilingual]
    named = _by_locale((file for file in files if file not in bilingual), top, options.languages)
    found += [pair for pair in named if not _are_tables(pair, options)]
    return found or (_by_order(arguments[0], arguments[1], options) if len(arguments) == 2 else [])


def format_of(file: Path) -> Format | None:
    return COUNTERPART_FORMATS.get(file.suffix.lower())


def _are_tables(pair: Counterparts, options: ReadOptions) -> bool:
    """Two JSON objects that are named after the two languages are messages, whatever their shape."""
    files = pair.source, pair.target
    if pair.source.suffix.lower() != ".json":
        return False
    if not holds_one_object(pair.source, options):
        return True
    is_named = all(names_a_language(file, options.languages) for file in files)
    return not is_named and all(holds_table(file, options) for file in files)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (resolve would follow a link such as en.json to en-US.json)


def _by_locale(files: Iterable[Path], top: Path, languages: tuple[str, str]) -> Iterable[Counterparts]:
    slots: dict[tuple[str, ...], list[list[tuple[int, Path]]]] = {}
    placed = {file: _placed(_absolute(file).relative_to(top), languages) for file in files}
    # If a project has pt-BR, pt does not fill its gaps. But any variant of English may be the source.
    has_own = {side for _, side, fit in placed.values() if fit > 1 and primary_language(languages[side]) != "en"}
    for file, (slot, side, fit) in placed.items():
        if fit > 1 or side not in has_own:
            slots.setdefault(slot, [[], [], []])[side].append((-fit, file))
    # If a project leaves one language unnamed, that language is English.
    unnamed = TARGET if primary_language(languages[TARGET]) == "en" else SOURCE
    for sides in slots.values():
        if plain := sides[_UNNAMED]:
            # Beside messages.properties, a file for en_GB or a nearly empty one for en holds only exceptions.
            least = plain[0][1].stat().st_size / 2
            sides[unnamed] = [own for own in sides[unnamed] if own[0] < -1 and own[1].stat().st_size > least] or plain
        if sides[SOURCE] and sides[TARGET]:
            yield Counterparts(min(sides[SOURCE])[1], min(sides[TARGET])[1])


def _placed(path: Path, languages: tuple[str, str]) -> tuple[tuple[str, ...], int, int]:
    """The path without the two languages, the side that its innermost language names, and how closely it matches."""
    slot, side, fit = [], _UNNAMED, 0
    names = [(part, locale_in_folder(part)) for part in path.parent.parts]
    names.append((path.stem, locale_in_name(path.stem, path.suffix)))
    for name, named in names:
        fits = [closeness(named.locale, language) for language in languages] if named else [0]
        if named and max(fits):
            name, side, fit = named.rest, fits.index(max(fits)), max(fits)
        if name and name != "Base.lproj":
            slot.append(name)
    return (*slot, COUNTERPART_FORMATS[path.suffix.lower()].name), side, fit


def _by_order(first: Argument, second: Argument, options: ReadOptions) -> list[Counterparts]:
    """If the names of two files or folders do not say which is which, the first is the source."""
    are_json = [not path.is_dir() and path.suffix.lower() == ".json" for path, _ in (first, second)]
    are_alike = all(are_json) and share_their_groups(first[0], second[0], options)
    for (path, files), is_json in zip((first, second), are_json, strict=True):
        is_table = is_json and not are_alike and not holds_messages(path, options)
        has_tables = any(corpus_format(file) and not format_of(file) for file in files)
        if is_table or has_tables or is_in_another_language(path, options.languages):
            return []
    targets = {file.relative_to(second[0]): file for file in second[1]}
    pairs = ((file, targets.get(file.relative_to(first[0]))) for file in first[1])
    return [
        Counterparts(source, target)
        for source, target in pairs
        if target and target != source and format_of(source) and format_of(source) == format_of(target)
        if source.suffix.lower() != ".json" or are_alike or holds_messages(source, options)
    ]


def is_in_another_language(path: Path, languages: tuple[str, str]) -> bool:
    locale = locale_in_path(path)
    return locale is not None and not any(serves(locale, language) for language in languages)


def names_a_language(file: Path, languages: tuple[str, str]) -> bool:
    """Whether its name or its folder's is one of the two."""
    return _placed(Path(_absolute(file).parent.name, file.name), languages)[1] != _UNNAMED


def partner_of(file: Path, languages: tuple[str, str]) -> str:
    """Where a lone file's counterpart is, or would be."""
    file = _absolute(file)
    folders = (folder for folder in file.parents if locale_in_folder(folder.name))
    own = file.parent if locale_in_name(file.stem) else next(folders, file.parent)
    wanted = languages[TARGET if _placed(file.relative_to(own.parent), languages)[1] != TARGET else SOURCE]
    beside = [*file.parent.glob(f"*{file.suffix}"), *(other / file.relative_to(own) for other in own.parent.glob("*"))]
    for pair in _by_locale(dict.fromkeys(filter(os.path.isfile, beside)), own.parent, languages):
        if file in (pair.source, pair.target):
            return os.path.relpath(pair.source if file == pair.target else pair.target)
    if named := locale_in_name(file.stem, file.suffix):
        return file.stem.removesuffix(named.locale) + wanted + file.suffix
    if (named := locale_in_folder(own.name)) or own.name == "values":
        folder = own.name.replace(named.locale, wanted) if named and not named.rest else "values"
        return f"{folder}{f'-{wanted}' if not named else ''}/{file.relative_to(own)}"
    return f"{file.stem}{'_' if file.suffix == '.properties' else '.'}{wanted}{file.suffix}"
