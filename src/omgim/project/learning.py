"""The settings of `omgim train` beside an `omgim.yaml`."""

import logging
import os
from collections.abc import Mapping
from typing import Any

from omgim.corpus.report import some_of
from omgim.errors import InputError
from omgim.project.languages import languages_of
from omgim.units.nearest import did_you_mean_path
from omgim.units.project_file import find_project_file, is_inside
from omgim.units.project_reader import read_project_file

log = logging.getLogger(__name__)


def project_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Defaults for what the flags and the recipe leave open. There are none if `--train` names only other corpora."""
    corpora = given.get("train") or []
    corpora = [corpora] if isinstance(corpora, str) else corpora
    path = find_project_file()
    if not path or (corpora and not any(os.path.realpath(str(one)) == os.path.realpath(path) for one in corpora)):
        return {}
    project, asked = read_project_file(path), given.get("target_lang")
    language, *others = languages_of(project, [str(asked)] if asked else [], may_be_new=True)
    if others:
        raise InputError(f"a model is for one language. Give --target_lang one of {some_of(project.target_langs, 12)}.")
    folder = language.model_folder
    if "output_dir" not in given and (not is_inside(folder, path.parent) or folder.resolve() == path.parent.resolve()):
        raise InputError(
            f"{path}: its model, {folder}, is not a folder inside the project. To write there, give --output_dir."
        )
    if len(language.background) < len(project.background) and "background" not in given:
        hint = did_you_mean_path(path.parent, project.background[0])
        log.warning(f"{path}: a background is missing for {language.tag}.{hint} `omgim gather` makes one.")
    settings = {"train": [str(path)], "source_lang": project.source_lang, "target_lang": language.tag}
    return settings | {"output_dir": str(folder), "background": list(language.background)}
