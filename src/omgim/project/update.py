"""Bringing translations up to date, and leaving alone what people wrote."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

from omgim.drafting.drafter import Drafter
from omgim.formats.unit import Unit
from omgim.project.files import Files, peoples_pairs
from omgim.project.filling import Filled, fill
from omgim.project.journal import Journal
from omgim.project.saving import (
    ChangedOnDiskError,
    Revision,
    check_writable,
    is_needed,
    refuse_if_changed,
    revised,
    save,
    unchanged,
)
from omgim.units.opening import TranslatedFile
from omgim.units.store import locked

log = logging.getLogger(__name__)

_ATTEMPTS = 3


def update(
    files: Files,
    drafter: Drafter,
    settings: str = "",
    redraft: bool = False,
    on_progress: Callable[[int], object] = bool,
    opened: list[TranslatedFile] | None = None,
) -> list[tuple[Filled, TranslatedFile]]:
    """Returns what was done to each file, and the file as it is now. `settings` is all that the drafts depend on.

    `opened` is the result of `files.open()`, if the caller has it already.
    If someone saves or approves a text meanwhile, the update starts again from that and reuses its drafts.
    """

    def is_due(unit: Unit) -> bool:
        return unit.is_due or (redraft and unit.state == "draft" and bool(unit.origin))

    attempts_left = _ATTEMPTS
    while True:
        if opened is None or any(file.changed_path() for file in opened):
            opened = files.open()
        due = [file for file in opened if any(map(is_due, file.units))]
        for file in due:
            check_writable(file.path)
        own = drafter.knowing(peoples_pairs(opened, files.orphans(opened)) if due else ())
        journal = Journal(files.output, drafter.ask, f"{settings} {sorted(own.memory.pairs())}")
        own = replace(own, ask=journal.ask)
        results = own.run((fill(file, own, is_due) for file in opened), on_progress)
        try:
            saved = _save_all([revision_of(filled) for filled in results])
        except ChangedOnDiskError:
            if attempts_left := attempts_left - 1:
                opened = None
                continue
            raise
        journal.discard()
        return list(zip(results, saved, strict=True))


def keep_records(files: Files) -> list[TranslatedFile]:
    """Records which source each translation belongs to, and changes no translation. It needs no model."""
    return _save_all([unchanged(file) for file in files.open() if file.path.exists()])


def revision_of(filled: Filled) -> Revision:
    file = filled.file
    if not filled.changed and file.target and file.path.exists():
        return unchanged(file)
    return revised(file, filled.units, filled.changed, file.bitext.splice(filled.units, filled.changed))


def _save_all(revisions: Sequence[Revision]) -> list[TranslatedFile]:
    needed = [is_needed(revision) for revision in revisions]
    due = [revision for revision, is_due in zip(revisions, needed, strict=True) if is_due]
    with ExitStack() as locks:
        for root in sorted({revision.file.store.root for revision in due}):
            locks.enter_context(locked(root))
        for revision in due:
            refuse_if_changed(revision.file)
            if revision.content is not None:
                check_writable(revision.file.path)
        return [save(one) if is_due else one.result for one, is_due in zip(revisions, needed, strict=True)]
