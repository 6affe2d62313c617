"""The flags that choose a model and how it decodes, shared by the commands that translate."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from omgim.cli.corpus_flags import read_options
from omgim.cli.parsing import positive_int
from omgim.text.user_patterns import checked
from omgim.translation.engines.backends import BACKENDS
from omgim.translation.engines.engine import SearchKeywords

if TYPE_CHECKING:
    from omgim.formats.options import ReadOptions
    from omgim.text.glossary import Glossary
    from omgim.translation.translator import Translator

DEFAULT_MODEL = "runs/en-ko"


def add_model_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a model's folder or Hub id (default: %(default)s)")
    parser.add_argument("--revision", help="the Hub branch, tag or commit")


def add_trust_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trust_remote_code", action="store_true", help="run a model's edited modeling_scratch.py")


def add_engine_flags(parser: argparse.ArgumentParser) -> None:
    add_trust_flag(parser)
    parser.add_argument("--backend", choices=BACKENDS, default="auto", help="auto uses the export when it is current")
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU when there is one)")
    parser.add_argument("--shortlist", action="store_true", help="faster; a sentence may then depend on its batch")
    parser.add_argument("--no_retrieval", action="store_true", help="much faster, for bulk work: look no pairs up")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    add_model_flag(parser)
    add_engine_flags(parser)


def add_protection_flags(parser: argparse.ArgumentParser) -> None:
    repeated: dict[str, Any] = {"action": "append", "default": []}
    terms = "required translations, and terms to leave as they are; repeatable"
    parser.add_argument("--glossary", metavar="FILE", help=terms, **repeated)
    parser.add_argument("--protect", metavar="REGEX", type=checked, help="text that must stay; repeatable", **repeated)


def add_search_flags(parser: argparse.ArgumentParser) -> None:
    number: dict[str, Any] = {"type": positive_int, "metavar": "N"}
    parser.add_argument("--num_beams", help="beam size; 1 is greedy (default: 4, or a faster equivalent)", **number)
    parser.add_argument("--max_new_tokens", help="token limit of a sentence (default: from its length)", **number)
    parser.add_argument("--batch_size", help="sentences at once (default: from their lengths)", **number)


def search_options(arguments: argparse.Namespace) -> SearchKeywords:
    options: SearchKeywords = {"max_new_tokens": arguments.max_new_tokens, "batch_size": arguments.batch_size}
    if arguments.num_beams is not None:
        options["num_beams"] = arguments.num_beams
    return options


def open_translator(arguments: argparse.Namespace, glossary: "Glossary | None" = None) -> "Translator":
    """`glossary` takes the place of the flags' own."""
    from omgim.translation.translator import Translator

    names = ("backend", "device", "revision", "source_lang", "target_lang", "shortlist", "trust_remote_code")
    options = {name: getattr(arguments, name) for name in names}
    options |= {"base_url": arguments.base_url, "timeout": arguments.timeout}
    options["retrieval"] = not arguments.no_retrieval
    options["protect"] = arguments.protect or True
    options["glossary"] = _glossary(arguments) if glossary is None else glossary
    return Translator.from_pretrained(arguments.model, **options)


def model_options(arguments: argparse.Namespace) -> "ReadOptions":
    """How to read a corpus in the model's languages."""
    if arguments.base_url is not None:
        return read_options(arguments)
    from omgim.models.locating import locate
    from omgim.models.prompting import describe_model

    info = describe_model(locate(arguments.model, arguments.revision), arguments.source_lang, arguments.target_lang)
    return read_options(arguments, info.source_lang, info.target_lang)


def _glossary(arguments: argparse.Namespace) -> "Glossary | None":
    """The table flags describe the glossary when the command reads no other corpus."""
    if not arguments.glossary:
        return None
    from omgim.translation.glossaries import load_glossary

    options = model_options(arguments)
    if getattr(arguments, "test", None) or getattr(arguments, "memory", None):
        options = replace(options, source_column=None, target_column=None, header="auto", quoting="auto")
    return load_glossary(arguments.glossary, options)
