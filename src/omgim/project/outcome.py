"""What an update has done, and what it has left for people."""

from collections.abc import Iterator
from dataclasses import dataclass

from omgim.corpus.report import some_of
from omgim.drafting.drafts import Draft
from omgim.formats.unit import UNCONFIRMED
from omgim.project.filling import Filled
from omgim.text.code_samples import is_code
from omgim.units.opening import TranslatedFile

# Up to this share, copies of the source are probably names. Rails projects often copy in all untranslated texts.
_USUAL_SHARE_OF_COPIES = 0.05


@dataclass(frozen=True)
class Outcome:
    filled: Filled
    file: TranslatedFile  # as it is now

    @property
    def is_written(self) -> bool:
        return self.filled.file.on_disk[self.file.path] != self.file.on_disk[self.file.path]

    @property
    def drafts(self) -> list[tuple[int, Draft]]:
        """The drafts that were written or withheld, each with its line in the source."""
        return [(line, draft) for line, draft in self.filled.drafts if self.is_written or draft.origin == "withheld"]

    @property
    def warning(self) -> str:
        names = [unit.label[:60] for unit in self.file.units if UNCONFIRMED in unit.flags]
        return f"these may not match their source, and wait for review: {some_of(names)}" if names else ""

    def remarks(self) -> Iterator[str]:
        changed = (unit for unit in self.filled.units if unit.id in self.filled.changed)
        if gone := sum(unit.state == "obsolete" and unit.syntax.kind != "code" for unit in changed):
            yield f"texts that the source no longer has ({gone:,}) were removed, and are kept in the record."
        if names := [unit.label[:60] for unit in self.file.units if unit.state == "obsolete"]:
            yield f"these have no source any more, and can be removed: {some_of(names)}"
        texts = [unit for unit in self.file.units if unit.state == "approved" and unit.syntax.kind == "message"]
        copies = sum(u.sources == u.targets and " " in u.sources[0] and not is_code(u.sources[0]) for u in texts)
        if copies > _USUAL_SHARE_OF_COPIES * len(texts):
            yield f"texts that are the same as their source ({copies:,}) were left alone. Empty one to get a draft."
