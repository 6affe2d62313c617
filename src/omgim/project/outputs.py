"""Where a job's translations go: what they may replace, and which of them a stopped job has made already."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from omgim.project.planning import Job
from omgim.storage.files import check_output, whole_file
from omgim.storage.ownership import OVERWRITE_REMEDY, Permit
from omgim.storage.receipts import RECEIPT_FILE, Receipt, digest


class Outputs:
    """A job on a `folder` keeps a receipt until all its files are done, so that the same command can resume it.

    `inputs` are the files read besides the sources. `settings` returns all else that the translations depend on.
    """

    def __init__(
        self,
        jobs: Sequence[Job],
        overwrite: bool,
        inputs: Collection[str | Path | None] = (),
        folder: Path | None = None,
        settings: Callable[[], str] = str,
    ) -> None:
        self._folder, self._settings, self._overwrite = folder, cache(settings), overwrite
        self._receipt = Receipt(_receipt_path(folder.resolve())) if folder else None
        self._in_place = Permit(OVERWRITE_REMEDY, overwrite=overwrite)
        self._permit = Permit(OVERWRITE_REMEDY, self._is_ours, [*inputs, *(job.source for job in jobs)], overwrite)
        self.remaining = [job for job in jobs if not self._is_done(job)]
        for job in self.remaining:
            self._check(job)

    @property
    def is_folder(self) -> bool:
        return self._folder is not None

    def write(self, job: Job, content: bytes) -> None:
        output = job.output
        assert output

        def sign(new: Path) -> None:
            self._check(job)
            if self._receipt:
                self._receipt.add(self._name(output), new, self._made_from(job))

        with whole_file(output, sign) as stream:
            stream.write(content)

    def all_done(self) -> None:
        if self._receipt:
            self._receipt.path.unlink(missing_ok=True)

    def _check(self, job: Job) -> None:
        if job.output:
            check_output(job.output, self._in_place if job.is_in_place else self._permit)

    def _is_ours(self, output: Path) -> bool:
        return self._receipt is not None and self._receipt.made_from(self._name(output), output) is not None

    def _is_done(self, job: Job) -> bool:
        """A translation that a person has edited since also counts as done."""
        if not (self._receipt and job.output and self._name(job.output) in self._receipt and job.output.is_file()):
            return False
        made_from = self._receipt.made_from(self._name(job.output), job.output)
        if job.is_in_place:  # doing it again would translate the translation
            return made_from is not None
        return not self._overwrite and (made_from is None or made_from == self._made_from(job))

    def _name(self, output: Path) -> str:
        return output.relative_to(self._folder or "").as_posix()

    def _made_from(self, job: Job) -> str:
        return f"{digest(job.source) if os.access(job.source, os.R_OK) else ''} {self._settings()}"


def _receipt_path(folder: Path) -> Path:
    """The receipt goes beside the folder if it can, because the folder may be published as it is."""
    is_shut_out = folder.is_dir() and not os.access(folder.parent, os.W_OK)
    name = f".{folder.name}{RECEIPT_FILE}"
    return folder / name if is_shut_out else folder.parent / name
