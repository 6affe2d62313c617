"""Merging an adapter into its base, to make a plain model."""

import shutil
from pathlib import Path

from omgim.errors import InputError
from omgim.models.locating import is_adapter, locate
from omgim.storage.files import whole_folder
from omgim.storage.ownership import Permit
from omgim.storage.run_info import RUN_FILE, SIDECAR_FILES, VALID_FILE


def merge(adapter: str, output_dir: Path, revision: str | None = None, trust_remote_code: bool = False) -> None:
    folder = locate(adapter, revision)
    if not is_adapter(folder):
        raise InputError(f"{adapter} is a whole model already, not an adapter. Use it as it is.")
    if output_dir.exists() and (output_dir.is_file() or any(output_dir.iterdir())):
        raise InputError(f"{output_dir} is not an empty folder. Use another --output_dir.")
    from omgim.models.loading import load_model, load_tokenizer
    from omgim.models.saving import save_model

    with whole_folder(output_dir.resolve(), Permit("Use another --output_dir.")) as merged:
        save_model(load_model(folder, trust_remote_code), load_tokenizer(folder), merged)
        for name in (RUN_FILE, VALID_FILE, *SIDECAR_FILES):
            if (folder / name).is_file():
                shutil.copyfile(folder / name, merged / name)
