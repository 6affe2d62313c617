"""Writing a translation and its record, so that the two agree even if the job dies at any point.

The new texts are added to the record, then the translation is written, and then the record marks them as current.
"""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from omgim.errors import InputError, OmgimError
from omgim.formats.unit import Id, Unit
from omgim.storage.files import whole_file
from omgim.text.wording import wording
from omgim.units import record_lines, record_version_1
from omgim.units.opening import TranslatedFile, content_of, reconcile_bitext, without_collecting
from omgim.units.record import Record
from omgim.units.store import FOLDER, private_file, private_mode


class ChangedOnDiskError(InputError):
    pass


@dataclass(frozen=True)
class Revision:
    """A file's new content, checked and ready to be written."""

    file: TranslatedFile
    content: bytes | None  # None if the translation stays as it is
    # the record to write before the translation
    announcing: Record
    result: TranslatedFile


def unchanged(file: TranslatedFile) -> Revision:
    """Only the record is brought up to date."""
    record = file.record.after(file.units, file.bitext.source)
    return Revision(file, None, record, replace(file, record=record))


@without_collecting()
def revised(file: TranslatedFile, units: Sequence[Unit], changed: Container[Id], text: str) -> Revision:
    """The file with this new text. The text is parsed again, to make sure that it holds these units."""
    original, source = file.target or file.source, file.bitext.source
    document = replace(original, name=str(file.path), text=text)
    content = original.encode(text, may_convert=file.target is None)
    before = file.record.after(file.units, source)
    staying = [unit for unit in units if unit.state != "obsolete" or unit.id not in changed]
    expected = before.after(staying, source)
    try:
        bitext = original.format.reader(file.source, document if text.strip() else None, file.languages, expected)
    except InputError as error:
        raise _does_not_fit(file, str(error).removeprefix(f"{file.path}, ").rstrip(".")) from None
    found = reconcile_bitext(bitext, expected, file.is_ignored)
    found = list((_blocks_as_read if source.is_page else _keys_as_read)(file, found, staying, changed))
    record = expected.after(found, source)
    result = replace(file, target=document, bitext=bitext, record=record, units=found)
    announcing = before.expecting((unit for unit in found if unit.id in changed and unit.state != "obsolete"), source)
    return Revision(file, None if content == file.on_disk[file.path] else content, announcing, result)


def _keys_as_read(
    file: TranslatedFile, found: list[Unit], units: Sequence[Unit], changed: Container[Id]
) -> Iterator[Unit]:
    """A format may respell a draft slightly. Any other text that has changed or gone is an error."""
    meant = {unit.id: unit for unit in units if unit.targets and unit.state != "obsolete"}
    for unit in found:
        if (
            (own := meant.get(unit.id))
            and own.targets != unit.targets
            and wording(own.targets) != wording(unit.targets)
        ):
            if unit.id not in changed or (not unit.targets and wording(own.targets).strip()):
                raise _does_not_fit(file, f"{unit.label} would be {'changed' if unit.targets else 'lost'}")
            unit = own._replace(targets=unit.targets, span=unit.span, target_line=unit.target_line)
        yield unit


def _blocks_as_read(
    file: TranslatedFile, found: list[Unit], units: Sequence[Unit], changed: Container[Id]
) -> Iterator[Unit]:
    """If a draft is parsed as different blocks from those that were written, these are drafts too."""
    meant, texts = {unit.id: unit for unit in units}, {wording(unit.targets) for unit in units}
    for unit in found:
        own = meant.get(unit.id)
        if own and own.state in ("approved", "draft") and unit.state == "missing":
            unit = unit._replace(state="ignored", origin="kept", previous=None)
        elif own and unit.targets and unit.sources and wording(unit.targets) not in texts:
            unit = own._replace(targets=unit.targets, span=unit.span, target_line=unit.target_line)
        yield unit


def _does_not_fit(file: TranslatedFile, problem: str) -> InputError:
    return InputError(
        f"{file.path}: not written, as the source's entries do not fit into it ({problem}). "
        "Lay the two files out alike, or add those entries by hand."
    )


def check_writable(path: Path) -> None:
    """A file can be replaced without permission to write to it, so that permission is checked here."""
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path}: it is read-only, so nothing was written. Make it writable first.")


def refuse_if_changed(file: TranslatedFile) -> None:
    if path := file.changed_path():
        raise ChangedOnDiskError(f"{path}: changed while omgim was at work, so nothing was written. Try again.")


def is_needed(revision: Revision) -> bool:
    file, record = revision.file, revision.result.record
    if revision.content is not None or file.version_1 or file.superseded:
        return True
    stored = file.on_disk[file.record_path]
    return bool(record) if stored is None else not _is_stored(file, _dumped(file, record))


def _is_stored(file: TranslatedFile, content: bytes) -> bool:
    path = file.record_path
    is_same = content == (content_of(path) or b"").replace(b"\r\n", b"\n")
    return is_same and not path.stat().st_mode & 0o066 & ~private_mode(file.store.root, file.source_path, file.path)


def save(revision: Revision, write: Callable[[bytes], None] | None = None) -> TranslatedFile:
    """Call this under the store's lock. `write`, if given, replaces the usual way of writing the translation."""
    file, content, record = revision.file, revision.content, revision.result.record
    refuse_if_changed(file)
    if content is not None:
        check_writable(file.path)
        _write_record(file, _dumped(file, revision.announcing))
        try:
            if write:
                write(content)
            else:
                _write_translation(file, content)
        except (OmgimError, OSError):
            _write_record(file, file.on_disk[file.record_path])
            raise
    _write_record(file, _dumped(file, record) if record or file.on_disk[file.record_path] else None)
    for path in file.superseded:
        path.unlink(missing_ok=True)
    record_version_1.remove(file.version_1, file.source, file.languages[1])
    on_disk = {path: content_of(path) for path in (file.record_path, *file.version_1)}
    on_disk |= {path: file.on_disk[path] for path in (file.source_path, file.path)}
    if content is not None:  # in a catalog, the source is the same file
        on_disk |= {path: content for path in (file.source_path, file.path) if path.resolve() == file.path.resolve()}
    source = revision.result.target if file.source_path.resolve() == file.path.resolve() else None
    return replace(revision.result, source=source or file.source, on_disk=on_disk, superseded=(), version_1=())


def _write_translation(file: TranslatedFile, content: bytes) -> None:
    def check(_: Path) -> None:
        if content_of(file.path) != file.on_disk[file.path]:
            refuse_if_changed(file)

    with whole_file(file.path, check) as stream:
        stream.write(content)


def _dumped(file: TranslatedFile, record: Record) -> bytes:
    return record_lines.dump(record, file.store.header(file.source_path))


def _write_record(file: TranslatedFile, content: bytes | None) -> None:
    path, mode = file.record_path, private_mode(file.store.root, file.source_path, file.path)
    if content is None:
        path.unlink(missing_ok=True)
        for folder in path.parents[: len(path.relative_to(file.store.root / FOLDER).parts) - 1]:
            with suppress(OSError):
                folder.rmdir()
    elif not _is_stored(file, content):
        with private_file(path, mode) as stream:
            stream.write(content)
