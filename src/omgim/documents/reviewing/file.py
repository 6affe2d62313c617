"""One translated file under review. It is always written as the text that was opened, with the approvals so far."""

from contextlib import nullcontext
from pathlib import Path

from omgim.documents.drafts import apply_edits
from omgim.documents.reviewing import keyed, page, po, xliff
from omgim.documents.reviewing.pending import Approval, Pending
from omgim.documents.updating.job import OpenFile
from omgim.documents.updating.keyed import KeyedUpdate
from omgim.documents.updating.page import PageUpdate
from omgim.errors import InputError
from omgim.formats.record import Entry, record_path, replacing_record
from omgim.storage.files import whole_file


class ChangedOnDiskError(InputError):
    pass


class ReviewedFile:
    def __init__(self, file: OpenFile, language: str) -> None:
        self.path, self._document, self._recorded = file.output, file.original, file.recorded
        self.drafts = _pending(file, language) if (file.existing or "").strip() else []
        self._seen = {path: _content(path) for path in (file.source, record_path(file.output))}
        self._seen[file.output] = file.saved
        self._approvals: dict[int, Approval] = {}

    def changed_path(self) -> Path | None:
        """The translation, its source or its record, if someone else has saved it."""
        return next((path for path, content in self._seen.items() if _content(path) != content), None)

    def approve(self, number: int, approval: Approval) -> None:
        self._save(self._approvals | {number: approval})

    def undo(self, number: int) -> None:
        self._save({other: approval for other, approval in self._approvals.items() if other != number})

    def _save(self, approvals: dict[int, Approval]) -> None:
        edits = sorted((edit for one in approvals.values() for edit in one.edits), key=lambda e: (e.start, e.end))
        content = self._document.encode(apply_edits(self._document.text, edits), may_convert=False)
        entries: list[Entry | None] = list(self._recorded)
        for approval in approvals.values():
            for place, entry in approval.entries.items():
                entries[place] = entry
        self._refuse_if_changed()
        with replacing_record(self.path, filter(None, entries)) if entries else nullcontext():
            if content != self._seen[self.path]:
                with whole_file(self.path, self._refuse_if_changed) as stream:
                    stream.write(content)
        self._seen |= {self.path: content, record_path(self.path): _content(record_path(self.path))}
        self._approvals = approvals

    def _refuse_if_changed(self, *_: object) -> None:
        if path := self.changed_path():
            raise ChangedOnDiskError(f"{path} has changed on disk, so nothing was written. Reload to go on from there.")


def _pending(file: OpenFile, language: str) -> list[Pending]:
    document, update = file.original, file.update
    if isinstance(update, KeyedUpdate):
        return list(keyed.pending(update.translation, document.format, file.recorded))
    if isinstance(update, PageUpdate):
        return list(page.pending(update.translation, document, file.recorded))
    return list(po.pending(document, language) if document.format.module == "catalogs.po" else xliff.pending(document))


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
