"""Where a gathered corpus came from. The record lies beside the corpus, and model cards quote it."""

import logging
import os
from pathlib import Path

from omgim.errors import InputError
from omgim.storage.files import write_json
from omgim.storage.receipts import digest
from omgim.storage.run_info import CorpusSource, is_stored_by_omgim, read_versioned

log = logging.getLogger(__name__)

RECORD_SUFFIX = ".sources.json"
FORMAT_VERSION = 1
_FIELDS = {"name": str, "version": str, "licence": str, "pairs": int}


def record_path(corpus: Path) -> Path:
    return corpus.with_name(corpus.name + RECORD_SUFFIX)


def write_sources(corpus: Path, sources: list[CorpusSource]) -> None:
    write_json(record_path(corpus), {"format_version": FORMAT_VERSION, "sha256": digest(corpus), "sources": sources})


def read_sources(spec: str) -> list[CorpusSource]:
    """The recorded sources of a gathered corpus, or of those in a folder. Any other corpus has none."""
    path = Path(os.path.expanduser(spec))  # noqa: PTH111 (Path.expanduser raises on an Office lock file's `~$`)
    if spec.strip() and path.is_dir():
        records = sorted(path.rglob(f"?*{RECORD_SUFFIX}"))
        return [source for record in records for source in _sources(Path(str(record).removesuffix(RECORD_SUFFIX)))]
    return _sources(path)


def is_as_gathered(corpus: Path) -> bool:
    """Whether `omgim gather` wrote this file and nobody has changed it since."""
    try:
        return bool(read_versioned(record_path(corpus.resolve())).get("sha256") == digest(corpus))
    except (InputError, OSError):
        return False


def is_record(path: Path) -> bool:
    return is_stored_by_omgim(path, "sources")


def _sources(corpus: Path) -> list[CorpusSource]:
    if not corpus.is_file() or not (record := record_path(corpus.resolve())).is_file():
        return []
    stored = read_versioned(record).get("sources")
    if not isinstance(stored, list) or not all(map(_is_source, stored)):
        raise InputError(f"{record}: its list of sources is damaged. Run omgim gather again, or delete this file.")
    if not is_as_gathered(corpus):  # the licences still apply to a corpus that was edited
        log.warning(f"{corpus} was changed after it was gathered. Delete {record.name} if its sources no longer apply.")
    return [CorpusSource(name=s["name"], version=s["version"], licence=s["licence"], pairs=s["pairs"]) for s in stored]


def _is_source(stored: object) -> bool:
    return isinstance(stored, dict) and all(isinstance(stored.get(key), kind) for key, kind in _FIELDS.items())
