"""What a job's drafts depend on besides its text: the model, the glossaries and the memories."""

from collections.abc import Sequence
from pathlib import Path

from omgim.formats.options import ReadOptions
from omgim.storage.run_info import EXPORT_FOLDER, MODEL_FILES


def paths_of(model: Path, corpora: Sequence[str], options: ReadOptions) -> list[Path]:
    """The files that a job reads, which no output may replace."""
    paths = [model / name for name in (*MODEL_FILES, EXPORT_FOLDER)]
    if corpora:
        from omgim.corpus.sources import paths_read

        paths += paths_read(corpora, options)
    return paths


def stamps_of(paths: Sequence[Path]) -> list[tuple[str, int, int]]:
    """Each file's name, size and time. A stopped job's drafts are reused only if these have not changed."""
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
