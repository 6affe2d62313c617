"""`omgim train` and `train.py`."""

import argparse
import gc
import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from omgim.cli.chat_flags import address_for
from omgim.cli.push import print_uploaded
from omgim.errors import InputError
from omgim.settings.config import SETTINGS, TrainConfig
from omgim.settings.recipes import KEYS, load_config
from omgim.storage.run_info import ControlScores, Scores
from omgim.units.store import PROJECT_FILE

if TYPE_CHECKING:
    from omgim.training.folder.results import Outcome

# The first setting of each group in --help.
_GROUPS = {
    "train": "data",
    "source_text": "text in one language",
    "output_dir": "output and length",
    "architecture": "a new model (unset sizes follow from the corpus and the time)",
    "model_name_or_path": "adapting a model",
    "batch_tokens": "optimisation",
    "eval_steps": "validation, checkpoints and logs",
    "push_to_hub": "publishing",
}
_CORPUS_LABELS = {"valid": "Validation", "test": "Test", "general_test": "General test"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--config RECIPE] [--train CORPUS ...] [--SETTING VALUE ...]"
    parser.epilog = (
        "The flags of run_translation.py and Seq2SeqTrainingArguments are honoured, or refused with the reason."
    )
    parser.add_argument("--config", metavar="RECIPE", help="a YAML file of settings, or a shipped recipe's name")
    group: Any = parser
    for name, setting in SETTINGS.items():
        group = parser.add_argument_group(_GROUPS[name]) if name in _GROUPS else group
        shown = setting.default is not False and setting.default not in (None, [])
        text = f"{setting.description} (default: {str(setting.default).lower()})" if shown else setting.description
        group.add_argument(f"--{name}", default=argparse.SUPPRESS, help=text, **_flag_form(setting.annotation))
    parser.set_defaults(unknown_flags=[])  # they are named together with the other mistakes
    for name in (key for key in KEYS if key not in SETTINGS):
        parser.add_argument(f"--{name}", nargs="?", const="true", default=argparse.SUPPRESS, help=argparse.SUPPRESS)


def _flag_form(annotation: Any) -> dict[str, Any]:
    """Values stay text here: the settings type them, the same way as a recipe's."""
    if get_origin(annotation) is list:
        return {"nargs": "+", "action": "extend", "metavar": "NAME"}
    kind = annotation if get_origin(annotation) is Literal else (get_args(annotation) or [annotation])[0]
    kind = get_args(kind)[0] if get_origin(kind) is Annotated else kind
    if kind is bool:
        return {"nargs": "?", "const": "true", "metavar": "false"}
    if get_origin(kind) is Literal:
        return {"metavar": "|".join(get_args(kind))}
    return {"metavar": "TEXT" if kind is str else "N"}


def run(arguments: argparse.Namespace) -> None:
    flags = dict(vars(arguments))
    unknown = dict.fromkeys(flag.removeprefix("--") for flag in flags.pop("unknown_flags"))
    config = _with_teacher_address(load_config(flags.pop("config"), _project_settings, **flags, **unknown))

    from omgim.training.deadline import refuse_before_starting
    from omgim.training.process import command_start_time, tune_process

    tune_process()
    refuse_before_starting(config.max_minutes, command_start_time())
    if config.disable_tqdm:  # the libraries have not read these yet
        os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
        os.environ.pop("OMGIM_DOWNLOAD_PROGRESS", None)
    if config.push_to_hub:
        from omgim.hub.push import check_before_training, push_after_training

        check_before_training(config)
    gc.disable()  # the libraries make a million objects that stay, and looking through them takes seconds
    try:
        from omgim.training.job import train
    finally:
        gc.freeze()
        gc.enable()

    if outcome := train(config, command_start_time()):
        print_outcome(outcome)
        if PROJECT_FILE in (Path(corpus).name for corpus in config.train):
            print(f"To draft what the project lacks, with the model that {PROJECT_FILE} names: omgim update")
        if config.push_to_hub:
            sys.stdout.flush()  # the scores should not wait for a slow upload
            print_uploaded(push_after_training(config, outcome.folder))


def _project_settings(given: dict[str, Any]) -> dict[str, Any]:
    from omgim.project.learning import project_settings

    settings = project_settings(given)
    if settings and given.get("teacher") and not given.get("target_text"):
        settings["source_text"] = settings["train"]  # the strings that have no translation yet
    return settings


def _with_teacher_address(config: TrainConfig) -> TrainConfig:
    given = config.teacher_base_url
    address = address_for(argparse.Namespace(base_url=given), config.teacher)
    if given is not None and address is None:
        raise InputError("--teacher_base_url needs the name of a model on that server, and no local one, as --teacher.")
    return config.model_copy(update={"teacher_base_url": address}) if address else config


def print_outcome(outcome: "Outcome") -> None:
    from omgim.evaluation.scores import describe
    from omgim.evaluation.scoring import warn_if_useless

    for source, translation, reference in outcome.samples:
        print(f"source       {source}\ntranslation  {translation}\nreference    {reference}\n")
    training, scores = outcome.info.training, outcome.info.scores
    steps = ", ".join(map(str, training["kept_steps"]))
    print(
        f"Trained for {training['steps']:,} steps ({training['epochs']:.1f} epochs) at "
        f"{training['target_tokens_per_second']:,} target tokens/s; kept "
        f"{'the average of steps' if len(training['kept_steps']) > 1 else 'step'} {steps}."
    )
    for name, result in scores.items():
        against = " on the teacher's pairs, not on people's" if "teacher" in outcome.info.data[name] else ""
        print(f"{_CORPUS_LABELS[name]}{against}: {describe(result)}")
        if "base" in result:
            print(f"  before adapting: BLEU {result['base']['bleu']:.1f}, chrF {result['base']['chrf']:.1f}")
        if found := result.get("with_retrieval"):
            figures = f"BLEU {found['bleu']:.1f}, chrF {found['chrf']:.1f} on {found['sentences']:,} sentences"
            print(f"  with retrieval and a beam, as you will translate: {figures}")
    for name, result in scores.items():
        if "verdict" in result and not (name == "valid" and "test" in scores):  # which also chose the weights
            print(_verdict(name, result))
    if control := scores["valid"].get("control"):
        print(_verdict_on_extra_text(control, outcome.folder))
    if outcome.info.settings["causal_mask"]:
        warn_if_useless(scores["valid"])
    print(f"Saved in {outcome.folder}, with its learning curve in curve.png.")
    print(f"To translate: omgim translate --model {shlex.quote(str(outcome.folder))} TEXT")


def _verdict_on_extra_text(control: ControlScores, folder: Path) -> str:
    from omgim.evaluation.significance import describe_gain

    effect = {"better": "helped", "no better": "did not clearly help", "worse": "did harm"}[control["verdict"]]
    evidence = describe_gain(control["chrf_gain"])
    advice = "" if control["verdict"] == "better" else " Training without it leaves all the time to people's pairs."
    return (
        f"Verdict on the validation set: the extra text {effect}. This model is {control['verdict']} than "
        f"{folder / 'control'}, which learned from people's pairs alone ({evidence}).{advice}"
    )


def _verdict(name: str, result: Scores) -> str:
    from omgim.evaluation.significance import describe_gain

    evidence = describe_gain(result["chrf_gain"])
    if name == "general_test":
        lost = "it has forgotten some of what it knew" if result["verdict"] == "worse" else "no marked forgetting shows"
        return f"On the general test set {lost} ({evidence})."
    label = _CORPUS_LABELS[name].lower()
    return f"Verdict on the {label} set: the adapted model is {result['verdict']} than its base ({evidence})."
