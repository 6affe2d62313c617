"""Which file is the translation of which."""

from dataclasses import replace
from pathlib import Path

from omgim.documents.document import document_format
from omgim.documents.jobs import plan_jobs
from omgim.documents.outputs import Job
from omgim.errors import InputError
from omgim.storage.files import check_output
from omgim.storage.ownership import Permit
from omgim.text.language_tags import closeness
from omgim.text.languages import english_name
from omgim.text.locale_names import locale_in_name, locale_in_path


def plan_updates(source: Path, output: Path | None) -> list[Job]:
    """Refuses what can be refused before a model is loaded."""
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
    # --update names the translations, but one of them may be another one's source.
    permit = Permit("", inputs=[job.source for job in jobs], overwrite=True)
    for job in jobs:
        if job.output and job.source.resolve() != job.output.resolve():
            check_output(job.output, permit)
    return jobs


def with_target_name(job: Job, languages: tuple[str, str], is_folder: bool) -> Job:
    """In a folder, the translation of `en/devise.en.yml` is `ko/devise.ko.yml`."""
    assert job.output
    named = locale_in_name(job.output.stem)
    if is_folder and named and closeness(named.locale, languages[0]) and job.output.resolve() != job.source.resolve():
        head, suffix = job.output.stem.removesuffix(named.locale), job.output.suffix
        beside = sorted(path for path in job.output.parent.glob(f"*{suffix}") if path.name.startswith(head))
        own = (path for path in beside if closeness(path.stem.removeprefix(head), languages[1]))
        is_kept = job.output.exists()  # as a plain translation of the folder names it
        return job if is_kept else replace(job, output=next(own, job.output.with_stem(head + languages[1])))
    _check_language(job.source, job.output, languages)
    return job


def _check_language(source: Path, output: Path, languages: tuple[str, str]) -> None:
    """A German file must not get Korean drafts, and an empty one shows its language only by its name."""
    own, named = locale_in_path(source), locale_in_path(output)
    if named and named != own and not any(closeness(named, language) for language in languages):
        raise InputError(
            f"{output}: by its name it holds {english_name(named)}, but the translation is into "
            f"{english_name(languages[1])}. Check --output, --model and --target_lang."
        )
