"""Which of a run's files are uploaded, and the copies of them that say nothing about this machine."""

import json
import logging
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.models.locating import BASE_FOLDER, MODEL_PATTERNS, find_base, is_adapter, weight_files
from omgim.storage.run_info import ADAPTER_FILE, CURVE_FILE, EXPORT_FOLDER, RUN_FILE, RunInfo, read_json_object
from omgim.translation.engines.manifest import Manifest, fingerprints

log = logging.getLogger(__name__)

_CONFIGS = ("config.json", "generation_config.json", "tokenizer_config.json", ADAPTER_FILE)
# How transformers and PEFT name the entries in which they note where a file was loaded from.
_PATH_KEYS = ("_path", "_file", "_dir", "_spm", "vocab")

Files = dict[str, Path | bytes]  # by name in the repository


def files_to_upload(folder: Path, info: RunInfo) -> Files:
    if not (folder / "tokenizer_config.json").is_file():
        raise InputError(f"{folder}: the tokenizer's files are missing. Copy the whole model folder.")
    files, is_ours = model_files(folder), (folder / RUN_FILE).is_file()
    files |= _export_files(folder, config_is_rewritten=isinstance(files.get("config.json"), bytes))
    if is_ours and (folder / CURVE_FILE).is_file():
        files[CURVE_FILE] = folder / CURVE_FILE
    if not is_adapter(folder):
        return files
    if info.base is None:
        raise InputError(f"{folder / RUN_FILE}: it names no base for the adapter. Restore the file from a copy.")
    if info.base.on_hub:
        where = {"base_model_name_or_path": info.base.name, "revision": info.base.revision}
    else:
        # Without its base an adapter is of no use to anyone. With the dot, no tool takes this for a Hub id.
        where = {"base_model_name_or_path": f"./{BASE_FOLDER}"}
        files |= {f"{BASE_FOLDER}/{name}": content for name, content in model_files(find_base(folder)).items()}
        if is_ours:
            files[RUN_FILE] = _run_file(folder / RUN_FILE, way_to_base=BASE_FOLDER)
    files[ADAPTER_FILE] = as_json(_without_paths(read_json_object(folder / ADAPTER_FILE)) | where)
    return files


def is_pushed_name(name: str) -> bool:
    """Whether a file in a repository is one that a push replaces, as opposed to something its owner added."""
    if name == CURVE_FILE or name.startswith(f"{EXPORT_FOLDER}/"):
        return True
    name = name.removeprefix(f"{BASE_FOLDER}/")
    return "/" not in name and any(fnmatchcase(name, pattern) for pattern in MODEL_PATTERNS)


def model_files(folder: Path) -> Files:
    found = [path for pattern in MODEL_PATTERNS for path in folder.glob(pattern)] + weight_files(folder)
    return {path.name: _public_copy(path) for path in sorted(found) if path.is_file()}


def _export_files(folder: Path, config_is_rewritten: bool) -> Files:
    """Nothing unless the export will match the uploaded model: a stale one holds other weights, and is never used."""
    export = folder / EXPORT_FOLDER
    if not export.is_dir():
        return {}
    manifest = Manifest.load(export)
    if manifest is None or manifest.made_from != fingerprints(folder) or manifest.damaged_file(export):
        log.warning(f"{export} is stale or damaged, so it is left out. To add it, run `omgim export` and push again.")
        return {}
    if config_is_rewritten:
        log.warning(f"{export} is left out. To add it, remove the path from config.json, export and push again.")
        return {}
    return {f"{EXPORT_FOLDER}/{path.name}": _public_copy(path) for path in export.glob("[!.]*") if path.is_file()}


def _public_copy(path: Path) -> Path | bytes:
    if path.name == RUN_FILE:
        return _run_file(path, way_to_base=None)
    if path.name in _CONFIGS:
        stored = read_json_object(path)
        if (public := _without_paths(stored)) != stored:
            return as_json(public)
    return path


def _run_file(path: Path, way_to_base: str | None) -> bytes:
    stored = read_json_object(path)
    if stored.get("base"):
        stored["base"]["relative_path"] = way_to_base
    return as_json(stored)


def _without_paths(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not (isinstance(value, str) and key.endswith(_PATH_KEYS))}


def as_json(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, ensure_ascii=False, indent=2) + "\n").encode()
