"""The model card: metadata for the Hub, and what a reader needs in order to use and judge the model."""

import json
import re
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from omgim.evaluation.scores import no_better_than_copying
from omgim.evaluation.significance import describe_gain, verdict_of
from omgim.hub.contents import Files, public_run
from omgim.models.locating import BASE_FOLDER, family_in, is_adapter, model_config
from omgim.models.prompting import stated_languages
from omgim.storage.run_info import (
    ADAPTER_FILE,
    CURVE_FILE,
    LEXICON_FILE,
    QUALITY_FILE,
    RUN_FILE,
    RunInfo,
    read_json_object,
)
from omgim.text.languages import english_name, language_names, primary_language

_CORPORA = {
    "train": "Training",
    "distilled": "Distilled",
    "back_translated": "Back-translated",
    "background": "Background",
    "valid": "Validation",
    "test": "Test",
    "general_test": "General test",
}
_METRICS = {"bleu": "BLEU", "chrf": "chrF"}
# Never a sentence from the run's own data, which may be private.
_EXAMPLES = {"en": "I am a student.", "ko": "나는 학생입니다."}


def write_card(folder: Path, info: RunInfo, repo_id: str, uploaded: Files, licence: dict[str, Any]) -> str:
    """The template passes whatever a user chose through `code`, `one_line` or `repr`, so that it stays text."""
    had_more = (folder / LEXICON_FILE).is_file() or any((info.conventions or {}).values())
    info = RunInfo.of(public_run(asdict(info)), folder / RUN_FILE)  # the card knows no more than the upload
    estimate = uploaded.get(QUALITY_FILE)
    environment = Environment(
        loader=PackageLoader("omgim", "hub"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"code": _code, "language": _language, "one_line": _one_line, "repr": repr}
    environment.filters |= {"quote": shlex.quote, "gain": describe_gain, "thousands": "{:,}".format}
    environment.filters["verdict"] = verdict_of  # not the stored verdict, for which earlier releases asked less
    environment.tests["useless"] = no_better_than_copying
    adapter = read_json_object(folder / ADAPTER_FILE) if is_adapter(folder) else None
    is_ours = (folder / RUN_FILE).is_file()
    example = _EXAMPLES.get(primary_language(info.source_lang))
    return environment.get_template("card.md" if is_ours else "foreign_card.md").render(
        vars(info),
        metadata=_metadata(folder, info, repo_id, licence).to_yaml(),
        repo_id=repo_id,
        family=family_in(folder),
        adapter=adapter,
        hub_base=_hub_base(info, repo_id),
        base_folder=BASE_FOLDER,
        ships_code="auto_map" in model_config(folder),
        example=example or f"Put a sentence in {english_name(info.source_lang) or 'the source language'} here.",
        states_languages=all(stated_languages(folder)),
        curve=CURVE_FILE if CURVE_FILE in uploaded else None,
        estimate=json.loads(estimate) if isinstance(estimate, bytes) else None,
        had_more=had_more,
        corpora=_CORPORA,
        metrics=_METRICS,
    )


def _one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _code(text: str) -> str:
    """A code span, in which nothing is read as Markdown or HTML."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if "`" in text else ""
    return f"{ticks}{gap}{_one_line(text) or ' '}{gap}{ticks}"


def _is_known(lang: str) -> bool:
    return primary_language(lang) in language_names("en")


def _language(lang: str) -> str:
    return english_name(lang) if _is_known(lang) else _code(lang)


def _hub_base(info: RunInfo, repo_id: str) -> str | None:
    """The base's Hub id, unless it has none, or the model takes its place there."""
    return info.base.name if info.base and info.base.on_hub and info.base.name.lower() != repo_id.lower() else None


def _metadata(folder: Path, info: RunInfo, repo_id: str, licence: dict[str, Any]) -> ModelCardData:
    # The Hub refuses a whole upload over a language that is no ISO 639 code or a base that is no Hub id.
    languages = [primary_language(lang) for lang in (info.source_lang, info.target_lang) if _is_known(lang)]
    base = _hub_base(info, repo_id)
    results = [
        EvalResult(
            task_type="translation",
            task_name="Translation",
            dataset_type=corpus,
            dataset_name=f"{_CORPORA[corpus]}: {_one_line(', '.join(info.data[corpus]['names']))}",
            metric_type=metric,
            metric_name=label,
            metric_value=scores["bleu"] if metric == "bleu" else scores["chrf"],
            metric_args={"signature": scores["signatures"][metric], "num_beams": scores["num_beams"]},
        )
        for corpus, scores in info.scores.items()
        for metric, label in _METRICS.items()
    ]
    is_lora = is_adapter(folder) and read_json_object(folder / ADAPTER_FILE).get("peft_type") == "LORA"
    return ModelCardData(
        language=list(dict.fromkeys(languages)) or None,
        library_name="peft" if is_adapter(folder) else "transformers",
        pipeline_tag="translation",
        tags=["translation", "omgim", *(["lora"] if is_lora else [])],
        base_model=base,
        base_model_relation=base and ("adapter" if is_adapter(folder) else "finetune"),
        metrics=list(_METRICS) if results else None,
        model_name=repo_id.rpartition("/")[2],
        eval_results=results or None,
        **licence,
    )
