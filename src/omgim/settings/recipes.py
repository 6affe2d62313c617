"""From a YAML recipe, and the flags that override it, to settings. All mistakes are named in one message."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from omgim.errors import InputError, did_you_mean
from omgim.settings.config import LENGTH_KEYS, SETTINGS, TrainConfig
from omgim.settings.script_flags import SCRIPT_FLAGS, as_settings
from omgim.settings.trainer_fields import TRAINER_FIELDS, check_trainer_field
from omgim.storage.files import shipped

KEYS = (*SETTINGS, *TRAINER_FIELDS, *SCRIPT_FLAGS)


def load_config(
    recipe: str | None = None, fill: Callable[[dict[str, Any]], dict[str, Any]] = dict, /, **flags: Any
) -> TrainConfig:
    """The defaults, overridden by the recipe, overridden by the flags. `fill` may supply what those leave open."""
    from_file = _read_recipe(recipe) if recipe else {}
    if "teacher_base_url" in from_file:  # a recipe may come with a cloned repository
        raise InputError(f"{recipe}: a file may not say where your text is sent. Give --teacher_base_url as a flag.")
    if flags.keys() & LENGTH_KEYS:  # a flag replaces the recipe's length
        from_file = {key: value for key, value in from_file.items() if key not in LENGTH_KEYS}

    given = from_file | flags

    def place(key: str) -> str:
        return f"{recipe}: {key}" if key in from_file and key not in flags else f"--{key}"

    renamed, problems = as_settings(given, place)
    settings: dict[str, Any] = {"trainer_fields": {}}
    for key, value in (fill(renamed) | renamed).items():
        if key in SETTINGS:
            settings[key] = value
        elif key in TRAINER_FIELDS:
            try:
                settings["trainer_fields"] |= check_trainer_field(key, value, place(key))
            except InputError as error:
                problems.append(str(error))
        else:
            hint = did_you_mean(key, KEYS).replace("mean ", "mean --" if key in flags else "mean ")
            problems.append(f"{place(key)} is not a setting.{hint or ' `omgim train --help` lists them.'}")
    try:
        config = TrainConfig(**settings)
    except ValidationError as error:
        for found in error.errors():
            if found["loc"]:
                reason = found["msg"].removeprefix("Value error, ")
                problems.append(f"{place(str(found['loc'][0]))} cannot be {found['input']!r}. {reason}.")
            else:
                problems += found["msg"].removeprefix("Value error, ").splitlines()
    if len(problems) > 1:
        raise InputError(f"{len(problems)} settings need a change:" + "".join(f"\n  {line}" for line in problems))
    if problems:
        raise InputError(problems[0])
    return config


def _read_recipe(recipe: str) -> dict[str, Any]:
    """A YAML file, or the name of one that ships with omgim."""
    recipes = {path.stem: path for path in sorted(shipped("configs").glob("*.yaml"))}
    path = Path(recipe)
    if not path.is_file() and path.parent in (Path(), Path("configs")):
        path = recipes.get(path.stem, path)
    if not path.is_file():
        raise InputError(f"{recipe}: no such recipe. Give a YAML file or one of: {', '.join(recipes)}.")
    try:
        content = yaml.load(path.read_bytes(), Loader=_TextLoader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "not UTF-8 text"
        raise InputError(f"{recipe}{line}: {problem}. Write one `key: value` a line.") from None
    if not isinstance(content, dict):
        raise InputError(f"{recipe}: not a list of settings. Write one `key: value` a line.")
    return {
        str(key).replace("-", "_"): value
        for key, value in content.items()
        if value not in ("null", "~") and (value != "" or key == "source_prefix")
    }


class _TextLoader(yaml.BaseLoader):
    """Leaves values as text for the settings to type: YAML itself would read Norwegian's `no` as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is set twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)
