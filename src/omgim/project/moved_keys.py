"""Keys that move between the files of an Android folder. aapt refuses a key that two of those files define."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.document import Document
from omgim.formats.options import ReadOptions
from omgim.formats.unit import UNCONFIRMED, NoMessagesError, Unit
from omgim.text.agreement import agrees
from omgim.units.opening import Opener, TranslatedFile, reconcile_bitext
from omgim.units.place import same_source


def with_moved_keys(files: Sequence[TranslatedFile], opener: Opener, options: ReadOptions) -> list[TranslatedFile]:
    """When a key moves to another source file, its translation moves too."""
    found: list[TranslatedFile] = []
    folders: dict[Path, list[TranslatedFile]] = {}
    for file in files:
        is_shared = file.source.format.shares_keys and file.path.parent.name.startswith("values")
        (folders.setdefault(file.path.parent, []) if is_shared else found).append(file)
    for own in folders.values():
        homes = {u.id[0]: file for file in own for u in file.units if u.state not in ("obsolete", "ignored")}
        own += _holders(own, homes, opener, options)
        strays = {u.id: u for file in own for u in file.units if _has_moved(u, file, homes)}
        for file in own:
            units = [
                _leaving(unit) if _has_moved(unit, file, homes) else _arriving(unit, strays.get(unit.id))
                for unit in file.units
            ]
            found.append(replace(file, units=units) if strays else file)
    return found


def _has_moved(unit: Unit, file: TranslatedFile, homes: dict[str, TranslatedFile]) -> bool:
    return unit.state == "obsolete" and homes.get(unit.id[0], file) is not file


def _holders(
    files: list[TranslatedFile], homes: dict[str, TranslatedFile], opener: Opener, options: ReadOptions
) -> list[TranslatedFile]:
    """The folder's other translated files that define one of these keys, though their source file is gone."""
    first, found = files[0], []
    new = {u.id[0] for file in files for u in file.units if u.state == "missing" or not file.path.exists()}
    for path in sorted(first.path.parent.glob("*.xml")) if new else ():
        if any(path == file.path for file in files) or not (keys := sorted(_keys(path, options) & new & set(homes))):
            continue
        home, source_path = homes[keys[0]], first.source_path.with_name(path.name)
        if source_path.exists():
            raise InputError(
                f"{path}: has {keys[0]}, which the source has in {home.source_path.name}. "
                "Update the whole folder, so that its translation moves too."
            )
        file = opener.open(home.source_path, path)
        source = replace(file.source, name=str(source_path), text="<resources></resources>")
        bitext = source.format.reader(source, file.target, file.languages)
        units = reconcile_bitext(bitext, file.record, file.is_ignored)
        found.append(
            replace(file, source=source, bitext=bitext, units=units, on_disk=file.on_disk | {source_path: None})
        )
    return found


def _keys(path: Path, options: ReadOptions) -> set[str]:
    document = Document.read(path, options)
    try:
        return set(document.format.parser.parse(document.text, document.name).root.children)
    except NoMessagesError:
        return set()


def _leaving(unit: Unit) -> Unit:
    """Treats the unit as a list's item, so that it is removed from this file. The record keeps its text."""
    previous = unit.previous if unit.previous and unit.previous.sources else Unit(unit.id, ("",), unit.targets)
    return unit._replace(previous=previous, syntax=unit.syntax._replace(group=unit.id[:1]))


def _arriving(unit: Unit, stray: Unit | None) -> Unit:
    if unit.state != "missing" or not stray:
        return unit
    seen = stray.previous
    if not seen or not seen.sources:  # no record says which source it was made for
        seen = Unit(unit.id, unit.sources, stray.targets)
        if not agrees(unit.sources, stray.targets) or UNCONFIRMED in stray.flags:
            seen = seen._replace(state="draft", flags=(UNCONFIRMED,))
    elif seen.is_due or (seen.origin and not same_source(seen, unit)):
        seen = seen.previous
    return unit._replace(previous=seen or unit.previous)
