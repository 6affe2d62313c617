"""`omgim evaluate`."""

import argparse
import json
from pathlib import Path

from omgim.cli.chat_flags import add_chat_flags, with_only_model
from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import (
    DEFAULT_MODEL,
    add_model_flags,
    add_protection_flags,
    add_search_flags,
    open_translator,
    search_options,
)
from omgim.errors import InputError
from omgim.storage.run_info import Scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    parser.add_argument("--test", required=True, metavar="CORPUS", help="sentences with their right translations")
    parser.add_argument("--predictions", metavar="FILE", help="score this file of translations instead of a model")
    add_protection_flags(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_search_flags(parser)
    add_chat_flags(parser)
    add_read_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    from omgim.evaluation.scores import describe
    from omgim.evaluation.scoring import read_test_set, score_model, warn_if_useless
    from omgim.evaluation.trust import describe_trust

    arguments = with_only_model(arguments)
    if arguments.predictions is not None:
        scores = _score_predictions(arguments)
    else:
        translator = open_translator(arguments)
        options = read_options(arguments, translator.source_lang, translator.target_lang, default_split="test")
        scores, _ = score_model(translator, read_test_set(arguments.test, options), **search_options(arguments))
    if arguments.json:
        print(json.dumps(scores, ensure_ascii=False))
    else:
        print(f"{describe(scores)}\nBLEU signature: {scores['signatures']['bleu']}")
        print(f"chrF signature: {scores['signatures']['chrf']}")
        if trust := describe_trust(scores):
            print(f"\n{trust}")
    if arguments.predictions is None:
        warn_if_useless(scores)


def _score_predictions(arguments: argparse.Namespace) -> Scores:
    from omgim.evaluation.predictions import read_predictions
    from omgim.evaluation.scoring import read_test_set, score_pairs

    if arguments.model != DEFAULT_MODEL or arguments.glossary or arguments.protect:
        raise InputError(
            "--predictions scores a file, so --model, --glossary and --protect have no effect. Remove them, or compare "
            "the "
            "file with a model by `omgim compare`."
        )
    options = read_options(arguments, default_split="test")
    pairs = read_test_set(arguments.test, options)
    translations = read_predictions(Path(arguments.predictions).expanduser(), len(pairs), options)
    return score_pairs(translations, pairs, options.target_lang) | {"quality_auc": None}
