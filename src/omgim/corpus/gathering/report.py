"""What was gathered from where, and what was left out and why."""

import json
from collections import Counter
from dataclasses import dataclass, field

from omgim.corpus.report import by_reason, counted
from omgim.storage.run_info import CorpusSource


@dataclass
class GatherReport:
    output: str
    pairs: int = 0
    distinct_sources: int = 0  # texts in the source language
    package_bytes: int = 0
    downloaded_bytes: int = 0  # the rest came from the cache
    sources: list[CorpusSource] = field(default_factory=list)
    skipped_sources: dict[str, str] = field(default_factory=dict)  # the reason, by package
    skipped: Counter[str] = field(default_factory=Counter)  # entries, by reason

    def lines(self) -> list[str]:
        width = max(len(source["name"]) for source in self.sources)
        lines = [f"{s['pairs']:>8,}  {s['name']:<{width}}  {s['version']}  ({s['licence']})" for s in self.sources]
        lines += self.skipped_source_lines()
        if self.skipped:
            lines.append(f"Skipped {counted(self.skipped.total(), 'entry', 'entries')}: {by_reason(self.skipped)}")
        return [
            *lines,
            f"Read {self.package_bytes / 1e6:.0f} MB of packages, {self.downloaded_bytes / 1e6:.0f} MB downloaded now",
            f"Wrote {counted(self.pairs, 'pair')} ({counted(self.distinct_sources, 'distinct source')}) "
            f"to {self.output}",
        ]

    def skipped_source_lines(self) -> list[str]:
        grouped: dict[str, list[str]] = {}
        for name, reason in self.skipped_sources.items():
            grouped.setdefault(reason, []).append(name)
        return [f"Skipped {', '.join(names)}: {reason}" for reason, names in grouped.items()]

    def as_json(self) -> str:
        return json.dumps(vars(self), ensure_ascii=False)
