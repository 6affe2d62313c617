"""From omgim's settings and the launcher's to `Seq2SeqTrainingArguments`."""

import os

import torch
from transformers import Seq2SeqTrainingArguments
from transformers.integrations import get_available_reporting_integrations

from omgim.errors import InputError
from omgim.settings.config import TrainConfig

_UNTIL_STOPPED = 10**9


def with_launcher_settings(config: TrainConfig) -> TrainConfig:
    """Take over the precision that `accelerate launch` was given, and refuse what omgim's loss cannot run under."""
    for plugin in ("FSDP", "DEEPSPEED", "MEGATRON_LM"):
        if os.environ.get(f"ACCELERATE_USE_{plugin}", "").lower() == "true":
            raise InputError(
                f"accelerate is set up for {plugin}, and omgim is data-parallel. Use another --config_file."
            )
    precision = os.environ.pop("ACCELERATE_MIXED_PRECISION", "no").lower()
    if precision not in ("no", "bf16"):
        raise InputError(
            f"accelerate is set up for {precision}, which overflows in T5. Launch with --mixed_precision no."
        )
    return config.model_copy(update={"bf16": True}) if precision == "bf16" and config.bf16 is None else config


def trainer_arguments(config: TrainConfig) -> Seq2SeqTrainingArguments:
    """Making these also connects the processes. When to validate, save and stop is left to `RunCallback`."""
    available = ["none", "all", *get_available_reporting_integrations()] if config.report_to else []
    for name in config.report_to:
        if name not in available:
            raise InputError(f"--report_to {name} is not installed or not known. Choose from {', '.join(available)}.")
    try:
        return Seq2SeqTrainingArguments(
            output_dir=config.output_dir,
            max_steps=_UNTIL_STOPPED,
            gradient_accumulation_steps=config.gradient_accumulation_steps,
            max_grad_norm=config.max_grad_norm,
            seed=config.seed,
            # Without this, several CPU processes would each train a copy of their own.
            use_cpu=config.use_cpu or not torch.cuda.is_available(),
            save_strategy="no",
            logging_steps=config.logging_steps,
            logging_nan_inf_filter=False,
            report_to=available[2:] if "all" in config.report_to else [n for n in config.report_to if n != "none"],
            disable_tqdm=True,
            **{"ddp_find_unused_parameters": False, "log_level_replica": "error"} | config.trainer_fields,
        )
    except ValueError as error:
        raise InputError(f"{error} Change or remove that setting.") from None
