"""What an export says about itself, and whether it still matches its model. Imports no torch."""

import hashlib
import json
import zlib
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.models.locating import find_base, is_adapter, weights_fingerprint
from omgim.storage.files import write_json
from omgim.storage.ownership import Permit, plain_files
from omgim.storage.run_info import (
    ADAPTER_FILE,
    FORMAT_VERSION,
    TOKENIZER_FILES,
    RunInfo,
    read_json_object,
    read_versioned,
)

MANIFEST_FILE = "export.json"
SHORTLIST_FILE = "vmap.txt"  # CTranslate2's name for it
QUANTIZATIONS = ("int8", "float32")
_WEIGHTS_FILE = "model.bin"
_UNCHECKED_FILE = "tokenizer_config.json"  # a push takes the local paths out of it
_EXPORT_FILES = (
    *(_WEIGHTS_FILE, "config.json", "shared_vocabulary.json", "source_vocabulary.json", "target_vocabulary.json"),
    *(*TOKENIZER_FILES, _UNCHECKED_FILE, "special_tokens_map.json", "added_tokens.json", SHORTLIST_FILE, MANIFEST_FILE),
)


@dataclass(frozen=True)
class Manifest:
    made_from: dict[str, str]  # see `fingerprints`
    quantization: str
    pad_token: int
    positions: int
    languages: list[str] | None = None  # of a multilingual model, whose export serves one pair
    target_tag: int | None = None
    checksums: dict[str, int] = field(default_factory=dict)  # by file; the first exports have none
    format_version: int = FORMAT_VERSION

    def save(self, export: Path) -> None:
        """Writes the manifest, with checksums of the files now in the folder and of its own entries."""
        stored = asdict(self)
        stored["checksums"] = {path.name: _checksum(path) for path in export.iterdir() if path.name != _UNCHECKED_FILE}
        stored["checksums"][MANIFEST_FILE] = _own_checksum(stored)
        write_json(export / MANIFEST_FILE, stored)

    @classmethod
    def load(cls, export: Path) -> "Manifest | None":
        """None unless the folder holds a manifest that this version of omgim can read."""
        try:
            stored = read_versioned(export / MANIFEST_FILE)
            manifest = cls(**{item.name: stored[item.name] for item in fields(cls) if item.name in stored})
            is_whole = not manifest.checksums or manifest.checksums[MANIFEST_FILE] == _own_checksum(stored)
        except (InputError, OSError, TypeError, LookupError):
            return None
        return manifest if is_whole and isinstance(manifest.made_from, dict) else None

    def is_whole(self, path: Path) -> bool:
        """Whether the file matches its checksum. True if it has none, or is missing, which fails later on loading."""
        is_checked = path.name in (self.checksums or ()) and path.name != MANIFEST_FILE and path.is_file()
        return not is_checked or _checksum(path) == self.checksums[path.name]

    def damaged_file(self, export: Path) -> str | None:
        return next((name for name in _EXPORT_FILES if not self.is_whole(export / name)), None)


def export_files(export: Path) -> list[Path]:
    """The files in the folder that omgim wrote, whole or damaged. The manifest, which proves that, comes last."""
    manifest = Manifest.load(export)
    if manifest and manifest.checksums:
        names = [name for name in _EXPORT_FILES if name in manifest.checksums or name == _UNCHECKED_FILE]
        return plain_files(export, names)
    is_export = manifest or all((export / name).is_file() for name in (MANIFEST_FILE, _WEIGHTS_FILE))
    return plain_files(export, _EXPORT_FILES) if is_export else []


def export_permit(export: Path) -> Permit:
    return Permit("Move it away, and export again.", lambda path: path in export_files(export))


def _checksum(path: Path) -> int:
    """CRC-32, which is fast enough for every start. It only has to detect accidental damage."""
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _own_checksum(stored: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(stored | {"checksums": None}, sort_keys=True).encode())


def fingerprints(folder: Path) -> dict[str, str]:
    """A fingerprint of each part of the model that its export is made from."""
    parts = {"weights": weights_fingerprint(folder), "tokenizer": _files_fingerprint(folder, TOKENIZER_FILES)}
    if not is_adapter(folder):
        return parts | {"config": _files_fingerprint(folder, ("config.json",))}
    settings = read_json_object(folder / ADAPTER_FILE)
    for place in ("base_model_name_or_path", "revision"):  # these change when a model is moved or uploaded
        settings.pop(place, None)
    info = RunInfo.load(folder)
    # An adapter that omgim trained records its base's fingerprint, so the base need not be downloaded and read.
    base = info.base.fingerprint if info and info.base else weights_fingerprint(find_base(folder))
    return parts | {"config": _digest(json.dumps(settings, sort_keys=True).encode()), "base model": base}


def _files_fingerprint(folder: Path, names: tuple[str, ...]) -> str:
    return _digest(b"".join((folder / name).read_bytes() for name in names if (folder / name).is_file()))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
