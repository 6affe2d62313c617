"""A model's languages, and the task prefix or language tag that asks it for them. Imports no torch."""

import logging
from dataclasses import replace
from pathlib import Path

from omgim.errors import InputError
from omgim.models.locating import family_in, model_config
from omgim.storage.run_info import RunInfo, read_json_object
from omgim.text.language_tags import closest_tag, serves
from omgim.text.languages import english_name, language_names, primary_language, script_letters

log = logging.getLogger(__name__)


def describe_model(folder: Path, source_lang: str | None = None, target_lang: str | None = None) -> RunInfo:
    """How to translate with a model. An omgim run records its languages, but another checkpoint may need the flags."""
    if info := RunInfo.load(folder):
        for asked, trained in ((source_lang, info.source_lang), (target_lang, info.target_lang)):
            if asked and not serves(asked, trained):
                raise InputError(
                    f"{folder} translates {info.source_lang} to {info.target_lang}, not with {asked}. "
                    "Remove --source_lang and --target_lang, or use another model."
                )
        return replace(info, source_lang=source_lang or info.source_lang, target_lang=target_lang or info.target_lang)
    stated_source, stated_target = stated_languages(folder)
    source_lang, target_lang = source_lang or stated_source, target_lang or stated_target
    if not source_lang or not target_lang:
        raise InputError("this model does not state its languages. Add --source_lang and --target_lang.")
    if problem := other_language(folder, source_lang, target_lang) or _unwritable_script(folder, target_lang):
        raise InputError(f"{problem}. Use another model, or teach it with `omgim train --model_name_or_path`.")
    _warn_of_an_untaught_task(folder, source_lang, target_lang)
    return RunInfo(source_lang, target_lang, source_prefix_for(folder, source_lang, target_lang))


def stated_languages(folder: Path) -> tuple[str | None, str | None]:
    if info := RunInfo.load(folder):
        return info.source_lang, info.target_lang
    path = folder / "tokenizer_config.json"
    stated = read_json_object(path) if path.is_file() else {}
    if stated.get("src_lang") and stated.get("tgt_lang"):  # a source alone is only the tokenizer's default
        return stated["src_lang"], stated["tgt_lang"]
    return stated.get("source_lang"), stated.get("target_lang")


def other_language(folder: Path, source_lang: str, target_lang: str) -> str | None:
    """Why a model for one pair cannot translate this one. A language group, such as `mul` or `zle`, allows any."""
    source, target = stated_languages(folder)
    for own, asked in ((source, source_lang), (target, target_lang)):
        is_single = own and len(primary_language(own)) == 2 and primary_language(own) in language_names("en")
        if (
            own
            and is_single
            and not closest_tag([primary_language(own)], asked)
            and not family_in(folder).tags_both_sides
        ):
            return f"this model translates {source} to {target}, not {source_lang} to {target_lang}"
    return None


def _unwritable_script(folder: Path, target_lang: str) -> str | None:
    letters, names = script_letters(target_lang), ("target_vocab.json", "vocab.json", "tokenizer.json")
    path = next((folder / name for name in names if (folder / name).is_file()), None)
    if letters is None or path is None or letters.search("a"):
        return None
    stored = read_json_object(path)
    pieces = str(stored["model"].get("vocab") if isinstance(stored.get("model"), dict) else stored)
    if "<0x80>" in pieces or "Ġ" in pieces or letters.search(pieces):  # byte pieces can spell anything
        return None
    return f"this model cannot write {english_name(target_lang)}, as its vocabulary has no letter of that script"


def _warn_of_an_untaught_task(folder: Path, source_lang: str, target_lang: str) -> None:
    tasks = [name for name in model_config(folder).get("task_specific_params") or () if name.startswith("translation_")]
    if tasks and f"translation_{primary_language(source_lang)}_to_{primary_language(target_lang)}" not in tasks:
        taught = ", ".join(name.removeprefix("translation_").replace("_", " ") for name in tasks)
        log.warning(f"this model lists only {taught}, so it may not translate {source_lang} to {target_lang}.")


def source_prefix_for(folder: Path, source_lang: str, target_lang: str) -> str:
    """T5's task prefix, or the `>>kor<<` tag of a Marian model with several target languages."""
    info = RunInfo.load(folder)
    if info and (not info.source_prefix or (info.source_lang, info.target_lang) == (source_lang, target_lang)):
        return info.source_prefix
    return family_in(folder).source_prefix(folder, source_lang, target_lang)
