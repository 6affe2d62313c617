"""A place in a translated file, with what the source, the translation and the record each have there."""

from collections.abc import Sequence
from typing import NamedTuple

from omgim.formats.unit import Unit
from omgim.text.wording import wording


class Place(NamedTuple):
    wanted: Unit | None  # the unit in the source
    own: Unit | None  # the unit in the translation
    seen: Unit | None = None  # the record's entry for the text that the translation has now
    latest: Sequence[Unit] = ()  # the record's entries for this place from when the file was last written


def same_source(entry: Unit, wanted: Unit) -> bool:
    """Messages and code must match exactly. Prose and XML may differ in ways that a formatter can cause."""
    if entry.sources == wanted.sources:
        return True
    # French's `one` form translates the singular or the plural source, depending on whether it shows the number.
    forms = wanted.syntax.plural_forms
    if len(forms) > 1 and {entry.sources, wanted.sources} == {forms[:1], forms[-1:]}:
        return True
    return wanted.syntax.kind not in ("message", "code") and wording(entry.sources) == wording(wanted.sources)
