"""What a job's drafts depend on besides its text: the model, the glossaries and the memories."""

from collections.abc import Sequence
from pathlib import Path

from omgim.formats.options import ReadOptions
from omgim.storage.run_info import EXPORT_FOLDER, MODEL_FILES


def paths_of(model: Path, corpora: Sequence[str], options: ReadOptions) -> list[Path]:
    """No output may take the place of one of these."""
    paths = [model / name for name in (*MODEL_FILES, EXPORT_FOLDER)]
    if corpora:
        from omgim.corpus.sources import paths_read

        paths += paths_read(corpora, options)
    return paths


def stamps_of(paths: Sequence[Path]) -> list[tuple[str, int, int]]:
    """They change when a file does. A stopped job's work counts only while they stay."""
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
