"""Publishing a model, on request or around a training run. Imports no torch."""

import logging
import os
import shlex
from pathlib import Path

from omgim.config import TrainConfig
from omgim.errors import OmgimError
from omgim.models.locating import locate
from omgim.publishing.hub import HubFailure, Repository
from omgim.publishing.push import check_adapter_base, push

log = logging.getLogger(__name__)


def push_model(model: str, revision: str | None, repository: Repository) -> None:
    try:
        push(locate(model, revision), repository)
    except HubFailure as error:
        raise OmgimError(f"{error} Check the connection and run the command again.") from None


def check_before_training(config: TrainConfig) -> None:
    """Refuse now what would be refused at the end. A Hub that is out of reach may be back by then."""
    if os.environ.get("RANK", "0") != "0":  # only the first process uploads, so only its machine needs a token
        return
    repository = _repository(config)
    try:
        repository.check()
        if config.use_peft and (base := config.model_name_or_path):
            locate(base, config.model_revision)  # a mistyped base is reported as such
            check_adapter_base(base, not Path(base).expanduser().exists(), repository)
    except HubFailure as error:
        log.warning(f"{error} Training goes ahead, and the upload is tried at the end.")


def push_after_training(config: TrainConfig, folder: Path) -> Repository:
    try:
        repository = _repository(config)
        push(folder, repository)
    except (OmgimError, KeyboardInterrupt) as error:
        model = str(folder.absolute() if str(folder).startswith("-") else folder)
        command = ["omgim", "push", "--model", model, "--hub_model_id", config.hub_model_id or ""]
        command += ["--hub_private_repo"] * bool(config.hub_private_repo)
        token = ", adding your --hub_token" if config.hub_token else ""  # a token is never printed
        raise OmgimError(
            f"{str(error) or 'the upload was interrupted.'} The run is saved. To upload it, run this{token}:\n"
            f"{shlex.join(command)}"
        ) from None
    return repository


def _repository(config: TrainConfig) -> Repository:
    return Repository(config.hub_model_id or "", config.hub_private_repo, config.hub_token)
