"""The keys and files that a project's `ignore` names."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase, translate
from pathlib import Path, PurePath

from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.formats.unit import Unit


class Ignore:
    def __init__(self, root: Path, patterns: Sequence[str] = ()) -> None:
        self._root = root
        keys = [pattern.replace("[", "[[]") for pattern in patterns]  # brackets are part of some keys
        self._keys = re.compile("|".join(translate(key + end) for key in keys for end in ("", ".*")) or "(?!)")
        self._paths = [parts for pattern in patterns if (parts := _path_parts(pattern))]

    def has_key(self, path: Path, unit: Unit) -> bool:
        """A pattern also matches the keys nested under the one that it names."""
        return bool(unit.name and self._keys.match(unit.name))

    def has_file(self, path: Path) -> bool:
        """A pattern that names a folder matches everything in it."""
        if not self._paths:
            return False
        names = PurePath(os.path.relpath(path, self._root)).parts
        return any(_begins_with(names, parts) for parts in self._paths)


def _path_parts(pattern: str) -> list[str]:
    """A pattern without a slash names a file only if it has a document's suffix, so `keys.*` spares `keys.md`."""
    parts = [part.replace("[", "[[]") for part in pattern.split("/") if part not in ("", ".")]
    if "/" in pattern:
        return parts
    return ["**", *parts] if PurePath(pattern).suffix.lower() in DOCUMENT_FORMATS else []


def _begins_with(names: Sequence[str], parts: Sequence[str]) -> bool:
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return bool(reached)
