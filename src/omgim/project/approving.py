"""Approving a unit, and undoing an approval. The rest of the file stays as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from omgim.errors import InputError
from omgim.formats.unit import Unit
from omgim.project.corrections import check_form
from omgim.project.saving import ChangedOnDiskError, revised, save
from omgim.text.format_strings import with_outer_newlines
from omgim.text.wording import wording
from omgim.units.opening import TranslatedFile
from omgim.units.store import locked


@dataclass(frozen=True)
class Approval:
    before: Unit
    after: Unit
    entry_before: str  # as it was written in the file, with its marks
    entry_after: str


def approve(
    file: TranslatedFile, shown: Unit, texts: Sequence[str], patterns: Sequence[str] = ()
) -> tuple[TranslatedFile, Approval]:
    """`shown` is the unit as the reviewer saw it. Returns the file as it is now."""
    targets = _checked(shown, texts, file.languages[1], patterns)
    with locked(file.store.root):
        before = _find(file, shown)
        approved = before._replace(
            targets=targets, state="approved", previous=None, origin="", quality=None, flags=(), neighbours=()
        )
        units = [approved if unit is before else unit for unit in file.units]
        in_place = sorted((unit for unit in units if unit.span), key=lambda unit: unit.span or ())
        revision = revised(file, units, {before.id}, file.bitext.splice(in_place, {before.id}))
        after = _read_back(revision.result, approved, len(units))
        saved = save(revision)
    return saved, Approval(before, after, _entry(file, before), _entry(saved, after))


def undo(file: TranslatedFile, approval: Approval) -> TranslatedFile:
    """Restores the unit's entry exactly as it was, and removes the approved text from the record."""
    with locked(file.store.root):
        after = _find(file, approval.after)
        assert file.target and after.span
        if _entry(file, after) != approval.entry_after:
            raise _changed(file, after)
        text = file.target.text[: after.span[0]] + approval.entry_before + file.target.text[after.span[1] :]
        units = [approval.before if unit is after else unit for unit in file.units]
        return save(revised(replace(file, record=file.record.without(after), units=units), units, {after.id}, text))


def texts_to_edit(unit: Unit) -> tuple[str, ...]:
    """One text for each of the source's forms, whose number changes when a message becomes or stops being a plural."""
    if unit.syntax.passages or not unit.sources:
        return unit.targets
    return (*unit.targets, *unit.targets[-1:] * len(unit.sources))[: len(unit.sources)]


def _checked(unit: Unit, texts: Sequence[str], lang: str, patterns: Sequence[str]) -> tuple[str, ...]:
    if len(texts) != len(drafts := texts_to_edit(unit)):
        raise InputError(f"This draft has {len(drafts)} texts, not {len(texts)}. Send one for each.")
    checked = []
    for at, (text, draft) in enumerate(zip(texts, drafts, strict=True)):
        source = unit.sources[at] if len(unit.sources) == len(texts) else draft
        text = text.strip() if unit.syntax.passages else with_outer_newlines(text.replace("\r\n", "\n"), source)
        text = text.replace("\n", "\r\n") if "\r\n" in draft else text  # a browser's text field knows only line feeds
        check_form(unit._replace(targets=drafts), at, text, lang, patterns)
        checked.append(text)
    return tuple(checked)


def _find(file: TranslatedFile, shown: Unit) -> Unit:
    found = next((unit for unit in file.units if unit[:4] == shown[:4] and unit.span), None)
    if not found:
        raise _changed(file, shown)
    return found


def _changed(file: TranslatedFile, unit: Unit) -> ChangedOnDiskError:
    return ChangedOnDiskError(f"{file.path}: {unit.label} has changed since it was shown, so nothing was written.")


def _read_back(file: TranslatedFile, approved: Unit, count: int) -> Unit:
    # A translator's note has no source, and its id changes with its words.
    same = (
        unit for unit in file.units if unit.sources == approved.sources and (unit.id == approved.id or not unit.sources)
    )
    found = next((unit for unit in same if wording(unit.targets) == wording(approved.targets)), None)
    if not found or len(file.units) != count:
        raise InputError(
            "It changes the page's structure. Do not start it with a list or heading marker, or add an empty line."
        )
    return found


def _entry(file: TranslatedFile, unit: Unit) -> str:
    assert file.target and unit.span
    return file.target.text[slice(*unit.span)]
