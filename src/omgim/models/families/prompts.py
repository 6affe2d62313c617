"""The ways in which a model is asked for a language."""

from pathlib import Path

from omgim.errors import InputError
from omgim.storage.run_info import read_json_object
from omgim.text.language_tags import closest_tag
from omgim.text.languages import english_name


def no_prefix(folder: Path, source_lang: str, target_lang: str) -> str:
    return ""


def task_prefix(folder: Path, source_lang: str, target_lang: str) -> str:
    return f"translate {english_name(source_lang)} to {english_name(target_lang)}: "


def language_tag(folder: Path, source_lang: str, target_lang: str) -> str:
    """`>>kor<< `, for a model with several target languages."""
    vocabulary = read_json_object(folder / "vocab.json") if (folder / "vocab.json").is_file() else {}
    tags = [token[2:-2] for token in vocabulary if token.startswith(">>") and token.endswith("<<")]
    if not tags:
        return ""
    if (tag := closest_tag(tags, target_lang)) is None:
        raise InputError(
            f"this model has no tag for {target_lang}. Set --target_lang to one of {', '.join(sorted(tags)[:40])}; "
            "or, to train it on a new language, choose a tag with --source_prefix."
        )
    return f">>{tag}<< "
