"""Dividing a job with a background into two runs: a general model in `base/`, and its adaptation to the project."""

import hashlib
import json
from pathlib import Path
from typing import Any

from omgim.settings.config import LENGTH_KEYS, SETTINGS, SHAPE_KEYS, TrainConfig
from omgim.storage.run_info import BASE_RUN_FOLDER, UNFINISHED_FOLDER, RunInfo

DEFAULT_MINUTES = 15
_PROJECT_SHARE = 2 / 15  # of the whole length
_PROJECT_MINUTES = (0.5, 3)  # the least and the most
# The project's run has all that speaks of the project, and the say on what leaves the machine.
_PROJECT_ONLY = (
    *("background", "test", "general_test", "source_column", "target_column", "encoding", "quoting", "header"),
    *("valid", "protect", "do_predict", "max_train_samples", "max_predict_samples", "resume_from_checkpoint"),
    *("use_peft", *(name for name in SETTINGS if name.startswith(("lora_", "hub_"))), "push_to_hub"),
)
_GENERAL_ONLY = (
    *("background", "architecture", "vocab_size", *SHAPE_KEYS, "model_revision", "learning_rate", "warmup_steps"),
    *("trim_vocabulary", "modeling_file", "config_overrides", "rope_base", "max_position_embeddings", *LENGTH_KEYS),
)


def split_job(config: TrainConfig) -> tuple[TrainConfig, TrainConfig]:
    """The settings of the general run and of the project's. `config` has its languages and folder already."""
    general: dict[str, Any] = {}
    project: dict[str, Any] = {}
    if minutes := config.max_minutes or (not (config.max_steps or config.num_train_epochs) and DEFAULT_MINUTES):
        least, most = _PROJECT_MINUTES
        project["max_minutes"] = round(min(max(_PROJECT_SHARE * minutes, least), most, minutes / 2), 4)
        general["max_minutes"] = round(minutes - project["max_minutes"], 4)
    if config.max_steps:
        project["max_steps"] = max(1, round(_PROJECT_SHARE * config.max_steps))
        general["max_steps"] = max(1, config.max_steps - project["max_steps"])
    if config.num_train_epochs:
        project["num_train_epochs"] = config.num_train_epochs
    project["trust_remote_code"] = config.trust_remote_code or bool(config.modeling_file)
    base = str(Path(config.output_dir or "") / BASE_RUN_FOLDER)
    return (
        _without(config, _PROJECT_ONLY, general | {"train": config.background, "output_dir": base, "export": False}),
        _without(config, _GENERAL_ONLY, project | {"model_name_or_path": base}),
    )


def project_alone(job: TrainConfig) -> TrainConfig:
    """The project's run where the model to adapt is the general model. It has the job's length, up to its most."""
    own = {key: getattr(job, key) for key in ("model_name_or_path", "model_revision", *LENGTH_KEYS)}
    project = split_job(job)[1]
    own["max_minutes"] = min(job.max_minutes, _PROJECT_MINUTES[1]) if job.max_minutes else project.max_minutes
    return _without(project, (), own)


def going_on_from(general: TrainConfig, made: RunInfo) -> TrainConfig:
    """The general run that starts from the model in its own folder."""
    kept = ("learning_rate", "warmup_steps", *LENGTH_KEYS)
    own = {"model_name_or_path": general.output_dir, "sampled_softmax": made.settings.get("sampled_softmax")}
    own["trust_remote_code"] = general.trust_remote_code or bool(general.modeling_file)
    return _without(general, tuple(name for name in _GENERAL_ONLY if name not in kept), own)


def is_stopped(run: Path) -> bool:
    return (run / UNFINISHED_FOLDER / "plan.json").is_file()


def _without(config: TrainConfig, names: tuple[str, ...], changes: dict[str, Any]) -> TrainConfig:
    kept = {name: getattr(config, name) for name in config.model_fields_set.difference(names)}
    return TrainConfig.model_construct(**kept | changes)


def job_fingerprint(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
