"""Reading a source, its translation and their record together."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from omgim.formats.document import Document, check_size
from omgim.formats.options import ReadOptions
from omgim.formats.unit import Bitext, Unit
from omgim.text.wording import wording
from omgim.units import record_lines, record_version_1
from omgim.units.history import record_from_history
from omgim.units.reconcile import reconcile
from omgim.units.record import Record
from omgim.units.store import Store, Stored, record_path, records_of, root_of

Ignores = Callable[[Path, Unit], bool]  # called with the source's path


@dataclass(frozen=True)
class TranslatedFile:
    source: Document
    path: Path  # of the translation
    target: Document | None  # the translation as it was read, perhaps under its name before a rename
    languages: tuple[str, str]
    bitext: Bitext
    record: Record
    units: list[Unit]
    store: Store
    record_path: Path
    superseded: Sequence[Path]  # other record files that were merged into this one, and are deleted on saving
    # record files in the old format, which are also merged
    version_1: Sequence[Path]
    on_disk: dict[Path, bytes | None]  # the source, the translation and the records, as they were read
    is_ignored: Callable[[Unit], bool]

    @property
    def source_path(self) -> Path:
        return Path(self.source.name)

    def changed_path(self) -> Path | None:
        """The first of its files that has changed on disk since it was read, if any."""
        return next((path for path, content in self.on_disk.items() if content_of(path) != content), None)


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def reconcile_bitext(bitext: Bitext, record: Record, is_ignored: Callable[[Unit], bool]) -> list[Unit]:
    units = reconcile(bitext.source, bitext.target, record)
    return [unit._replace(state="ignored", origin="") if is_ignored(unit) else unit for unit in units]


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pauses garbage collection.

    Reading a file makes many long-lived objects, and scanning them takes a third of the time.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Opener:
    """Opens the files of one job, which share their records. `output` is the job's output file or folder."""

    def __init__(self, output: Path, options: ReadOptions, ignores: Ignores = lambda path, unit: False) -> None:
        self._output, self._options, self._ignores = output, options, ignores
        self.stores: dict[Path, Store] = {}

    @without_collecting()
    def open(self, source_path: Path, path: Path, afresh: bool = False) -> TranslatedFile:
        """With `afresh`, an existing translation is ignored, but the record keeps its entries."""
        languages, root = self._options.languages, root_of(path, self._output)
        store = self.stores.setdefault(root, Store(root, languages[1]))
        for one in (source_path,) if afresh else (source_path, path):
            check_size(one)
        on_disk = {source_path: content_of(source_path), path: content_of(path)}
        source = Document.read(source_path, self._options)
        is_in_place = source_path.resolve() == path.resolve()
        target = None
        if not afresh and on_disk[path] is not None:
            target = source if is_in_place else Document.read(path, self._options)
        language = languages[1].replace("_", "-") if source.format.is_bilingual and source.format.is_keyed else ""
        home, found = record_path(root, path, language), records_of(path, language)
        places = (path.resolve(), path.parent.resolve() / path.name)  # these differ if the translation is a link
        version_1 = list(dict.fromkeys(one for place in places for one in record_version_1.files_of(place)))
        on_disk |= {one: content_of(one) for one in (home, *found, *version_1)}
        record = Record()
        for one in found:
            record = record_lines.load(on_disk[one] or b"", one, record)
        for one in version_1[:1]:
            record = record_version_1.load(one, source, languages, record)
        superseded = [one for one in found if one != home]
        target = target if target and target.text.strip() else None
        if not record and not afresh and (former := _record_before_rename(source, target, store, languages)):
            record = former.record
            if not former.translation.exists():
                superseded.append(former.path)
            elif not target:
                target = Document.read(former.translation, self._options)
        elif not record and target and not source.format.hides_drafts:
            record = record_from_history(source, target, languages)
        bitext = source.format.reader(source, target, languages, record)
        record = record_version_1.resolved(record, bitext.target, target.text if target else "")
        record = replace(record, elsewhere=store.elsewhere([home, *superseded]))
        is_ignored = partial(self._ignores, source_path)
        units = reconcile_bitext(bitext, Record() if afresh else record, is_ignored)
        return TranslatedFile(
            source,
            path,
            target,
            languages,
            bitext,
            record,
            units,
            store,
            home,
            superseded,
            version_1,
            on_disk,
            is_ignored,
        )


def _record_before_rename(
    source: Document, target: Document | None, store: Store, languages: tuple[str, str]
) -> Stored | None:
    """The record that this file had under another name: the orphaned record that has most of its texts."""
    suffix = Path(source.name).suffix
    if not (orphans := [stored for stored in store.orphans if stored.source.suffix == suffix]):
        return None
    bitext = source.format.reader(source, target, languages)
    sources = {wording(unit.sources) for unit in bitext.source.units if unit.syntax.kind != "code"}
    texts = {wording(unit.targets) for unit in bitext.target.units if unit.targets and unit.syntax.kind != "code"}

    def share(stored: Stored) -> float:
        known = sum(bool(stored.record.with_source(text)) for text in sources) / max(len(sources), 1)
        return max(known, sum(text in stored.record for text in texts) / max(len(texts), 1))

    best = max(orphans, key=share)
    return best if share(best) >= 0.5 else None
