"""A catalog's stale entries, and the comments by which one that was revised is known at the next update."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from omgim.formats.catalogs.po import Entry, previous_entry
from omgim.formats.record import digest

FORMAT_VERSION = 1
_WAS = "omgim: was:"
# It names the message that was revised for, and the draft that came of it.
_STAMP = re.compile(rf"^# omgim: revision v{FORMAT_VERSION} (?P<ids>\w+) (?P<draft>\w+)", re.MULTILINE)
OWN_NOTE = re.compile(r"^# omgim: (?P<was>was: ?)?(?P<text>[^\r\n]*)\r?\n?", re.MULTILINE)


@dataclass(frozen=True)
class Stale:
    entry: Entry  # as it was when a person translated it
    outdated_notes: list[re.Match[str]]

    @staticmethod
    def of(text: str, entry: Entry) -> "Stale | None":
        previous = previous_entry(text, entry) if "fuzzy" in entry.flags and any(entry.forms) else None
        if previous is None or _ids(previous) == _ids(entry):
            return None
        notes = list(OWN_NOTE.finditer(text, entry.comments_start, entry.start))
        stamp = _STAMP.search(text, entry.comments_start, entry.start)
        if stamp and stamp["ids"] == _ids(entry):
            return None
        if stamp and stamp["draft"] == _draft(previous, entry.forms):
            # Revised before and never approved, so `#| msgid` still belongs to the translation in the comments.
            previous = replace(previous, forms=earlier_forms(notes))
        return Stale(previous, notes)

    def notes(self, entry: Entry, drafts: Sequence[str]) -> list[str]:
        """A comment cannot hold a line break, so one is written as a backslash, an n and a space."""
        was = [f"{_WAS} " + re.sub(r"\r\n?|\n", r"\\n ", form) for form in self.entry.forms]
        return [*was, f"omgim: revision v{FORMAT_VERSION} {_ids(entry)} {_draft(self.entry, drafts)}"]


def earlier_forms(notes: Sequence[re.Match[str]]) -> tuple[str, ...]:
    return tuple(note["text"].replace("\\n ", "\n") for note in notes if note["was"])


def _ids(entry: Entry) -> str:
    return digest(repr((entry.singular, entry.plural)))


def _draft(previous: Entry, forms: Sequence[str]) -> str:
    return digest(repr((previous.singular, *forms)))
