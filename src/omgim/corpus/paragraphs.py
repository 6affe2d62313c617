"""Splitting a pair of paragraphs into pairs of sentences, if their alignment is clear."""

import re
from heapq import nsmallest
from itertools import accumulate
from math import sqrt

from omgim.text.sentences import sentence_ranges, weight

_MAX_LENGTH_RATIO = 3
_LENGTH_ALLOWANCE = 15  # so that "OK" may become a phrase

_MOST_SENTENCES = 40  # the limit for aligning a paragraph, since the work is quadratic
_MOST_MERGES = 2
_STEPS = ((1, 1), (1, 2), (2, 1))  # how many sentences of each side make a pair
_MERGE_COST = 1.5
_CLEAR_LEAD = 2.0
_WORST_STEP = 6.0
_ANCHOR = re.compile(r"\w{2,}|\d", re.ASCII)


def differ_in_length(source: str, target: str) -> bool:
    shorter, longer = sorted((weight(source), weight(target)))
    return longer > _MAX_LENGTH_RATIO * (shorter + _LENGTH_ALLOWANCE)


def split_paragraph(source: str, target: str, lead: float = _CLEAR_LEAD) -> list[tuple[str, str]]:
    """Sentence pairs, or just the pair itself if it is one sentence or does not align."""
    source_ranges = sentence_ranges(source)
    target_ranges = sentence_ranges(target) if len(source_ranges) > 1 else []
    if len(target_ranges) < 2:
        return [(source, target)]
    sources = [source[start:end] for start, end in source_ranges]
    targets = [target[start:end] for start, end in target_ranges]
    if len(sources) == len(targets):
        pairs = list(zip(sources, targets, strict=True))
    else:
        steps = _align(sources, targets, lead)
        pieces = _cut(source, source_ranges, [a for a, _ in steps]), _cut(target, target_ranges, [b for _, b in steps])
        pairs = list(zip(*pieces, strict=True))
    return pairs if pairs and not any(differ_in_length(*pair) for pair in pairs) else [(source, target)]


def _cut(text: str, ranges: list[tuple[int, int]], counts: list[int]) -> list[str]:
    ends = accumulate(counts)
    return [text[ranges[end - count][0] : ranges[end - 1][1]] for count, end in zip(counts, ends, strict=True)]


def _align(sources: list[str], targets: list[str], lead: float) -> list[tuple[int, int]]:
    """The cheapest way to pair the sentences if a translator split or joined some. Empty if another way is close.

    As in Gale and Church's method, a pair costs more the more its lengths differ. Names, numbers and code that the
    paragraphs share must also fall into the same pair.
    """
    if max(len(sources), len(targets)) > _MOST_SENTENCES or abs(len(sources) - len(targets)) > _MOST_MERGES:
        return []
    shared = set(_ANCHOR.findall(" ".join(sources))) & set(_ANCHOR.findall(" ".join(targets)))
    ratio = weight("".join(sources)) / weight("".join(targets))

    def cost(source: str, target: str) -> float:
        lengths = weight(source), weight(target) * ratio
        strays = shared & (set(_ANCHOR.findall(source)) ^ set(_ANCHOR.findall(target)))
        return abs(lengths[0] - lengths[1]) / sqrt(sum(lengths)) + len(strays)

    # The two cheapest paths to each pair of positions.
    paths: dict[tuple[int, int], list[tuple[float, list[tuple[int, int]]]]] = {(0, 0): [(0.0, [])]}
    for i in range(1, len(sources) + 1):
        for j in range(max(1, i - _MOST_MERGES), min(len(targets), i + _MOST_MERGES) + 1):
            reached = []
            for a, b in _STEPS:
                before = paths.get((i - a, j - b))
                if before and (price := cost(" ".join(sources[i - a : i]), " ".join(targets[j - b : j]))) < _WORST_STEP:
                    if a != b:
                        price += _MERGE_COST
                    reached += [(total + price, [*steps, (a, b)]) for total, steps in before]
            paths[i, j] = nsmallest(2, reached)
    best = paths[len(sources), len(targets)]
    return best[0][1] if best and (len(best) == 1 or best[1][0] - best[0][0] >= lead) else []
