"""A project's drafts, most doubtful first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.unit import Unit
from omgim.project.approving import Approval, approve, undo
from omgim.project.check import findings
from omgim.project.files import Files, peoples_pairs
from omgim.project.saving import ChangedOnDiskError
from omgim.text.normalize import normalize
from omgim.units.pairs import Pair, pairs_of, with_branches

REVISED = "revised"  # listed among the flags
_UNRATED = {True: 0.25, False: 0.75}  # where a draft without a quality ranks, with flags and without


@dataclass(slots=True)
class Item:
    number: int  # its rank
    path: Path
    file_name: str
    unit: Unit
    flags: tuple[str, ...]
    searchable: str
    approval: Approval | None = None


class Project:
    """It lists the drafts that the files have now. To see later ones, open another."""

    def __init__(self, files: Files, patterns: Sequence[str] = ()) -> None:
        opened = files.open()
        self._files, self._patterns, self._opened = files, patterns, {file.path: file for file in opened}
        self.pairs = list(peoples_pairs(opened))
        self.due = sum(finding.status in ("missing", "stale") for file in opened for finding in findings(file))
        top = files.output if files.source.is_dir() else files.output.parent
        drafts = [(file.path, unit) for file in opened for unit in file.units if unit.state == "draft"]
        self.items = [
            Item(number, path, path.relative_to(top).as_posix(), unit, _flags(unit), _folded(unit))
            for number, (path, unit) in enumerate(sorted(drafts, key=lambda draft: _rank(draft[1])))
        ]

    def find(self, search: str = "", file: str = "", flag: str = "") -> Iterator[Item]:
        """The drafts that are left. Every word of `search` must be in a key, a source or a draft."""
        words = normalize(search).casefold().split()
        for item in self.items:
            is_chosen = not item.approval and file in ("", item.file_name) and (not flag or flag in item.flags)
            if is_chosen and all(word in item.searchable for word in words):
                yield item

    def counts(self) -> tuple[Counter[str], Counter[str]]:
        """Of the drafts that are left, by file and by flag."""
        left = [item for item in self.items if not item.approval]
        return Counter(item.file_name for item in left), Counter(flag for item in left for flag in item.flags)

    def changed_path(self) -> Path | None:
        return next(filter(None, (file.changed_path() for file in self._opened.values())), None)

    def approve(self, number: int, texts: Sequence[str]) -> list[Pair]:
        """Writes the texts, and returns what they teach."""
        item = self.items[number]
        if item.approval:
            raise ChangedOnDiskError("This draft was approved elsewhere, so nothing was written. Reload to go on.")
        file, item.approval = approve(self._files, self._opened[item.path], item.unit, texts, self._patterns)
        self._opened[item.path] = file
        return list(with_branches(pairs_of(item.approval.after)))

    def undo(self, number: int) -> None:
        item = self.items[number]
        if not item.approval:
            raise InputError("This draft is not approved, so there is nothing to undo.")
        self._opened[item.path], item.approval = undo(self._files, self._opened[item.path], item.approval), None


def _rank(unit: Unit) -> float:
    return _UNRATED[bool(unit.flags)] if unit.quality is None else unit.quality


def _flags(unit: Unit) -> tuple[str, ...]:
    is_revised = unit.previous is not None and unit.previous.sources != unit.sources
    return (*(flag.name for flag in unit.flags), *[REVISED] * is_revised)


def _folded(unit: Unit) -> str:
    return normalize("\n".join([unit.name, *unit.sources, *unit.targets])).casefold()
