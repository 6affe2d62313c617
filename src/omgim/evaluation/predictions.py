"""Reading another system's translations of a test set, one on each line."""

from pathlib import Path

from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.options import ReadOptions
from omgim.text.normalize import normalize


def read_predictions(path: Path, sentences: int, options: ReadOptions) -> list[str]:
    """In NFC and without space around them, as the references are. A blank line is an empty translation."""
    lines = [normalize(line).strip() for line in TextFile(path, options).lines()]
    if len(lines) != sentences:
        raise InputError(
            f"{path} has {len(lines):,} lines but the test set has {sentences:,} sentences. Line N must translate "
            "sentence N: look for a header, a missing line or a stray line break."
        )
    return lines
