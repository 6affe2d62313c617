"""Uploading a run, with its card, as one commit: on request, or around a training run. Imports no torch."""

import logging
import os
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import TemplateError

from omgim.errors import InputError, OmgimError
from omgim.hub.card import write_card
from omgim.hub.contents import Files, files_to_upload, is_pushed_name
from omgim.hub.repository import CARD_FILE, HubFailure, Repository, check_name
from omgim.models.locating import BASE_FOLDER, find_base, hub_id, is_adapter, locate
from omgim.models.prompting import describe_model, stated_languages
from omgim.settings.config import TrainConfig
from omgim.storage.run_info import ADAPTER_FILE, RUN_FILE, WORDS_FILE, BaseReference, RunInfo, read_json_object

log = logging.getLogger(__name__)

Languages = tuple[str | None, str | None]


def push(folder: Path, repository: Repository, languages: Languages = (None, None)) -> None:
    info = _describe(folder, languages)
    files = model_and_card(folder, repository, info)
    if is_adapter(folder) and info.base:
        check_adapter_base(info.base.name, info.base.on_hub, repository)
    log.info(f"Uploading {_amount(files)} to {repository.id}")
    repository.commit(files, is_pushed_name, "Upload with omgim")


def dry_run(model: str, revision: str | None, repo_id: str, languages: Languages = (None, None)) -> list[str]:
    """The names of the files that a push would upload. It needs no token, and asks the repository nothing."""
    check_name(repo_id)
    folder = locate(model, revision)
    info = _describe(folder, languages)
    files = files_to_upload(folder, info)
    files[CARD_FILE] = _card(folder, info, repo_id, files, {})
    if is_adapter(folder) and info.base and info.base.on_hub:
        _spare_base(info.base.name, repo_id)
    elif is_adapter(folder) and info.base:
        _warn_of_local_base(info.base.name)
    log.info(f"A push would upload {_amount(files)} to {repo_id}. Nothing was uploaded.")
    return sorted(files)


def _amount(files: Files) -> str:
    size = sum(len(content) if isinstance(content, bytes) else content.stat().st_size for content in files.values())
    return f"{len(files)} files ({size / 1e6:.1f} MB)"


def _describe(folder: Path, languages: Languages) -> RunInfo:
    """For a model that other tools trained, what its files say. Languages that nobody states are empty."""
    if info := RunInfo.load(folder):
        return info
    known = any(languages) or all(stated_languages(folder))
    info = describe_model(folder, *languages) if known else RunInfo("", "")
    if not is_adapter(folder):
        return info
    base, revision = find_base(folder), read_json_object(folder / ADAPTER_FILE).get("revision")
    return replace(info, base=BaseReference(hub_id(base) or base.resolve().name, "", bool(hub_id(base)), revision))


def model_and_card(folder: Path, repository: Repository, info: RunInfo | None = None) -> Files:
    """What a push adds to the repository, which this checks."""
    info = info or _describe(folder, (None, None))
    files = files_to_upload(folder, info)
    repository.check()
    if is_adapter(folder) and info.base and info.base.on_hub:
        _spare_base(info.base.name, repository.id)
    if any(Path(name).name == WORDS_FILE for name in repository.files()):
        log.warning(
            f"{repository.id} holds {WORDS_FILE}, from which sentences of the corpus can be read. This push removes "
            "it, but the repository's history keeps it. To be rid of it, delete the repository and push again."
        )
    return files | {CARD_FILE: _card(folder, info, repository.id, files, repository.licence())}


def _card(folder: Path, info: RunInfo, repo_id: str, files: Files, licence: dict[str, Any]) -> bytes:
    try:
        return write_card(folder, info, repo_id, files, licence).encode()
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, TemplateError):
        raise InputError(
            f"{folder / RUN_FILE}: entries are missing or damaged. Restore the file from a copy."
        ) from None


def check_adapter_base(name: str, on_hub: bool, repository: Repository) -> None:
    """Say what an adapter's base means for its upload, and refuse an upload that would replace the base."""
    if not on_hub:
        _warn_of_local_base(name)
    else:
        _spare_base(name, repository.id)
        repository.warn_if_hidden(name)


def _warn_of_local_base(name: str) -> None:
    log.warning(f"the adapter's base {name} is not on the Hub, so it is uploaded too, as {BASE_FOLDER}/.")


def _spare_base(name: str, repo_id: str) -> None:
    if name.lower() == repo_id.lower():
        raise InputError(
            f"{name} holds the adapter's base, which the upload would replace. Use another --hub_model_id."
        )


def push_model(model: str, revision: str | None, repository: Repository, languages: Languages = (None, None)) -> None:
    try:
        push(locate(model, revision), repository, languages)
    except HubFailure as error:
        raise OmgimError(f"{error} Check the connection and run the command again.") from None


def check_before_training(config: TrainConfig) -> None:
    """Refuse now what would be refused at the end. A Hub that is out of reach may be back by then."""
    if os.environ.get("RANK", "0") != "0":  # only the first process uploads, so only its machine needs a token
        return
    repository = repository_for(config)
    makes_its_base = bool(config.background or config.trim_vocabulary)
    if config.use_peft and makes_its_base:
        _warn_of_local_base("that this run makes")
    try:
        repository.check()
        if config.use_peft and not makes_its_base and (base := config.model_name_or_path):
            locate(base, config.model_revision)  # a mistyped base is reported as such
            check_adapter_base(base, not Path(base).expanduser().exists(), repository)
    except HubFailure as error:
        log.warning(f"{error} Training goes ahead, and the upload is tried at the end.")


def push_after_training(config: TrainConfig, folder: Path) -> Repository:
    try:
        repository = repository_for(config)
        push(folder, repository)
    except (OmgimError, KeyboardInterrupt) as error:
        model = str(folder.absolute() if str(folder).startswith("-") else folder)
        command = ["omgim", "push", "--model", model, "--hub_model_id", config.hub_model_id or ""]
        if config.hub_private_repo:
            command.append("--hub_private_repo")
        token = ", adding your --hub_token" if config.hub_token else ""  # a token is never printed
        raise OmgimError(
            f"{str(error) or 'the upload was interrupted.'} The run is saved. To upload it, run this{token}:\n"
            f"{shlex.join(command)}"
        ) from None
    return repository


def repository_for(config: TrainConfig) -> Repository:
    return Repository(config.hub_model_id or "", config.hub_private_repo, config.hub_token)
