"""What is wrong with a translated file, or waits for someone. It needs no model."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from omgim.drafting.accelerators import markers_in
from omgim.drafting.messages import has_words
from omgim.errors import InputError
from omgim.formats.catalogs.notes import remarks
from omgim.formats.unit import UNCONFIRMED, Unit
from omgim.project.corrections import check_correction
from omgim.project.files import Files
from omgim.units.opening import TranslatedFile

Status = Literal["missing", "stale", "broken", "flagged", "draft", "obsolete"]
FAILING: tuple[Status, ...] = ("missing", "stale", "broken", "flagged")
_SYNTAX_SIGNS = frozenset("%{}<[$:@")


class Finding(NamedTuple):
    status: Status
    message: str
    path: Path  # of the translation
    source_path: Path
    lang: str
    unit: Unit

    @property
    def is_in_source(self) -> bool:
        """Whether its `line` is the source's, as the translation may have none."""
        return self.status in ("missing", "stale") and bool(self.unit.line)

    @property
    def line(self) -> int:
        return self.unit.line if self.is_in_source else self.unit.target_line or 1


def check(files: Files) -> Iterator[Finding]:
    opened, language = files.open(), files.options.target_lang
    for file in opened:
        yield from findings(file)
    for stored in files.orphans(opened):
        if stored.translation.exists():
            path = files.output / stored.translation.relative_to(files.output.resolve())
            message = f"Its source, {stored.source.name}, is gone. Remove the file."
            yield Finding("obsolete", message, path, stored.source, language, Unit((), name=path.name))


def findings(file: TranslatedFile, patterns: Sequence[str] = ()) -> Iterator[Finding]:
    @cache
    def markers() -> str:
        return markers_in(text for unit in file.units for text in unit.sources)

    format = file.source.format
    for unit in file.units:
        is_shown = format.is_page or unit.syntax.group is not None  # by its place, so none may be missing or left over
        found: tuple[Status, str] | None = None
        if unit.state == "missing":
            is_text = unit.syntax.kind != "code" and any(has_words(text, markers()) for text in unit.sources)
            found = ("missing", "It has no translation.") if is_shown or is_text else None
        elif unit.state == "stale":
            found = "stale", "Its source has changed since it was translated."
        elif unit.state == "obsolete":
            has_left = is_shown and unit.previous and unit.previous.sources
            found = "stale" if has_left else "obsolete", "The source no longer has it."
        elif unit.state != "ignored":
            found = _finding_in_text(unit, format.hides_drafts, patterns)
        if found:
            yield Finding(*found, file.path, file.source_path, file.languages[1], unit)


def _finding_in_text(unit: Unit, hides_drafts: bool, patterns: Sequence[str]) -> tuple[Status, str] | None:
    is_live = unit.state == "approved" or not hides_drafts
    if is_live and unit.syntax.kind in ("message", "xliff") and (problem := _problem(unit, patterns)):
        return "broken", problem
    if unit.state != "draft":
        return None
    if UNCONFIRMED in unit.flags:
        return "flagged", "It may not match its source. Review it, and then approve or edit it."
    remark = "; ".join(["Nobody has reviewed this draft", *remarks(unit.quality, unit.flags)])
    return "flagged" if unit.flags and is_live else "draft", f"{remark}."


def _problem(unit: Unit, patterns: Sequence[str]) -> str:
    for source, text in zip(unit.sources, unit.targets, strict=False):
        if text.strip() and text != source and (patterns or not _SYNTAX_SIGNS.isdisjoint(source + text)):
            try:
                check_correction(
                    text, source, "", patterns, bool(unit.syntax.printf), "".join(unit.syntax.plural_forms[-1:])
                )
            except InputError as error:
                return str(error)
    return ""
