"""`omgim compare`."""

import argparse
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omgim.cli.chat_flags import add_chat_flags, address_for, refuse_idle_address
from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import add_engine_flags, add_search_flags, search_options
from omgim.errors import InputError
from omgim.storage.receipts import Output

if TYPE_CHECKING:
    from omgim.corpus.reading import TextPair
    from omgim.evaluation.comparison import Comparison
    from omgim.evaluation.systems import System

log = logging.getLogger(__name__)


_ONLY_WITH_TRAIN = ("valid", "max_minutes", "output_dir", "config")
_READ_FLAGS = ("source_lang", "target_lang", "source_column", "target_column", "encoding", "quoting", "header")
_DEFAULT_FOLDER = "runs/compare"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="*", metavar="MODEL", help="folders, Hub ids, chat models, or files")
    parser.add_argument("--predictions", action="append", default=[], metavar="FILE", help="one translation per line")
    parser.add_argument("--test", required=True, metavar="CORPUS", help="sentences with their right translations")
    parser.add_argument("--html", type=_html_path, metavar="FILE.html", help="also write a report with examples")
    parser.add_argument("--overwrite", action="store_true", help="replace the report even if omgim did not write it")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_engine_flags(parser)
    add_search_flags(parser)
    add_chat_flags(parser)
    training = parser.add_argument_group("training every architecture first, instead of naming models")
    training.add_argument("--train", nargs="+", action="extend", metavar="CORPUS", help="corpora to train on")
    training.add_argument("--valid", metavar="CORPUS", help="corpus to validate on (default: held out from training)")
    training.add_argument("--max_minutes", metavar="N", help="time for each of the four (default: from the corpus)")
    training.add_argument("--output_dir", metavar="FOLDER", help=f"where the runs go (default: {_DEFAULT_FOLDER})")
    training.add_argument("--config", metavar="RECIPE", help="further training settings for all four")
    add_read_flags(parser)


def _html_path(text: str) -> Path:
    if Path(text).suffix.lower() not in (".html", ".htm"):  # this also stops a typo from overwriting a corpus
        raise argparse.ArgumentTypeError(f"expected a name that ends in .html, got {text!r}")
    return Path(text).expanduser()


def run(arguments: argparse.Namespace) -> None:
    _check_flags(arguments)
    named = [arguments.test, arguments.valid, *arguments.predictions, *arguments.models, *(arguments.train or ())]
    # Folders are left out, since a report may be written inside one.
    inputs = [name for name in named if name and not Path(name).is_dir()]
    report = Output(arguments.html, arguments.overwrite, inputs) if arguments.html else None
    if report:
        report.check()
    from omgim.evaluation.report import render_report
    from omgim.evaluation.systems import compare_models

    systems, pairs, shared = _train_models(arguments) if arguments.train else _find_models(arguments)
    choice = arguments.backend, arguments.device, arguments.shortlist, arguments.trust_remote_code
    comparison: Comparison = {"test": Path(arguments.test).name, "shared": shared}
    comparison |= compare_models(
        systems, pairs, choice, search_options(arguments), arguments.encoding, not arguments.no_retrieval
    )
    print(json.dumps(comparison, ensure_ascii=False) if arguments.json else _describe(comparison))
    if report:
        with report.writing() as stream:
            stream.write(render_report(comparison).encode())
        log.info(f"Wrote {arguments.html}")


def _check_flags(arguments: argparse.Namespace) -> None:
    refuse_idle_address(arguments, arguments.models)
    if arguments.train and (arguments.models or arguments.predictions):
        raise InputError("--train makes the models to compare. Remove it, or remove the models' names.")
    if arguments.train:
        return
    if stray := [name for name in _ONLY_WITH_TRAIN if getattr(arguments, name) is not None]:
        raise InputError(f"--{stray[0]} has no effect without training. Add --train CORPUS, or remove it.")
    if len(arguments.models + arguments.predictions) < 2:
        raise InputError("name two or more models, or train four with --train. `omgim evaluate` scores one.")


def _find_models(arguments: argparse.Namespace) -> tuple[list["System"], list["TextPair"], Any]:
    from omgim.evaluation.scoring import read_test_set
    from omgim.evaluation.systems import find_systems
    from omgim.translation.chat.client import Client

    addresses = {name: address for name in arguments.models if (address := address_for(arguments, name)) is not None}
    chats = {name: Client(address, name, arguments.timeout) for name, address in addresses.items()}
    systems = find_systems(arguments.models, arguments.source_lang, arguments.target_lang, arguments.predictions, chats)
    info = systems[0].info
    options = read_options(arguments, info.source_lang, info.target_lang, default_split="test")
    return systems, read_test_set(arguments.test, options), None


def _train_models(arguments: argparse.Namespace) -> tuple[list["System"], list["TextPair"], Any]:
    from dataclasses import replace

    from omgim.evaluation.scoring import read_test_set
    from omgim.evaluation.systems import find_systems
    from omgim.training.architectures import ArchitectureComparison

    given = {name: getattr(arguments, name) for name in ("train", "valid", "max_minutes", *_READ_FLAGS)}
    flags = {name: value for name, value in given.items() if value is not None}
    trial = ArchitectureComparison(Path(arguments.output_dir or _DEFAULT_FOLDER).expanduser(), arguments.config, flags)
    pairs = read_test_set(arguments.test, replace(trial.config.read_options, default_split="test"))
    shared = trial.train(pairs)
    return find_systems([str(run) for run in trial.runs], None, None), pairs, shared


def _describe(comparison: "Comparison") -> str:
    from omgim.evaluation.comparison import describe_difference
    from omgim.evaluation.significance import describe_gain
    from omgim.text.tables import table

    models, copying = comparison["models"], comparison["models"][0]["copy_source"]
    rows = [["model", "architecture", "backend", "chrF", "BLEU", "parameters", "updates", "sentences/s"]]
    for entry in models:
        names = [entry["model"], entry["architecture"] or "", entry["backend"] or ""]
        scores = [f"{entry['chrf']:.1f}", f"{entry['bleu']:.1f}"]
        size = [f"{count:,}" if count else "" for count in (entry["parameters"], entry["steps"])]
        speed = entry.get("sentences_per_second")
        rows.append([*names, *scores, *size, "" if speed is None else f"{speed:,.1f}"])
    rows.append(["copying the source", "", "", f"{copying['chrf']:.1f}", f"{copying['bleu']:.1f}", "", "", ""])
    lines = [table(rows, "<<<>"), ""]
    if comparison["shared"]:
        lines.append(f"All were trained with {comparison['shared']['description']}.")
    lines.append(f"By paired bootstrap on {comparison['sentences']:,} sentences:")
    lines += [f"{describe_difference(d)}: {describe_gain(d['chrf'])}" for d in comparison["differences"]]
    return "\n".join(lines)
