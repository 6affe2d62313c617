"""What a project's `omgim.yaml` says about each of its languages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from omgim.errors import InputError, did_you_mean
from omgim.formats.options import ReadOptions
from omgim.models.locating import is_hub_id
from omgim.models.prompting import other_language, stated_languages
from omgim.project.files import Files
from omgim.storage.run_info import ADAPTER_FILE, RunInfo
from omgim.text.language_tags import closeness, serves
from omgim.units.lang_paths import LANG, LangPath
from omgim.units.project_file import ProjectFile, find_project_file
from omgim.units.project_reader import read_project_file
from omgim.units.store import PROJECT_FILE


@dataclass(frozen=True)
class Language:
    tag: str
    options: ReadOptions
    files: Sequence[Files]  # one for each item of `files`
    model_folder: Path  # where its model is, or will be trained
    model: str | None  # that folder or a Hub id, or None if this language has no model
    background: Sequence[str]
    glossary: Sequence[str]


def open_project() -> ProjectFile:
    if not (path := find_project_file()):
        remedy = "Rename omgim.yml" if Path("omgim.yml").is_file() else "Run `omgim init` in the project's folder"
        raise InputError(f"there is no {PROJECT_FILE} here. {remedy}.")
    return read_project_file(path)


def languages_of(project: ProjectFile, asked: Sequence[str] = (), may_be_new: bool = False) -> list[Language]:
    """The `asked` languages, or else all of them.

    With `may_be_new`, a language without files is accepted, unless `omgim.yaml` lists the languages.
    """
    found = {}
    for name in asked or project.target_langs:
        is_new = may_be_new and not project.lists_langs and name.replace("-", "").replace("_", "").isalnum()
        tag = project.closest_lang(name)
        if not tag and is_new and closeness(name, project.source_lang) < 2:
            tag = name
        if not tag:
            hint = did_you_mean(name, project.target_langs) or " To start it, list it under target_langs."
            raise InputError(f"{project.path}: {name} is not among the project's target languages.{hint}")
        found[tag] = _language(project, tag, name if closeness(name, tag) > 1 else tag)
    if not found:
        raise InputError(f"{project.path}: no language has files yet. Add a line such as `target_langs: [ko, ja]`.")
    return list(found.values())


def _language(project: ProjectFile, tag: str, spelling: str) -> Language:
    root, options = project.path.parent, ReadOptions(project.source_lang, tag)
    files = [
        Files(*paths, options, project.ignore.has_key, partial(project.skips, entry), root)
        for entry in project.entries
        if (paths := entry.paths(tag))
    ]
    folder = _path(root, project.model, spelling)
    background, glossary = (
        [str(path) for one in patterns if (path := _path(root, one, tag)).exists() or LANG not in one]
        for patterns in (project.background, project.glossary)
    )
    return Language(tag, options, files, folder, _model(project, folder, tag), background, glossary)


def _path(root: Path, pattern: str, lang: str) -> Path:
    return LangPath.anywhere(root, pattern, [lang]).of(lang)


def _model(project: ProjectFile, folder: Path, tag: str) -> str | None:
    if not any((folder / name).is_file() for name in ("config.json", ADAPTER_FILE)):
        is_on_hub = LANG not in project.model and "/" in project.model and not folder.parent.exists()
        return project.model if is_on_hub and is_hub_id(project.model) else None
    if LANG in project.model:
        return str(folder)
    # A model that is shared by all languages is used only for those that it can translate.
    if RunInfo.load(folder):
        return str(folder) if serves(stated_languages(folder)[1] or "", tag) else None
    return None if other_language(folder, project.source_lang, tag) else str(folder)
