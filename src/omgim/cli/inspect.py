"""`omgim inspect`."""

import argparse
import logging
from pathlib import Path
from typing import Any

from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import add_model_flag, add_trust_flag
from omgim.cli.parsing import positive_int
from omgim.errors import InputError
from omgim.storage.receipts import Output
from omgim.storage.run_info import RunInfo

log = logging.getLogger(__name__)

_KINDS = {
    "trace": "follow one generation step by step",
    "mask": "measure what each target position sees",
    "attention": "show self- and cross-attention",
    "gap": "compare teacher forcing with generation on a test set",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="|".join(_KINDS))
    parsers = {
        name: kinds.add_parser(name, help=job, description=f"{job.capitalize()}.") for name, job in _KINDS.items()
    }
    trace, mask, attention, gap = parsers.values()
    for each in parsers.values():
        add_model_flag(each)
        add_trust_flag(each)
        each.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU when there is one)")
        each.add_argument("--json", action="store_true", help="print one JSON object")
        each.add_argument("--picture", type=_png_path, metavar="FILE.png", help="also draw the result")
        each.add_argument("--overwrite", action="store_true", help="replace the picture even if omgim did not draw it")
    for each in (trace, attention):
        each.add_argument("text", type=_sentence, metavar="TEXT", help="a sentence to translate")
        each.add_argument("--reference", type=_sentence, metavar="TEXT", help="its right translation, to teacher-force")
    for each in (trace, mask, attention):
        for side in ("source", "target"):
            each.add_argument(f"--{side}_lang", metavar="LANG", help="for a checkpoint that does not state it")
    number: dict[str, Any] = {"type": positive_int, "metavar": "N"}
    trace.add_argument(
        "--force",
        type=_planted,
        action="append",
        default=[],
        metavar="STEP=TOKEN",
        help="plant a token or a word at a step, counted from 1; may be repeated",
    )
    trace.add_argument("--max_new_tokens", help="most steps (default: from the sentence's length)", **number)
    mask.add_argument("text", type=_sentence, metavar="TEXT", help="a sentence in the target language")
    mask.add_argument("--by_token", action="store_true", help="a row for each token instead of each word")
    gap.add_argument("--test", required=True, metavar="CORPUS", help="sentences with their right translations")
    gap.add_argument("--max_eval_samples", default=1000, help="most pairs to measure (default: %(default)s)", **number)
    add_read_flags(gap)


def _sentence(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("expected a sentence, got blank text")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("the text is not UTF-8; check the terminal's encoding") from None
    return text


def _planted(text: str) -> tuple[int, str]:
    step, _, token = text.partition("=")
    if not step.isdecimal() or int(step) < 1 or not token:
        raise argparse.ArgumentTypeError(f"expected STEP=TOKEN with steps counted from 1, such as 2=cat, got {text!r}")
    return int(step), token if token.isspace() else _sentence(token)


def _png_path(text: str) -> Path:
    if Path(text).suffix.lower() != ".png":
        raise argparse.ArgumentTypeError(f"expected a name that ends in .png, got {text!r}")
    return Path(text).expanduser()


def run(arguments: argparse.Namespace) -> None:
    from omgim.models.locating import locate
    from omgim.models.prompting import describe_model

    if arguments.kind == "trace" and len(dict(arguments.force)) < len(arguments.force):
        raise InputError("--force names one step twice. Keep one token for each step.")
    picture = Output(arguments.picture, arguments.overwrite) if arguments.picture else None
    # A picture without a receipt may turn out identical to the new one, so it is checked only at the end.
    if picture and (picture.is_on_record or not picture.path.is_file()):
        picture.check()
    folder = locate(arguments.model, arguments.revision)
    info = describe_model(folder, arguments.source_lang, arguments.target_lang)
    from omgim.inspection.measurement import Measurement
    from omgim.inspection.subject import Subject

    subject = Subject.load(folder, info, arguments.device, arguments.kind == "attention", arguments.trust_remote_code)
    measurement = Measurement(arguments.kind, subject, *_what_to_measure(arguments, info))
    if picture:
        measurement.draw(picture)
        log.info(f"Drew {arguments.picture}")
    print(measurement.describe(arguments.json))


def _what_to_measure(arguments: argparse.Namespace, info: RunInfo) -> tuple[object, ...]:
    from omgim.evaluation.scoring import read_test_set

    match arguments.kind:
        case "trace":
            return arguments.text, arguments.reference, dict(arguments.force), arguments.max_new_tokens
        case "mask":
            return arguments.text, arguments.by_token
        case "attention":
            return arguments.text, arguments.reference
    options = read_options(arguments, info.source_lang, info.target_lang, default_split="test")
    return read_test_set(arguments.test, options), arguments.max_eval_samples
