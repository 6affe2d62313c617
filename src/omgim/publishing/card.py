"""The model card: metadata for the Hub, and what a reader needs in order to use and judge the model."""

import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from omgim.evaluation.scores import no_better_than_copying
from omgim.models.locating import BASE_FOLDER, is_adapter
from omgim.publishing.snippet import example_sentence, ships_code, usage_snippet
from omgim.run import CURVE_FILE, RunInfo
from omgim.text.languages import english_name, language_names, primary_language

_CORPORA = {"train": "Training", "valid": "Validation", "test": "Test", "general_test": "General test"}
_METRICS = {"bleu": "BLEU", "chrf": "chrF"}
_ARCHITECTURES = {"marian": "Marian", "t5": "T5", "scratch": "Transformer"}
_MODEL_WRITTEN = "(model-written)"  # the end of the starter corpus's name


def write_card(folder: Path, info: RunInfo, repo_id: str, uploaded: Collection[str], licence: dict[str, Any]) -> str:
    blocks = [
        f"---\n{_metadata(folder, info, repo_id, licence).to_yaml()}\n---",
        f"# {_language(info.source_lang)} to {_language(info.target_lang)} translation",
        _summary(folder, info, repo_id),
        "## Use",
        *_use(folder, info, repo_id),
        "## Scores",
        *_scores(info),
        "## Data",
        _bullets(_data(info)),
        *_training(info, CURVE_FILE in uploaded),
        "## Limits",
        _bullets(_limits(info)),
    ]
    return "\n\n".join(blocks) + "\n"


def _one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _code(text: str) -> str:
    """A code span, in which nothing is read as Markdown or HTML."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if "`" in text else ""
    return f"{ticks}{gap}{_one_line(text) or ' '}{gap}{ticks}"


def _bullets(lines: Iterator[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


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
            metric_value=scores[metric],
            metric_args={"signature": scores["signatures"][metric], "num_beams": scores["num_beams"]},
        )
        for corpus, scores in info.scores.items()
        for metric, label in _METRICS.items()
    ]
    return ModelCardData(
        language=list(dict.fromkeys(languages)) or None,
        library_name="peft" if is_adapter(folder) else "transformers",
        pipeline_tag="translation",
        tags=["translation", "omgim", *["lora"] * is_adapter(folder)],
        base_model=base,
        base_model_relation=base and ("adapter" if is_adapter(folder) else "finetune"),
        metrics=list(_METRICS) if results else None,
        model_name=repo_id.partition("/")[2],
        eval_results=results or None,
        **licence,
    )


def _summary(folder: Path, info: RunInfo, repo_id: str) -> str:
    model = f"{_ARCHITECTURES.get(info.settings.get('architecture', ''), 'translation')} model"
    if parameters := info.training.get("parameters"):
        model += f" of {parameters / 1e6:.1f}M parameters"
    if info.base is None:
        return f"A {model}, trained from random weights with omgim."
    if not is_adapter(folder):
        base = _code(info.base.name) if info.base.on_hub else "a local model"
        return f"A {model}, adapted with omgim from {base}."
    base = _code(_hub_base(info, repo_id) or "") if info.base.on_hub else f"in this repository's `{BASE_FOLDER}` folder"
    return f"A LoRA adapter for a {model}, trained with omgim. Its base is {base}."


def _use(folder: Path, info: RunInfo, repo_id: str) -> Iterator[str]:
    yield "With omgim, which splits text into sentences and protects placeholders and markup:"
    example = _one_line(example_sentence(info.source_lang))
    yield f"```sh\nomgim translate --model {repo_id} {shlex.quote(example)}\n```"
    yield f"With Transformers 5{' and PEFT' * is_adapter(folder)} alone, one sentence at a time:"
    yield f"```python\n{usage_snippet(folder, info, repo_id)}\n```"
    if ships_code(folder):
        yield "`trust_remote_code=True` runs the model's `modeling_scratch.py`, so read that file first."


def _scores(info: RunInfo) -> Iterator[str]:
    if not info.scores:
        yield "None: this is a checkpoint of a run that had not finished."
        return
    rows = ["| Set | Sentences | Beams | System | BLEU | chrF |", "| --- | ---: | ---: | --- | ---: | ---: |"]
    for corpus, scores in info.scores.items():
        systems = {
            "**this model**": scores,
            "its base": scores.get("base"),
            "copying the source": scores["copy_source"],
        }
        rows += [
            f"| {_CORPORA[corpus]} | {scores['sentences']:,} | {scores['num_beams']:d} | {system} "
            f"| {result['bleu']:.1f} | {result['chrf']:.1f} |"
            for system, result in systems.items()
            if result
        ]
    yield "\n".join(rows)
    for corpus, scores in info.scores.items():
        if gain := scores.get("chrf_gain"):
            yield (
                f"On the {_CORPORA[corpus].lower()} set this model is **{scores['verdict']}** than its base: "
                f"{gain['points']:+.1f} chrF, 95% interval {gain['low']:+.1f} to {gain['high']:+.1f}, "
                f"p = {gain['p_value']:.3f} by paired bootstrap."
            )
    yield "Scored by sacreBLEU on the output of omgim's text pipeline, with these signatures:"
    signatures = next(iter(info.scores.values()))["signatures"]
    yield _bullets(f"{label}: {_code(signatures[metric])}" for metric, label in _METRICS.items())


def _data(info: RunInfo) -> Iterator[str]:
    for corpus, entry in info.data.items():
        yield f"{_CORPORA[corpus]}: {entry['pairs']:,} pairs, {', '.join(map(_code, entry['names']))}"


def _training(info: RunInfo, has_curve: bool) -> Iterator[str]:
    if training := info.training:
        yield "## Training"
        yield (
            f"{training['steps']:,} steps ({training['epochs']:.1f} epochs) in {training['seconds'] / 60:.1f} minutes. "
            "`omgim.json` holds the settings."
        )
        if has_curve:
            yield f"![Loss and validation chrF during training]({CURVE_FILE})"


def _limits(info: RunInfo) -> Iterator[str]:
    if any(name.endswith(_MODEL_WRITTEN) for name in info.data["train"]["names"]):
        yield (
            "**This is a demonstration.** Its training data was written by a language model, mostly from sentence "
            "frames, and no person has checked it. A score on that data says nothing about real text."
        )
    if info.settings.get("causal_mask") is False:
        yield "**It was trained without a causal mask**, as an experiment, and is not expected to translate."
    for corpus, scores in info.scores.items():
        label = _CORPORA[corpus].lower()
        if no_better_than_copying(scores):
            yield f"**On the {label} set it does no better than copying the source**, by chrF."
        if seen := info.data[corpus].get("also_in_training"):
            yield f"{seen:,} of the {label} sentences are also in the training data, which flatters that score."
    if "valid" in info.scores:
        untested = "" if "test" in info.scores else " It was not scored on a separate test set of that kind."
        yield f"The validation set chose the checkpoint, so its score is on the high side.{untested}"
    yield (
        f"It was trained on {info.data['train']['pairs']:,} pairs{' on top of its base' * bool(info.base)}, in one "
        "direction. Expect worse results on text unlike them."
    )
    yield "It sees one sentence at a time, and can drop, invent or change content, names and numbers included."
    yield "The scores are automatic: no person has rated its translations. It can repeat its data's text and biases."
