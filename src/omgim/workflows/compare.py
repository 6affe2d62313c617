"""Scoring several models on one test set."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.evaluation.comparison import Entry, compare
from omgim.models.locating import locate
from omgim.models.measuring import learned_parameters
from omgim.models.prompting import describe_model
from omgim.run import RunInfo
from omgim.text.languages import primary_language
from omgim.translation.backends import open_engine
from omgim.translation.pipeline import Pipeline
from omgim.translation.translator import Translator
from omgim.workflows.score import score_model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    name: str
    folder: Path
    info: RunInfo


def find_candidates(names: Sequence[str], source_lang: str | None, target_lang: str | None) -> list[Candidate]:
    """All are looked up first, so that a mistyped last name is not found out minutes later."""
    found = []
    for name in names:
        folder = locate(name)
        found.append(Candidate(name, folder, describe_model(folder, source_lang, target_lang)))
    directions = [" to ".join(map(primary_language, (c.info.source_lang, c.info.target_lang))) for c in found]
    for name, direction in zip(names, directions, strict=True):
        if direction != directions[0]:
            raise InputError(
                f"{names[0]} translates {directions[0]}, but {name} {direction}. Compare models of one direction."
            )
    return found


def compare_models(
    candidates: Sequence[Candidate], pairs: list[TextPair], engine_options: dict[str, Any], search: dict[str, Any]
) -> dict[str, Any]:
    entries = [_score(candidate, pairs, engine_options, search) for candidate in candidates]
    if len({entry.facts["backend"] for entry in entries}) > 1:
        log.warning("the models ran on different backends. For speeds that compare, add --backend transformers.")
    info = candidates[0].info
    return {"source_lang": info.source_lang, "target_lang": info.target_lang} | compare(
        entries, pairs, info.target_lang
    )


def _score(candidate: Candidate, pairs: list[TextPair], options: dict[str, Any], search: dict[str, Any]) -> Entry:
    from omgim.models.loading import architecture_of, load_model
    from omgim.translation.transformers_engine import TransformersEngine

    log.info(f"Translating {len(pairs):,} sentences with {candidate.name}")
    info = candidate.info
    engine = open_engine(candidate.folder, info, **options)
    translator = Translator(Pipeline(engine, info.source_lang, info.target_lang), info.source_lang, info.target_lang)
    translator.translate([pairs[0][0]], **search)  # or the first model alone would be timed with the libraries' start
    scores, translations = score_model(translator, pairs, **search)

    model = engine.model if isinstance(engine, TransformersEngine) else load_model(candidate.folder)
    facts = {
        "architecture": architecture_of(model),
        "parameters": learned_parameters(model),
        "steps": info.training.get("steps"),
        "backend": "transformers" if isinstance(engine, TransformersEngine) else "ctranslate2",
    }
    return Entry(candidate.name, scores | facts, translations)
