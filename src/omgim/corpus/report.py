"""What was read from where, and what was left out and why."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field

_FILES_LISTED = 8


@dataclass
class FileReport:
    file: str
    layout: str  # the format and, for a table, the columns that were read
    pairs: int = 0


@dataclass
class Report:
    files: list[FileReport] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # entries that are not pairs, by reason
    skipped_files: dict[str, str] = field(default_factory=dict)  # the reason, by file
    dropped: Counter[str] = field(default_factory=Counter)  # pairs that cleaning removed, by reason
    paragraphs_split: int = 0
    sentences_from_paragraphs: int = 0
    kept: int | None = None  # None until cleaned
    dropped_file: str | None = None

    @property
    def read(self) -> int:
        return sum(file.pairs for file in self.files)

    def lines(self) -> list[str]:
        lines = self._file_lines()
        if self.skipped_files:
            names = list(self.skipped_files)
            lines.append(f"Skipped {counted(len(names), 'file')} without pairs: {some_of(names)}")
        if self.skipped:
            lines.append(f"Skipped {counted(self.skipped.total(), 'entry', 'entries')}: {by_reason(self.skipped)}")
        if self.paragraphs_split:
            sentences = counted(self.sentences_from_paragraphs, "sentence pair")
            lines.append(f"Split {counted(self.paragraphs_split, 'paragraph')} into {sentences}")
        if self.dropped:
            where = f" (listed in {self.dropped_file})" if self.dropped_file else ""
            lines.append(f"Dropped {counted(self.dropped.total(), 'pair')}: {by_reason(self.dropped)}{where}")
        if self.kept is not None:
            lines.append(f"Kept {counted(self.kept, 'pair')}")
        return lines

    def as_json(self) -> str:
        kept = self.read if self.kept is None else self.kept
        fields = vars(self) | {"kept": kept, "files": list(map(asdict, self.files))}
        return json.dumps({"read": self.read} | fields, ensure_ascii=False)

    def _file_lines(self) -> list[str]:
        if len(self.files) <= _FILES_LISTED:
            return [f"Read {counted(file.pairs, 'pair')} from {file.file} ({file.layout})" for file in self.files]
        by_layout: dict[str, list[FileReport]] = {}
        for file in self.files:
            by_layout.setdefault(file.layout, []).append(file)
        return [
            f"Read {counted(sum(file.pairs for file in files), 'pair')} from {counted(len(files), 'file')} ({layout})"
            for layout, files in by_layout.items()
        ]


def counted(count: int, singular: str, plural: str | None = None) -> str:
    if count == 1:
        return f"1 {singular}"
    return f"{count:,} {plural or singular + 's'}"


def some_of(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def by_reason(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
