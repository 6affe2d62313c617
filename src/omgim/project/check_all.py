"""Checking every language of a project."""

from collections.abc import Sequence
from functools import partial

from omgim.errors import InputError
from omgim.project.check import Checked, check
from omgim.project.each import for_each
from omgim.project.glossaries import glossaries_of
from omgim.project.languages import Language
from omgim.text.glossary import Glossary
from omgim.units.project_file import ProjectFile

_FEWEST_IN_PARALLEL = 16  # with fewer languages, starting processes costs as much time as it saves


def check_project(
    project: ProjectFile, languages: Sequence[Language], patterns: Sequence[str] = ()
) -> tuple[list[Checked], InputError | None]:
    """The results for the languages that could be read, and one error for those that could not."""
    glossaries = glossaries_of(project, languages)
    jobs = [(language, glossaries[language.tag]) for language in languages]
    return for_each(partial(_check_language, patterns), jobs, in_parallel=len(jobs) >= _FEWEST_IN_PARALLEL)


def _check_language(patterns: Sequence[str], job: tuple[Language, Glossary]) -> Checked:
    language, glossary = job
    parts = [check(files, patterns, glossary) for files in language.files]
    found = [finding for part in parts for finding in part]
    return Checked(language.tag, found, sum(part.texts for part in parts), sum(part.done for part in parts))
