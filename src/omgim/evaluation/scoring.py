"""Scoring a model on a test set."""

import logging
import time
from collections.abc import Sequence
from typing import TypeVar, Unpack

from omgim.corpus.reading import TextPair, iter_pairs
from omgim.errors import InputError
from omgim.evaluation.scores import no_better_than_copying, score
from omgim.evaluation.trust import trust_scores
from omgim.formats.options import ReadOptions
from omgim.storage.run_info import Scores
from omgim.translation.engines.engine import SearchKeywords
from omgim.translation.pipeline import Translation
from omgim.translation.translator import Translator

log = logging.getLogger(__name__)

_Item = TypeVar("_Item")


def read_test_set(spec: str, options: ReadOptions) -> list[TextPair]:
    return scorable([(pair.source, pair.target) for pair in iter_pairs(spec, options)], spec)


def scorable(pairs: list[TextPair], name: str) -> list[TextPair]:
    """A test set is never cleaned, so rows with an empty side stay in it; the user is told."""
    incomplete = sum(not (source and target) for source, target in pairs)
    if incomplete == len(pairs):
        raise InputError(f"{name}: no row has both a sentence and its translation. Check it with `omgim data`.")
    if incomplete:
        log.warning(f"{name}: {incomplete:,} of {len(pairs):,} rows have an empty side, and are scored as they are.")
    return pairs


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """At most `most` of the items, evenly spaced."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def score_pairs(translations: list[str], pairs: list[TextPair], target_lang: str) -> Scores:
    return score(translations, [target for _, target in pairs], [source for source, _ in pairs], target_lang)


def score_model(
    translator: Translator, pairs: list[TextPair], **search: Unpack[SearchKeywords]
) -> tuple[Scores, list[str]]:
    """The scores, and the translations that earned them."""
    started = time.perf_counter()
    results = translator.translate_detailed([source for source, _ in pairs], **search)
    scores = score_results(results, pairs, translator.target_lang, time.perf_counter() - started)
    return scores | {"num_beams": search.get("num_beams", 4)}, [result.translation for result in results]


def score_results(results: list[Translation], pairs: list[TextPair], target_lang: str, seconds: float) -> Scores:
    scores = score_pairs([result.translation for result in results], pairs, target_lang)
    scores |= trust_scores(results, [target for _, target in pairs])
    return scores | {"sentences_per_second": round(len(pairs) / seconds, 1)}


def warn_if_useless(scores: Scores) -> None:
    if no_better_than_copying(scores):
        log.warning("by chrF, this model does no better than copying the source. It needs more data or more time.")
