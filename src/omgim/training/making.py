"""The tokenizer and the model that a run trains: new ones, or its base's made ready for more."""

import logging
from dataclasses import fields
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from omgim.alignment.lexicon import Lexicon
from omgim.alignment.terms import learn_terms
from omgim.corpus.reading import TextPair
from omgim.models.adapting import add_embedding_rows, add_lora, set_dropout
from omgim.models.building import Shape, build_model
from omgim.models.families import DEFAULT_ARCHITECTURE
from omgim.models.loading import load_tokenizer
from omgim.models.new_rows import speed_up_new_rows
from omgim.models.starting import start_from_contexts, start_from_frequencies, start_from_lexicon
from omgim.settings.config import TrainConfig
from omgim.text.conventions import Conventions, learn_conventions
from omgim.text.languages import primary_language
from omgim.text.masking import mask_pair
from omgim.tokenization.extending import MOST_UNWRITABLE, extend_tokenizer, unwritable_share
from omgim.tokenization.learning import is_learned, learn_tokenizer, with_characters
from omgim.tokenization.morphemes import with_nouns_apart
from omgim.training.base import Base
from omgim.training.data import SYNTHETIC_TAG, TrainingData
from omgim.training.examples import Examples, Masker
from omgim.training.phases import Phase
from omgim.training.planning import Plan

log = logging.getLogger(__name__)

_PAIRS_FOR_TOKENIZER = 100_000
_PAIRS_FOR_CONVENTIONS = 40_000
_PAIRS_FOR_EXTENDING = 20_000
_TOKENS_FOR_CONTEXTS = 3_000_000  # of each side


def knows_masks(config: TrainConfig, base: Base | None) -> bool:
    """Another project's checkpoint has no mask tokens; spans are protected by other means there."""
    return config.mask_share > 0 and (base is None or (base.info is not None and base.info.knows_masks))


def make_conventions(config: TrainConfig, base: Base | None, data: TrainingData) -> Conventions:
    earlier = Conventions.from_stored(base.info.conventions if base and base.info else None)
    pairs = data.sample(_PAIRS_FOR_CONVENTIONS, people_only=True)
    return learn_conventions(pairs, earlier.with_patterns(config.protect))


def make_masker(config: TrainConfig, data: TrainingData, conventions: Conventions) -> Masker:
    target_lang = config.target_lang or ""
    terms = learn_terms(data.sample(8000), target_lang)
    rng = Random(config.seed)
    mask = partial(mask_pair, target_lang=target_lang, rng=rng, lexicon=terms, find_spans=conventions.find_spans)

    def mask_after_tag(source: str, target: str) -> TextPair | None:
        tag = SYNTHETIC_TAG if source.startswith(SYNTHETIC_TAG) else ""
        masked = mask(source.removeprefix(tag), target)
        return masked and (tag + masked[0], masked[1])

    return mask_after_tag if "back_translated" in data.synthetic else mask


def make_tokenizer(phase: Phase, config: TrainConfig, base: Base | None, data: TrainingData, scratch: Path) -> Any:
    if base is None:
        texts = [text for pair in data.sample(_PAIRS_FOR_TOKENIZER) for text in pair]
        if phase is Phase.GENERAL and primary_language(config.target_lang or "") == "ko":
            texts = with_nouns_apart(texts)  # so that retrieval finds a noun whatever its particle
        if tagged := data.synthetic.get("back_translated"):
            texts += [SYNTHETIC_TAG] * min(len(tagged), _PAIRS_FOR_TOKENIZER)  # so that it is a single piece
        # Runs that share a job's time with a teacher are short, and whole words are learned sooner than their parts.
        is_short = bool(data.synthetic) or phase in (Phase.REVERSE, Phase.CONTROL)
        is_measured = (config.architecture or DEFAULT_ARCHITECTURE) == DEFAULT_ARCHITECTURE
        return learn_tokenizer(texts, config.vocab_size, longer_pieces=is_short and is_measured)
    sources, targets = zip(*data.sample(_PAIRS_FOR_EXTENDING), strict=True)
    if base.info and base.info.background_job and phase is not Phase.GENERAL and is_learned(base.tokenizer):
        tokenizer = with_characters(base.tokenizer, [*sources, *targets])
        if added := len(tokenizer) - len(base.tokenizer):
            log.info(f"Added {added:,} of the project's characters that the general model has no piece for")
        return tokenizer
    share = unwritable_share(base.tokenizer, sources, targets)
    if share <= MOST_UNWRITABLE:
        return base.tokenizer
    if hasattr(base.tokenizer, "src_lang") or hasattr(base.model, "peft_config"):
        remedy = (
            "" if hasattr(base.tokenizer, "src_lang") else " To add pieces, run `omgim merge` and adapt the result."
        )
        log.warning(f"the model's tokenizer loses a character in {share:.0%} of the sentences.{remedy}")
        return base.tokenizer
    extend_tokenizer(base.tokenizer, sources, targets, scratch)
    tokenizer = load_tokenizer(scratch)
    added = len(tokenizer) - len(base.tokenizer)
    log.info(f"The model's tokenizer cannot write {share:.0%} of the sentences; added {added:,} pieces from the data")
    return tokenizer


def make_model(plan: Plan, base: Base | None, tokenizer: Any) -> Any:
    if base is None:
        shape = Shape(**{item.name: getattr(plan, item.name) for item in fields(Shape)})
        code = Path(plan.modeling_file).expanduser() if plan.modeling_file else None
        return build_model(plan.architecture or "", shape, tokenizer, plan.scratch_fields, code)
    model, new_ids = base.model, range(len(base.tokenizer), len(tokenizer))
    set_dropout(model, plan.dropout)
    if new_ids:
        add_embedding_rows(model, new_ids, plan.seed)
    if not plan.use_peft:
        return model
    # What plain PEFT will look for: the Hub id, or the path on this machine.
    name = base.reference.name if base.reference.on_hub else str(base.frozen.resolve())
    if hasattr(model, "peft_config"):
        model.peft_config["default"].base_model_name_or_path = name
    else:
        model.name_or_path = name
        model = add_lora(model, plan.lora_r, plan.lora_alpha or 1, plan.lora_dropout, plan.lora_target_modules, new_ids)
    speed_up_new_rows(model)
    return model


def start_from_corpus(model: Any, examples: Examples, lexicon: Lexicon) -> None:
    start_from_contexts(model, [side.stream(_TOKENS_FOR_CONTEXTS) for side in (examples.sources, examples.targets)])
    start_from_lexicon(model, lexicon)
    start_from_frequencies(model, examples.targets.token_counts(model.config.vocab_size))
