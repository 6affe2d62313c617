"""The scores that a run ends with, on as many held-out pairs as its time limit allows."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TypeVar

from sacrebleu.metrics import CHRF

from omgim.corpus.reading import TextPair
from omgim.evaluation.scores import chrf
from omgim.evaluation.scoring import score_pairs, score_results
from omgim.evaluation.significance import paired_bootstrap
from omgim.storage.run_info import EXPORT_FOLDER, ControlScores, Scores
from omgim.training.loop.callback import RunCallback
from omgim.training.loop.sampling import sample, sample_within
from omgim.training.planning import Plan
from omgim.training.run import TrainingRun
from omgim.translation.translator import Translator

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Scored:
    pairs: list[TextPair]
    translations: list[str]
    before: list[str] | None = None  # the base model's translations
    with_beam: Scores | None = None

    def scores(self, plan: Plan) -> Scores:
        if self.with_beam:
            return self.with_beam
        scores = score_pairs(self.translations, self.pairs, plan.target_lang)
        scores["num_beams"] = plan.generation_num_beams
        if self.before is None:
            return scores
        base = score_pairs(self.before, self.pairs, plan.target_lang)
        gain = paired_bootstrap(CHRF(), self.before, self.translations, [target for _, target in self.pairs])
        return scores | {
            "base": {"bleu": base["bleu"], "chrf": base["chrf"]},
            "chrf_gain": asdict(gain),
            "verdict": gain.verdict,
        }


def against_control(
    control: Mapping[str, str], pairs: Sequence[TextPair], translations: Sequence[str]
) -> ControlScores:
    """On the validation sentences that both runs had time for."""
    rows = zip(pairs, translations, strict=True)
    shared = [(control[source], own, target) for (source, target), own in rows if source in control]
    without, with_them, references = map(list, zip(*shared, strict=True))
    gain = paired_bootstrap(CHRF(), without, with_them, references)
    score = round(chrf(without, references), 2)
    return {"chrf": score, "sentences": len(shared), "chrf_gain": asdict(gain), "verdict": gain.verdict}


def translate_tests(run: TrainingRun, callback: RunCallback) -> dict[str, Scored]:
    """With the validation's search. An adapted model translates only the sentences that its base did."""
    scored = {}
    for name in _tests(run):
        pairs, before = run.data.held_out[name], callback.record.before.get(name)
        translate = callback.validator.translate if before else callback.validator.translate_alone
        outputs = _within_limit(run, callback, name, translate, len(before or pairs), together=bool(before))
        rows = sample(range(len(pairs)), len(outputs))
        if before:
            by_row = dict(zip(sample(range(len(pairs)), len(before)), before, strict=True))
            before = [by_row[row] for row in rows]
        scored[name] = Scored([pairs[row] for row in rows], outputs, before)
    return scored


def translate_as_saved(run: TrainingRun, callback: RunCallback) -> dict[str, Scored]:
    """From the saved files and with a beam, as a user will. Nothing if there is no time for that."""
    if not callback.pacing.has_time_for_a_beam((run.folder.results / EXPORT_FOLDER).is_dir()):
        log.info("Scoring as in a validation and not with a beam, to end within --max_minutes")
        return {}
    translator = Translator.from_pretrained(run.folder.results, device=str(run.model.device), trust_remote_code=True)
    scored = {}
    for name in ("valid", *_tests(run)):
        started, pairs = time.perf_counter(), callback.validator.pairs if name == "valid" else run.data.held_out[name]
        if name == "valid":
            results = translator.translate_detailed([source for source, _ in pairs])
        else:
            results = _within_limit(run, callback, name, translator.translate_detailed, len(pairs), together=False)
        pairs = sample(pairs, len(results))
        scores = score_results(results, pairs, run.plan.target_lang, time.perf_counter() - started)
        scored[name] = Scored(pairs, [result.translation for result in results], None, scores | {"num_beams": 4})
    return scored


def _tests(run: TrainingRun) -> list[str]:
    return sorted(run.data.held_out.keys() - {"valid"})


def _within_limit(
    run: TrainingRun,
    callback: RunCallback,
    name: str,
    translate: Callable[[list[str]], Sequence[_Result]],
    most: int,
    together: bool,
) -> list[_Result]:
    sources, tests = [source for source, _ in run.data.held_out[name]], _tests(run)
    seconds = callback.pacing.last_test_allowance(name, later=tests[tests.index(name) + 1 :])
    results = sample_within(seconds, sources, translate, most, together)
    if len(results) < len(sources):
        log.info(
            f"Scoring {len(results):,} of the {len(sources):,} pairs of --{name}, to end within --max_minutes. "
            "`omgim evaluate` scores them all."
        )
    return results
