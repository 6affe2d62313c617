"""The pairs that a run stores beside its model for retrieval. They are never uploaded."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omgim.errors import InputError
from omgim.memory.index import WordIndex
from omgim.memory.library import Origin, Shelf
from omgim.storage.files import whole_file
from omgim.storage.run_info import BACKGROUND_FILE, FORMAT_VERSION, RETRIEVAL_FILE, RunInfo

if TYPE_CHECKING:  # importing the corpus readers would slow every start
    from omgim.corpus.reading import TextPair

_METADATA = b"omgim"


@dataclass(frozen=True)
class StoredPairs:
    table: Any  # an Arrow table of `source` and `target`, with the project's pairs first
    project: int = 0  # how many of them are the project's
    # Corrections to the trust model, fitted on the validation pairs.
    offsets: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, background: Sequence[TextPair]) -> StoredPairs:
        import pyarrow as pa

        sides = {"source": [source for source, _ in background], "target": [target for _, target in background]}
        return cls(pa.table({name: pa.array(texts, pa.string()) for name, texts in sides.items()}))

    def pairs(self) -> list[TextPair]:
        return list(zip(*(column.to_pylist() for column in self.table.columns), strict=True))

    def shelves(self) -> list[Shelf]:
        parts: dict[Origin, Any] = {"project": self.table[: self.project], "background": self.table[self.project :]}
        shelves = []
        for origin, part in parts.items():
            sources, targets = (column.combine_chunks() for column in part.columns)
            if len(part):
                shelves.append(Shelf(origin, sources, targets, WordIndex.of_column(sources)))
        return shelves

    def under(self, project: Any) -> StoredPairs:
        """The project's pairs, with all of these as their background."""
        import pyarrow as pa

        return StoredPairs(pa.concat_tables([project.cast(self.table.schema), self.table]), len(project))

    def without_own(self, pairs: Sequence[TextPair]) -> list[TextPair]:
        """Drops the validation pairs whose source is among the project's pairs, as they would retrieve themselves."""
        own = {source.casefold() for source in self.table["source"][: self.project].to_pylist()}
        return [pair for pair in pairs if all(pair) and pair[0].casefold() not in own]

    def save(self, folder: Path) -> None:
        import pyarrow.parquet as pq

        facts = {"format_version": FORMAT_VERSION, "project": self.project, "offsets": dict(self.offsets)}
        with whole_file(folder / RETRIEVAL_FILE) as stream:
            table = self.table.replace_schema_metadata({_METADATA: json.dumps(facts)})
            pq.write_table(table, stream, compression="zstd")

    @classmethod
    def load(cls, folder: Path, info: RunInfo) -> StoredPairs | None:
        """A general model uses its background corpus. A model adapted from one has a separate file."""
        path = folder / (BACKGROUND_FILE if info.background_job else RETRIEVAL_FILE)
        return _read(path) if path.is_file() else None


def _read(path: Path) -> StoredPairs:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream:
            table = pq.ParquetFile(stream).read(["source", "target"], use_threads=False)
        facts = json.loads(table.schema.metadata[_METADATA]) if path.name == RETRIEVAL_FILE else {}
        if facts.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(f"{path}: its format is newer than this omgim reads. Upgrade omgim.")
        stored = StoredPairs(table.cast(pa.schema({"source": pa.string(), "target": pa.string()})).drop_null())
        offsets = {name: float(value) for name, value in facts.get("offsets", {}).items()}
        return replace(stored, project=int(facts.get("project", 0)), offsets=offsets)
    except InputError:  # it is a ValueError too, and has its own message
        raise
    except (pa.ArrowException, OSError, LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"{path} is damaged. Restore it from a copy, or delete it to translate without it.") from None
