"""What an `omgim.yaml` says, and where one is found."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from omgim.errors import InputError, did_you_mean
from omgim.text.language_tags import closeness
from omgim.units.ignoring import Ignore
from omgim.units.lang_paths import LANG, LangPath
from omgim.units.store import FOLDER, PROJECT_FILE

Status = Literal["missing", "stale", "broken", "flagged", "draft", "obsolete", "inconsistent"]
STATUSES: tuple[Status, ...] = get_args(Status)
FAILING: tuple[Status, ...] = ("missing", "stale", "broken", "flagged")
DEFAULT_MODEL = f"runs/{LANG}"

_RESERVED = {".git", ".hg", ".svn", FOLDER}  # a file that is written there may be run, or believed


@dataclass(frozen=True)
class Entry:
    """A line of `files`. Without a source, the target is a catalog that holds its own."""

    source: Path | None
    target: LangPath

    def paths(self, lang: str) -> tuple[Path, Path] | None:
        """The source and the translation. None for a language that lacks its catalog."""
        target = self.target.of(lang)
        return (self.source or target, target) if self.source or target.exists() else None

    def is_translation(self, path: Path) -> bool:
        is_nested = self.source in path.parents and path.is_dir()
        return (
            path.exists() and path != self.source and (not is_nested or path in self.nested or not any(path.iterdir()))
        )

    @cached_property
    def nested(self) -> list[Path]:
        """The languages' folders that lie within the source's, as docs/ko does in docs. docs/io mirrors nothing."""
        found = []
        for spelling in self.target.spellings:
            if self.source and self.source in (folder := self.target.spelled(spelling)).parents:
                mirrors = [(self.source / path.relative_to(folder)).exists() for path in folder.rglob("*")]
                found += [folder] if spelling in self.target.listed or 2 * sum(mirrors) > len(mirrors) else []
        return found


@dataclass(frozen=True, eq=False)
class ProjectFile:
    """Its paths lead from the working directory."""

    path: Path
    source_lang: str
    target_langs: list[str]
    lists_langs: bool  # or else they are those that have files
    entries: Sequence[Entry]
    ignore: Ignore
    model: str  # as written, since it may be a Hub id
    background: Sequence[str]
    glossary: Sequence[str]
    fail_on: Sequence[Status]

    def skips(self, entry: Entry, source: Path, translation: Path) -> bool:
        is_translation = any(map(source.is_relative_to, entry.nested))
        return is_translation or self.ignore.has_file(source) or self.ignore.has_file(translation)

    def closest_lang(self, lang: str) -> str | None:
        """The project's name for a language: ko-KR for ko."""
        best = max((closeness(own, lang) for own in self.target_langs), default=0)
        found = [own for own in self.target_langs if closeness(own, lang) == best]
        return found[0] if best > 1 or (best and len(found) == 1 and lang.isalpha()) else None


def find_project_file() -> Path | None:
    """In the working directory or above it, within its repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / PROJECT_FILE).is_file():
            return Path(os.path.relpath(folder / PROJECT_FILE))
        if (folder / ".git").exists():
            break
    return None


def is_inside(path: Path, root: Path) -> bool:
    """Wherever links lead, and clear of the folders that git and omgim keep for themselves."""
    real, top = (Path(os.path.realpath(one)) for one in (path, root))
    return real.is_relative_to(top) and _RESERVED.isdisjoint(
        p.lower().rstrip(". ") for p in real.relative_to(top).parts
    )


def statuses(names: Iterable[str]) -> list[Status]:
    """Each name may be a list with commas. `none` is an empty one."""
    found = [name for text in names for name in text.replace(",", " ").split() if name != "none"]
    for name in found:
        if name not in STATUSES:
            raise InputError(f"{name} is no status.{did_you_mean(name, STATUSES)} Choose from {', '.join(STATUSES)}.")
    return [status for status in STATUSES if status in found]
