"""Looking up the lines of a plain text in the records, when the text is read as one side of a corpus."""

from collections.abc import Iterator
from pathlib import Path

from omgim.formats.pages.plain import without_list_marker
from omgim.text.wording import wording
from omgim.units import record_lines
from omgim.units.pairs import why_not_learned
from omgim.units.record import Record
from omgim.units.store import Store, records_of, roots_above


class RecordedLines:
    def __init__(self, translation: Path, language: str) -> None:
        own = records_of(translation)
        self._is_own, self._record = bool(own), Record()
        for path in own or _records_of_renamed(translation, language):
            self._record = record_lines.load(path.read_bytes(), path, self._record)

    def why_not_learned(self, source: str, target: str) -> str:
        """The reason is empty if the record lacks the line, or has it as a person's translation of this source."""
        if not self._record:
            return ""
        source, target = (wording([without_list_marker(line)]) for line in (source, target))
        entries = self._record.with_text(target)
        reasons = [why_not_learned(entry) for entry in entries if wording(entry.sources) == source]
        if not reasons and self._is_own:
            reasons = [why_not_learned(entry) or "stale" for entry in entries]
        return reasons[0] if reasons and all(reasons) else ""


def _records_of_renamed(translation: Path, language: str) -> Iterator[Path]:
    """The records whose source is gone.

    If the source still exists, this file may be its reference translation, which a good draft would match.
    """
    for root in roots_above(translation):
        for orphan in Store(root, language).orphans:
            if orphan.translation.suffix == translation.suffix and not orphan.source.exists():
                yield orphan.path
