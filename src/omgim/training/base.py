"""The model that a run adapts, if any, and the languages that follow from it."""

import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.models.loading import load_adapter, load_model, load_tokenizer
from omgim.models.locating import find_base, is_adapter, locate, weight_files, weights_fingerprint
from omgim.models.prompting import other_language, source_prefix_for, stated_languages
from omgim.models.saving import save_model
from omgim.models.tagging import set_languages
from omgim.models.vocabulary import keep_rows
from omgim.settings.config import TrainConfig
from omgim.storage.files import whole_folder
from omgim.storage.ownership import Permit
from omgim.storage.run_info import BASE_RUN_FOLDER, BaseReference, RunInfo
from omgim.tokenization.trimming import trim_tokenizer
from omgim.training.data import TrainingData
from omgim.training.distributed import on_main_process
from omgim.training.folder.own_files import run_files

log = logging.getLogger(__name__)

_PAIRS_FOR_TRIMMING = 200_000
_LARGE_VOCABULARY = 100_000


@dataclass(frozen=True)
class Base:
    """The model to adapt."""

    folder: Path
    model: Any
    tokenizer: Any
    info: RunInfo | None  # None unless omgim trained it
    reference: BaseReference
    # Where the weights that stay are. That is another folder for an adapter that goes on training.
    frozen: Path
    trimmed_from: BaseReference | None = None


def open_base(config: TrainConfig) -> Base | None:
    name = config.model_name_or_path
    if name is None:
        return None
    folder, trusted = locate(name, config.model_revision), config.trust_remote_code
    tokenizer, info = load_tokenizer(folder), RunInfo.load(folder)
    if not (config.use_peft and is_adapter(folder)):
        return Base(folder, load_model(folder, trusted), tokenizer, info, _reference(name, folder), folder)
    frozen, model = find_base(folder), load_adapter(folder, trusted)
    named = info.base.name if info and info.base else model.peft_config["default"].base_model_name_or_path
    is_on_hub = info.base.on_hub if info and info.base else not Path(named).exists()
    reference = _reference(named if is_on_hub else str(frozen), frozen)
    return Base(folder, model, tokenizer, info, reference, frozen, info.trimmed_from if info else None)


def reopen_base(config: TrainConfig) -> Base | None:
    """For a config whose languages are settled."""
    if base := open_base(config):
        set_languages(base.model, base.tokenizer, *config.read_options.languages)
    return base


def _reference(name: str, folder: Path) -> BaseReference:
    if Path(name).expanduser().exists():
        return BaseReference(folder.resolve().name, weights_fingerprint(folder), on_hub=False)
    return BaseReference(name, weights_fingerprint(folder), True, folder.name)  # the commit, since a branch moves on


def trimmed(base: Base, config: TrainConfig, data: TrainingData, work: Path) -> Base:
    """The base with the two languages' tokens alone. An adapter needs that on the disk, so it goes into base/."""
    if hasattr(base.model, "peft_config"):
        raise InputError("an adapter's vocabulary is settled. Remove --trim_vocabulary.")
    (source_lang, target_lang), old = config.read_options.languages, base.tokenizer
    sources, targets = zip(*data.sample(_PAIRS_FOR_TRIMMING), *data.begun_for, strict=True)
    sides = {source_lang: [f"{config.source_prefix}{source}" for source in sources]}
    sides[target_lang] = [*sides.get(target_lang, ()), *targets]
    trim_tokenizer(old, sides, work / "trimmed")
    tokenizer, old_ids = load_tokenizer(work / "trimmed"), old.get_vocab()
    keep_rows(base.model, [old_ids[piece] for piece in tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))])
    set_languages(base.model, tokenizer, source_lang, target_lang)
    log.info(f"Trimmed the vocabulary from {len(old):,} tokens to {len(tokenizer):,}")
    if not config.use_peft:
        return replace(base, tokenizer=tokenizer)
    folder = Path(config.output_dir or "", BASE_RUN_FOLDER)
    info = RunInfo(source_lang, target_lang, config.source_prefix or "", trimmed_from=base.reference)
    on_main_process(lambda: _save_trimmed(base.model, tokenizer, info, folder))
    return Base(folder, base.model, tokenizer, None, _reference(str(folder), folder), folder, base.reference)


def _save_trimmed(model: Any, tokenizer: Any, info: RunInfo, folder: Path) -> None:
    earlier = RunInfo.load(folder)
    if folder.exists() and not (earlier and earlier.trimmed_from and not earlier.data):
        raise InputError(f"{folder} is in the way of the trimmed model. Move it, or use another --output_dir.")
    permit = Permit("Move it, or use another --output_dir.", lambda path: path.resolve() in run_files(folder))
    with whole_folder(folder, permit) as scratch:
        save_model(model, tokenizer, scratch)
        info.save(scratch)


def inputs_of(config: TrainConfig, base: Base | None) -> list[str | Path | None]:
    """All that a job reads, none of which it may replace."""
    corpora = [*config.train, *config.background, config.valid, config.test, config.general_test]
    corpora += [text for text in (*config.source_text, *config.target_text) if not Path(text).is_dir()]
    folders = [base.folder, find_base(base.folder) if is_adapter(base.folder) else None] if base else []
    folders.append(_local_teacher(config))
    return [*corpora, config.modeling_file, *(path for folder in folders if folder for path in weight_files(folder))]


def _local_teacher(config: TrainConfig) -> Path | None:
    folder = Path(config.teacher or "").expanduser()
    return folder if config.teacher and config.teacher_base_url is None and folder.is_dir() else None


def base_reference(base: Base, output_dir: Path) -> BaseReference:
    """A local base is also noted by the way to it from the run, which holds when both move together."""
    if base.reference.on_hub:
        return base.reference
    try:
        way = Path(os.path.relpath(base.frozen.resolve(), output_dir.resolve())).as_posix()
    except ValueError:  # on another drive
        way = f"../{base.reference.name}"
    return replace(base.reference, relative_path=way)


def with_languages(config: TrainConfig, base: Base | None) -> TrainConfig:
    """The config with its languages, prefix and output folder settled."""
    stated = stated_languages(base.folder) if base else (None, None)
    if not any((*stated, config.source_lang, config.target_lang)) and (teacher := _local_teacher(config)):
        first, second = stated_languages(teacher)
        stated = (first, second) if config.source_text else (second, first)
    source, target = config.source_lang or stated[0] or "en", config.target_lang or stated[1] or "ko"
    is_starter = not (config.train or config.source_text or config.target_text)
    if is_starter and (source[:2].lower(), target[:2].lower()) not in (("en", "ko"), ("ko", "en")):
        raise InputError(
            f"the starter corpus is English and Korean. For {source} to {target}, give a corpus with --train."
        )
    output_dir = str(Path(config.output_dir or f"runs/{source}-{target}").expanduser())
    inside = base and base.folder.resolve().is_relative_to(Path(output_dir).resolve())
    # A run replaces nothing in base/ unless it has a background of its own.
    if base and inside and (config.background or base.folder.resolve() != Path(output_dir, BASE_RUN_FOLDER).resolve()):
        raise InputError(f"{output_dir} holds the model to adapt. Give the new run another --output_dir.")
    if base:
        set_languages(base.model, base.tokenizer, source, target)
        _check_base(config, base, source, target)
    prefix = config.source_prefix
    if prefix is None:
        prefix = source_prefix_for(base.folder, source, target) if base else ""
    settled = {"source_lang": source, "target_lang": target, "output_dir": output_dir, "source_prefix": prefix}
    return config.model_copy(update=settled)


def _check_base(config: TrainConfig, base: Base, source: str, target: str) -> None:
    if problem := other_language(base.folder, source, target):
        log.warning(f"{problem}. It has to learn the new language from your data alone, which takes a lot of it.")
    if len(base.tokenizer) > _LARGE_VOCABULARY and not config.trim_vocabulary:
        log.info(f"This model has {len(base.tokenizer):,} tokens. --trim_vocabulary makes it smaller and faster.")
    forced = base.model.generation_config.forced_bos_token_id
    if config.forced_bos_token and base.tokenizer.convert_tokens_to_ids(config.forced_bos_token) != forced:
        raise InputError(
            f"--forced_bos_token {config.forced_bos_token} is not this model's tag for {target}. omgim forces the "
            "tag of --target_lang, so give that the language, and remove --forced_bos_token."
        )
    adapter = getattr(base.model, "peft_config", {}).get("default")
    fixed = {"lora_r": "r", "lora_alpha": "lora_alpha", "lora_target_modules": "target_modules"}
    for key in sorted(config.model_fields_set.intersection(fixed)) if adapter else ():
        asked, own = getattr(config, key), getattr(adapter, fixed[key])
        if (set(asked) if isinstance(asked, list) else asked) != own:
            raise InputError(
                f"{base.folder} is an adapter with {key} {own}. Remove --{key}, or `omgim merge` it first."
            )
