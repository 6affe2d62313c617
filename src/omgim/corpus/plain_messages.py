"""A catalog's pair as plain text for training. Translation removes the same syntax, and restores it by rule."""

import re
from difflib import SequenceMatcher

from omgim.formats.messages.icu import doubles_apostrophes
from omgim.text.accelerators import without_accelerators
from omgim.text.plural_bars import plural_forms
from omgim.text.spans import find_spans

_KDE_CONTEXT = re.compile(r"\A_: [^\n]*\n")
_FIELD_HINT = re.compile(r"[%{#]|[:@]count")
_NUMBER_SIGN = re.compile(r"(?<![\w#&])#(?![A-Za-z\d#])")  # in a branch of an ICU plural
_LONGEST_FORM = 300


def as_text(source: str, target: str) -> list[tuple[str, str]]:
    """Removes contexts, accelerators and doubled apostrophes, and splits plural forms that are separated by bars."""
    if doubles_apostrophes(source):
        source, target = source.replace("''", "'"), target.replace("''", "'")
    return [without_accelerators(*pair) for pair in _forms(_KDE_CONTEXT.sub("", source), target)]


def _forms(source: str, target: str) -> list[tuple[str, str]]:
    if "|" not in source or not (sources := _between_bars(source)):
        return [(source, target)]
    first, last = sources[0][:_LONGEST_FORM], sources[-1][:_LONGEST_FORM]
    if not all(sources) or (" | " in source and SequenceMatcher(None, first, last).ratio() < 0.5):
        return [(source, target)]  # an operator, or a table's row
    targets = _between_bars(target) or [target]
    # If the numbers of forms differ, the parts before the last bar are a singular or a GLib context, and are dropped.
    return list(zip(sources, targets, strict=True)) if len(sources) == len(targets) else [(sources[-1], targets[-1])]


def _between_bars(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in plural_forms(text, find_spans(text))]


def invents_a_field(source: str, target: str) -> bool:
    """Whether the target has a field that the source lacks, as when "One photo" is paired with a form for 1 and 21."""
    return _has_field(target) and not _FIELD_HINT.search(source) and not _shows_a_value(source)


def _has_field(text: str) -> bool:
    if not _FIELD_HINT.search(text):
        return False
    return any(span.style == "field" for span in find_spans(text)) or _NUMBER_SIGN.search(text) is not None


def _shows_a_value(text: str) -> bool:
    return any(span.style in ("field", "unknown") for span in find_spans(text)) or "number" in text.lower()
