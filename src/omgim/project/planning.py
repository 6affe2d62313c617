"""Pairing each source file with the path of its translation."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.document import document_format
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.storage.files import check_output
from omgim.storage.ownership import Permit
from omgim.units.folders import documents_in


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path | None  # if None, the translation is returned but not written

    @property
    def is_in_place(self) -> bool:
        """Whether the user named the source itself as the output. Naming a link to it does not count."""
        names = {(os.path.abspath(path), os.path.realpath(path)) for path in (self.source, self.output) if path}  # noqa: PTH100
        return self.output is not None and len(names) == 1


def plan_jobs(source: Path, output: Path | None) -> tuple[list[Job], list[InputError]]:
    """The files to translate, and an error for each folder that could not be read."""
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
    errors: list[OSError] = []
    jobs = [Job(path, output / path.relative_to(source)) for path in documents_in(source, output, errors.append)]
    unreadable = [explained(error, source) for error in errors]
    if unreadable and not jobs:
        raise unreadable[0]
    if not jobs:
        raise InputError(f"{source}: holds no documents. Their names must end in {', '.join(DOCUMENT_FORMATS)}.")
    return jobs, unreadable


def plan_updates(source: Path, output: Path | None) -> list[Job]:
    """Checks the paths, so that mistakes are reported before a model is loaded."""
    if output is None:
        raise InputError("--update and --check need the translation's file or folder. Name it with --output.")
    jobs, (found, unreadable) = [], plan_jobs(source, output)
    if unreadable:
        raise unreadable[0]
    for job in found:
        assert job.output
        if job.source.resolve() == job.output.resolve() and not document_format(job.source).is_bilingual:
            continue
        is_template = job.output.suffix == ".pot" and output != job.output
        jobs.append(replace(job, output=job.output.with_suffix(".po")) if is_template else job)
    if not jobs:
        raise InputError(
            f"{source}: --input and --output are the same, which suits only gettext, XLIFF and .xcstrings files. "
            "Give --input the source and --output its translation, as in en.json and ko.json."
        )
    # --update may overwrite translations, but not one that is also the source of another.
    permit = Permit("", inputs=[job.source for job in jobs], overwrite=True)
    for job in jobs:
        if job.output and job.source.resolve() != job.output.resolve():
            check_output(job.output, permit)
    return jobs


def explained(error: Exception, source: Path) -> InputError:
    if isinstance(error, OSError):
        return InputError(f"{error.filename or source}: {error.strerror}. Check the path and its permissions.")
    assert isinstance(error, InputError)
    return error
