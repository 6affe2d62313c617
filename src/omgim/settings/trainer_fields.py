"""What omgim does with each `Seq2SeqTrainingArguments` field that is not one of its own settings.

The names are listed here so that a mistake is answered before torch is imported; a test holds the list complete.
"""

from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from omgim.errors import InputError

_LogLevel = Literal["passive", "debug", "info", "warning", "error", "critical"]

# Handed to the Trainer as they are.
_PASSED_ON: dict[str, Any] = {
    "activation_checkpointing": bool,
    "ddp_backend": Literal["nccl", "gloo", "mpi"],
    "ddp_broadcast_buffers": bool,
    "ddp_bucket_cap_mb": int,
    "ddp_find_unused_parameters": bool,
    "ddp_timeout": int,
    "full_determinism": bool,
    "gradient_checkpointing": bool,
    "log_level": _LogLevel,
    "log_level_replica": _LogLevel,
    "log_on_each_node": bool,
    "logging_first_step": bool,
    "project": str,
    "run_name": str,
    "tf32": bool,
    "torch_empty_cache_steps": int,
    "trackio_bucket_id": str,
    "trackio_space_id": str,
    "trackio_static_space_id": str,
}

# For each reason, the fields it concerns and the values, if any, that ask for what omgim does anyway.
_FIXED: dict[str, dict[str, tuple[str, ...]]] = {
    "omgim always trains, validates by generating, and keeps the best model by chrF": {
        "do_train": ("true",),
        "do_eval": ("true",),
        "predict_with_generate": ("true",),
        "load_best_model_at_end": ("true",),
        "metric_for_best_model": ("chrf", "eval_chrf"),
        "greater_is_better": ("true",),
        "prediction_loss_only": ("false",),
    },
    "omgim runs validation itself; see --eval_steps and --generation_num_beams": {
        "eval_delay": ("0",),
        **dict.fromkeys(("batch_eval_metrics", "eval_use_gather_object", "bf16_full_eval"), ("false",)),
        **dict.fromkeys(("eval_do_concat_batches", "eval_accumulation_steps", "include_for_metrics"), ()),
        "generation_config": (),
    },
    "omgim takes whole checkpoints and resumes when the same command runs again; see --save_steps": {
        **dict.fromkeys(("save_only_model", "save_on_each_node", "enable_jit_checkpoint"), ("false",)),
        **dict.fromkeys(("ignore_data_skip", "restore_callback_states_from_checkpoint"), ("false",)),
    },
    "fp16 overflows in T5; use --bf16": dict.fromkeys(("fp16", "fp16_full_eval"), ("false",)),
    "omgim builds length-sorted batches itself; see --batch_tokens": {
        "dataloader_num_workers": ("0",),
        "average_tokens_across_devices": ("true",),
        "sortish_sampler": ("true",),
        "train_sampling_strategy": ("group_by_length",),
        **dict.fromkeys(("dataloader_drop_last", "dataloader_pin_memory", "auto_find_batch_size"), ("false",)),
        "dataloader_persistent_workers": ("false",),
        **dict.fromkeys(("dataloader_prefetch_factor", "dataloader_multiprocessing_context"), ()),
        **dict.fromkeys(("dataloader_in_order", "remove_unused_columns", "label_names", "length_column_name"), ()),
    },
    "omgim has its own optimizer and schedule; see --optim and --lr_scheduler_type": dict.fromkeys(
        ("lr_scheduler_kwargs", "optim_args", "optim_target_modules"), ()
    ),
    "omgim logs by steps and stops at a loss that is not a number; see --logging_steps": {
        "logging_strategy": ("steps",),
        "logging_nan_inf_filter": ("false",),
        "include_num_input_tokens_seen": ("no", "false"),
        "skip_memory_metrics": ("true",),
        "debug": (),
    },
    "omgim uploads the newest checkpoint, to the main branch": {
        "hub_always_push": ("false",),
        "hub_revision": ("main",),
    },
    "omgim's loss reads the whole output layer, so processes are data-parallel; set them up in accelerate": {
        **dict.fromkeys(("fsdp", "fsdp_config", "deepspeed", "parallelism_config", "accelerator_config"), ()),
        "ddp_static_graph": ("false",),
        "local_rank": ("-1",),
    },
    "omgim has its own tuned forward pass and loss": {
        **dict.fromkeys(("torch_compile", "use_liger_kernel", "use_cache"), ("false",)),
        **dict.fromkeys(("torch_compile_backend", "torch_compile_mode", "liger_kernel_config"), ()),
        **dict.fromkeys(("activation_checkpointing_kwargs", "gradient_checkpointing_kwargs"), ()),
        "neftune_noise_alpha": (),
    },
}
_REASONS = {name: (reason, values) for reason, fields in _FIXED.items() for name, values in fields.items()}
TRAINER_FIELDS = (*_PASSED_ON, *_REASONS)


def check_trainer_field(name: str, value: Any, place: str) -> dict[str, Any]:
    """What to hand to the Trainer for this field. A value that omgim cannot honour is refused."""
    if name in _PASSED_ON:
        try:
            return {name: TypeAdapter(_PASSED_ON[name]).validate_python(value)}
        except ValidationError as error:
            raise InputError(f"{place} cannot be {value!r}. {error.errors()[0]['msg']}.") from None
    reason, honoured = _REASONS[name]
    if str(value).lower() not in honoured:
        raise InputError(f"{place} {value} cannot be honoured: {reason}. Remove it.")
    return {}
