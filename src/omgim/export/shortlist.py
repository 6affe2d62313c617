"""Learning which target tokens each source token calls for, so that decoding can skip the rest of the vocabulary."""

from collections.abc import Iterable

import numpy as np

MOST_MEETINGS = 30_000_000  # co-occurrences of a source and a target token; bounds the time and the memory
_ALWAYS = 300  # the commonest target tokens are offered to every sentence
_FOR_EACH_TOKEN = 20


def learn_shortlist(batches: Iterable[tuple[np.ndarray, np.ndarray]], special_tokens: list[int]) -> str:
    """CTranslate2's vocabulary map, holding ids only, from batches of source and target ids padded with -1."""
    sides = [(_each_once(sources), _each_once(targets)) for sources, targets in batches]
    size = 1 + max(int(side.max()) for pair in sides for side in pair)
    source_counts, target_counts = (
        np.bincount(np.concatenate([ids[ids >= 0] for ids in side]), minlength=size)
        for side in zip(*sides, strict=True)
    )
    commonest = np.argsort(-target_counts, kind="stable")[: min(_ALWAYS, np.count_nonzero(target_counts))]
    always = np.union1d(commonest, special_tokens)
    meetings = []
    for sources, targets in sides:
        targets = _each_once(np.where(np.isin(targets, always), -1, targets))
        both = (sources >= 0)[:, :, None] & (targets >= 0)[:, None, :]
        meetings.append((sources[:, :, None] * size + targets[:, None, :])[both])
    keys, together = np.unique(np.concatenate(meetings), return_counts=True)
    source, target = np.divmod(keys, size)
    # Dice's coefficient, as raw counts would give every source token the same common companions.
    affinity = together / (source_counts[source] + target_counts[target])
    ranked = target[np.argsort(source - affinity, kind="stable")]
    starts = np.searchsorted(source, np.arange(size + 1))
    lines = ["\t" + " ".join(map(str, always))]
    for token in range(size):
        best = ranked[starts[token] : starts[token + 1]][:_FOR_EACH_TOKEN].tolist()
        lines.append(f"{token}\t{' '.join(map(str, dict.fromkeys([token, *best])))}")  # the token itself, to copy names
    return "\n".join(lines) + "\n"


def _each_once(rows: np.ndarray) -> np.ndarray:
    """Each row's distinct ids, padded with -1 to the longest."""
    rows = np.sort(rows, axis=1)
    rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = -1
    rows.sort(axis=1)
    return rows[:, (rows >= 0).any(axis=0)]
