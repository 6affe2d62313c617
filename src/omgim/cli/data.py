"""`omgim data`: how a corpus is read and cleaned, and its pairs as JSON Lines."""

import argparse
import sys
from contextlib import ExitStack

from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.formats.options import ReadOptions
from omgim.storage.receipts import Output

_STANDARD_OUTPUT = "-"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="+",
        metavar="CORPUS",
        help="a file, a folder, a project's two files or folders, the stem of two line-aligned files, "
        "or a Hub dataset as user/name[:config][:split]",
    )
    parser.add_argument("--output", metavar="FILE", help="write the pairs as JSON Lines; - for standard output")
    parser.add_argument("--dropped", metavar="FILE", help="write the dropped pairs and the reasons as JSON Lines")
    parser.add_argument("--overwrite", action="store_true", help="replace those files even if omgim did not write them")
    parser.add_argument("--no_clean", action="store_true", help="keep every pair, as is done for a test set")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    add_read_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    from omgim.corpus.filters import filter_pairs
    from omgim.corpus.reading import iter_all_pairs
    from omgim.corpus.report import Report
    from omgim.corpus.writing import write_pairs

    options, report = read_options(arguments), Report()
    output, dropped = _outputs(arguments, options)
    to_standard_output = arguments.output == _STANDARD_OUTPUT
    pairs = iter_all_pairs(arguments.corpora, options, report)
    with ExitStack() as stack:
        listing = stack.enter_context(dropped.writing()) if dropped else None
        if not arguments.no_clean:
            pairs = filter_pairs(pairs, options, report, listing)
        if output or to_standard_output:
            write_pairs(pairs, options, stack.enter_context(output.writing()) if output else sys.stdout.buffer)
        else:
            for _ in pairs:
                pass
        if dropped:
            dropped.check()  # so that both files appear, or neither
    report.dropped_file = str(dropped.path) if dropped else None
    text = report.as_json() if arguments.json else "\n".join(report.lines())
    print(text, file=sys.stderr if to_standard_output else sys.stdout)


def _outputs(arguments: argparse.Namespace, options: ReadOptions) -> tuple[Output | None, Output | None]:
    """The files for the pairs and for the dropped pairs."""
    from omgim.corpus.sources import path_of, paths_read
    from omgim.corpus.writing import check_outputs, holds_written_pairs

    path = path_of(arguments.output) if arguments.output not in (None, "", _STANDARD_OUTPUT) else None
    inputs = paths_read(arguments.corpora, options)
    check_outputs([path] if path else [], inputs)
    beside = path.with_suffix(".dropped.jsonl") if path else None
    dropped = output = None
    if listed := path_of(arguments.dropped) if arguments.dropped else beside:
        check_outputs([listed, path] if path else [listed], inputs)
    if listed and not arguments.no_clean:
        dropped = Output(listed, arguments.overwrite, inputs)
        dropped.check()
    if path:
        output = Output(path, arguments.overwrite, inputs)
        # A file of pairs without a receipt may turn out identical to the new one, so it is checked only at the end.
        if output.is_on_record or not path.is_file() or not holds_written_pairs(path):
            output.check()
    return output, dropped
