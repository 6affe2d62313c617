"""The runs that a job is made of, and the settings and the share of the time that each one gets."""

import hashlib
import json
import math
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from omgim.settings.config import LENGTH_KEYS, SETTINGS, SHAPE_KEYS, TEACHING_KEYS, TrainConfig
from omgim.storage.run_info import BASE_RUN_FOLDER, UNFINISHED_FOLDER, RunInfo


class Phase(StrEnum):
    """In the order of their training. A plain job has only the last."""

    GENERAL = "general"  # learns the background, in base/
    REVERSE = "reverse"  # learns the other direction, to back-translate --target_text
    CONTROL = "control"  # the final run without its synthetic pairs, to tell whether they help
    FINAL = "final"


DEFAULT_MINUTES = 15  # for a job of several phases
_PROJECT_SHARE = 2 / 15  # of the length of a job with a background
_FEWEST_PROJECT_MINUTES, _MOST_PROJECT_MINUTES = 0.5, 3
# The parts of a job's time, in proportion. What a teacher leaves unused goes to the last runs.
_TEACHER_PARTS, _REVERSE_PARTS, _BACK_TRANSLATION_PARTS = 4, 2.2, 0.8
_TRAINING_PARTS, _TRAINING_PARTS_WITH_BACKGROUND = 6, 12
_REVERSE_STEPS = 0.5  # as a share of --max_steps

_LORA_KEYS = ("use_peft", *(name for name in SETTINGS if name.startswith("lora_")))
# Only the final run is tested, and only it may leave the machine.
_FINAL_ONLY = (
    *("test", "general_test", "do_predict", "max_predict_samples", "resume_from_checkpoint", "push_to_hub"),
    *(name for name in SETTINGS if name.startswith("hub_")),
    *TEACHING_KEYS,
)
_PROJECT_ONLY = (
    *("background", "source_column", "target_column", "encoding", "quoting", "header"),
    *("valid", "protect", "max_train_samples", *_LORA_KEYS, *_FINAL_ONLY),
)
_GENERAL_ONLY = (
    *("background", "architecture", "vocab_size", *SHAPE_KEYS, "model_revision", "learning_rate", "warmup_steps"),
    *("trim_vocabulary", "modeling_file", "config_overrides", "rope_base", "max_position_embeddings", *LENGTH_KEYS),
)
# These were chosen for the model to adapt, and would not suit a new one.
_ADAPTING_ONLY = (
    *("model_name_or_path", "model_revision", "trim_vocabulary", "forced_bos_token", "learning_rate", "warmup_steps"),
    *("optim", "dropout", "weight_decay", "batch_tokens", "per_device_train_batch_size"),
)


@dataclass(frozen=True)
class Shares:
    """The minutes of a job's phases. All are None without a time limit."""

    teacher: float | None = None
    reverse: float | None = None
    back_translation: float | None = None
    training: float | None = None  # for the general, the control and the final run together
    most_to_adapt: float = math.inf  # for the last two

    @classmethod
    def of(cls, job: TrainConfig) -> Self:
        if not (minutes := with_default_length(job).max_minutes):
            return cls()
        reverse = (_REVERSE_PARTS, _BACK_TRANSLATION_PARTS) if job.trains_reverse_model else (0, 0)
        training = _TRAINING_PARTS_WITH_BACKGROUND if job.background else _TRAINING_PARTS
        parts = (_TEACHER_PARTS if job.teacher else 0, *reverse, training)
        teacher, reversing, translating, rest = (round(minutes * (part / sum(parts)), 4) for part in parts)
        return cls(teacher, reversing, translating, rest, 2 * _MOST_PROJECT_MINUTES if job.background else math.inf)

    def seconds_to_adapt(self, left: float) -> float:
        return min(left, 60 * self.most_to_adapt)


def with_default_length(job: TrainConfig) -> TrainConfig:
    """A single run is left to choose its length from its corpus."""
    has_phases = job.background or job.source_text or job.target_text
    if has_phases and not (job.max_minutes or job.max_steps or job.num_train_epochs):
        return job.model_copy(update={"max_minutes": DEFAULT_MINUTES})
    return job


def final_settings(job: TrainConfig) -> TrainConfig:
    return split_job(job)[1] if job.background else with_default_length(job)


def split_job(job: TrainConfig) -> tuple[TrainConfig, TrainConfig]:
    """The settings of the general run and of the final one, for a job with a background."""
    general: dict[str, Any] = {}
    project: dict[str, Any] = {}
    if minutes := Shares.of(job).training:
        runs = 2 if job.source_text or job.target_text else 1  # with the control
        each = min(max(_PROJECT_SHARE * minutes, _FEWEST_PROJECT_MINUTES), _MOST_PROJECT_MINUTES)
        project["max_minutes"] = round(min(runs * each, minutes / 2), 4)
        general["max_minutes"] = round(minutes - project["max_minutes"], 4)
    if job.max_steps:
        project["max_steps"] = max(1, round(_PROJECT_SHARE * job.max_steps))
        general["max_steps"] = max(1, job.max_steps - project["max_steps"])
    if job.num_train_epochs:
        project["num_train_epochs"] = job.num_train_epochs
    project["trust_remote_code"] = job.trust_remote_code or bool(job.modeling_file)
    base = _below(job, BASE_RUN_FOLDER)
    return (
        _without(job, _PROJECT_ONLY, general | {"train": job.background, "output_dir": base, "export": False}),
        _without(job, _GENERAL_ONLY, project | {"model_name_or_path": base}),
    )


def project_alone(job: TrainConfig) -> TrainConfig:
    """The final run where the model to adapt has learned the background, so that no general run is needed."""
    own = {key: getattr(job, key) for key in ("model_name_or_path", "model_revision", *LENGTH_KEYS)}
    project = split_job(job)[1]
    own["max_minutes"] = min(job.max_minutes, _MOST_PROJECT_MINUTES) if job.max_minutes else project.max_minutes
    return _without(project, (), own)


def going_on_from(general: TrainConfig, made: RunInfo) -> TrainConfig:
    """The general run that starts from the model in its own folder."""
    kept = ("learning_rate", "warmup_steps", *LENGTH_KEYS)
    own = {"model_name_or_path": general.output_dir, "sampled_softmax": made.settings.get("sampled_softmax")}
    own["trust_remote_code"] = general.trust_remote_code or bool(general.modeling_file)
    return _without(general, tuple(name for name in _GENERAL_ONLY if name not in kept), own)


def reverse_settings(job: TrainConfig) -> TrainConfig:
    """Always of a new model, since one that is adapted may know only its own direction."""
    dropped = (*_FINAL_ONLY, *_LORA_KEYS, "background", *(_ADAPTING_ONLY if job.model_name_or_path else ()))
    own = {"source_lang": job.target_lang, "target_lang": job.source_lang, "source_prefix": "", "export": True}
    length = {"max_minutes": Shares.of(job).reverse, "max_steps": _scaled(job.max_steps, _REVERSE_STEPS)}
    return _without(job, dropped, own | length | _own_folder(job, Phase.REVERSE))


def control_settings(final: TrainConfig, length: float, weight: int) -> TrainConfig:
    """`length` is a share of the final run's, in whose every pass people's pairs come `weight` times."""
    epochs = final.num_train_epochs and final.num_train_epochs * weight
    own = {"max_steps": _scaled(final.max_steps, length), "num_train_epochs": epochs, "export": False}
    return _without(final, _FINAL_ONLY, own | _own_folder(final, Phase.CONTROL))


def _scaled(steps: int | None, share: float) -> int | None:
    return steps and max(1, round(share * steps))


def _own_folder(job: TrainConfig, phase: Phase) -> dict[str, Any]:
    """`train_side_run` sees to it that only an earlier run of the same phase is overwritten."""
    return {"output_dir": _below(job, phase), "overwrite_output_dir": True}


def _below(job: TrainConfig, name: str) -> str:
    return str(Path(job.output_dir or "") / name)


def is_stopped(run: Path) -> bool:
    return (run / UNFINISHED_FOLDER / "plan.json").is_file()


def is_any_stopped(job: Path) -> bool:
    return any(is_stopped(job / name) for name in ("", BASE_RUN_FOLDER, Phase.REVERSE, Phase.CONTROL))


def _without(config: TrainConfig, names: tuple[str, ...], changes: dict[str, Any]) -> TrainConfig:
    kept = {name: getattr(config, name) for name in config.model_fields_set.difference(names)}
    return TrainConfig.model_construct(**kept | changes)


def job_fingerprint(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
