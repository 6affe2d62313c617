"""The flags of Hugging Face's `run_translation.py`, and older Trainer fields, as omgim's own settings."""

from collections.abc import Callable
from typing import Any

_RENAMED = {
    "train_file": "train",
    "validation_file": "valid",
    "test_file": "test",
    "num_beams": "generation_num_beams",
    "val_max_target_length": "generation_max_length",
    "evaluation_strategy": "eval_strategy",
    "warmup_ratio": "warmup_steps",
    "no_cuda": "use_cpu",
}
# They tune that script's own preprocessing, and leave its model as it is.
_WITHOUT_EFFECT = (
    *("overwrite_cache", "preprocessing_num_workers", "pad_to_max_length", "use_fast_tokenizer"),
    *("group_by_length", "save_safetensors"),
)
_REFUSED = {
    **dict.fromkeys(("config_name", "tokenizer_name"), "both come from --model_name_or_path"),
    **dict.fromkeys(("token", "use_auth_token"), "set HF_TOKEN, or run `hf auth login`"),
    "cache_dir": "set HF_HOME",
    "logging_dir": "logs go into the output folder",
    "adafactor": "see --optim",
    "ignore_pad_token_for_loss": "padding is never learned",
}
SCRIPT_FLAGS = (*_RENAMED, *_WITHOUT_EFFECT, *_REFUSED, "dataset_name", "dataset_config_name")


def as_settings(given: dict[str, Any], place: Callable[[str], str]) -> tuple[dict[str, Any], list[str]]:
    """The keys under omgim's names, and what is wrong with those that cannot be."""

    def is_on(key: str) -> bool:
        return str(given.get(key)).lower() in ("true", "yes", "1")

    settings = {key: value for key, value in given.items() if key not in SCRIPT_FLAGS}
    problems = [
        f"{place(key)} cannot be honoured: {reason}. Remove it."
        for key, reason in _REFUSED.items()
        if key in given and not (key == "ignore_pad_token_for_loss" and is_on(key))
    ]
    for old, new in _RENAMED.items():
        if old in given and settings.setdefault(new, given[old]) != given[old]:
            problems.append(f"{place(old)} is another name for {new}, which is set too. Keep one.")
    if name := given.get("dataset_name"):
        splits = {
            "train": ("train", True),
            "valid": ("validation", is_on("do_eval")),
            "test": ("test", is_on("do_predict")),
        }
        dataset = f"{name}:{given['dataset_config_name']}" if given.get("dataset_config_name") else name
        if "train" in settings:
            problems.append(f"{place('dataset_name')} and a training file both name the data. Keep one.")
        settings = {key: f"{dataset}:{split}" for key, (split, is_used) in splits.items() if is_used} | settings
    elif "dataset_config_name" in given:
        problems.append(f"{place('dataset_config_name')} has no effect without a dataset. Add --dataset_name.")
    names_data = given.keys() & {"dataset_name", "train_file", "validation_file", "test_file"}
    if names_data and (
        "train" not in settings or ((is_on("do_eval") or is_on("do_predict")) and not is_on("do_train"))
    ):
        problems.append("this asks for no training. Add --do_train and a training file, or use `omgim evaluate`.")
    if str(settings.get("resume_from_checkpoint")).lower() == "true":  # the same command does so anyway
        del settings["resume_from_checkpoint"]
    return settings, problems
