"""Comparing several models' translations of one test set."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, TypedDict

from sacrebleu.metrics import CHRF

from omgim.evaluation.scores import bleu_metric
from omgim.evaluation.significance import RESAMPLES, SIGNIFICANCE_LEVEL, paired_bootstrap
from omgim.storage.run_info import Scores

MOST_EXAMPLES = 20


class ModelScores(Scores, total=False):
    model: str
    architecture: str | None  # None for a file of translations, as are the next three
    parameters: int | None
    steps: int | None
    backend: str | None


class PairedTest(TypedDict):
    model: str
    baseline: str
    chrf: dict[str, float]  # the fields of a `Difference`
    bleu: dict[str, float]
    verdict: str


class Comparison(TypedDict, total=False):
    test: str
    shared: dict[str, object] | None  # the training settings that all the models share, if any
    source_lang: str
    target_lang: str
    sentences: int
    models: list[ModelScores]
    differences: list[PairedTest]
    resamples: int
    sentences_that_differ: int
    examples: list[dict[str, Any]]  # used only by the HTML report


@dataclass(frozen=True)
class Entry:
    name: str
    facts: ModelScores
    translations: Sequence[str]


def compare(entries: Sequence[Entry], pairs: Sequence[tuple[str, str]], target_lang: str) -> Comparison:
    """Each model is tested against every model before it."""
    references, bleu = [reference for _, reference in pairs], bleu_metric(target_lang)
    differences = []
    for baseline, entry in combinations(entries, 2):
        by_chrf, by_bleu = (
            paired_bootstrap(metric, baseline.translations, entry.translations, references) for metric in (CHRF(), bleu)
        )
        test = PairedTest(
            model=entry.name,
            baseline=baseline.name,
            chrf=asdict(by_chrf),
            bleu=asdict(by_bleu),
            verdict=by_chrf.verdict,
        )
        differences.append(test)
    examples = _differing(entries, pairs)
    return {
        "sentences": len(pairs),
        "models": [{"model": entry.name, **entry.facts} for entry in entries],
        "differences": differences,
        "resamples": RESAMPLES,
        "sentences_that_differ": len(examples),
        "examples": examples[:MOST_EXAMPLES],
    }


def _differing(entries: Sequence[Entry], pairs: Sequence[tuple[str, str]]) -> list[dict[str, Any]]:
    """The sentences on which the models disagree, those with the widest range of chrF first."""
    metric = CHRF()
    found: list[dict[str, Any]] = []
    for row, (source, reference) in enumerate(pairs):
        translations = [entry.translations[row] for entry in entries]
        if len(set(translations)) > 1:
            scores = [round(metric.sentence_score(text, [reference]).score, 1) for text in translations]
            texts = {"source": source, "reference": reference, "translations": translations}
            found.append({"sentence": row + 1, **texts, "chrf": scores})
    return sorted(found, key=lambda example: min(example["chrf"]) - max(example["chrf"]))


def describe_difference(difference: PairedTest) -> str:
    relation = {"better": "is better than", "worse": "is worse than"}.get(difference["verdict"])
    is_sure = difference["chrf"]["p_value"] < SIGNIFICANCE_LEVEL
    alike = "differs too little to matter from" if is_sure else "cannot be told apart from"
    return f"{difference['model']} {relation or alike} {difference['baseline']}"
