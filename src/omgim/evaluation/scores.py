"""sacreBLEU's BLEU and chrF, against raw references."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU, CHRF

from omgim.storage.run_info import Scores
from omgim.text.languages import primary_language

# Splitting these languages at spaces would mislead. Japanese and Thai are split by character, to need no dictionary.
_BLEU_TOKENIZERS = {"ko": "ko-mecab", "zh": "zh", "ja": "char", "th": "char"}


def bleu_metric(target_lang: str) -> BLEU:
    return BLEU(tokenize=_BLEU_TOKENIZERS.get(primary_language(target_lang), "13a"), force=True)


def corpus_score(metric: BLEU | CHRF, translations: Sequence[str], references: Sequence[str]) -> float:
    if len(translations) != len(references):  # sacreBLEU would silently score the shorter list
        raise ValueError(f"{len(translations)} translations cannot be scored against {len(references)} references")
    return metric.corpus_score(list(translations), [list(references)]).score


def chrf(translations: Sequence[str], references: Sequence[str]) -> float:
    return corpus_score(CHRF(), translations, references)


def score(translations: Sequence[str], references: Sequence[str], sources: Sequence[str], target_lang: str) -> Scores:
    """BLEU and chrF from 0 to 100, their signatures, and the scores that copying the source would get."""
    metrics: dict[str, BLEU | CHRF] = {"bleu": bleu_metric(target_lang), "chrf": CHRF()}

    def both(outputs: Sequence[str]) -> dict[str, float]:
        return {name: round(corpus_score(metric, outputs, references), 2) for name, metric in metrics.items()}

    own = both(translations)
    signatures = {name: str(metric.get_signature()) for name, metric in metrics.items()}
    copying = both(sources)
    return Scores(
        bleu=own["bleu"], chrf=own["chrf"], signatures=signatures, sentences=len(sources), copy_source=copying
    )


def describe(scores: Scores) -> str:
    copying = scores["copy_source"]
    return (
        f"BLEU {scores['bleu']:.1f}, chrF {scores['chrf']:.1f} on {scores['sentences']:,} sentences "
        f"(copying the source: BLEU {copying['bleu']:.1f}, chrF {copying['chrf']:.1f})"
    )


def no_better_than_copying(scores: Scores) -> bool:
    return scores["chrf"] <= scores["copy_source"]["chrf"]
