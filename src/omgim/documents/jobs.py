"""Translating a file or a folder of them: each comes back whole, and a bad one does not stop the rest."""

import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from omgim.documents.document import Document, document_format
from omgim.documents.drafter import TEXTS_PER_CALL, BatchDrafter
from omgim.documents.drafts import Draft, apply_edits, with_lines
from omgim.documents.outputs import Job, Outputs
from omgim.errors import PATH_MISTAKES, InputError
from omgim.formats.options import ReadOptions
from omgim.formats.registry import DOCUMENT_FORMATS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finished:
    job: Job
    content: bytes
    drafts: list[tuple[int, Draft]]  # each with its line in the source


@dataclass(frozen=True)
class Failed:
    job: Job
    error: InputError


def plan_jobs(source: Path, output: Path | None) -> tuple[list[Job], list[InputError]]:
    """The files to translate, and why some folders could not be looked into."""
    if source.is_dir():
        return _folder_jobs(source, output)
    if source.is_file():
        document_format(source)
        return [Job(source, output / source.name if output and output.is_dir() else output)], []
    if source.exists():
        raise InputError(f"{source}: not an ordinary file. Give a pipe's text on standard input instead.")
    raise InputError(f"{source}: no such file or folder. Check the path after --input.")


def _folder_jobs(source: Path, output: Path | None) -> tuple[list[Job], list[InputError]]:
    if output is None:
        raise InputError(f"{source} is a folder. Name a folder for the translations with --output.")
    jobs = []
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(source, onerror=errors.append):
        # The output may lie inside the input, and an earlier run's translations are not to be translated again.
        subfolders[:] = sorted(s for s in subfolders if s[0] != "." and Path(folder, s).resolve() != output.resolve())
        for link in filter(os.path.islink, (Path(folder, name) for name in subfolders)):
            log.warning(f"passed over {link}, which is a link to a folder. To translate that, give it as --input.")
        for path in (Path(folder, name) for name in sorted(names) if name[0] != "."):
            if path.suffix.lower() in DOCUMENT_FORMATS and (not os.access(path, os.F_OK) or path.is_file()):
                jobs.append(Job(path, output / path.relative_to(source)))
    unreadable = [_explained(error, source) for error in errors]
    if unreadable and not jobs:
        raise unreadable[0]
    if not jobs:
        raise InputError(f"{source}: holds no documents. Their names must end in {', '.join(DOCUMENT_FORMATS)}.")
    return jobs, unreadable


def translate_documents(
    outputs: Outputs,
    drafter: BatchDrafter,
    options: ReadOptions | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Finished | Failed]:
    """Reads every file first, so that bad ones are named at once and small ones share the model's batches.

    A file is written as soon as its texts are translated, so a stopped job keeps the files that it finished.
    """
    readable, options = [], options or ReadOptions(drafter.source_lang, drafter.target_lang)
    for job in outputs.remaining:
        try:
            document = Document.read(job.source, options)
            with drafter.collecting():
                document.edits(drafter)
            readable.append((job, document.encoding, drafter.waiting))
        except (InputError, *PATH_MISTAKES) as error:
            yield Failed(job, _explained(error, job.source))
    total = drafter.waiting
    for job, found, needed in readable:
        while total - drafter.waiting < needed:
            on_progress(total - drafter.waiting, total)
            drafter.translate_waiting(TEXTS_PER_CALL)
        on_progress(total - drafter.waiting, total)
        try:
            yield _finish(job, outputs, drafter, replace(options, encoding=found))
        except (InputError, *PATH_MISTAKES) as error:
            yield Failed(job, _explained(error, job.source))


def _finish(job: Job, outputs: Outputs, drafter: BatchDrafter, options: ReadOptions) -> Finished:
    document = Document.read(job.source, options)
    text, edits = document.text, document.edits(drafter)
    content = document.encode(apply_edits(text, edits))
    if job.output:
        outputs.write(job, content)
    return Finished(job, content, [(line, draft) for line, draft, _ in with_lines(text, edits)])


def _explained(error: Exception, source: Path) -> InputError:
    if isinstance(error, OSError):
        return InputError(f"{error.filename or source}: {error.strerror}. Check the path and its permissions.")
    assert isinstance(error, InputError)
    return error
