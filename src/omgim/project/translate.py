"""Translating a file or a folder afresh. Each file comes back whole, and a bad one does not stop the rest."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from omgim.drafting.drafter import TEXTS_PER_CALL, Drafter
from omgim.drafting.drafts import Draft
from omgim.errors import PATH_MISTAKES, InputError
from omgim.formats.document import document_format
from omgim.formats.options import ReadOptions
from omgim.project.files import check_messages
from omgim.project.filling import Filled, fill
from omgim.project.naming import check_output_language
from omgim.project.outputs import Outputs
from omgim.project.planning import Job, explained
from omgim.project.saving import check_writable, revised, save
from omgim.units.opening import Opener, TranslatedFile
from omgim.units.pairs import approved_pairs, with_branches
from omgim.units.store import locked


@dataclass(frozen=True)
class Finished:
    job: Job
    content: bytes
    drafts: list[tuple[int, Draft]]  # each with its line in the source


@dataclass(frozen=True)
class Failed:
    job: Job
    error: InputError


def translate_files(
    outputs: Outputs,
    output: Path | None,
    drafter: Drafter,
    options: ReadOptions,
    on_progress: Callable[[int], object] = bool,
) -> Iterator[Finished | Failed]:
    """Reads every file first, so that bad ones are reported at once and small ones share the model's batches.

    Each file is written once its texts are translated, so a stopped job keeps the files that it finished.
    """
    opener, opened = Opener(output or Path(), options), []
    for job in outputs.remaining:
        try:
            file = _open(job, opener, options)
            if outputs.is_folder:
                check_messages(file)
            opened.append((job, file))
        except (InputError, *PATH_MISTAKES) as error:
            yield Failed(job, explained(error, job.source))
    drafter = drafter.knowing(with_branches(p[:2] for _, file in opened for p in approved_pairs(file.units, Counter())))
    while opened:
        batch, size = [], 0
        while opened and size < TEXTS_PER_CALL:
            batch.append(opened.pop(0))
            size += sum(unit.state == "missing" for unit in batch[-1][1].units)
        jobs = (fill(file, drafter, lambda unit: unit.state == "missing", keeps_source=True) for _, file in batch)
        for (job, _), filled in zip(batch, drafter.run(jobs, on_progress), strict=True):
            try:
                yield Finished(job, _finish(job, filled, outputs), filled.drafts)
            except (InputError, *PATH_MISTAKES) as error:
                yield Failed(job, explained(error, job.source))


def _is_a_file(output: Path | None) -> bool:
    """Standard output and devices are not files, and have no record."""
    return output is not None and (output.is_file() or not output.exists())


def _open(job: Job, opener: Opener, options: ReadOptions) -> TranslatedFile:
    if not job.output or not _is_a_file(job.output):
        return opener.open(job.source, job.source, afresh=True)
    check_output_language(job.source, job.output, options.languages, is_strict=document_format(job.source).is_keyed)
    check_writable(job.output)
    return opener.open(job.source, job.output, afresh=True)


def _finish(job: Job, filled: Filled, outputs: Outputs) -> bytes:
    file = filled.file
    text = file.bitext.splice(filled.units, filled.changed)
    if not _is_a_file(job.output):
        content = file.source.encode(text)
        if job.output:
            outputs.write(job, content)
        return content
    revision = revised(file, filled.units, filled.changed, text)
    with locked(file.store.root):
        return save(revision, partial(outputs.write, job)).on_disk[file.path] or b""
