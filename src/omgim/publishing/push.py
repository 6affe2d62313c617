"""Uploading a run, with its card, as one commit."""

import logging
from pathlib import Path

from omgim.errors import InputError
from omgim.models.locating import BASE_FOLDER, is_adapter
from omgim.publishing.card import write_card
from omgim.publishing.contents import files_to_upload, is_pushed_name
from omgim.publishing.hub import CARD_FILE, Repository
from omgim.run import RUN_FILE, RunInfo

log = logging.getLogger(__name__)


def push(folder: Path, repository: Repository) -> None:
    info = RunInfo.load(folder)
    if info is None:
        raise InputError(
            f"{folder}: it has no {RUN_FILE}, so omgim knows nothing to put on its card. Upload it with `hf upload`."
        )
    files = files_to_upload(folder, info)
    repository.check()
    if is_adapter(folder) and info.base:
        check_adapter_base(info.base.name, info.base.on_hub, repository)
    licence = repository.licence()
    try:
        files[CARD_FILE] = write_card(folder, info, repository.id, files, licence).encode()
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(
            f"{folder / RUN_FILE}: entries are missing or damaged. Restore the file from a copy."
        ) from None
    size = sum(len(content) if isinstance(content, bytes) else content.stat().st_size for content in files.values())
    log.info(f"Uploading {len(files)} files ({size / 1e6:.1f} MB) to {repository.id}")
    repository.commit(files, is_pushed_name, "Upload with omgim")


def check_adapter_base(name: str, on_hub: bool, repository: Repository) -> None:
    """Say what an adapter's base means for its upload, and refuse an upload that would replace the base."""
    if not on_hub:
        log.warning(f"the adapter's base {name} is not on the Hub, so it is uploaded too, as {BASE_FOLDER}/.")
    elif name.lower() == repository.id.lower():
        raise InputError(
            f"{name} holds the adapter's base, which the upload would replace. Use another --hub_model_id."
        )
    else:
        repository.warn_if_hidden(name)
