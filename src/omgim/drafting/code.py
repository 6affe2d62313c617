"""What a translator has changed in a block of code, such as its comments, carried over to the block's new version."""

from collections.abc import Iterator

from omgim.drafting.revisions import Earlier
from omgim.text.sequences import equal_places, matcher


def with_own_lines(code: str, earlier: Earlier) -> str:
    """The code, with the translator's lines wherever the source's have not changed."""
    if not earlier or earlier[0] == earlier[1]:
        return code
    new, old, own = (text.split("\n") for text in (code, *earlier))
    places, changes = equal_places(new, old), {first: (count, lines) for first, count, lines in _differences(old, own)}
    lines: list[str] = []
    at = 0
    while at < len(new):
        count, written = changes.get(place := places.get(at, -1), (1, [new[at]]))
        if any(places.get(at + n) != place + n for n in range(1, count)):
            count, written = 1, [new[at]]
        lines += written
        at += count
    return "\n".join(lines)


def _differences(old: list[str], own: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """So many old lines from here on, and the translator's."""
    for kind, i1, i2, j1, j2 in matcher(old, own).get_opcodes():
        if kind == "insert":  # added lines go with their neighbour
            yield (i1 - 1, 1, [old[i1 - 1], *own[j1:j2]]) if i1 else (0, 1, [*own[j1:j2], old[0]])
        elif i2 - i1 != j2 - j1:
            yield i1, i2 - i1, own[j1:j2]
        elif kind == "replace":
            yield from ((i1 + n, 1, [own[j1 + n]]) for n in range(i2 - i1))
