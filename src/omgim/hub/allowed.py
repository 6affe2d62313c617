"""The files and the fields that may leave the machine. Whatever is not named here stays at home.

Allow nothing that is made of the corpus's words or the user's patterns, hashed or as token ids, and no path.
"""

from typing import Any

from omgim.storage.run_info import ADAPTER_FILE, TOKENIZER_FILES

# A shape is a type, `[shape]` for a list, or a dict of shapes by key, in which the key `str` stands for any.
# None fits every shape.
_NUMBER = int | float  # a bool is an int

TOKENIZER = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", *TOKENIZER_FILES)
MODEL = ("config.json", "generation_config.json", "modeling_scratch.py", ADAPTER_FILE, "*model*.index.json", *TOKENIZER)
# Not the shortlist: its lines for a rare token list the tokens of the sentence that had it.
EXPORT = (
    *("model.bin", "config.json", "shared_vocabulary.json", "source_vocabulary.json", "target_vocabulary.json"),
    *TOKENIZER,
)
RESUMING = ("optimizer.pt", "scheduler.pt", "scaler.pt", "rng_state*.pth")


def only(value: Any, shape: Any) -> Any:
    """The part of `value` that `shape` names. A value of another type than its shape's is left out."""
    if value is None:
        return None
    if isinstance(shape, dict):
        shapes = {key: shape.get(key, shape.get(str)) for key in value}
        return {key: only(value[key], own) for key, own in shapes.items() if _fits(value[key], own)}
    if isinstance(shape, list):
        return type(value)(only(item, shape[0]) for item in value if _fits(item, shape[0]))
    return value


def _fits(value: Any, shape: Any) -> bool:
    kind = dict if isinstance(shape, dict) else list | tuple if isinstance(shape, list) else shape
    return shape is not None and (value is None or isinstance(value, kind))


def _numbers(names: str) -> dict[Any, Any]:
    return dict.fromkeys(names.split(), _NUMBER)


def _names(names: str) -> dict[Any, Any]:
    return dict.fromkeys(names.split(), str)


SETTINGS = {
    **_numbers(
        "clean mask_share max_source_length max_target_length max_train_samples max_predict_samples max_eval_samples "
        "do_predict max_minutes max_steps num_train_epochs vocab_size d_model encoder_layers decoder_layers ffn_dim "
        "num_heads dropout rope_base max_position_embeddings causal_mask allow_leak trim_vocabulary use_peft lora_r "
        "lora_alpha lora_dropout batch_tokens per_device_train_batch_size gradient_accumulation_steps learning_rate "
        "warmup_steps weight_decay adam_beta1 adam_beta2 adam_epsilon max_grad_norm label_smoothing_factor "
        "scheduled_sampling sampled_softmax seed data_seed bf16 use_cpu eval_steps eval_on_start generation_num_beams "
        "generation_max_length per_device_eval_batch_size export teacher_num_beams control"
    ),
    **_names(
        "source_lang target_lang encoding quoting header architecture model_revision forced_bos_token source_prefix "
        "optim lr_scheduler_type eval_strategy"
    ),
    "lora_target_modules": [str],
}

_BASE = _names("name fingerprint revision") | _numbers("on_hub")
_CORPUS = {
    "names": [str],
    "teacher": str,  # a Hub id or a bare name
    "fingerprint": str,  # one digest of the whole corpus, which only someone who has all of it can match
    **_numbers("pairs also_in_training"),
    "sources": [_names("name version licence") | _numbers("pairs")],
}
_GAIN = _numbers("points low high p_value")
# Not those of the run's quality estimate, since the uploaded one is another.
_SCORES = {
    **_numbers("bleu chrf sentences num_beams sentences_per_second"),
    **dict.fromkeys(("copy_source", "base"), _numbers("bleu chrf")),
    "signatures": _names("bleu chrf"),
    "chrf_gain": _GAIN,
    "control": _numbers("chrf sentences") | {"chrf_gain": _GAIN},
}
_ROLES = ("train", "distilled", "back_translated", "background", "valid", "test", "general_test")
RUN = {
    **_names("source_lang target_lang source_prefix"),
    **_numbers("knows_masks confident_score format_version"),
    **dict.fromkeys(("base", "trimmed_from"), _BASE),
    "data": dict.fromkeys(_ROLES, _CORPUS),
    "settings": SETTINGS,
    "training": {
        **_numbers("steps epochs seconds target_tokens_per_second parameters trained_parameters"),
        **_numbers("training_loss validation_loss synthetic_share"),
        "kept_steps": [int],
        "validations": [_numbers("step loss chrf")],
    },
    "scores": dict.fromkeys(_ROLES, _SCORES),
}

MANIFEST = {
    "made_from": dict.fromkeys(("weights", "tokenizer", "config", "base model"), str),
    "quantization": str,
    "languages": [str],
    **_numbers("pad_token positions target_tag format_version"),
}

# What can be told of a draft with no file but the model's.
FEATURES = _numbers("score summed_score length length_ratio kept fault agreement margin")
_REGRESSION = _numbers("intercept doubtful_below") | dict.fromkeys(("weights", "means"), FEATURES)
ESTIMATE = {
    "languages": [str],
    **_numbers("pairs quality_auc format_version"),
    **dict.fromkeys(("greedy", "beam"), _REGRESSION),
    "kept": [_numbers("min_quality share chrf")],
}

PLAN = {
    "format_version": int,
    **dict.fromkeys(("asked", "chosen"), SETTINGS),
    "withheld": [str],  # names of settings
    "identity": {
        **{f"{role} corpus": str for role in _ROLES},
        **dict.fromkeys(("model to adapt", "model's code", "adapter to go on from"), str),
        "number of processes": int,
    },
}

TRAINER_STATE = {
    **_numbers(
        "epoch global_step max_steps logging_steps eval_steps save_steps train_batch_size num_train_epochs "
        "num_input_tokens_seen total_flos best_metric best_global_step is_local_process_zero is_world_process_zero"
    ),
    "log_history": [_numbers("epoch step loss grad_norm learning_rate eval_loss eval_chrf")],
    # The Trainer fails at its next checkpoint unless every callback that has a state is named here.
    "stateful_callbacks": {str: {"args": {str: _NUMBER}, "attributes": {str: _NUMBER}}},
}

_NOTHING = [None]  # the list stays, empty, which tells the resumed run to translate again


def own_state(tensor: type) -> dict[str, Any]:
    """The shape of omgim's state in a checkpoint. It is given torch's type, as this module imports no torch."""
    record = _numbers("step tokens update_seconds validation_seconds") | {"sample_sizes": dict.fromkeys(_ROLES, int)}
    record |= {"losses": [[_NUMBER]], "validations": [[_NUMBER]], "before": dict.fromkeys(_ROLES, _NOTHING)}
    result = _numbers("loss chrf seconds") | {"translations": _NOTHING, "scores": _NOTHING}
    best = {"step": int, "result": result, "weights": {str: tensor}}
    return _numbers("done used") | {"record": record, "best": [best]}
