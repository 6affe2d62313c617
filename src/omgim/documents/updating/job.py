"""Updating a file or a folder. Everything is read before anything is written, so bad input leaves all as it was."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from omgim.corpus.counterparts import Counterparts
from omgim.corpus.projects import check_direction
from omgim.documents.code_samples import is_code
from omgim.documents.document import Document, document_format
from omgim.documents.drafter import TEXTS_PER_CALL, BatchDrafter
from omgim.documents.outputs import Job
from omgim.documents.updating.catalog import CatalogUpdate
from omgim.documents.updating.keyed import KeyedUpdate
from omgim.documents.updating.page import PageUpdate
from omgim.documents.updating.planning import with_target_name
from omgim.documents.updating.update import Change, Update
from omgim.errors import InputError
from omgim.formats.messages.keyed import NoMessagesError
from omgim.formats.options import ReadOptions
from omgim.formats.record import Entry, read_record, replacing_record
from omgim.memory.exact import Memory
from omgim.storage.files import whole_file

log = logging.getLogger(__name__)

_USUAL_SHARE_OF_COPIES = 0.05  # names and the like; Rails projects often copy in whatever is still untranslated


@dataclass(frozen=True)
class OpenFile:
    source: Path
    output: Path
    original: Document  # whose encoding the output has
    existing: str | None  # the output's text
    saved: bytes | None  # and its bytes
    recorded: list[Entry]
    update: Update
    pairs: list[tuple[str, str]]  # people's translations in it

    def refuse_if_changed(self, *_: object) -> None:
        if self.saved != _saved(self.output):
            raise InputError(f"{self.output}: changed while the model was at work. Run the same command again.")


def open_files(jobs: Sequence[Job], options: ReadOptions, is_folder: bool) -> list[OpenFile]:
    files, reasons = [], []
    for job in jobs:
        try:
            files.append(_open(with_target_name(job, options.languages, is_folder), options))
        except NoMessagesError as error:
            reasons.append(error)
    if not files:
        raise reasons[0]
    for reason in reasons:
        log.info(f"passed over {reason}")
    return files


def _open(job: Job, options: ReadOptions) -> OpenFile:
    assert job.output
    source = Document.read(job.source, options)
    if document_format(job.output).module != source.format.module or job.output.exists() != job.output.is_file():
        raise InputError(f"{job.output}: not a {source.format.name} file, as {job.source} is. Check --output.")
    saved = _saved(job.output)
    existing = None if saved is None else Document.read(job.output, options)
    target = existing if existing and existing.text.strip() else None
    kind = KeyedUpdate if source.format.is_keyed else PageUpdate if source.format.is_page else CatalogUpdate
    recorded = read_record(job.output)  # refuses a file of that name that is no record
    update = kind(source, target, recorded if target else [], options.languages)
    found = list(update.pairs())
    pairs = [pair for pair in found if pair[0] != pair[1]]  # a copy may only be waiting for its translator
    copies = sum(text == own and " " in text and not is_code(text) for text, own in found)
    if source.format.is_keyed and copies > _USUAL_SHARE_OF_COPIES * len(found):
        log.info(f"{job.output}: texts that are the same as their source ({copies:,}) stay. Empty one to get a draft.")
    check_direction(pairs, Counterparts(job.source, job.output), options.languages)
    text = existing.text if existing else None
    return OpenFile(job.source, job.output, target or source, text, saved, recorded, update, pairs)


def _saved(output: Path) -> bytes | None:
    return output.read_bytes() if output.exists() else None


def check_files(files: Sequence[OpenFile], languages: tuple[str, str]) -> Iterator[tuple[OpenFile, list[Change]]]:
    """What an update would change, found without a model."""
    drafter = BatchDrafter(lambda texts, markup: [], *languages, Memory())
    with drafter.collecting():
        for file in files:
            yield file, file.update.apply(drafter).changes


def update_files(
    files: Sequence[OpenFile], drafter: BatchDrafter, on_progress: Callable[[int, int], None]
) -> list[tuple[OpenFile, list[Change]]]:
    drafter.memory.put_first(pair for file in files for pair in file.pairs)
    with drafter.collecting():
        for file in files:
            file.update.apply(drafter)
    total = drafter.waiting
    while drafter.waiting:
        drafter.translate_waiting(TEXTS_PER_CALL)
        on_progress(total - drafter.waiting, total)
    results = [(file, file.update.apply(drafter)) for file in files]
    # These can still fail, so they come before the first write.
    records = [updated.record and updated.record() for _, updated in results]
    contents = [file.original.encode(updated.text, may_convert=not file.existing) for file, updated in results]
    for file in files:
        file.refuse_if_changed()
    for (file, updated), record, content in zip(results, records, contents, strict=True):
        with nullcontext() if record is None else replacing_record(file.output, record):
            if updated.text != file.existing:
                with whole_file(file.output, file.refuse_if_changed) as stream:
                    stream.write(content)
    return [(file, updated.changes) for file, updated in results]
