"""A whole training run, from files of text to a scored model."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import Seq2SeqTrainingArguments, set_seed

from omgim.config import TrainConfig
from omgim.errors import InputError, OmgimError
from omgim.inspection.leaks import dependencies, leaks
from omgim.models.loading import architecture_of, load_tokenizer
from omgim.run import RunInfo
from omgim.training.arguments import trainer_arguments, with_launcher_settings
from omgim.training.batching import Batches
from omgim.training.examples import LONGEST_SIDE, Examples, encode_pairs, longest_side
from omgim.training.forward import TeacherForcing
from omgim.training.kernels import has_fast_bf16
from omgim.training.planning import Machine, Workload, plan, validation_points, validation_seconds
from omgim.training.progress import progress_bar
from omgim.training.run_folder import DROPPED_FILE, TOKENIZER_FOLDER, RunFolder
from omgim.training.schedule import Pace
from omgim.training.steering import Steering
from omgim.training.team import Team
from omgim.training.trainer import Trainer
from omgim.training.validation import Validator
from omgim.translation.engine import Search
from omgim.workflows import train_start as start
from omgim.workflows.train_data import TrainingData, prepare_data
from omgim.workflows.train_results import Outcome, closing_cost, conclude, stored_settings, translate_before

log = logging.getLogger(__name__)


def train(config: TrainConfig, started: float) -> Outcome | None:
    """Train, or go on with an unfinished run. `max_minutes` counts from `started`. Only the first process reports."""
    base = start.open_base(config)
    config = start.with_languages(with_launcher_settings(config), base)
    arguments = trainer_arguments(config)
    team = Team(arguments.process_index, arguments.world_size, str(arguments.device))
    folder = RunFolder(config)
    with ExitStack() as stack:
        stack.callback(team.disband)
        team.on_leader(lambda: stack.enter_context(folder.claimed()))
        work = folder.work / f"process-{team.rank}"
        data = prepare_data(config, work, (folder.results if team.leads else work) / DROPPED_FILE)
        trainer, checkpoint = _set_up(config, base, data, folder, arguments, team, started)
        _run(trainer, checkpoint, data)
        outcome = conclude(trainer, data, folder)
        team.wait()
        return outcome


def _set_up(
    config: TrainConfig,
    base: start.Base | None,
    data: TrainingData,
    folder: RunFolder,
    arguments: Seq2SeqTrainingArguments,
    team: Team,
    started: float,
) -> tuple[Trainer, Path | None]:
    identity = {f"{name} corpus": entry["fingerprint"] for name, entry in data.summary.items()}
    identity |= {"model to adapt": base and base.reference.fingerprint, "number of processes": team.size}
    checkpoint, chosen = team.on_leader(lambda: folder.resume_point(identity)) or (None, None)
    if checkpoint:
        tokenizer = load_tokenizer(folder.unfinished / TOKENIZER_FOLDER)
    else:
        new = folder.work / TOKENIZER_FOLDER
        team.on_leader(lambda: start.make_tokenizer(config, base, data, new).save_pretrained(new))
        tokenizer = load_tokenizer(new)

    masked = start.knows_masks(config, base)
    examples = _encode(config, data, tokenizer, masked, base)
    machine = Machine(
        arguments.device.type == "cpu", torch.get_num_threads(), team.size, has_fast_bf16(arguments.device)
    )
    machine = machine if config.bf16 is None else replace(machine, bf16=config.bf16)
    load = Workload(len(examples), examples.target_tokens, len(data.held_out["valid"]), len(tokenizer))
    if base:
        load = replace(
            load, base_parameters=base.model.num_parameters(), base_is_ours=bool(base.info and not base.info.base)
        )
    if chosen is None:
        chosen = plan(config, load, machine)
        team.on_leader(lambda: folder.start(identity, chosen, tokenizer))
    config = config.model_copy(update=chosen)

    set_seed(config.seed)
    model = start.make_model(config, base, tokenizer).to(arguments.device)
    _refuse_leaks(config, model, examples)
    set_seed(config.seed + team.rank)  # each process drops out other values
    info = RunInfo(
        config.source_lang or "",
        config.target_lang or "",
        config.source_prefix or "",
        knows_masks=masked,
        base=start.base_reference(base, folder.path) if base else None,
        data=data.summary,
        settings=stored_settings(config) | {"architecture": architecture_of(model)},
    )
    forcing = TeacherForcing(model, torch.bfloat16 if config.bf16 else torch.float32)
    batches = Batches(
        examples,
        tokenizer.pad_token_id,
        config.batch_tokens or 0,
        config.per_device_train_batch_size,
        config.mask_share,
        config.seed if config.data_seed is None else config.data_seed,
        config.gradient_accumulation_steps,
        team.size,
        team.rank,
    )
    search = Search(config.generation_num_beams, 1, config.generation_max_length, config.per_device_eval_batch_size)
    validator = Validator(forcing, tokenizer, info, _validation_pairs(config, data), search, team)
    parameters = model.num_parameters()
    steering = Steering(
        config,
        info,
        folder,
        Pace(_step_limit(config, batches), config.max_minutes and 60 * config.max_minutes, started),
        validator,
        validation_points(config, load, machine, parameters),
        batches.epoch_tokens,
        closing_cost(config, data, len(validator.pairs), parameters),
    )
    steering.record.validation_seconds = validation_seconds(len(validator.pairs), load, machine, parameters)
    return Trainer(config, forcing, batches, steering, args=arguments, processing_class=tokenizer), checkpoint


def _encode(config: TrainConfig, data: TrainingData, tokenizer: Any, masked: bool, base: start.Base | None) -> Examples:
    longest = longest_side(base.model) if base else LONGEST_SIDE
    masker = start.make_masker(config, data) if masked else None
    examples = encode_pairs(data.pairs(), tokenizer, config.source_prefix or "", masker, longest)
    if not len(examples):
        raise InputError(f"every training pair is longer than {longest} tokens. Split the text into sentences.")
    if examples.too_long:
        data.note_dropped(examples.too_long, f"over {longest} tokens")
        data.summary["train"]["dropped"][f"over {longest} tokens"] = len(examples.too_long)
        log.info(f"Dropped {len(examples.too_long):,} more: over {longest} tokens (listed in {DROPPED_FILE})")
    return examples


def _validation_pairs(config: TrainConfig, data: TrainingData) -> list[tuple[str, str]]:
    pairs, most = data.held_out["valid"], config.max_eval_samples or 0
    if len(pairs) <= most:
        return pairs
    log.info(f"Validating on {most:,} of {len(pairs):,} pairs; --max_eval_samples changes that")
    return [pairs[row] for row in np.sort(np.random.default_rng(0).permutation(len(pairs))[:most])]


def _step_limit(config: TrainConfig, batches: Batches) -> int | None:
    by_epochs = config.num_train_epochs and batches.updates_in(config.num_train_epochs)
    return min((int(limit) for limit in (config.max_steps, by_epochs) if limit), default=None)


def _refuse_leaks(config: TrainConfig, model: Any, examples: Examples) -> None:
    source = examples.sources.padded(np.array([0]), 0)[0].tolist()
    found = leaks(dependencies(model, source, [model.config.decoder_start_token_id, 3, 4, 5]))
    if not found:
        return
    message = f"the decoder leaks: position {found[0][0]} sees the later position {found[0][1]}"
    if not config.allow_leak:
        raise InputError(f"{message}, so it would learn to read the answer. Use a model with a causal mask.")
    log.warning(f"{message}. Expect a low loss and no translations.")


def _run(trainer: Trainer, checkpoint: Path | None, data: TrainingData) -> None:
    steering, config = trainer.steering, trainer.config
    if checkpoint:
        steering.resume(checkpoint)
        log.info(f"Resuming from step {steering.record.step}")
    elif config.model_name_or_path:
        translate_before(steering, data)
    elif config.eval_on_start:
        steering.validate(0)
    log.info(_announcement(trainer))
    if steering.pace.done < 1:
        with steering.saving_when_interrupted(), progress_bar(trainer, shown=steering.validator.team.leads):
            trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    if steering.interrupted:
        raise OmgimError(f"stopped at step {steering.record.step}, which is saved. Run the same command to go on.")
    if config.max_minutes and steering.record.step == 1 and config.max_steps != 1:
        log.warning("the time was gone before training began. Give this corpus a larger --max_minutes.")


def _announcement(trainer: Trainer) -> str:
    config, model, pace = trainer.config, trainer.model, trainer.steering.pace
    trained = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
    what = f"{trained:,} parameters of a {architecture_of(model)} model" + " with LoRA" * config.use_peft
    limits = [f"{config.max_minutes:g} minutes"] if config.max_minutes else []
    limits += [f"{pace.max_steps:,} steps"] if pace.max_steps else []
    device = trainer.args.device
    where = f"{torch.get_num_threads()} CPU threads" if device.type == "cpu" else device.type
    if trainer.args.world_size > 1:
        where = f"{trainer.args.world_size} processes with {where} each"
    return f"Training {what} for {' or '.join(limits)}, on {where}, in {'bf16' if config.bf16 else 'float32'}"
