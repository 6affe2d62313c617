"""Opening the files of a job: a source and its translation, or a folder of each."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from omgim.corpus.counterparts import Counterparts
from omgim.corpus.projects import check_direction
from omgim.errors import InputError
from omgim.formats.document import document_format
from omgim.formats.options import ReadOptions
from omgim.formats.unit import NoMessagesError
from omgim.project.moved_keys import with_moved_keys
from omgim.project.naming import check_catalog_language, check_output_language
from omgim.project.planning import Job, plan_updates
from omgim.units.folders import named_for_target
from omgim.units.opening import Ignores, Opener, TranslatedFile
from omgim.units.pairs import Pair, approved_pairs, remembered_pairs, with_branches
from omgim.units.project_file import is_inside
from omgim.units.store import FOLDER, Stored, root_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Files:
    """What `--input` and `--output` name, in one language."""

    source: Path
    output: Path
    options: ReadOptions
    ignores: Ignores = lambda path, unit: False
    # Files for which this is true are not opened.
    skips: Callable[[Path, Path], bool] = lambda source, translation: False
    root: Path | None = None  # the folder of `omgim.yaml`; the job must not touch files outside it
    jobs: Sequence[Job] | None = None  # from `plan_updates`, if the caller has run that already

    def open(self) -> list[TranslatedFile]:
        """Every file is read before any is written, so bad input changes nothing."""
        jobs = self.jobs or plan_updates(self.source, self.output)
        opener, files, reasons = self._opener(), [], []
        if self.source.is_dir():
            check_output_language(self.source, self.output, self.options.languages)
        for job in (job for job in jobs if not self.skips(job.source, job.output or job.source)):
            try:
                files.append(self._open(job, opener))
            except NoMessagesError as error:
                reasons.append(error)
        if reasons and not files:
            raise reasons[0]
        for reason in reasons:
            log.info(f"skipped {reason}")
        return with_moved_keys(files, opener, self.options)

    def reopen(self, file: TranslatedFile) -> TranslatedFile:
        return self._opener().open(file.source_path, file.path)

    def _opener(self) -> Opener:
        return Opener(self.output, self.options, self.ignores)

    def _open(self, job: Job, opener: Opener) -> TranslatedFile:
        assert job.output
        format, languages = document_format(job.source), self.options.languages
        if job.source.resolve() == job.output.resolve():
            if format.is_catalog:
                check_catalog_language(job.source, languages[1])
        elif not self.source.is_dir():
            check_output_language(job.source, job.output, languages)
        else:
            job = Job(job.source, named_for_target(job.output, languages))
        assert job.output
        if document_format(job.output).module != format.module or job.output.exists() != job.output.is_file():
            raise InputError(f"{job.output}: not a {format.name} file, as {job.source} is. Check --output.")
        self._refuse_links_out(job.source, job.output)
        file = opener.open(job.source, job.output)
        check_messages(file)
        sample = [(*unit.sources[:1], *unit.targets[:1]) for unit in file.units[:200] if unit.sources and unit.targets]
        check_direction(
            [pair for pair in sample if pair[0] != pair[1]], Counterparts(job.source, job.output), languages
        )
        return file

    def _refuse_links_out(self, source: Path, output: Path) -> None:
        if not self.root:
            return
        links = [path for path in (source, output) if not is_inside(path, self.root)]
        if links := links or _links_in(root_of(output, self.output) / FOLDER):
            raise InputError(f"{links[0]}: a link leads out of the project's files. Replace it with the file itself.")

    def orphans(self, files: Sequence[TranslatedFile]) -> list[Stored]:
        """For a job on a folder, the records of the translations whose source is gone."""
        stores = {file.store for file in files} if self.source.is_dir() else ()
        found = (stored for store in stores for stored in store.orphans if not stored.source.exists())
        own = (stored for stored in found if stored.translation.is_relative_to(self.output.resolve()))
        return [stored for stored in own if not self.skips(stored.source, stored.translation)]


@cache
def _links_in(folder: Path) -> list[Path]:
    return [path for path in (folder, *folder.rglob("*")) if path.is_symlink()]


def check_messages(file: TranslatedFile) -> None:
    if file.source.format.is_keyed and not file.target and all(unit.syntax.kind == "code" for unit in file.units):
        raise NoMessagesError(f"{file.source.name}: holds no messages. Check the path after --input.")


def peoples_pairs(files: Sequence[TranslatedFile], orphans: Sequence[Stored] = ()) -> Iterator[Pair]:
    """People's translations for the memory: first those in the files, then those that only the records still have."""
    for file in files:
        yield from with_branches(pair[:2] for pair in approved_pairs(file.units, Counter()))
    for stored in orphans:
        yield from with_branches(pair[:2] for pair in approved_pairs(stored.record.current, Counter()))
    for file in files:
        yield from with_branches(remembered_pairs(file.record.after(file.units, file.bitext.source)))
