"""A place in a translated file, with what the source, the translation and the record each have there."""

from collections.abc import Sequence
from typing import NamedTuple

from omgim.formats.unit import Unit
from omgim.text.wording import wording


class Place(NamedTuple):
    wanted: Unit | None  # the source's
    own: Unit | None  # the translation's
    seen: Unit | None = None  # the record's entry for that very text
    latest: Sequence[Unit] = ()  # its entries for this place when the file was last written


def same_source(entry: Unit, wanted: Unit) -> bool:
    """In a program's message or in code, every space counts. Prose and XML may have been through a formatter."""
    if entry.sources == wanted.sources:
        return True
    forms = wanted.syntax.plural_forms  # French's `one` is of the singular or the plural, as it shows the number or not
    if len(forms) > 1 and {entry.sources, wanted.sources} == {forms[:1], forms[-1:]}:
        return True
    return wanted.syntax.kind not in ("message", "code") and wording(entry.sources) == wording(wanted.sources)
