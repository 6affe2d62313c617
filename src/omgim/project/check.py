"""Finding the texts of a translated file that are wrong or need review. It needs no model."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from omgim.formats.catalogs.notes import gap_remark, remarks
from omgim.formats.unit import UNCONFIRMED, Unit
from omgim.project.corrections import problem_of
from omgim.project.files import Files
from omgim.project.terms import unfollowed_terms
from omgim.text.glossary import Glossary
from omgim.units.opening import TranslatedFile, without_collecting
from omgim.units.project_file import Status


class Finding(NamedTuple):
    status: Status
    message: str
    path: Path  # of the translation
    source_path: Path
    lang: str
    unit: Unit

    @property
    def is_in_source(self) -> bool:
        """Whether `line` refers to the source file, since the translation may have no line for this unit."""
        return self.status in ("missing", "stale") and bool(self.unit.line)

    @property
    def line(self) -> int:
        return self.unit.line if self.is_in_source else self.unit.target_line or 1


@dataclass(frozen=True)
class Checked:
    lang: str
    findings: Sequence[Finding]
    texts: int  # how many texts need a translation
    done: int  # how many of those people have translated, not counting stale or broken ones

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    @cached_property
    def counts(self) -> Counter[Status]:
        return Counter(finding.status for finding in self.findings)

    def fails(self, failing: Container[Status]) -> bool:
        return any(status in failing for status in self.counts)


@without_collecting()
def check(files: Files, patterns: Sequence[str] = (), glossary: Glossary | None = None) -> Checked:
    opened, lang, found, texts, done = files.open(), files.options.target_lang, [], 0, 0
    for file in opened:
        found += (own := list(findings(file, patterns, glossary)))
        undone = {one.unit.id for one in own if one.status != "inconsistent" and one.unit.state != "obsolete"}
        approved = (u for u in file.units if u.state == "approved" and u.sources and u.syntax.kind != "code")
        count = sum(unit.id not in undone for unit in approved)
        texts, done = texts + count + len(undone), done + count
    for stored in files.orphans(opened):
        if stored.translation.exists():
            path = files.output / stored.translation.relative_to(files.output.resolve())
            message = f"Its source, {stored.source.name}, is gone. Remove the file."
            found.append(Finding("obsolete", message, path, stored.source, lang, Unit((), name=path.name)))
    return Checked(lang, found, texts, done)


def findings(file: TranslatedFile, patterns: Sequence[str] = (), glossary: Glossary | None = None) -> Iterator[Finding]:
    @cache
    def has_words() -> Callable[[str], bool]:
        """This is imported only if a text is missing, because the import is slow."""
        from omgim.drafting import accelerators, messages

        markers = accelerators.markers_in(text for unit in file.units for text in unit.sources)
        return partial(messages.has_words, markers=markers)

    format, lang, source_path = file.source.format, file.languages[1], file.source_path
    for unit in file.units:
        # Blocks and list items are shown by their position, so none may be missing or left over.
        is_shown = format.is_page or unit.syntax.group is not None
        found: Sequence[tuple[Status, str]] = ()
        if unit.state == "missing":
            is_text = unit.syntax.kind != "code" and any(map(has_words(), unit.sources))
            found = [("missing", "It has no translation.")] if is_shown or is_text else ()
        elif unit.state == "stale":
            found = [("stale", "Its source has changed since it was translated.")]
            # Until it is updated, the program formats the old text with the new source's arguments.
            if format.is_keyed and (problem := problem_of(unit, lang, patterns)):
                found = [("broken", problem), *found]
        elif unit.state == "obsolete":
            has_left = is_shown and unit.previous and unit.previous.sources
            found = [("stale" if has_left else "obsolete", "The source no longer has it.")]
        elif unit.state != "ignored":
            found = _in_text(unit, lang, format.hides_drafts, patterns, glossary)
        for status, message in found:
            yield Finding(status, message, file.path, source_path, lang, unit)


def _in_text(
    unit: Unit, lang: str, hides_drafts: bool, patterns: Sequence[str], glossary: Glossary | None
) -> list[tuple[Status, str]]:
    found: list[tuple[Status, str]] = []
    is_live = unit.state == "approved" or not hides_drafts
    # An unconfirmed block may translate another source block.
    is_paired = not unit.syntax.passages or UNCONFIRMED not in unit.flags
    if is_live and is_paired and (problem := problem_of(unit, lang, patterns)):
        found.append(("broken", problem))
    elif UNCONFIRMED in unit.flags:
        remark = gap_remark(unit) or "It may not match its source. Review it, and then approve or edit it."
        found.append(("flagged", remark))
    elif unit.state == "draft":
        remark = "; ".join(["Nobody has reviewed this draft", *remarks(unit.quality, unit.flags)])
        found.append(("flagged" if unit.flags and is_live else "draft", f"{remark}."))
    if glossary and (terms := unfollowed_terms(unit, glossary)):
        found.append(("inconsistent", f"The glossary has {', '.join(f'{b} for {a}' for a, b in terms)}."))
    return found
