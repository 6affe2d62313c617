"""Keeping a run's pairs beside its model to look things up in, and fitting how far to trust them."""

from collections.abc import Sequence
from dataclasses import replace

from omgim.corpus.reading import TextPair
from omgim.evaluation.calibration import Remembering
from omgim.evaluation.scoring import score_pairs
from omgim.memory.stored import StoredPairs
from omgim.storage.run_info import RetrievalScores
from omgim.training.loop.sampling import sample, sample_within
from omgim.training.run import TrainingRun
from omgim.translation.engines.engine import Engine, Search
from omgim.translation.pipeline import Pipeline
from omgim.translation.retrieval.opening import open_retrieving

_MOST_FITTED_ON = 300


def store_pairs(run: TrainingRun) -> StoredPairs | None:
    """Only a run with a background keeps any. For a large corpus, retrieval gains too little for its time."""
    if run.data.stored is None:
        return None
    stored = run.data.stored.under(run.data.train.with_format("arrow")[:].select(["source", "target"]))
    stored.save(run.folder.results)
    return stored


def fit_trust(run: TrainingRun, stored: StoredPairs, pairs: Sequence[TextPair]) -> Engine:
    """Saves the fit, and returns the engine that users will get."""
    choice = "auto", str(run.model.device), False, True
    engine = open_retrieving(run.folder.results, run.info, choice, stored, run.sidecars.lexicon)
    if offsets := engine.trust.fit(list(engine.forced(sample(pairs, _MOST_FITTED_ON)))):
        engine.trust = engine.trust.with_offsets(offsets)
        replace(stored, offsets=offsets).save(run.folder.results)
    return Remembering(engine)


def scores_with(engine: Engine, run: TrainingRun, pairs: Sequence[TextPair], seconds: float) -> RetrievalScores:
    info = run.info
    languages = info.source_lang, info.target_lang
    pipeline = Pipeline(run.sidecars.around(engine), *languages, conventions=info.conventions, seen=run.sidecars.seen)
    sources = [source for source, _ in pairs]
    results = sample_within(seconds, sources, lambda some: pipeline.translate(some, Search()), together=False)
    scores = score_pairs([result.translation for result in results], sample(pairs, len(results)), info.target_lang)
    return {"bleu": scores["bleu"], "chrf": scores["chrf"], "sentences": len(results)}
