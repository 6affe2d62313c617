"""A check's findings as lines: for a terminal, for a program, for GitHub's annotations and for a pull request."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from omgim.formats.catalogs.notes import remarks
from omgim.project.check import Checked, Finding
from omgim.storage.files import json_line
from omgim.units.project_file import STATUSES, Status

_WORST_FIRST: tuple[Status, ...] = ("broken", "flagged", "stale", "inconsistent", "missing", "obsolete", "draft")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MOST_LISTED = 100  # the most findings in a summary, not counting drafts
_MOST_SUMMARY_BYTES = 900_000  # GitHub drops a job's summary that is over 1 MiB


def as_json(results: Sequence[Checked], failing: Collection[Status]) -> Iterator[str]:
    for finding in (finding for result in results for finding in result):
        place = {"file": str(finding.path), "name": finding.unit.label, "line": finding.line, "lang": finding.lang}
        yield json_line(place | {"status": finding.status, "message": finding.message}).removesuffix("\n")


def as_text(results: Sequence[Checked], failing: Collection[Status]) -> Iterator[str]:
    """The worst come last, where a terminal still shows them."""
    for finding in _listed(results, failing, _WORST_FIRST[::-1]):
        head = f"{finding.path}: {finding.status}: {_name(finding)}"
        if finding.is_in_source:
            yield _one_line(f"{head} ({finding.source_path}, line {finding.line})")
        else:
            yield _one_line(f"{head} (line {finding.line}). {finding.message}")


def as_github(results: Sequence[Checked], failing: Collection[Status]) -> Iterator[str]:
    """The worst come first, as GitHub shows only the first few. Its paths lead from the top of the repository."""
    top = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".git").exists()), Path())
    for finding in _listed(results, failing, _WORST_FIRST):
        path = Path(os.path.relpath(finding.source_path if finding.is_in_source else finding.path, top)).as_posix()
        level, title = "error" if finding.status in failing else "warning", f"{finding.status} ({finding.lang})"
        place = f"file={_escaped(path, ':,')},line={finding.line},title={_escaped(title, ':,')}"
        yield f"::{level} {place}::{_escaped(_one_line(f'{_name(finding)}: {finding.message}'))}"


def as_markdown(results: Sequence[Checked], failing: Collection[Status]) -> Iterator[str]:
    header, *rows = _coverage_rows(results)
    yield from ["## Translations", "", _verdict(results, failing), "", *_table(header, rows)]
    problems = [one for one in _listed(results, failing, _WORST_FIRST) if one.status not in ("draft", "flagged")]
    if problems:
        rows = [[one.status, _place(one), _code(_name(one)), _code(one.message)] for one in problems[:_MOST_LISTED]]
        yield from ["", "### Findings", "", *_table(["status", "file", "name", "message"], rows)]
        yield from _left_out(len(problems) - len(rows))
    found = (one for one in _listed(results, STATUSES, _WORST_FIRST) if one.status != "inconsistent")
    if drafts := [finding for finding in found if finding.unit.state == "draft"]:
        rows, size = [], 0
        for row in map(_draft_row, drafts):
            if (size := size + len(" | ".join(row).encode("utf-8", "backslashreplace"))) < _MOST_SUMMARY_BYTES:
                rows.append(row)
        yield from ["", "### To review", "", *_table(["file", "name", "source", "old", "new", "flags"], rows)]
        yield from _left_out(len(drafts) - len(rows))


def coverage(results: Sequence[Checked], failing: Collection[Status]) -> Iterator[str]:
    yield _verdict(results, failing)
    rows = _coverage_rows(results)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for lang, *cells in rows:
        yield "  ".join([lang.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def counted(counts: Counter[Status], among: Collection[Status] = STATUSES) -> str:
    return ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status] and status in among)


def _verdict(results: Sequence[Checked], failing: Collection[Status]) -> str:
    counts = sum((result.counts for result in results), Counter[Status]())
    if failed := counted(counts, failing):
        return f"The check fails: {failed}."
    return f"The check passes, with {counted(counts)}." if counts else "The check passes."


def _coverage_rows(results: Sequence[Checked]) -> list[list[str]]:
    rows = [["language", "texts", "translated", *STATUSES]]
    for result in results:
        share = 100 * result.done // result.texts if result.texts else 100  # rounded down, so 100% means all
        rows.append([result.lang, f"{result.texts:,}", f"{share}%", *(f"{result.counts[s]:,}" for s in STATUSES)])
    return rows


def _listed(results: Sequence[Checked], failing: Collection[Status], order: Sequence[Status]) -> list[Finding]:
    """There can be thousands of missing texts and plain drafts, so they are listed only if they fail the check."""
    hidden = {"missing", "draft"}.difference(failing)
    found = (finding for result in results for finding in result if finding.status not in hidden)
    return sorted(found, key=lambda finding: order.index(finding.status))


def _name(finding: Finding) -> str:
    return " ".join(finding.unit.label.split())[:200]


def _one_line(text: str) -> str:
    """Removes control characters, with which a text could manipulate the terminal."""
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


def _escaped(text: str, more: str = "") -> str:
    return re.sub(rf"[%\r\n{more}]|#(?=#\[)", lambda sign: "# " if sign[0] == "#" else f"%{ord(sign[0]):02X}", text)


def _draft_row(finding: Finding) -> list[str]:
    unit, old = finding.unit, finding.unit.previous.targets if finding.unit.previous else ()
    flags = [*remarks(unit.quality, unit.flags)]
    if finding.status == "broken":
        flags.insert(0, "broken")
    name = "" if unit.name in unit.sources else unit.name
    texts = ([name], unit.sources, old, unit.targets, ["; ".join(flags)])
    return [_place(finding), *("<br>".join(map(_code, dict.fromkeys(own))) for own in texts)]


def _place(finding: Finding) -> str:
    return _code(finding.path.as_posix() + ("" if finding.is_in_source else f":{finding.line}"))


def _code(text: str) -> str:
    """Puts the text in a code span, the only place where GitHub renders no markup, link, mention or emoji."""
    if not (text := _one_line(re.sub(r"\r?\n", "↵", text)).strip().replace("|", r"\|")):
        return ""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if fence != "`" else f"`{text}`"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]


def _left_out(count: int) -> list[str]:
    return ["", f"And {count:,} more, which `omgim check --json` lists."] if count else []
