"""What a model's generation_config.json asks of a search, in the terms of both engines. Imports no torch."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.models.locating import find_base, is_adapter
from omgim.storage.run_info import read_json_object
from omgim.translation.engines.engine import LONGEST_SOURCE, Search

log = logging.getLogger(__name__)

GENERATION_FILE = "generation_config.json"
# The settings that neither engine supports, each with the value that turns it off.
NO_ENGINE: dict[str, object] = {
    **dict.fromkeys(("do_sample", "token_healing", "low_memory"), False),
    **dict.fromkeys(("max_time", "stop_strings", "constraints", "force_words_ids", "penalty_alpha", "dola_layers")),
    "prompt_lookup_num_tokens": None,
    "num_beam_groups": 1,
    "diversity_penalty": 0,
}
_BIASES: dict[str, object] = {
    **dict.fromkeys(("sequence_bias", "exponential_decay_length_penalty", "watermarking_config")),
    **dict.fromkeys(("encoder_repetition_penalty", "guidance_scale"), 1),
}
_GENERATE_ONLY = {**_BIASES, "encoder_no_repeat_ngram_size": 0, "begin_suppress_tokens": None}
_COUNTS = ("min_length", "min_new_tokens", "max_length", "max_new_tokens", "no_repeat_ngram_size")
_OLD_DEFAULT_MAXIMUM = 19  # `max_length: 20`, which transformers used to write into every config


@dataclass(frozen=True)
class GenerationSettings:
    prefix: list[int] = field(default_factory=list)  # the forced tag, which no length or score counts
    min_new_tokens: int = 0
    max_new_tokens: int | None = None
    no_repeat_ngram_size: int = 0
    length_penalty: float = 1.0
    repetition_penalty: float = 1.0
    suppressed: list[list[int]] = field(default_factory=list)  # token sequences
    shifts_scores: bool = False  # whether a setting makes the search's scores differ from log-probabilities
    generate_only: tuple[str, ...] = ()  # the settings in use that only `generate()` supports
    no_engine: tuple[str, ...] = ()

    @classmethod
    def load(cls, folder: Path) -> "GenerationSettings":
        """Reads the same file as transformers does. Older checkpoints keep these settings in config.json."""
        for path in (folder / GENERATION_FILE, folder / "config.json"):
            if path.is_file():
                return cls.from_dict(read_json_object(path), str(path))
        return cls.load(find_base(folder)) if is_adapter(folder) else cls()

    @classmethod
    def from_dict(cls, config: Mapping[str, Any], place: str = GENERATION_FILE) -> "GenerationSettings":
        stated = {key: value for key, value in config.items() if value is not None and value != []}
        _check(stated, place)
        prefix = [stated["forced_bos_token_id"]] if "forced_bos_token_id" in stated else []
        most = stated.get("max_new_tokens") or stated.get("max_length", 0) - 1
        bad_words = [ids for ids in stated.get("bad_words_ids", ()) if ids != [stated.get("eos_token_id")]]

        def in_use(settings: Mapping[str, object]) -> tuple[str, ...]:
            return tuple(key for key, off in settings.items() if stated.get(key, off) != off)

        generate_only = in_use(_GENERATE_ONLY)
        if stated.get("early_stopping") == "never":
            generate_only += ("early_stopping",)
        return cls(
            prefix,
            min_new_tokens=stated.get("min_new_tokens", max(0, stated.get("min_length", 0) - 1 - len(prefix))),
            # A large maximum is there to keep plain generate() going, and would only cut our longest sentences.
            max_new_tokens=most if 0 < most < LONGEST_SOURCE - 1 and most != _OLD_DEFAULT_MAXIMUM else None,
            no_repeat_ngram_size=stated.get("no_repeat_ngram_size", 0),
            length_penalty=stated.get("length_penalty", 1.0),
            repetition_penalty=float(stated.get("repetition_penalty", 1)),
            suppressed=bad_words + [[token] for token in stated.get("suppress_tokens", ())],
            shifts_scores=bool(in_use({**_BIASES, "repetition_penalty": 1})),
            generate_only=generate_only,
            no_engine=in_use(NO_ENGINE),
        )

    @property
    def named_tokens(self) -> set[int]:
        return {token for ids in (self.prefix, *self.suppressed) for token in ids}

    def check_tokens(self, vocabulary_size: int) -> None:
        if (last := max(self.named_tokens, default=0)) >= vocabulary_size:
            raise InputError(f"{GENERATION_FILE} names token {last}, but the model has {vocabulary_size}. Remove it.")

    def token_limit(self, search: Search, source_tokens: int, longest: int) -> int:
        if search.max_new_tokens:
            return search.token_limit(source_tokens, longest)
        return min(
            search.token_limit(source_tokens, longest) + self.min_new_tokens, self.max_new_tokens or longest, longest
        )

    def least_tokens(self, search: Search) -> int:
        """The higher of the model's minimum and the search's. A retry asks for one token, to rule out an empty line."""
        return max(search.min_new_tokens, self.min_new_tokens)


@cache
def warn_ignored(backend: str, names: tuple[str, ...], remedy: str = "") -> None:
    """Warns only once, although a training run opens several engines."""
    if names:
        log.warning(f"The {backend} backend cannot honour {', '.join(names)} in {GENERATION_FILE}.{remedy}")


def _check(stated: Mapping[str, Any], place: str) -> None:
    def is_count(value: object) -> bool:
        return isinstance(value, int) and value >= 0

    def is_ids(value: object) -> bool:
        return isinstance(value, list) and bool(value) and all(map(is_count, value))

    rules = {
        **dict.fromkeys((*_COUNTS, "forced_bos_token_id"), (is_count, "a whole number")),
        "length_penalty": (lambda value: isinstance(value, int | float), "a number"),
        "repetition_penalty": (lambda value: isinstance(value, int | float) and value > 0, "a number above 0"),
        "suppress_tokens": (is_ids, "a list of token ids"),
        "bad_words_ids": (lambda value: isinstance(value, list) and all(map(is_ids, value)), "a list of id lists"),
    }
    for key, (holds, kind) in rules.items():
        if key in stated and not holds(stated[key]):
            raise InputError(f"{place}: {key} cannot be {stated[key]!r}. Make it {kind}, or remove it.")
