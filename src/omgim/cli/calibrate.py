"""`omgim calibrate`."""

import argparse
import json
from functools import partial

from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import add_model_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    parser.add_argument("--valid", metavar="CORPUS", help="pairs that the model never saw (default: the run's own)")
    parser.add_argument(
        "--train",
        nargs="+",
        action="extend",
        default=[],
        metavar="CORPUS",
        help="all the corpora that it was trained on",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_read_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    from omgim.evaluation.trust import describe_trust
    from omgim.models.locating import locate
    from omgim.models.prompting import describe_model
    from omgim.training.calibrating import calibrate_model

    folder = locate(arguments.model, arguments.revision)
    info = describe_model(folder, arguments.source_lang, arguments.target_lang)
    choice = arguments.backend, arguments.device, arguments.shortlist, arguments.trust_remote_code
    options = partial(read_options, arguments, info.source_lang, info.target_lang)
    place, scores = calibrate_model(
        folder, info, arguments.valid, arguments.train, choice, options, not arguments.no_retrieval
    )
    print(json.dumps(scores) if arguments.json else f"{describe_trust(scores)}\nSaved the estimate in {place}.")
