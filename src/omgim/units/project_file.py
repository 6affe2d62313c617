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

# A file written in one of these could be run as a hook, or trusted as a record.
_RESERVED = {".git", ".hg", ".svn", FOLDER}


@dataclass(frozen=True)
class Entry:
    """One item of `files`. If it has no source, the target is a catalog that contains its source texts."""

    source: Path | None
    target: LangPath

    def paths(self, lang: str) -> tuple[Path, Path] | None:
        """The source and the translation, or None if this language has no such catalog."""
        target = self.target.of(lang)
        return (self.source or target, target) if self.source or target.exists() else None

    def is_translation(self, path: Path) -> bool:
        is_nested = self.source in path.parents and path.is_dir()
        return (
            path.exists() and path != self.source and (not is_nested or path in self.nested or not any(path.iterdir()))
        )

    @cached_property
    def nested(self) -> list[Path]:
        """The languages' folders inside the source's folder, as docs/ko is inside docs.

        A folder such as docs/io only looks like one, so most of its files must also exist in the source.
        """
        found = []
        for spelling in self.target.spellings:
            if self.source and self.source in (folder := self.target.spelled(spelling)).parents:
                mirrors = [(self.source / path.relative_to(folder)).exists() for path in folder.rglob("*")]
                if spelling in self.target.listed or 2 * sum(mirrors) > len(mirrors):
                    found.append(folder)
        return found


@dataclass(frozen=True, eq=False)
class ProjectFile:
    """The contents of an `omgim.yaml`. Its paths are relative to the working directory."""

    path: Path
    source_lang: str
    target_langs: list[str]
    lists_langs: bool  # if not, `target_langs` are the languages that have files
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
        """The project's own tag for a language, such as ko-KR for ko."""
        best = max((closeness(own, lang) for own in self.target_langs), default=0)
        found = [own for own in self.target_langs if closeness(own, lang) == best]
        return found[0] if best > 1 or (best and len(found) == 1 and lang.isalpha()) else None


def find_project_file() -> Path | None:
    """Looks in the working directory and its parents, up to the top of the repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / PROJECT_FILE).is_file():
            return Path(os.path.relpath(folder / PROJECT_FILE))
        if (folder / ".git").exists():
            break
    return None


def is_inside(path: Path, root: Path) -> bool:
    """Whether the path, with links resolved, is inside `root` and outside the folders of version control and omgim."""
    real, top = (Path(os.path.realpath(one)) for one in (path, root))
    return real.is_relative_to(top) and _RESERVED.isdisjoint(
        p.lower().rstrip(". ") for p in real.relative_to(top).parts
    )


def statuses(names: Iterable[str]) -> list[Status]:
    """Each name may be a comma-separated list. `none` stands for an empty list."""
    found = [name for text in names for name in text.replace(",", " ").split() if name != "none"]
    for name in found:
        if name not in STATUSES:
            raise InputError(
                f"{name} is not a status.{did_you_mean(name, STATUSES)} Choose from {', '.join(STATUSES)}."
            )
    return [status for status in STATUSES if status in found]
