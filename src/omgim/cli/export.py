"""`omgim export`."""

import argparse
from functools import partial

from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.translation.engines.manifest import QUANTIZATIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="runs/en-ko", help="a model's folder (default: %(default)s)")
    parser.add_argument(
        "--quantization", choices=QUANTIZATIONS, default="int8", help="int8 is smaller and faster (default: int8)"
    )
    parser.add_argument("--test", metavar="CORPUS", help="pairs to check it on (default: the run's validation pairs)")
    add_read_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    from omgim.export.saved import export

    folder, agreement = export(
        arguments.model,
        arguments.quantization,
        arguments.test,
        (arguments.source_lang, arguments.target_lang),
        partial(read_options, arguments, default_split="test"),
    )
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    print(f"Saved the {arguments.quantization} export in {folder} ({megabytes:.1f} MB).\n{agreement}.")
