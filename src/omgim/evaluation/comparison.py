"""Several models' translations of one test set, set against each other."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from sacrebleu.metrics import CHRF

from omgim.evaluation.scores import bleu_metric
from omgim.evaluation.significance import RESAMPLES, paired_bootstrap

MOST_EXAMPLES = 20


@dataclass(frozen=True)
class Entry:
    name: str
    facts: dict[str, Any]  # scores, size and speed
    translations: Sequence[str]


def compare(entries: Sequence[Entry], pairs: Sequence[tuple[str, str]], target_lang: str) -> dict[str, Any]:
    """Each model is tested against every model before it."""
    references, bleu = [reference for _, reference in pairs], bleu_metric(target_lang)
    differences = []
    for baseline, entry in combinations(entries, 2):
        by_chrf, by_bleu = (
            paired_bootstrap(metric, baseline.translations, entry.translations, references) for metric in (CHRF(), bleu)
        )
        differences.append(
            {
                "model": entry.name,
                "baseline": baseline.name,
                "chrf": asdict(by_chrf),
                "bleu": asdict(by_bleu),
                "verdict": by_chrf.verdict,
            }
        )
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


def describe_difference(difference: dict[str, Any]) -> str:
    relation = {"better": "is better than", "worse": "is worse than"}.get(difference["verdict"])
    return f"{difference['model']} {relation or 'cannot be told apart from'} {difference['baseline']}"
