"""Choosing the settings that the user left open, from the corpus, the budget and the kind of machine.

Nothing here reads a clock, so the same command on the same kind of machine makes the same choices.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from omgim.models.families import BY_NAME, DEFAULT_ARCHITECTURE
from omgim.models.families.tuning import Size, Tuning
from omgim.settings.config import TrainConfig

_SAMPLED_VOCABULARY = 1500  # about as many tokens as a sampled softmax scores
_PARAMETERS_PER_CORPUS_TOKEN = 20  # a larger model would only memorise the corpus
_START_AND_END_SECONDS = 20
_GENTLE_RATE, _GENTLE_TOKENS = 1e-3, 500_000  # a shorter run needs a higher rate to get as far
_MOST_VALIDATIONS = 6
_MOST_PARAMETERS_TIMES_TOKENS = 1e11  # in one batch on a CPU


@dataclass(frozen=True)
class Machine:
    on_cpu: bool
    threads: int
    processes: int
    bf16: bool

    @property
    def training_flops(self) -> float:
        """Useful arithmetic a second, as measured on laptop-class cores; a guess for a GPU on such small models."""
        per_process = min(self.threads, 8) ** 0.9 * (65e9 if self.bf16 else 45e9) if self.on_cpu else 4e12
        return per_process * self.processes

    @property
    def generating_flops(self) -> float:
        return (min(self.threads, 8) ** 0.9 * 12e9 if self.on_cpu else 1e12) * self.processes


@dataclass(frozen=True)
class Workload:
    pairs: int
    target_tokens: int
    valid_pairs: int
    vocabulary: int
    base_parameters: int | None = None  # of the model to adapt
    base_is_ours: bool = False
    has_replay: bool = False


class Plan(TrainConfig):
    """A run's settings with nothing left open. The architecture and its shape are None when a base model decides."""

    source_lang: str
    target_lang: str
    source_prefix: str
    bf16: bool
    optim: Literal["muon", "adamw_torch", "adamw_torch_fused"]
    learning_rate: float
    warmup_steps: float
    dropout: float
    weight_decay: float
    max_eval_samples: int
    sampled_softmax: float = 0.0

    @classmethod
    def of(cls, config: TrainConfig, chosen: Mapping[str, object]) -> Self:
        return cls.model_validate({name: getattr(config, name) for name in config.model_fields_set} | dict(chosen))


def make_plan(config: TrainConfig, load: Workload, machine: Machine) -> Plan:
    """`config` has its languages and prefix already."""
    chosen: dict[str, Any] = {"bf16": machine.bf16}

    def choose(name: str, value: Any) -> Any:
        chosen[name] = value if getattr(config, name) is None else getattr(config, name)
        return chosen[name]

    if not (config.max_minutes or config.max_steps or config.num_train_epochs):
        config = config.model_copy(update={"max_minutes": default_minutes(load)})
        chosen["max_minutes"] = config.max_minutes

    is_foreign = load.base_parameters is not None and not load.base_is_ours
    may_sample = machine.on_cpu and load.vocabulary >= 2 * _SAMPLED_VOCABULARY
    if load.base_parameters is None:
        config = config.model_copy(update={"architecture": choose("architecture", DEFAULT_ARCHITECTURE)})
    tuning = _tuning(config)
    choose("sampled_softmax", 0.9 if may_sample and (tuning.samples_softmax or is_foreign or load.has_replay) else 0.0)
    if load.base_parameters is None:
        width, encoder, decoder = _largest_affordable(config, load, machine)
        heads = choose("num_heads", _heads(config.d_model or width))
        width = choose("d_model", math.ceil(width / (2 * heads)) * 2 * heads)
        size = (width, choose("encoder_layers", encoder), choose("decoder_layers", decoder))
        parameters = _parameters(*size, choose("ffn_dim", tuning.ffn_ratio * width), load.vocabulary)
        peak_rate = tuning.peak_rate * (128 / width) ** 0.5
    else:
        parameters = load.base_parameters
        ours, theirs = (6e-3, 1e-3) if config.use_peft else (3e-3, 3e-4)
        peak_rate = ours if load.base_is_ours else theirs
    tokens = _tokens_seen(config, load, machine, parameters)
    epochs = tokens / load.target_tokens
    if load.has_replay and load.base_is_ours and not config.use_peft:
        # Retrieval brings the project's words, and works best with a model that has not moved far from its base.
        peak_rate = min(peak_rate, _GENTLE_RATE * max(1, _GENTLE_TOKENS / tokens) ** 0.5)

    muon = choose("optim", "muon" if load.base_parameters is None or load.base_is_ours else "adamw_torch") == "muon"
    choose("learning_rate", float(f"{peak_rate if muon else min(peak_rate, 2e-3):.2g}"))
    if config.per_device_train_batch_size is None:
        choose("batch_tokens", _batch_tokens(config, load, machine, tokens))
    updates = config.max_steps or tokens / _update_tokens(config.model_copy(update=chosen), load, machine)
    choose("warmup_steps", min(60, max(1, round(updates / 20))))
    dropout, weight_decay = _regularisation(epochs, tuning)
    choose("dropout", dropout)
    choose("weight_decay", 0.0 if config.use_peft else weight_decay)
    if config.use_peft:
        choose("lora_alpha", 2 * config.lora_r)

    affordable = _validation_sentences(config, load, machine, parameters)
    choose("max_eval_samples", min(load.valid_pairs, 2000, max(200, round(affordable / 3))))
    return Plan.of(config, chosen)


def default_minutes(load: Workload) -> float:
    return min(10, max(2, round(load.target_tokens / 40_000)))


def validation_points(plan: Plan, load: Workload, machine: Machine, parameters: int) -> list[float]:
    """Where in the run to validate: closer together near the end, where the checkpoints worth averaging are."""
    affordable = _validation_sentences(plan, load, machine, parameters) // plan.max_eval_samples
    count = int(min(_MOST_VALIDATIONS, max(1 if load.base_parameters else 2, affordable)))
    return [1 - (1 - index / count) ** 1.4 for index in range(1, count + 1)]


def update_seconds(plan: Plan, load: Workload, machine: Machine, parameters: int) -> float:
    return _update_tokens(plan, load, machine) / _tokens_a_second(plan, load, machine, parameters)


def validation_seconds(sentences: int, load: Workload, machine: Machine, parameters: int) -> float:
    tokens = sentences * load.target_tokens / load.pairs
    return 2 * parameters * tokens / machine.generating_flops + sentences * 0.002


def _validation_sentences(config: TrainConfig, load: Workload, machine: Machine, parameters: int) -> float:
    """How many sentences all validations together may translate."""
    if config.max_minutes:
        return 0.03 * 60 * config.max_minutes / validation_seconds(1, load, machine, parameters)
    seen_pairs = _tokens_seen(config, load, machine, parameters) * load.pairs / load.target_tokens
    return max(seen_pairs / 50, 3 * min(load.valid_pairs, 2000))


def _parameters(width: int, encoder: int, decoder: int, ffn: int, vocabulary: int) -> int:
    return width * (vocabulary + (4 * encoder + 8 * decoder) * width + 2 * (encoder + decoder) * ffn)


def _tuning(config: TrainConfig) -> Tuning:
    """A model that is adapted has no architecture in its config, and takes the general values."""
    return BY_NAME[config.architecture].tuning if config.architecture else Tuning()


def _regularisation(epochs: float, tuning: Tuning) -> tuple[float, float]:
    """Dropout and weight decay."""
    if epochs < 4:
        return 0.0, 0.05
    return min(0.3, round(tuning.dropout_per_doubling * math.log2(epochs / 3), 2)), tuning.weight_decay


def _heads(width: int) -> int:
    """Heads at most about 56 wide, as many as divide the width into even parts."""
    fitting = [heads for heads in range(1, 33) if width % (2 * heads) == 0] or [1]
    return min(fitting, key=lambda heads: abs(heads - max(4, width / 56)))


def _largest_affordable(config: TrainConfig, load: Workload, machine: Machine) -> Size:
    tuning = _tuning(config)
    best = tuning.sizes[0]
    for size in tuning.sizes:
        parameters = _parameters(*size, tuning.ffn_ratio * size[0], load.vocabulary)
        counted = parameters if tuning.counts_embeddings else parameters - size[0] * load.vocabulary
        trained_enough = _tokens_seen(config, load, machine, parameters) >= tuning.tokens_per_parameter * counted
        if trained_enough and parameters <= _PARAMETERS_PER_CORPUS_TOKEN * load.target_tokens:
            best = size
    return best


def _tokens_seen(config: TrainConfig, load: Workload, machine: Machine, parameters: int) -> float:
    limits = []
    if config.max_minutes:
        seconds = max(60 * config.max_minutes - _START_AND_END_SECONDS, 5)
        limits.append(seconds * _tokens_a_second(config, load, machine, parameters))
    if config.max_steps:
        limits.append(config.max_steps * _update_tokens(config, load, machine))
    if config.num_train_epochs:
        limits.append(config.num_train_epochs * load.target_tokens)
    return min(limits)


def _tokens_a_second(config: TrainConfig, load: Workload, machine: Machine, parameters: int) -> float:
    # Small models spend much of their time outside matrix products, but a sampled softmax skips most embeddings.
    is_sampled = _tuning(config).samples_softmax or load.has_replay
    cost = 0.55 * parameters + 300_000 if is_sampled else parameters + 1_600_000
    passes = 4 if config.use_peft else 6  # frozen weights need no gradients
    return machine.training_flops / (passes * cost)


def _update_tokens(config: TrainConfig, load: Workload, machine: Machine) -> float:
    sentences = config.per_device_train_batch_size
    batch = sentences * load.target_tokens / load.pairs if sentences else config.batch_tokens or 1024
    return min(batch * config.gradient_accumulation_steps * machine.processes, load.target_tokens)


def _batch_tokens(config: TrainConfig, load: Workload, machine: Machine, tokens: float) -> int:
    """A short run needs many small updates; a long one gains more from the speed of large batches."""
    wanted = min(0.85 * math.sqrt(tokens) / machine.processes, 2560 if machine.on_cpu else 8192)
    wanted = 1024 if config.max_steps else wanted
    if not load.base_parameters or load.base_is_ours:
        return max(768, round(wanted / 256) * 256)
    # A pretrained model's activations are large, so a laptop has memory only for small batches.
    room = _MOST_PARAMETERS_TIMES_TOKENS / load.base_parameters if machine.on_cpu else wanted
    return max(256, round(min(wanted, room) / 128) * 128)
