"""The end of a training run: choosing the weights, scoring them, and putting the run folder together."""

import logging
import shlex
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from accelerate import PartialState
from sacrebleu.metrics import CHRF

from omgim.corpus.reading import TextPair
from omgim.corpus.writing import write_pairs
from omgim.evaluation.calibration import FEWEST_PAIRS, calibrate
from omgim.evaluation.scoring import score_model, score_pairs, spread
from omgim.evaluation.significance import paired_bootstrap
from omgim.export.converting import Sample, export_if_harmless
from omgim.export.saved import CHECKED_SENTENCES
from omgim.export.shortlist import MOST_MEETINGS, learn_shortlist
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
from omgim.training.loop.callback import RunCallback
from omgim.training.loop.progress import draw_curve
from omgim.training.loop.validation import Validator
from omgim.training.replay import save_background
from omgim.training.run import TrainingRun
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import Search
from omgim.translation.quality.flags import confident_score_from
from omgim.translation.translator import Translator

log = logging.getLogger(__name__)

_SAMPLES = 5


@dataclass(frozen=True)
class Outcome:
    folder: Path
    info: RunInfo
    samples: list[tuple[str, str, str]]  # source, translation, reference


def conclude(run: TrainingRun, callback: RunCallback) -> Outcome | None:
    plan, results, validator, record = run.plan, run.folder.results, callback.validator, callback.record
    kept_steps, validation = callback.best.restore(run.model, validator)
    info = replace(run.info, confident_score=round(confident_score_from(validation.scores), 3))
    corpora = run.data.held_out | {"valid": list(validator.pairs)}
    outputs = {"valid": validation.translations}
    for name in sorted(record.before.keys() - {"valid"}):
        outputs[name] = validator.translate([source for source, _ in corpora[name]])
    if not PartialState().is_main_process:
        return None

    save_model(run.model, run.tokenizer, results)
    info.save(results)
    run.aids.save(results)
    if info.background_job:
        save_background(run.data, results)
    with whole_file(results / VALID_FILE) as stream:
        write_pairs(corpora["valid"], plan.read_options, stream)
    if plan.export:
        _export(run, validator, validation.translations)

    trust = {} if info.background_job else _calibrate(run, validator)

    scores = {}
    if record.before:
        for name, pairs in corpora.items():
            scores[name] = _beside_base(outputs[name], record.before[name], pairs, info.target_lang)
            scores[name]["num_beams"] = plan.generation_num_beams
    elif info.background_job:  # it has no export, and a slow beam would take the project's time
        scores["valid"] = score_pairs(outputs["valid"], corpora["valid"], info.target_lang)
        scores["valid"]["num_beams"] = plan.generation_num_beams
    else:  # from the saved files, as a user will load them
        translator = Translator.from_pretrained(results, device=str(run.model.device), trust_remote_code=True)
        for name, pairs in corpora.items():
            scores[name], outputs[name] = score_model(translator, pairs)

    scores["valid"] |= trust  # cross-validated, since the estimate has seen these pairs
    if plan.do_predict:
        write_text(results / PREDICTIONS_FILE, "".join(" ".join(line.splitlines()) + "\n" for line in outputs["test"]))
    draw_curve(record, scores["valid"]["copy_source"]["chrf"], results / CURVE_FILE)
    info = replace(info, scores=scores, training=_training_summary(run, callback, kept_steps, validation.loss))
    info.save(results)
    run.folder.finish()
    shown = spread(list(zip(corpora["valid"], outputs["valid"], strict=True)), _SAMPLES)
    return Outcome(run.folder.path, info, [(source, output, reference) for (source, reference), output in shown])


def _export(run: TrainingRun, validator: Validator, generated: list[str]) -> None:
    """The run is worth more than its export, so a failure only warns."""
    try:
        sources, references = zip(*spread(validator.pairs, CHECKED_SENTENCES), strict=True)
        sample = Sample(sources, references, spread(generated, CHECKED_SENTENCES), validator.search)
        special = [run.tokenizer.eos_token_id, run.tokenizer.pad_token_id]
        shortlist = learn_shortlist(run.batches.examples.padded_pairs(MOST_MEETINGS), special)
        export_if_harmless(run.model, run.tokenizer, run.folder.results, run.info, sample, shortlist)
    except Exception as error:
        log.warning(f"the model is saved, but without the fast engine's files: {error}")


def _calibrate(run: TrainingRun, validator: Validator) -> Scores:
    """Without the fast engine, only what one validation affords."""
    results, is_fast = run.folder.results, (run.folder.results / EXPORT_FOLDER).is_dir()
    if is_fast:
        engine = open_engine(results, run.info, "auto", str(run.model.device), False, True)
        fitted = calibrate(engine, run.aids, run.info, run.calibration_pairs(), Search())
    else:
        fitted = calibrate(validator.engine, run.aids, run.info, validator.pairs, validator.search, retry=False)
    if not fitted:
        log.warning(
            f"too few validation pairs for a quality estimate, so drafts get none. `omgim calibrate --model "
            f"{shlex.quote(str(run.folder.path))} --valid CORPUS` fits one on {FEWEST_PAIRS} or more."
        )
        return {"quality_auc": None}
    fitted[0].save(results)
    return fitted[1]


def _beside_base(after: list[str], before: list[str], pairs: list[TextPair], target_lang: str) -> Scores:
    base = score_pairs(before, pairs, target_lang)
    gain = paired_bootstrap(CHRF(), before, after, [target for _, target in pairs])
    return score_pairs(after, pairs, target_lang) | {
        "base": {"bleu": base["bleu"], "chrf": base["chrf"]},
        "chrf_gain": asdict(gain),
        "verdict": gain.verdict,
    }


def _training_summary(run: TrainingRun, callback: RunCallback, kept: list[int], loss: float) -> TrainingSummary:
    record = callback.record
    return {
        "steps": record.step,
        "epochs": round(callback.epochs, 2),
        "seconds": round(callback.budget.used, 1),
        "target_tokens_per_second": round(record.tokens / record.update_seconds),
        "parameters": learned_parameters(run.model),
        "trained_parameters": run.model.num_parameters(only_trainable=True),
        "kept_steps": kept,
        "training_loss": round(record.losses[-1][1] if record.losses else loss, 4),
        "validation_loss": round(loss, 4),
        "validations": [{"step": s, "loss": round(v, 4), "chrf": round(c, 2)} for s, v, c in record.validations],
    }
