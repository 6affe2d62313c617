"""How well the quality estimate and the flags tell bad drafts from the others."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import CHRF

from omgim.evaluation.scores import chrf
from omgim.storage.run_info import Kept, Scores
from omgim.translation.pipeline import Translation

BAD_BELOW = 35  # sentence chrF
_THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9)


def sentence_chrfs(translations: Sequence[Translation], references: Sequence[str]) -> np.ndarray:
    metric, each = CHRF(), zip(translations, references, strict=True)
    return np.array([metric.sentence_score(one.translation, [reference]).score for one, reference in each])


def trust_scores(translations: Sequence[Translation], references: Sequence[str]) -> Scores:
    if any(one.quality is None for one in translations):
        return {"quality_auc": None}
    is_good = sentence_chrfs(translations, references) >= BAD_BELOW
    qualities, flagged = (
        np.array([one.quality for one in translations]),
        np.array([bool(one.flags) for one in translations]),
    )
    fifths = [rows for rows in np.array_split(np.argsort(qualities, kind="stable"), 5) if len(rows)]
    kept = []
    for threshold in _THRESHOLDS:
        rows = np.flatnonzero(qualities >= threshold).tolist()
        texts = [translations[row].translation for row in rows], [references[row] for row in rows]
        score = round(chrf(*texts), 2) if len(rows) else None
        kept.append(Kept(min_quality=threshold, share=round(len(rows) / len(qualities), 3), chrf=score))
    return {
        "quality_auc": area_under_curve(qualities, is_good),
        "quality_gap": round(
            float(np.mean([abs(qualities[rows].mean() - is_good[rows].mean()) for rows in fifths])), 3
        ),
        "flagged": {"bad": _share(flagged[~is_good]), "others": _share(flagged[is_good])},
        "kept": kept,
    }


def _share(truths: np.ndarray) -> float | None:
    return round(float(truths.mean()), 3) if len(truths) else None


def area_under_curve(qualities: np.ndarray, is_good: np.ndarray) -> float | None:
    """The chance that a good draft is rated above a bad one, with a tie counted as half."""
    good, bad = qualities[is_good], np.sort(qualities[~is_good])
    if not len(good) or not len(bad):
        return None
    below = np.searchsorted(bad, good, "left") + np.searchsorted(bad, good, "right")
    return round(float(below.mean() / 2 / len(bad)), 3)


def describe_trust(scores: Scores) -> str:
    """Empty for a model without an estimate."""
    if "kept" not in scores:
        return ""
    lines = ["min_quality  lines kept  their chrF"]
    lines += [
        f"{row['min_quality']:>11.1f}  {row['share']:>10.0%}  "
        + ("" if row["chrf"] is None else f"{row['chrf']:>10.1f}")
        for row in scores["kept"]
    ]
    bad, others = scores["flagged"]["bad"], scores["flagged"]["others"]
    if bad is not None and others is not None:
        lines[:0] = [
            f"Quality estimate: AUC {scores['quality_auc']:.2f} for bad drafts (sentence chrF under {BAD_BELOW}). "
            f"Flags mark {bad:.0%} of those, and {others:.0%} of the others."
        ]
    return "\n".join(line.rstrip() for line in lines)
