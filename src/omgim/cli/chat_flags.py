"""The flags for using a chat model instead of a local one. Its address never comes from a file."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from omgim.cli.model_flags import DEFAULT_MODEL
from omgim.cli.parsing import positive_int
from omgim.errors import InputError
from omgim.text.locale_names import languages_of_paths

if TYPE_CHECKING:
    from omgim.units.project_file import ProjectFile

ADDRESS_VARIABLE = "OMGIM_BASE_URL"


def add_chat_flags(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group("using a chat model, named by --model")
    flags.add_argument("--base_url", metavar="URL", help=f"an OpenAI-compatible API (default: ${ADDRESS_VARIABLE})")
    flags.add_argument(
        "--timeout", type=positive_int, metavar="SECONDS", help="how long to wait for one answer (default: 120)"
    )


def address_for(arguments: argparse.Namespace, model: str | None) -> str | None:
    """The address at which to ask this model. None for a local translation model, or if no address is given."""
    address = (os.environ.get(ADDRESS_VARIABLE) or None) if arguments.base_url is None else arguments.base_url
    return None if address is None or not model or model == DEFAULT_MODEL or _is_local(model) else address


def _is_local(model: str) -> bool:
    """Whether it is a local translation model. A chat server may also name a language model by its folder's path."""
    from omgim.storage.run_info import ADAPTER_FILE, RunInfo, read_json_object

    if not (folder := Path(model).expanduser()).is_dir():
        return False
    if RunInfo.load(folder) or (folder / ADAPTER_FILE).is_file() or not (folder / "config.json").is_file():
        return True
    return bool(read_json_object(folder / "config.json").get("is_encoder_decoder"))


def refuse_idle_address(arguments: argparse.Namespace, models: list[str | None]) -> None:
    if arguments.base_url is not None and all(address_for(arguments, model) is None for model in models):
        raise InputError("--base_url needs the name of a model on that server, not a local one. Give it as --model.")


def with_model(arguments: argparse.Namespace, model: str | None, **changes: object) -> argparse.Namespace:
    """The flags for one model. Only a chat model keeps `base_url`, and its languages are always filled in."""
    own = argparse.Namespace(**vars(arguments) | changes | {"model": model, "base_url": address_for(arguments, model)})
    if own.base_url is not None:
        source, target = getattr(own, "input", None), getattr(own, "output", None)
        own.source_lang, own.target_lang = languages_of_paths(source, target, own.source_lang, own.target_lang)
    return own


def with_only_model(arguments: argparse.Namespace) -> argparse.Namespace:
    refuse_idle_address(arguments, [arguments.model])
    return with_model(arguments, arguments.model)


def chat_model_of(arguments: argparse.Namespace, given: str | None, project: "ProjectFile") -> str | None:
    """The chat model for all of a project's languages: the one that is `given`, or else that of omgim.yaml."""
    is_folder = "{lang}" in project.model or (project.path.parent / project.model).exists()
    model = given or (None if is_folder else project.model)
    return model if address_for(arguments, model) is not None else None
