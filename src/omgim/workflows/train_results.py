"""The end of a training run: choosing the weights, scoring them, and putting the run folder together."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sacrebleu.metrics import CHRF

from omgim.config import SETTINGS, TrainConfig
from omgim.corpus.reading import TextPair
from omgim.evaluation.significance import paired_bootstrap
from omgim.files import write_text
from omgim.models.measuring import learned_parameters
from omgim.models.saving import save_model
from omgim.run import CURVE_FILE, VALID_FILE, RunInfo
from omgim.training.progress import draw_curve
from omgim.training.run_folder import RunFolder
from omgim.training.steering import Steering
from omgim.training.trainer import Trainer
from omgim.translation.flags import confident_score_from
from omgim.translation.translator import Translator
from omgim.workflows.export import export_trained
from omgim.workflows.score import score_model, score_pairs
from omgim.workflows.train_data import TrainingData

log = logging.getLogger(__name__)

_SAMPLES = 5
# These may hold local paths or secrets, and a run's file is uploaded with it.
_NOT_STORED = {"train", "valid", "test", "general_test", "output_dir", "model_name_or_path", "hub_token"}


@dataclass(frozen=True)
class Outcome:
    folder: Path
    info: RunInfo
    samples: list[tuple[str, str, str]]  # source, translation, reference


def stored_settings(config: TrainConfig) -> dict[str, Any]:
    return {name: getattr(config, name) for name in SETTINGS if name not in _NOT_STORED}


def closing_cost(config: TrainConfig, data: TrainingData, validated: int, parameters: int) -> tuple[float, float]:
    """What to keep back from the time budget: a number of seconds, and a number of validations."""
    seconds = 3 + parameters / 10e6 + config.export * (1 + parameters / 5e6 + len(data.train) / 40_000)
    tests = sum(len(pairs) for name, pairs in data.held_out.items() if name != "valid") / validated
    if config.model_name_or_path:
        return seconds, 2 + tests + 0.5 * config.export
    return seconds, 2 + (1 + tests) * (0.7 if config.export else 5)  # the last scores take a beam of 4


def translate_before(steering: Steering, data: TrainingData) -> None:
    """Keep what the model to adapt makes of the held-out sentences, to compare with at the end."""
    before = steering.record.before
    before["valid"] = steering.validate(0).translations
    for name, pairs in data.held_out.items():
        if name != "valid":
            before[name] = steering.validator.translate([source for source, _ in pairs])


def conclude(trainer: Trainer, data: TrainingData, folder: RunFolder) -> Outcome | None:
    steering, config, results = trainer.steering, trainer.config, folder.results
    validator, record = steering.validator, steering.record
    kept_steps, validation = steering.best.restore(trainer.model, validator)
    info = replace(steering.info, confident_score=round(confident_score_from(validation.scores), 3))
    corpora = data.held_out | {"valid": list(validator.pairs)}
    outputs = {"valid": validation.translations}
    for name in sorted(record.before.keys() - {"valid"}):
        outputs[name] = validator.translate([source for source, _ in corpora[name]])
    if not validator.team.leads:
        return None

    save_model(trainer.model, trainer.processing_class, results)
    info.save(results)
    _write_pairs(results / VALID_FILE, corpora["valid"], info)
    if config.export:
        export_trained(trainer, corpora["valid"], validation.translations)

    scores = {}
    if record.before:
        for name, pairs in corpora.items():
            scores[name] = _beside_base(outputs[name], record.before[name], pairs, info.target_lang)
            scores[name]["num_beams"] = config.generation_num_beams
    else:  # from the saved files, as a user will load them
        translator = Translator.from_pretrained(results, device=str(trainer.args.device))
        for name, pairs in corpora.items():
            scores[name], outputs[name] = score_model(translator, pairs)

    draw_curve(record, scores["valid"]["copy_source"]["chrf"], results / CURVE_FILE)
    info = replace(info, scores=scores, training=_training_summary(trainer, kept_steps, validation.loss))
    info.save(results)
    folder.finish()
    rows = range(0, len(outputs["valid"]), max(1, len(outputs["valid"]) // _SAMPLES))[:_SAMPLES]
    samples = [(corpora["valid"][row][0], outputs["valid"][row], corpora["valid"][row][1]) for row in rows]
    return Outcome(folder.path, info, samples)


def _beside_base(after: list[str], before: list[str], pairs: list[TextPair], target_lang: str) -> dict[str, Any]:
    base = score_pairs(before, pairs, target_lang)
    gain = paired_bootstrap(CHRF(), before, after, [target for _, target in pairs])
    return score_pairs(after, pairs, target_lang) | {
        "base": {"bleu": base["bleu"], "chrf": base["chrf"]},
        "chrf_gain": asdict(gain),
        "verdict": gain.verdict,
    }


def _training_summary(trainer: Trainer, kept_steps: list[int], validation_loss: float) -> dict[str, Any]:
    steering, record = trainer.steering, trainer.steering.record
    return {
        "steps": record.step,
        "epochs": round(steering.epochs, 2),
        "seconds": round(steering.pace.used, 1),
        "target_tokens_per_second": round(record.tokens / record.update_seconds),
        "parameters": learned_parameters(trainer.model),
        "trained_parameters": trainer.model.num_parameters(only_trainable=True),
        "kept_steps": kept_steps,
        "training_loss": round(record.losses[-1][1], 4),
        "validation_loss": round(validation_loss, 4),
        "validations": [{"step": s, "loss": round(loss, 4), "chrf": round(c, 2)} for s, loss, c in record.validations],
    }


def _write_pairs(path: Path, pairs: list[TextPair], info: RunInfo) -> None:
    same = info.source_lang == info.target_lang
    keys = ("source", "target") if same else (info.source_lang, info.target_lang)
    rows = ({"translation": dict(zip(keys, pair, strict=True))} for pair in pairs)
    write_text(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
