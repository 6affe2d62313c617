"""The exports of Hub models, which are made on first use and kept beside the Hub's own cache. Imports no torch."""

import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path

from omgim import __version__
from omgim.errors import InputError
from omgim.models.locating import hub_id, is_adapter
from omgim.storage.files import write_json
from omgim.storage.partials import partial
from omgim.storage.run_info import EXPORT_FOLDER, FORMAT_VERSION, RunInfo, read_versioned
from omgim.translation.engines.manifest import Manifest, fingerprints

log = logging.getLogger(__name__)

_FAILURE_FILE = "failure.json"
# A child process, so that torch is never loaded here and its memory is given back.
_CONVERTER = ("-P", "-m", "omgim.export.converter")


class ConversionError(Exception):
    def __init__(self, reason: str, is_news: bool = True) -> None:
        super().__init__(reason)
        self.is_news = is_news


def cache_entry(snapshot: Path, info: RunInfo) -> Path:
    from huggingface_hub import constants

    key = re.sub(r"[^\w-]", "_", f"{snapshot.name}--{info.source_lang}--{info.target_lang}")
    return Path(constants.HF_ASSETS_CACHE, "omgim", snapshot.parents[1].name, key)


def cached_export(snapshot: Path, info: RunInfo, retry: bool) -> tuple[Path, Manifest]:
    """The export of a downloaded commit. A conversion that has failed is tried again only with `retry`."""
    from filelock import FileLock

    entry = cache_entry(snapshot, info)
    export = entry / EXPORT_FOLDER
    if manifest := _current(export, snapshot):
        return export, manifest
    try:
        entry.mkdir(parents=True, exist_ok=True)
        with FileLock(entry / "lock"):
            # Another process may have done the work while this one waited.
            return export, _current(export, snapshot) or _convert(snapshot, info, entry, retry)
    except OSError as error:
        raise ConversionError(f"{entry} cannot be written: {error.strerror}") from None


def _current(export: Path, snapshot: Path) -> Manifest | None:
    """The cached export's manifest, or None if it is stale. A commit never changes, but an adapter's base may."""
    manifest = Manifest.load(export)
    return None if manifest and is_adapter(snapshot) and manifest.made_from != fingerprints(snapshot) else manifest


def _convert(snapshot: Path, info: RunInfo, entry: Path, retry: bool) -> Manifest:
    if not retry and (reason := _earlier_failure(entry)):
        raise ConversionError(reason, is_news=False)
    log.info(f"Converting {hub_id(snapshot)} for the fast engine; this is done once")
    with partial(entry / EXPORT_FOLDER, is_folder=True) as scratch:
        command = [sys.executable, *_CONVERTER, str(snapshot), str(scratch), info.source_lang, info.target_lang]
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        said = (child.stderr if child.returncode else child.stdout).decode(errors="replace").strip().rpartition("\n")[2]
        manifest = Manifest.load(scratch / EXPORT_FOLDER)
        if child.returncode or manifest is None:
            killed = child.returncode < 0 or not said
            reason = "the converter was killed, perhaps for lack of memory" if killed else said[:300].rstrip(".")
            failure = {"format_version": FORMAT_VERSION, "omgim": __version__, "reason": reason}
            write_json(entry / _FAILURE_FILE, failure)
            raise ConversionError(reason)
        shutil.rmtree(entry / EXPORT_FOLDER, ignore_errors=True)
        (scratch / EXPORT_FOLDER).rename(entry / EXPORT_FOLDER)
    (entry / _FAILURE_FILE).unlink(missing_ok=True)
    log.info(f"Saved the {manifest.quantization} export in {entry}: {said}.")
    return manifest


def _earlier_failure(entry: Path) -> str | None:
    try:
        failure = read_versioned(entry / _FAILURE_FILE)
    except (InputError, OSError):
        return None
    return failure.get("reason") if failure.get("omgim") == __version__ else None
