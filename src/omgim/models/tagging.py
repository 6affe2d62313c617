"""The tokens that open a text: the decoder's start, and the language tags of M2M100, NLLB and mBART-50."""

import re
from typing import Any

from torch import Tensor

from omgim.errors import InputError
from omgim.models.families import family_of
from omgim.text.language_tags import closest_tag

_LANGUAGE_TOKEN = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")


def set_languages(model: Any, tokenizer: Any, source_lang: str, target_lang: str) -> None:
    """Makes sources and labels start with their tags, and `generate()` force the target's, if the model has tags."""
    if not family_of(model).tags_both_sides:
        return
    tags = getattr(tokenizer, "lang_code_to_id", None) or {
        token: index for token, index in tokenizer.get_added_vocab().items() if _LANGUAGE_TOKEN.fullmatch(token)
    }
    source, target = _tag(tags, source_lang, "--source_lang"), _tag(tags, target_lang, "--target_lang")
    tokenizer.src_lang, tokenizer.tgt_lang = source, target
    tokenizer.init_kwargs |= {"src_lang": source, "tgt_lang": target}
    if tokenizer(text_target="")["input_ids"] != [tags[target], tokenizer.eos_token_id]:
        raise InputError(
            "this model's tokenizer does not start a text with its language tag. The first mBART and NLLB's "
            "legacy_behaviour put it last. Use mBART-50, or remove legacy_behaviour from tokenizer_config.json."
        )
    model.generation_config.forced_bos_token_id = tags[target]
    model.generation_config.decoder_start_token_id = model.config.decoder_start_token_id = tokenizer.eos_token_id


def _tag(tags: dict[str, int], lang: str, flag: str) -> str:
    if (tag := closest_tag(tags, lang)) is None:
        alike = [tag for tag in tags if tag[0] == lang[:1].lower()] or tags
        raise InputError(
            f"this model has no tag for {lang}. Set {flag} to one that it has, such as {', '.join(alike)}."
        )
    return tag


def shift_right(model: Any, labels: Tensor) -> Tensor:
    """The decoder's input under teacher forcing. M2M100 has no method for it, and mBART's gives the same result."""
    shifted = labels.roll(1, dims=1)
    shifted[:, 0] = model.config.decoder_start_token_id
    return shifted.masked_fill(shifted < 0, model.config.pad_token_id)
