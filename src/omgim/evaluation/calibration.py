"""Fitting the quality estimate to a model's drafts of held-out pairs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from omgim.corpus.reading import TextPair
from omgim.evaluation.trust import BAD_BELOW, sentence_chrfs, trust_scores
from omgim.storage.run_info import RunInfo, Scores
from omgim.translation.engines.engine import AroundEngine, Engine, Hypothesis, Search
from omgim.translation.pipeline import Pipeline
from omgim.translation.quality.estimate import Estimate, Fit, Regression
from omgim.translation.quality.evidence import Evidence, FeatureExtractor
from omgim.translation.reranking import Reranker
from omgim.translation.sidecars import Sidecars

FEWEST_PAIRS = 50
MOST_PAIRS = 2000
_BEAM_FEATURES = {"agreement", "margin"}
# The prior for each weight. A few hundred pairs are enough to correct these, but not to learn them from nothing.
_PRIOR = {
    **{"score": 1.8, "summed_score": 0.4, "length": 0.3, "length_ratio": 0.1, "kept": 2.0, "fault": -0.9},
    **{"agreement": 1.1, "margin": 0.6, "coverage": 0.8, "worst_coverage": 0.0, "support": -0.3, "missing": -0.5},
    **{"unknown": -1.0, "rarest": 0.1, "own_words": 0.2, "own_rarest": 0.5, "bigrams": 0.8},
    **{"steered": 1.0, "votes": 0.5, "nearness": 0.5, "own_pairs": 0.5},
}
_PULL = 3.0  # the strength of the L2 penalty towards the prior
# In chrF points; labels are soft, so a draft near the threshold for "bad" counts less than one far from it.
_SOFTNESS = 8
_FOLDS = 5
_FALSE_ALARMS = 0.23  # the share of usable drafts that all flags together may mark
_DOUBTFUL_RANGE = (0.3, 0.8)


def calibrate(
    engine: Engine,
    sidecars: Sidecars,
    info: RunInfo,
    pairs: Sequence[TextPair],
    search: Search,
    retry: bool = True,
    retrieving: Engine | None = None,
) -> tuple[Estimate, Scores] | None:
    """The estimate, and its cross-validated scores. None if there are too few pairs.

    `retrieving` is the same model with its stored pairs, none of which may be among `pairs`.
    """
    pairs = [pair for pair in dict.fromkeys(pairs) if all(pair)]
    if len(pairs) < FEWEST_PAIRS:
        return None
    engine = Remembering(engine)
    if not (whole := _fit_with(sidecars, retrieving or engine, info, pairs, search, retry)):
        return None
    fit, scores, count = whole
    # Sidecars affect which draft is chosen, so there is a fit for each set of them that a user may have.
    uploaded = replace(info, conventions=None)
    sets = [sidecars, *sidecars.lesser()] if retrieving else sidecars.lesser()
    lesser = (_fit_with(own, engine, info if own != Sidecars() else uploaded, pairs, search, retry) for own in sets)
    languages = info.source_lang, info.target_lang
    return Estimate(**dict(fit), languages=languages, pairs=count, lesser=[own[0] for own in lesser if own]), scores


class Remembering(AroundEngine):
    """An engine that caches its answers, so that fitting another set of sidecars needs almost no translating."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._answers: dict[tuple[str, Search], list[Hypothesis]] = {}

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        if new := [source for source in sources if (source, search) not in self._answers]:
            self._answers.update(zip(((s, search) for s in new), self._engine.generate(new, search), strict=True))
        return [self._answers[source, search] for source in sources]


def _fit_with(
    sidecars: Sidecars, engine: Engine, info: RunInfo, pairs: Sequence[TextPair], search: Search, retry: bool
) -> tuple[Fit, Scores, int] | None:
    """The fit, its scores, and the number of pairs that had words to translate."""
    pipeline = Pipeline(
        Reranker(engine, sidecars.lexicon),
        info.source_lang,
        info.target_lang,
        retry=retry,
        conventions=info.conventions,
        seen=sidecars.seen,
    )
    found = FeatureExtractor(engine, sidecars.lexicon, sidecars.seen).extract(
        pipeline.trace([s for s, _ in pairs], search)
    )
    usable = [(evidence, target) for evidence, (_, target) in zip(found, pairs, strict=True) if evidence.features]
    if len(usable) < FEWEST_PAIRS:
        return None
    return *_fit([evidence for evidence, _ in usable], [target for _, target in usable]), len(usable)


def _fit(found: Sequence[Evidence], references: Sequence[str]) -> tuple[Fit, Scores]:
    chrfs = sentence_chrfs([evidence.translation for evidence in found], references)
    names = sorted({name for evidence in found for name in evidence.features})
    greedy, chances = _regression(found, [name for name in names if name not in _BEAM_FEATURES], chrfs)
    beam, chances = _regression(found, names, chrfs) if _BEAM_FEATURES.intersection(names) else (None, chances)
    bar = (beam or greedy).doubtful_below
    unseen = [one.rated(chance, chance < bar) for one, chance in zip(found, chances.tolist(), strict=True)]
    scores = trust_scores(unseen, references)
    return Fit(greedy=greedy, beam=beam, quality_auc=scores["quality_auc"], kept=scores["kept"]), scores


def _regression(found: Sequence[Evidence], names: list[str], chrfs: np.ndarray) -> tuple[Regression, np.ndarray]:
    """The regression, and each draft's cross-validated chance of being usable."""
    table = np.array([[evidence.features.get(name, np.nan) for name in names] for evidence in found])
    means = np.nanmean(table, axis=0)
    table, prior = np.nan_to_num(table - means), np.array([_PRIOR.get(name, 0.0) for name in names])
    soft, is_good = _sigmoid((chrfs - BAD_BELOW) / _SOFTNESS), chrfs >= BAD_BELOW
    folds, unseen = np.arange(len(found)) % _FOLDS, np.zeros(len(found))
    for fold in range(_FOLDS):
        held = folds == fold
        unseen[held] = table[held] @ _logistic(table[~held], soft[~held], prior, _PULL)[1:]
    weights = _logistic(table, soft, prior, _PULL)[1:]
    # Soft labels rank well but give chances too near 0.5, so the scale and intercept are fitted on the hard labels.
    intercept, scale = _logistic(unseen[:, None], is_good, np.array([1.3]), 10)
    chances = _sigmoid(intercept + scale * unseen)
    is_flagged = np.array([bool(evidence.rated(1, is_doubtful=False).flags) for evidence in found])
    ranked = np.where(is_flagged, 0, chances)[is_good]
    bar = float(np.clip(np.quantile(ranked, _FALSE_ALARMS) if len(ranked) else 1, *_DOUBTFUL_RANGE))
    regression = Regression(
        intercept=round(intercept, 4),
        weights=dict(zip(names, (scale * weights).round(4).tolist(), strict=True)),
        means=dict(zip(names, means.round(4).tolist(), strict=True)),
        doubtful_below=round(bar, 3),
    )
    return regression, chances


def _logistic(table: np.ndarray, labels: np.ndarray, prior: np.ndarray, pull: float) -> np.ndarray:
    """The intercept and the weights, by Newton's method.

    A small penalty keeps the intercept finite if no draft is bad.
    """
    table, start = np.insert(table, 0, 1, axis=1), np.insert(prior, 0, 0)
    pulls, weights = np.insert(np.full(len(prior), float(pull)), 0, 0.1), start.copy()
    for _ in range(30):
        chances = _sigmoid(table @ weights)
        curvature = (table.T * (chances * (1 - chances))) @ table + np.diag(pulls)
        step = np.linalg.solve(curvature, table.T @ (labels - chances) - pulls * (weights - start))
        weights += step / max(1, np.abs(step).max())
    return weights


def _sigmoid(odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(odds / 2)) / 2
