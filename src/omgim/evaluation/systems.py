"""Scoring several models, or files of their translations, on one test set."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from omgim.corpus.reading import TextPair
from omgim.errors import InputError
from omgim.evaluation.comparison import Comparison, Entry, ModelScores, compare
from omgim.evaluation.predictions import read_predictions
from omgim.evaluation.scoring import score_model, score_pairs
from omgim.formats.options import ReadOptions
from omgim.memory.stored import StoredPairs
from omgim.models.families import family_of
from omgim.models.locating import locate
from omgim.models.measuring import learned_parameters
from omgim.models.prompting import describe_model
from omgim.storage.run_info import RunInfo
from omgim.text.languages import primary_language
from omgim.translation.chat.client import Client
from omgim.translation.chat.translator import ChatTranslator
from omgim.translation.engines.backends import EngineChoice, open_engine
from omgim.translation.engines.engine import SearchKeywords
from omgim.translation.pipeline import Pipeline
from omgim.translation.retrieval.opening import open_retrieving
from omgim.translation.sidecars import QualityEstimator, Sidecars
from omgim.translation.translator import Translator

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class System:
    name: str
    path: Path  # a model's folder, or a file of translations
    info: RunInfo
    is_file: bool = False
    chat: Client | None = None  # for a model on a server, which has no path


def find_systems(
    names: Sequence[str],
    source_lang: str | None,
    target_lang: str | None,
    files: Sequence[str] = (),
    chats: Mapping[str, Client] | None = None,
) -> list[System]:
    """All are looked up first, so that a mistyped last name is not discovered minutes later."""
    files = [*files, *(name for name in names if Path(name).expanduser().is_file() or name.endswith(".txt"))]
    found = {}
    chats = {name: client for name, client in (chats or {}).items() if name not in files}
    for name in (name for name in names if name not in files and name not in chats):
        folder = locate(name)
        found[name] = System(name, folder, describe_model(folder, source_lang, target_lang))
    first = next(iter(found.values()), None)
    for other in found.values():
        if first and _direction(other) != _direction(first):
            raise InputError(
                f"{first.name} translates {_direction(first)}, but {other.name} {_direction(other)}. "
                "Compare models of one direction."
            )
    info = first.info if first else RunInfo(source_lang or "en", target_lang or "ko")
    found |= {name: System(name, Path(name).expanduser(), info, is_file=True) for name in files}
    found |= {name: System(name, Path(), info, chat=client) for name, client in chats.items()}
    return [found[name] for name in (*names, *(name for name in files if name not in names))]


def _direction(system: System) -> str:
    return " to ".join(map(primary_language, (system.info.source_lang, system.info.target_lang)))


def compare_models(
    systems: Sequence[System],
    pairs: list[TextPair],
    choice: EngineChoice,
    search: SearchKeywords,
    encoding: str | None = None,
    retrieval: bool = True,
) -> Comparison:
    # Files come first, so that one of the wrong length is reported before any model has run.
    read = {system.name: _score_file(system, pairs, encoding) for system in systems if system.is_file}
    read |= {system.name: _score_chat(system, system.chat, pairs, search) for system in systems if system.chat}
    entries = [read.get(system.name) or _score(system, pairs, choice, search, retrieval) for system in systems]
    if len({entry.facts["backend"] for entry in entries} - {None, "chat"}) > 1:
        log.warning(
            "the models ran on different backends. To compare their speeds, add --backend transformers --no_retrieval."
        )
    info = systems[0].info
    return {
        "source_lang": info.source_lang,
        "target_lang": info.target_lang,
        **compare(entries, pairs, info.target_lang),
    }


def _score_file(system: System, pairs: list[TextPair], encoding: str | None) -> Entry:
    options = ReadOptions(system.info.source_lang, system.info.target_lang, encoding=encoding)
    translations = read_predictions(system.path, len(pairs), options)
    scores = score_pairs(translations, pairs, options.target_lang)
    facts: ModelScores = {**scores, "architecture": None, "parameters": None, "steps": None, "backend": None}
    return Entry(system.name, facts, translations)


def _score_chat(system: System, client: Client, pairs: list[TextPair], search: SearchKeywords) -> Entry:
    translator = ChatTranslator(client, (system.info.source_lang, system.info.target_lang))
    scores, translations = score_model(translator, pairs, **search)
    facts: ModelScores = {**scores, "architecture": None, "parameters": None, "steps": None, "backend": "chat"}
    return Entry(system.name, facts, translations)


def _score(
    system: System, pairs: list[TextPair], choice: EngineChoice, search: SearchKeywords, retrieval: bool
) -> Entry:
    from omgim.models.loading import load_model
    from omgim.translation.engines.transformers_engine import TransformersEngine

    log.info(f"Translating {len(pairs):,} sentences with {system.name}")
    info = system.info
    languages = info.source_lang, info.target_lang
    sidecars = Sidecars.load(system.path, info)
    stored = StoredPairs.load(system.path, info) if retrieval else None
    engine = (
        open_retrieving(system.path, info, choice, stored, sidecars.lexicon)
        if stored
        else open_engine(system.path, info, *choice)
    )
    pipeline = Pipeline(
        sidecars.around(engine),
        *languages,
        confident_score=info.confident_score,
        conventions=info.conventions,
        seen=sidecars.seen,
    )
    translator = Translator(pipeline, *languages, estimator=QualityEstimator(engine, sidecars))
    # Warm up, or the first model's time would include the libraries' start.
    translator.translate([pairs[0][0]], **search)
    scores, translations = score_model(translator, pairs, **search)

    model = engine.model if isinstance(engine, TransformersEngine) else load_model(system.path)
    backend = "transformers" if isinstance(engine, TransformersEngine) else "ctranslate2"
    facts: ModelScores = {
        **scores,
        "architecture": family_of(model).name,
        "parameters": learned_parameters(model),
        "steps": info.training.get("steps"),
        "backend": "retrieval" if stored else backend,
    }
    return Entry(system.name, facts, translations)
