"""Everything that one run owns, settled and ready for its first update."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import set_seed

from omgim.alignment.lexicon import MOST_MEETINGS, learn_lexicon
from omgim.alignment.seen import learn_words
from omgim.corpus.reading import TextPair
from omgim.corpus.store import iter_rows
from omgim.errors import InputError
from omgim.evaluation.calibration import FEWEST_PAIRS, MOST_PAIRS
from omgim.evaluation.scoring import spread
from omgim.inspection.leaks import dependencies, leaks
from omgim.models.families import family_of
from omgim.models.loading import load_tokenizer
from omgim.models.locating import weights_fingerprint
from omgim.models.own_code import code_fingerprint
from omgim.settings.config import LOCAL_KEYS, SETTINGS, TrainConfig
from omgim.storage.run_info import RunInfo
from omgim.text.conventions import Conventions
from omgim.training import making
from omgim.training.base import Base, base_reference
from omgim.training.data import TrainingData
from omgim.training.deadline import Deadline
from omgim.training.distributed import on_main_process, require_same, with_own_paths
from omgim.training.examples import Examples, encode_pairs, longest_sides
from omgim.training.folder.run_folder import TOKENIZER_FOLDER, RunFolder
from omgim.training.loop.batching import Batches
from omgim.training.loop.forward import TeacherForcing
from omgim.training.loop.kernels import prefers_bf16
from omgim.training.phases import Phase
from omgim.training.planning import Machine, Plan, Workload, make_plan
from omgim.training.replay import project_repeats
from omgim.training.synthetic.weights import mix_of
from omgim.translation.sidecars import Sidecars

log = logging.getLogger(__name__)

_SHORT_PERCENTILE = 90
_MOST_PARAMETERS_IN_HALVES = 20_000_000


@dataclass(frozen=True)
class RunSetup:
    """What a job hands to one of its runs."""

    phase: Phase
    config: TrainConfig  # the folder's own, but perhaps with the minutes that earlier phases have left
    base: Base | None
    data: TrainingData
    folder: RunFolder
    deadline: Deadline


@dataclass(frozen=True)
class TrainingRun:
    phase: Phase
    plan: Plan
    data: TrainingData
    model: Any
    tokenizer: Any
    folder: RunFolder
    info: RunInfo
    batches: Batches
    sidecars: Sidecars
    workload: Workload
    machine: Machine
    checkpoint: Path | None  # to go on from
    deadline: Deadline

    @property
    def forcing(self) -> TeacherForcing:
        return TeacherForcing(self.model, torch.bfloat16 if self.plan.bf16 else torch.float32)

    @property
    def is_split_in_halves(self) -> bool:
        """Only for small models that omgim built, since two passes at once must share no state or random numbers."""
        machine, load, plan = self.machine, self.workload, self.plan
        is_ours = (load.base_parameters is None or load.base_is_ours) and not plan.modeling_file
        is_plain = is_ours and not plan.use_peft
        has_two_cores = machine.on_cpu and machine.processes == 1 and machine.threads % 2 == 0
        return is_plain and has_two_cores and self.model.num_parameters() < _MOST_PARAMETERS_IN_HALVES

    @property
    def is_scored_with_beam(self) -> bool:
        """An adapted model is scored as its base was, and a leaking one has no cache to search with."""
        return self.phase is Phase.FINAL and not self.info.base and self.plan.causal_mask

    @property
    def is_compared_with_base(self) -> bool:
        return bool(self.info.base) and self.phase is not Phase.CONTROL

    @property
    def gets_quality_estimate(self) -> bool:
        return self.phase is Phase.FINAL and self.data.is_validated_by_people

    @property
    def step_limit(self) -> int | None:
        by_epochs = self.plan.num_train_epochs and self.batches.updates_in(self.plan.num_train_epochs)
        return min((int(limit) for limit in (self.plan.max_steps, by_epochs) if limit), default=None)

    def calibration_pairs(self) -> list[TextPair]:
        """For the quality estimate. A time limit affords about as many as it does for a validation."""
        affordable = max(self.plan.max_eval_samples, 2 * FEWEST_PAIRS) if self.plan.max_minutes else MOST_PAIRS
        return spread(self.data.held_out["valid"], min(affordable, MOST_PAIRS))


def prepare_run(setup: RunSetup) -> TrainingRun:
    config, base, data, folder, state = setup.config, setup.base, setup.data, setup.folder, PartialState()
    identity: dict[str, object] = {f"{name} corpus": entry["fingerprint"] for name, entry in data.summary.items()}
    identity |= {"model to adapt": base and base.reference.fingerprint, "number of processes": state.num_processes}
    if config.modeling_file and (code := Path(config.modeling_file).expanduser()).is_file():
        identity["model's code"] = code_fingerprint(code)
    if base and base.frozen != base.folder:
        identity["adapter to go on from"] = weights_fingerprint(base.folder)
    require_same(identity)
    left_out = dict.fromkeys(f"{role} corpus" for role in config.texts)  # so that dropping a text is a change too
    checkpoint, plan = on_main_process(lambda: folder.resume_point(left_out | identity)) or (None, None)
    checkpoint = checkpoint and folder.path / checkpoint.name
    saved = (folder.unfinished if checkpoint else folder.work) / TOKENIZER_FOLDER
    if not checkpoint:
        on_main_process(lambda: making.make_tokenizer(setup.phase, config, base, data, saved).save_pretrained(saved))
    tokenizer = load_tokenizer(saved)

    conventions = making.make_conventions(config, base, data)
    examples = _encode(setup, tokenizer, conventions)
    bf16 = prefers_bf16(state.device) if config.bf16 is None else config.bf16
    machines = gather_object([Machine(state.device.type == "cpu", torch.get_num_threads(), state.num_processes, bf16)])
    machine = replace(machines[0], bf16=all(other.bf16 for other in machines))  # the same for all, as is the plan
    adapted = (base.model.num_parameters(), bool(base.info and not base.info.base)) if base else ()
    workload = Workload(len(examples), examples.target_tokens, len(data.held_out["valid"]), len(tokenizer), *adapted)
    workload = replace(workload, has_replay=bool(data.replay))
    require_same({"encoded corpus": workload})
    plan = with_own_paths(plan or on_main_process(lambda: make_plan(config, workload, machine)), config)
    if not checkpoint:
        on_main_process(lambda: folder.start(identity, plan, tokenizer))

    sidecars = _learn_sidecars(setup, examples)
    set_seed(plan.seed)
    model = making.make_model(plan, base, tokenizer)
    if sidecars.lexicon and base is None and family_of(model).starts_from_corpus:
        making.start_from_corpus(model, examples, sidecars.lexicon)
    model.to(state.device)
    _refuse_leaks(plan, model, examples)
    set_seed(plan.seed + state.process_index)  # each process drops out other values
    settings = {name: getattr(plan, name) for name in SETTINGS if name not in LOCAL_KEYS}
    info = RunInfo(
        plan.source_lang,
        plan.target_lang,
        plan.source_prefix,
        knows_masks=making.knows_masks(plan, base),
        base=base_reference(base, folder.path) if base else None,
        trimmed_from=base.trimmed_from if base else None,
        conventions=conventions.stored(),
        data=data.summary,
        settings=settings | {"architecture": family_of(model).name},
    )
    batches = Batches(
        examples,
        tokenizer.pad_token_id,
        plan.batch_tokens or 0,
        plan.per_device_train_batch_size,
        plan.mask_share,
        plan.seed if plan.data_seed is None else plan.data_seed,
        plan.gradient_accumulation_steps,
        state.num_processes,
        state.process_index,
    )
    return TrainingRun(
        setup.phase,
        plan,
        data,
        model,
        tokenizer,
        folder,
        info,
        batches,
        sidecars,
        workload,
        machine,
        checkpoint,
        setup.deadline,
    )


def _encode(setup: RunSetup, tokenizer: Any, conventions: Conventions) -> Examples:
    config, base, data = setup.config, setup.base, setup.data
    longest = longest_sides(config, base and base.model)
    limit = "/".join(map(str, dict.fromkeys(longest)))
    masker = making.make_masker(config, data, conventions) if making.knows_masks(config, base) else None
    prefix, pairs = config.source_prefix or "", setup.deadline.watched(data.pairs(), len(data.train))
    examples = encode_pairs(pairs, tokenizer, prefix, masker, longest)
    if not len(examples):
        raise InputError(f"every training pair is longer than {limit} tokens. Split the text into sentences.")
    data.note_dropped(examples.too_long, f"over {limit} tokens")
    if setup.phase is Phase.GENERAL:  # a project's strings are mostly short, so short texts come twice
        lengths = examples.sources.lengths()[examples.raw_rows]
        short = np.percentile(lengths, _SHORT_PERCENTILE)
        if data.begun_for:
            short = np.percentile(encode_pairs(data.begun_for, tokenizer, prefix).sources.lengths(), 95)
        return examples.repeating(np.where(lengths <= short, 2, 1))
    roles = np.delete(np.repeat(list(data.parts), list(data.parts.values())), examples.too_long)
    is_own, is_replayed = roles == "train", roles == "background"
    if data.synthetic:
        mix = mix_of(data)
        return examples.repeating(np.select([is_own, is_replayed], [mix.weight * mix.repeats, 1], mix.repeats))
    tokens = examples.targets.lengths()[examples.raw_rows]
    return examples.repeating(np.where(is_own, project_repeats(tokens[is_own].sum(), tokens[~is_own].sum()), 1))


def _learn_sidecars(setup: RunSetup, examples: Examples) -> Sidecars:
    """For a new model and those adapted from it. A pretrained one knows far more words than the corpus shows."""
    base, data = setup.base, setup.data
    sidecars = Sidecars.load(base.folder, base.info) if base and base.info else Sidecars()
    learned = base.info.data.get("train") if base and base.info and not base.info.base else None
    if setup.phase is Phase.GENERAL and learned and learned["fingerprint"] == data.summary["train"]["fingerprint"]:
        base, sidecars = None, Sidecars()  # these very pairs are not counted twice
    lexicon = seen = None
    if data.known and not sidecars.seen:  # a base from the Hub comes without its words and its lexicon
        sidecars = replace(sidecars, seen=learn_words(source for source, _ in data.known))
    if sidecars.lexicon or data.known or not base:
        lexicon = learn_lexicon(examples.padded_pairs(MOST_MEETINGS))
        lexicon = lexicon.joined(sidecars.lexicon) if sidecars.lexicon else lexicon
    if sidecars.seen or not base:
        corpora = [data.train, *(pairs for role, pairs in data.synthetic.items() if role == "distilled")]
        seen = learn_words(source for pairs in corpora for (source,) in iter_rows(pairs, "source"))
        seen = seen.after(sidecars.seen) if sidecars.seen else seen
    return Sidecars(lexicon, seen)


def _refuse_leaks(plan: Plan, model: Any, examples: Examples) -> None:
    source = examples.sources.padded(np.array([0]), 0)[0].tolist()
    found = leaks(dependencies(model, source, [model.config.decoder_start_token_id, 3, 4, 5]))
    if not found:
        return
    message = f"the decoder leaks: position {found[0][0]} sees the later position {found[0][1]}"
    if not plan.allow_leak:
        raise InputError(f"{message}, so it would learn to read the answer. Use a model with a causal mask.")
    log.warning(f"{message}. Expect a low loss and no translations.")
