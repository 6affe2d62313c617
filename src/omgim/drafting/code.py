"""Carrying a translator's changes to a code block, such as its comments, over to the block's new version."""

from collections.abc import Iterator

from omgim.drafting.drafts import Draft
from omgim.drafting.revisions import Earlier
from omgim.text.sequences import equal_places, matcher
from omgim.translation.quality.flags import UNTRANSLATED


def draft_code(code: str, earlier: Earlier) -> Draft:
    """The draft is flagged if the source has rewritten a translated line, such as a title in front matter."""
    if not earlier or earlier[0] == earlier[1]:
        return Draft.kept(code)
    new, old, own = (text.split("\n") for text in (code, *earlier))
    lines = _with_own_lines(new, old, own)
    is_overwritten = set(own) - set(old) - set(lines) and set(new) - set(old)
    text = "\n".join(lines)
    return (
        Draft(code, text, origin="revised").flagged(UNTRANSLATED) if is_overwritten else Draft.kept(code).saying(text)
    )


def _with_own_lines(new: list[str], old: list[str], own: list[str]) -> list[str]:
    """Keeps the translator's lines where the source's are unchanged. Added lines stay beside an unchanged neighbour."""
    places, differences = equal_places(new, old), list(_differences(old, own))
    changes = {first: (count, lines) for first, count, lines in differences if count}
    added = {before: lines for before, count, lines in differences if not count}
    lines: list[str] = []
    at = 0
    while at < len(new):
        count, written = changes.get(place := places.get(at, -2), (1, [new[at]]))
        if any(places.get(at + n) != place + n for n in range(1, count)):
            count, written = 1, [new[at]]
        lines += [*added.pop(place, ()), *written, *added.pop(place + count, ())]
        at += count
    return lines


def _differences(old: list[str], own: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """For each change: the index of its first old line, the number of old lines, and the translator's lines."""
    for kind, i1, i2, j1, j2 in matcher(old, own).get_opcodes():
        if i2 - i1 != j2 - j1:
            yield i1, i2 - i1, own[j1:j2]
        elif kind == "replace":
            yield from ((i1 + n, 1, [own[j1 + n]]) for n in range(i2 - i1))
