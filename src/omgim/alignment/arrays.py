"""Named arrays in a file beside a model's weights."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from omgim.errors import InputError
from omgim.storage.files import whole_file
from omgim.storage.run_info import FORMAT_VERSION

_Record = TypeVar("_Record")


def save_arrays(record: Any, path: Path) -> None:
    with whole_file(path) as stream:
        stream.write(save(vars(record), {"format_version": str(FORMAT_VERSION)}))


def load_arrays(kind: Callable[..., _Record], path: Path) -> _Record | None:
    """Reads the file into `kind`, which is a dataclass of arrays. None if there is no such file."""
    if not path.is_file():
        return None
    try:
        with safe_open(path, "numpy") as stored:
            if int(stored.metadata()["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path}: its format is newer than this omgim reads. Upgrade omgim.")
            return kind(*(stored.get_tensor(item.name) for item in fields(kind)))  # type: ignore[arg-type]
    except InputError:  # it is a ValueError too, and has its own message
        raise
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} is damaged. Restore it from a copy, or delete it to translate without it.") from None
