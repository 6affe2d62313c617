"""The texts of one language that need review: drafts, and stale or broken texts. Changes on disk are picked up."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import Literal

from omgim.errors import InputError
from omgim.formats.unit import Unit
from omgim.memory.library import Library
from omgim.project.approving import Approval, approve, undo
from omgim.project.check import findings
from omgim.project.files import Files, peoples_pairs
from omgim.project.planning import explained
from omgim.project.saving import ChangedOnDiskError
from omgim.text.normalize import normalize
from omgim.text.wording import wording
from omgim.units.opening import TranslatedFile
from omgim.units.pairs import Pair, pairs_of, with_branches

Status = Literal["broken", "stale", "draft", "approved"]
REVISED = "revised"  # listed among the flags
_RANKS = {"broken": -2, "stale": -1}  # these rank before every draft
_UNRATED = {True: 0.25, False: 0.75}  # the rank of a draft without a quality estimate, by whether it has flags
_MOST_SIMILAR = 3
_LEAST_OVERLAP = 0.1  # the product of the shares of each source's words that the other also has


@dataclass(frozen=True)
class Card:
    file_key: str
    file_name: str
    unit: Unit
    status: Status
    problem: str = ""  # why it is broken, if it is

    @cached_property
    def key(self) -> str:
        """Identifies the file and the unit. It stays the same when the file is read again."""
        return f"{self.file_key}.{_digest(self.unit.id)}"

    @property
    def version(self) -> str:
        """Identifies what the reviewer is shown: the source, the text and the status."""
        return f"{_digest(self.unit.sources)}.{_digest(self.unit.targets)}.{self.status}"

    @cached_property
    def flags(self) -> tuple[str, ...]:
        unit, status = self.unit, [self.status] if self.status in _RANKS else []
        if unit.state != "draft":
            return tuple(status)
        revised = [REVISED] if unit.previous and unit.previous.sources != unit.sources else []
        return *status, *revised, *(flag.name for flag in unit.flags)

    @cached_property
    def rank(self) -> float:
        quality = self.unit.quality
        return _RANKS.get(self.status, _UNRATED[bool(self.unit.flags)] if quality is None else quality)

    @cached_property
    def searchable(self) -> str:
        return normalize("\n".join([self.unit.name, *self.unit.sources, *self.unit.targets])).casefold()


@dataclass(frozen=True)
class Approved:
    card: Card  # as it was shown
    approval: Approval
    reviewer: str
    id: str = field(default_factory=lambda: token_hex(8))

    @property
    def pairs(self) -> list[Pair]:
        return list(with_branches(pairs_of(self.approval.after)))


@dataclass
class _Listed:
    files: Files
    file: TranslatedFile
    name: str
    cards: dict[str, Card]
    due: int  # the number of texts that only an update can fix


class Review:
    """The files are read by the first `refresh`. Their names are shown relative to `top`."""

    def __init__(
        self, groups: Sequence[Files], languages: tuple[str, str], top: Path, patterns: Sequence[str] = ()
    ) -> None:
        self._groups, self.languages, self._top, self._patterns = groups, languages, top, patterns
        self.key = _digest([str(top.resolve()), self.languages])
        self.approved: dict[str, Approved] = {}  # oldest first
        self.readings = 0  # counts the changes to its pairs, other than by an approval
        self._listed: dict[str, _Listed] = {}
        # The pairs for `similar`, and the value of `readings` when they were indexed.
        self._library, self._indexed = Library(), 0
        self._contents: dict[int, list[Path]] = {}  # the paths in each open group's source folder

    def refresh(self) -> list[InputError]:
        """Reads what has changed on disk. Returns the errors of unreadable files, whose cards are left out."""
        problems = []
        for number, files in enumerate(self._groups):
            contents = sorted(files.source.rglob("*")) if files.source.is_dir() else [files.source]
            own = [key for key, listed in self._listed.items() if listed.files is files]
            try:
                if self._contents.pop(number, None) == contents:
                    for key in own:
                        self._current(key)
                else:
                    self._drop(own)
                    for file in files.open():
                        self._list(files, file)
                self._contents[number] = contents
            except (InputError, OSError) as error:
                self._drop(own)
                problems.append(explained(error, files.source))
        return problems

    def _drop(self, keys: Sequence[str]) -> None:
        self._listed = {key: listed for key, listed in self._listed.items() if key not in keys}
        self.readings += 1

    def _current(self, file_key: str) -> _Listed | None:
        listed = self._listed.get(file_key)
        if listed and listed.file.changed_path():
            self.readings += 1
            return self._list(listed.files, listed.files.reopen(listed.file))
        return listed

    def _list(self, files: Files, file: TranslatedFile) -> _Listed:
        name = (file.path.relative_to(self._top) if file.path.is_relative_to(self._top) else file.path).as_posix()
        listed, key = _Listed(files, file, name, {}, 0), _digest([self.key, name])
        for finding in findings(file, self._patterns):
            unit, status = finding.unit, finding.status
            if status == "broken":
                card = Card(key, name, unit, "broken", finding.message)
            elif status in ("draft", "flagged"):
                card = Card(key, name, unit, "draft")
            elif unit.state == "stale" and unit.span and unit.targets and unit.syntax.kind != "code":
                card = Card(key, name, unit, "stale")
            else:
                listed.due += status in ("missing", "stale")
                continue
            listed.cards[card.key] = card
        self._listed[key] = listed
        return listed

    @property
    def due(self) -> int:
        return sum(listed.due for listed in self._listed.values())

    def pairs(self) -> list[Pair]:
        return list(peoples_pairs([listed.file for listed in self._listed.values()]))

    def similar(self, unit: Unit) -> list[Pair]:
        """The project's translations whose sources are most like this one's."""
        if self._indexed != self.readings:
            self._library.replace(self.pairs())
            self._indexed = self.readings
        found = self._library.look_up(" ".join(unit.sources))
        own: list[Pair] = []  # the card shows these already
        if unit.previous:
            own = pairs_of(unit.previous)
        elif not unit.origin:
            own = pairs_of(unit)
        overlaps = {
            (source, target): ours * theirs
            for (source, target, _), (ours, theirs) in zip(found.neighbours, found.overlaps, strict=True)
            if ours * theirs >= _LEAST_OVERLAP and not any(source in pair[0] and target in pair[1] for pair in own)
        }
        return sorted(overlaps, key=lambda pair: -overlaps[pair])[:_MOST_SIMILAR]

    def waiting(self, keys: Sequence[str]) -> Iterator[tuple[Card, TranslatedFile]]:
        for key in keys:
            if (listed := self._listed.get(key.partition(".")[0])) and key in listed.cards:
                yield listed.cards[key], listed.file

    def _cards(self) -> Iterator[Card]:
        return (card for listed in self._listed.values() for card in listed.cards.values())

    def find(self, search: str = "", file: str = "", flag: str = "") -> list[Card]:
        """The matching cards, worst first. Every word of `search` must be in the key, the source or the text."""
        found = [card for card in self._cards() if file in ("", card.file_name) and (not flag or flag in card.flags)]
        for word in normalize(search).casefold().split():
            found = [card for card in found if word in card.searchable]
        return sorted(found, key=lambda card: card.rank)

    def counts(self) -> tuple[Counter[str], Counter[str]]:
        """The number of cards for each file, and for each flag."""
        files = +Counter({listed.name: len(listed.cards) for listed in self._listed.values()})
        return files, Counter(flag for card in self._cards() for flag in card.flags)

    def card(self, key: str, version: str = "") -> Card | None:
        """The unit as it is on disk now, even if it no longer needs review. None if the file has no such text."""
        file_key = key.partition(".")[0]
        if not (listed := self._current(file_key)):
            return None
        if key in listed.cards:
            return listed.cards[key]
        units = (unit for unit in listed.file.units if unit.span and unit.targets and unit.state == "approved")
        cards = [*listed.cards.values(), *(Card(file_key, listed.name, unit, "approved") for unit in units)]
        found = [card for card in cards if card.key == key]
        if not found and listed.file.source.format.is_page:  # a block's id changes with its source
            found = [card for card in cards if _digest(card.unit.targets) in version]
        return found[0] if len(found) == 1 else None

    def approve(self, key: str, version: str, texts: Sequence[str], reviewer: str = "") -> Approved | None:
        """Writes the texts over the version that was shown.

        Returns None if they are already approved, as on a retry.
        """
        card = self.card(key, version)
        if not card or (card.key, card.version) != (key, version):
            is_settled = card and card.status == "approved" and version.startswith(_digest(card.unit.sources))
            if card and is_settled and wording(card.unit.targets) == wording(texts):
                return None
            raise ChangedOnDiskError("This text or its source has changed since it was shown, so nothing was written.")
        listed = self._listed[card.file_key]
        listed.file, approval = approve(listed.file, card.unit, texts, self._patterns)
        if listed.file.source.format.is_page or card.status == "broken":
            self._list(listed.files, listed.file)
        else:  # checking every text again would take long in a large file
            listed.cards.pop(key, None)
        if card.status != "draft":  # the text that it replaces was a person's
            self.readings += 1
        approved = Approved(card, approval, reviewer)
        self.approved[approved.id] = approved
        self._library.add(approved.pairs)
        return approved

    def undo(self, id: str) -> Approved:
        if not (approved := self.approved.get(id)) or not (listed := self._current(approved.card.file_key)):
            raise InputError("It is undone already, or its file is gone, or the server has been restarted since.")
        self._list(listed.files, undo(listed.file, approved.approval))
        self.readings += 1
        return self.approved.pop(id)


def _digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()
