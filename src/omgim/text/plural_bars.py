"""Plural forms between bars, as Laravel, Symfony and Vue write them: `{0} None|[1,*] Some`."""

import re
from collections.abc import Sequence

from omgim.text.span import Span, blanked

_BAR = re.compile(r"\|+")
_SELECTOR = re.compile(
    r"\s*(?:(?P<number>\{\s*\d[\d.,\s]*\}|\[\d+\])|(?P<interval>[\[\]][-+\w.* ]+,[-+\w.* ]+[\[\]](?!\())"
    r"|(?P<label>[a-z]+:)(?= ))"
)


def plural_forms(text: str, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """The range of each form's words, without its selector. Empty unless there is a bar outside the spans."""
    bars = [bar.span() for bar in _BAR.finditer(blanked(text, spans))] if "|" in text else []
    if not bars:
        return []
    starts, ends = [0, *(end for _, end in bars)], [*(start for start, _ in bars), len(text)]
    selectors = [_SELECTOR.match(text, start, end) for start, end in zip(starts, ends, strict=True)]
    found = [selector for selector in selectors if selector]
    # In `{0} file|{0} files` the number is a field, and one label alone is a word.
    if len({selector[0].strip() for selector in found}) > 1 or any(selector["interval"] for selector in found):
        starts = [selector.end() if selector else start for start, selector in zip(starts, selectors, strict=True)]
    return list(zip(starts, ends, strict=True))
