"""Testing whether one system really beats another, by paired bootstrap resampling (Koehn, 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

RESAMPLES = 1000
SIGNIFICANCE_LEVEL = 0.05
LEAST_CHRF_THAT_MATTERS = 1.0


@dataclass(frozen=True)
class Difference:
    """A system's score minus the baseline's, with a 95% interval and a two-sided p-value."""

    points: float
    low: float
    high: float
    p_value: float

    @property
    def verdict(self) -> str:
        return verdict_of(vars(self))


def verdict_of(gain: dict[str, float]) -> str:
    """Takes the fields of a `Difference` in chrF. On a large test set, even a negligible gain is significant."""
    if gain["p_value"] >= SIGNIFICANCE_LEVEL or abs(gain["points"]) < LEAST_CHRF_THAT_MATTERS:
        return "no better"
    return "better" if gain["points"] > 0 else "worse"


def describe_gain(gain: dict[str, float]) -> str:
    """Takes the fields of a `Difference` in chrF."""
    return "{points:+.1f} chrF, 95% interval {low:+.1f} to {high:+.1f}, p = {p_value:.3f}".format_map(gain)


def paired_bootstrap(
    metric: BLEU | CHRF, baseline: Sequence[str], system: Sequence[str], references: Sequence[str]
) -> Difference:
    # sacreBLEU's own PairedTest gives no interval for the difference, and takes its seed from the environment.
    counts = [np.array(metric._extract_corpus_statistics(outputs, [references])) for outputs in (baseline, system)]

    def difference(weights: np.ndarray) -> float:
        before, after = (metric._compute_score_from_stats((weights @ side).tolist()).score for side in counts)
        return after - before

    size, random = len(references), np.random.default_rng(0)
    drawn = np.array(
        [difference(np.bincount(random.integers(size, size=size), minlength=size)) for _ in range(RESAMPLES)]
    )
    observed = difference(np.ones(size, dtype=int))
    # How often chance alone, with the true difference moved to zero, would give a gap as large as the observed one.
    as_large = int((np.abs(drawn - drawn.mean()) >= abs(observed)).sum())
    p_value = (as_large + 1) / (RESAMPLES + 1) if size > 1 else 1.0
    low, high = np.percentile(drawn, [2.5, 97.5])
    return Difference(round(observed, 2), round(float(low), 2), round(float(high), 2), round(p_value, 4))
