"""What a push uploads: the allowed files of a run, and copies of others with their allowed fields alone."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from omgim.errors import InputError
from omgim.hub import allowed
from omgim.hub.quality import public_estimate
from omgim.models.locating import BASE_FOLDER, MODEL_PATTERNS, find_base, is_adapter, weight_files
from omgim.storage.files import link_or_copy
from omgim.storage.run_info import (
    ADAPTER_FILE,
    CURVE_FILE,
    EXPORT_FOLDER,
    QUALITY_FILE,
    RUN_FILE,
    RunInfo,
    read_json_object,
)
from omgim.translation.engines.manifest import MANIFEST_FILE, Manifest, fingerprints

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
    if estimate := public_estimate(folder):
        files[QUALITY_FILE] = as_json(allowed.only(estimate.model_dump(), allowed.ESTIMATE))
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
            files[RUN_FILE] = as_json(public_run(read_json_object(folder / RUN_FILE), way_to_base=BASE_FOLDER))
    files[ADAPTER_FILE] = as_json(_without_paths(read_json_object(folder / ADAPTER_FILE)) | where)
    return files


def is_pushed_name(name: str) -> bool:
    """Whether a file in a repository is one that a push replaces, as opposed to something its owner added."""
    if name == CURVE_FILE or name.startswith(f"{EXPORT_FOLDER}/"):
        return True
    name = name.removeprefix(f"{BASE_FOLDER}/")
    return "/" not in name and any(fnmatchcase(name, pattern) for pattern in MODEL_PATTERNS)


def model_files(folder: Path) -> Files:
    files: Files = {path.name: path for path in weight_files(folder)}
    if (folder / RUN_FILE).is_file():
        files[RUN_FILE] = as_json(public_run(read_json_object(folder / RUN_FILE)))
    return files | named_files(folder, allowed.MODEL)


def named_files(folder: Path, patterns: Iterable[str]) -> Files:
    return {path.name: _public_copy(path) for pattern in patterns for path in folder.glob(pattern) if path.is_file()}


def public_run(stored: dict[str, Any], way_to_base: str | None = None) -> dict[str, Any]:
    """The allowed fields of a run's file. A local model is not named, as its name is a part of a path."""
    public: dict[str, Any] = allowed.only(stored, allowed.RUN)
    if stored.get("background_job"):  # it marks a general model, but is a hash of settings that hold the patterns
        public["background_job"] = "withheld"
    for key, way in (("base", way_to_base), ("trimmed_from", None)):
        if (model := public.get(key)) and not model.get("on_hub"):
            model |= {"name": BASE_FOLDER, "relative_path": way}
    return public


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
    files = named_files(export, allowed.EXPORT)
    files[MANIFEST_FILE] = _public_manifest(manifest, [export / name for name in files])
    return {f"{EXPORT_FOLDER}/{name}": content for name, content in files.items()}


def _public_manifest(manifest: Manifest, uploaded: list[Path]) -> bytes:
    """Saved anew beside the uploaded files, so that it has their checksums and no others."""
    with TemporaryDirectory() as scratch:
        for path in uploaded:
            link_or_copy(path, Path(scratch, path.name))
        Manifest(**allowed.only(asdict(manifest), allowed.MANIFEST)).save(Path(scratch))
        return Path(scratch, MANIFEST_FILE).read_bytes()


def _public_copy(path: Path) -> Path | bytes:
    """The fields of these configs are the libraries' own, and a model needs them all."""
    if path.name in _CONFIGS:
        stored = read_json_object(path)
        if (public := _without_paths(stored)) != stored:
            return as_json(public)
    return path


def _without_paths(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if not (isinstance(value, str) and key.endswith(_PATH_KEYS))}


def as_json(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, ensure_ascii=False, indent=2) + "\n").encode()
