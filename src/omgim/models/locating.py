"""Finding a model's folder, on disk or on the Hub, and an adapter's base. Imports no torch."""

import hashlib
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from omgim.errors import InputError, OmgimError, first_line
from omgim.models.families import BY_MODEL_TYPE, Family
from omgim.storage.run_info import (
    ADAPTER_FILE,
    EXPORT_FOLDER,
    MODEL_FILES,
    RunInfo,
    read_json_object,
    whole_checkpoints,
)

log = logging.getLogger(__name__)

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_SAFE_WEIGHTS = ("adapter_model.safetensors", "model.safetensors", "model-*.safetensors")
_OLD_WEIGHTS = ("adapter_model.bin", "pytorch_model*.bin")
MODEL_PATTERNS = (*MODEL_FILES, *_SAFE_WEIGHTS, "*model*.index.json")
BASE_FOLDER = "base"  # the folder in which a pushed adapter keeps a base that has no Hub id


def locate(model: str | Path, revision: str | None = None) -> Path:
    """The folder that holds `model`, which is downloaded first if it is a Hub id."""
    path = Path(model).expanduser()
    if path.exists():
        if revision is not None:
            raise InputError(f"{model} is on this disk, and only Hub models have revisions. Remove the revision.")
        return _model_in(path)
    if not is_hub_id(str(model)):
        raise InputError(f"{model}: no such model folder. Check the path, or train a model with `omgim train`.")
    folder = download(str(model), revision, [*MODEL_PATTERNS, f"{EXPORT_FOLDER}/*", f"{BASE_FOLDER}/*"])
    if not weight_files(folder):
        download(str(model), revision, list(_OLD_WEIGHTS))
    if not _holds_model(folder):
        raise InputError(f"{model}: this Hub repository lacks config.json or the weights. Check the name.")
    return folder


def is_hub_id(name: str) -> bool:
    """Whether a name that is not on disk looks like a Hub id rather than a mistyped path."""
    path = Path(name)
    return bool(_HUB_ID.fullmatch(name)) and path.parts[0] != "runs" and not (path.parts[1:] and path.parent.is_dir())


def hub_id(folder: Path) -> str | None:
    """The repository that a folder in the Hub's cache was downloaded from."""
    match = re.search(r"/models--([^/]+)/snapshots/[0-9a-f]{40}$", folder.as_posix())
    return match[1].replace("--", "/") if match else None


def _holds_model(folder: Path) -> bool:
    return ((folder / "config.json").is_file() or is_adapter(folder)) and bool(weight_files(folder))


def _model_in(folder: Path) -> Path:
    if _holds_model(folder):
        return folder
    if saved := whole_checkpoints(folder):
        log.warning(f"{folder} is an unfinished run; using its {saved[-1].name}.")
        return saved[-1]
    raise InputError(f"{folder}: no model here, as config.json or the weights are missing. Give a run's folder.")


def download(model_id: str, revision: str | None, patterns: list[str], token: str | None = None) -> Path:
    """Falls back to the cache if the Hub cannot be reached. The folder is named after the commit."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError, RevisionNotFoundError

    from omgim.models.download_progress import download_progress

    try:
        with download_progress(model_id) as bar:
            folder = snapshot_download(
                model_id, revision=revision, allow_patterns=patterns, token=token, tqdm_class=bar
            )
    except RevisionNotFoundError:
        raise InputError(f"{model_id} has no revision {revision}. Check the branch, tag or commit.") from None
    except GatedRepoError:
        raise InputError(f"{model_id} is gated. Ask for access on its Hub page, then run `hf auth login`.") from None
    except (RepositoryNotFoundError, HFValidationError):
        raise InputError(
            f"{model_id}: no such folder or Hub model. Check the name; for a private one, run `hf auth login`."
        ) from None
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise InputError(
            f"{model_id}: no such folder, and the Hub did not deliver it ({first_line(error)}). "
            "Check the name and the connection."
        ) from None
    return Path(folder)


def is_adapter(folder: Path) -> bool:
    return (folder / ADAPTER_FILE).is_file()


def weight_files(folder: Path) -> list[Path]:
    for patterns in (_SAFE_WEIGHTS, _OLD_WEIGHTS):
        if found := sorted(path for pattern in patterns for path in folder.glob(pattern)):
            return found
    return []


def weights_fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in weight_files(folder):
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:32]


def find_base(adapter: Path) -> Path:
    """The folder of the model that an adapter was trained on, wherever it is now."""
    config = read_json_object(adapter / ADAPTER_FILE)
    named = str(config.get("base_model_name_or_path") or "")
    info = RunInfo.load(adapter)
    base = info.base if info else None
    if base is None:
        if not named:
            raise InputError(f"{adapter / ADAPTER_FILE}: it names no base model. Set base_model_name_or_path.")
        if named == f"./{BASE_FOLDER}" and _holds_model(adapter / BASE_FOLDER):  # this is how `omgim push` stores it
            return adapter / BASE_FOLDER
        return locate(named, None if Path(named).expanduser().exists() else config.get("revision"))
    for folder in _places_to_look(adapter, named, base.relative_path, base.name):
        if weight_files(folder) and not is_adapter(folder) and weights_fingerprint(folder) == base.fingerprint:
            return folder
    if base.on_hub:
        try:
            folder = locate(base.name, base.revision)
        except OmgimError as error:
            raise InputError(f"{adapter}: its base model cannot be fetched. {error}") from None
        if weights_fingerprint(folder) == base.fingerprint:
            return folder
    raise InputError(
        f"{adapter}: its base model {base.name} is gone, or its weights have changed. Put the original beside "
        f"this folder, or write its path as base_model_name_or_path in {ADAPTER_FILE}."
    )


def _places_to_look(adapter: Path, named: str, relative_path: str | None, name: str) -> Iterator[Path]:
    if named and Path(named).is_dir():
        yield Path(named)
    if relative_path is None:
        return
    adapter = adapter.resolve()
    yield (adapter / relative_path).resolve()
    yield Path(name)
    yield from sorted(path.parent for path in adapter.parent.glob("*/config.json"))
    yield from sorted(adapter.parent.parent.glob(f"*/{name}"))


def model_config(folder: Path) -> dict:
    """The content of config.json; for an adapter, its base's."""
    return read_json_object((find_base(folder) if is_adapter(folder) else folder) / "config.json")


def family_in(folder: Path) -> Family:
    if (model_type := model_config(folder).get("model_type")) not in BY_MODEL_TYPE:
        raise InputError(f"{folder}: a {model_type} model is not supported. Use one of {', '.join(BY_MODEL_TYPE)}.")
    return BY_MODEL_TYPE[model_type]
