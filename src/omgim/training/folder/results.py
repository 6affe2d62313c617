"""The end of a training run: choosing the weights, scoring them, and putting the run folder together."""

import logging
import math
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from accelerate import PartialState

from omgim.corpus.reading import TextPair
from omgim.corpus.writing import write_pairs
from omgim.evaluation.calibration import FEWEST_PAIRS, calibrate
from omgim.evaluation.scoring import spread
from omgim.export.converting import Sample, export_if_harmless
from omgim.export.saved import CHECKED_SENTENCES
from omgim.export.shortlist import MOST_MEETINGS, learn_shortlist
from omgim.memory.stored import StoredPairs
from omgim.models.measuring import learned_parameters
from omgim.models.saving import save_model
from omgim.storage.files import whole_file, write_text
from omgim.storage.run_info import (
    CURVE_FILE,
    EXPORT_FOLDER,
    PREDICTIONS_FILE,
    VALID_FILE,
    RunInfo,
    Scores,
    TrainingSummary,
)
from omgim.training.distributed import on_main_process
from omgim.training.folder.final_scores import Scored, against_control, translate_as_saved, translate_tests
from omgim.training.folder.retrieval import fit_trust, scores_with, store_pairs
from omgim.training.loop.callback import RunCallback
from omgim.training.loop.progress import draw_curve
from omgim.training.loop.validation import Validator
from omgim.training.phases import Phase
from omgim.training.replay import save_background
from omgim.training.run import TrainingRun
from omgim.training.synthetic.weights import mix_of
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Engine, Search
from omgim.translation.quality.flags import confident_score_from

log = logging.getLogger(__name__)

_SAMPLES = 5


@dataclass(frozen=True)
class Outcome:
    folder: Path
    info: RunInfo
    samples: list[tuple[str, str, str]]  # source, translation, reference


def conclude(run: TrainingRun, callback: RunCallback) -> Outcome | None:
    plan, results, validator, record = run.plan, run.folder.results, callback.validator, callback.record
    may_average = on_main_process(callback.pacing.has_time_to_average)
    kept_steps, validation = callback.best.restore(run.model, validator, may_average)
    info = replace(run.info, confident_score=round(confident_score_from(validation.scores), 3))
    scored = {"valid": Scored(validator.pairs, validation.translations, record.before.get("valid"))}
    if record.before:
        scored |= translate_tests(run, callback)
        callback.pacing.note_tests_done()
    if not PartialState().is_main_process:
        return None

    save_model(run.model, run.tokenizer, results)
    info.save(results)
    run.sidecars.save(results)
    if run.phase is Phase.GENERAL:
        save_background(run.data, results)
    with whole_file(results / VALID_FILE) as stream:
        write_pairs(validator.pairs, plan.read_options, stream)
    if plan.export and callback.pacing.has_time_to_export():
        _export(run, validator, validation.translations)
    elif plan.export:
        log.info(f"Not exported, to end within --max_minutes. `omgim export --model {_quoted(run)}` does it.")
    stored = store_pairs(run)
    pairs = _calibration_pairs(run, callback, stored) if run.gets_quality_estimate else None
    retrieving = fit_trust(run, stored, pairs) if stored and pairs else None
    trust = _calibrate(run, callback, pairs, retrieving) if run.gets_quality_estimate else {}

    if not record.before:
        with_beam = translate_as_saved(run, callback) if run.is_scored_with_beam else {}
        scored = with_beam or scored | translate_tests(run, callback)
    scores = {name: own.scores(plan) for name, own in scored.items()}
    scores["valid"] |= trust  # cross-validated, since the estimate has seen these pairs
    if retrieving and pairs:
        scores["valid"]["with_retrieval"] = scores_with(retrieving, run, pairs, math.inf)
        for name in sorted(scores.keys() - {"valid"}):
            if seconds := callback.pacing.last_seconds:
                scores[name]["with_retrieval"] = scores_with(retrieving, run, run.data.held_out[name], seconds)
    if run.data.control:
        scores["valid"]["control"] = against_control(run.data.control, validator.pairs, validation.translations)
    if plan.do_predict or run.phase is Phase.CONTROL:
        lines = scored["test" if plan.do_predict else "valid"].translations
        write_text(results / PREDICTIONS_FILE, "".join(" ".join(line.splitlines()) + "\n" for line in lines))
    draw_curve(record, scores["valid"]["copy_source"]["chrf"], results / CURVE_FILE)
    info = replace(info, scores=scores, training=_training_summary(run, callback, kept_steps, validation.loss))
    info.save(results)
    run.folder.finish()
    shown = spread(list(zip(validator.pairs, scored["valid"].translations, strict=True)), _SAMPLES)
    return Outcome(run.folder.path, info, [(source, output, reference) for (source, reference), output in shown])


def _export(run: TrainingRun, validator: Validator, generated: list[str]) -> None:
    """A failure only warns, so that the trained model is still saved."""
    try:
        sources, references = zip(*spread(validator.pairs, CHECKED_SENTENCES), strict=True)
        sample = Sample(sources, references, spread(generated, CHECKED_SENTENCES), validator.search)
        special = [run.tokenizer.eos_token_id, run.tokenizer.pad_token_id]
        shortlist = learn_shortlist(run.batches.examples.padded_pairs(MOST_MEETINGS), special)
        export_if_harmless(run.model, run.tokenizer, run.folder.results, run.info, sample, shortlist)
    except Exception as error:
        log.warning(f"the model is saved, but without the fast engine's files: {error}")


def _quoted(run: TrainingRun) -> str:
    return shlex.quote(str(run.folder.path))


def _calibration_pairs(run: TrainingRun, callback: RunCallback, stored: StoredPairs | None) -> list[TextPair] | None:
    """Without the fast engine, only as many as a validation has. None if there is no time for enough."""
    is_fast, validated = (run.folder.results / EXPORT_FOLDER).is_dir(), callback.validator.pairs
    is_hurried = len(validated) < min(run.plan.max_eval_samples, run.workload.valid_pairs)
    pairs = run.calibration_pairs() if is_fast or is_hurried else validated
    size = callback.pacing.pairs_to_calibrate_on(len(pairs), is_fast)
    return spread(stored.without_own(pairs) if stored else pairs, size) if size else None


def _calibrate(
    run: TrainingRun, callback: RunCallback, pairs: list[TextPair] | None, retrieving: Engine | None
) -> Scores:
    results, is_fast, validator = run.folder.results, (run.folder.results / EXPORT_FOLDER).is_dir(), callback.validator
    if pairs is None:
        log.warning(
            "--max_minutes leaves no time for a quality estimate, so drafts get none. "
            f"`omgim calibrate --model {_quoted(run)} --valid CORPUS` fits one."
        )
        return {"quality_auc": None}
    if is_fast:
        engine = open_engine(results, run.info, "auto", str(run.model.device), False, True)
        fitted = calibrate(engine, run.sidecars, run.info, pairs, Search(), retrieving=retrieving)
    else:
        fitted = calibrate(validator.engine, run.sidecars, run.info, pairs, validator.search, False, retrieving)
    if not fitted:
        log.warning(
            f"too few validation pairs for a quality estimate, so drafts get none. `omgim calibrate --model "
            f"{_quoted(run)} --valid CORPUS` fits one on {FEWEST_PAIRS} or more."
        )
        return {"quality_auc": None}
    fitted[0].save(results)
    return fitted[1]


def _training_summary(run: TrainingRun, callback: RunCallback, kept: list[int], loss: float) -> TrainingSummary:
    """A general model that has gone on counts its earlier training too."""
    record, earlier = callback.record, run.info.training
    steps = earlier.get("steps", 0)
    validations = [{"step": steps + s, "loss": round(v, 4), "chrf": round(c, 2)} for s, v, c in record.validations]
    summary: TrainingSummary = {
        "steps": steps + record.step,
        "epochs": round(earlier.get("epochs", 0) + callback.epochs, 2),
        "seconds": round(earlier.get("seconds", 0) + callback.budget.used, 1),
        "target_tokens_per_second": round(record.tokens / record.update_seconds),
        "parameters": learned_parameters(run.model),
        "trained_parameters": run.model.num_parameters(only_trainable=True),
        "kept_steps": [steps + step for step in kept],
        "training_loss": round(record.losses[-1][1] if record.losses else loss, 4),
        "validation_loss": round(loss, 4),
        "validations": [*earlier.get("validations", ()), *validations],
    }
    if run.data.synthetic:
        summary["synthetic_share"] = round(mix_of(run.data).synthetic_share, 3)
    return summary
