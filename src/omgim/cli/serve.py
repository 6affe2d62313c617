"""`omgim serve`."""

import argparse
import logging
import os
import shlex
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import (
    DEFAULT_MODEL,
    add_engine_flags,
    add_protection_flags,
    add_search_flags,
    open_translator,
    search_options,
)
from omgim.errors import InputError
from omgim.formats.options import ReadOptions

if TYPE_CHECKING:
    from omgim.serve.review import Review
    from omgim.serve.service import Service
    from omgim.serve.suggestions import Suggestions

log = logging.getLogger(__name__)

_EXTRA = ("fastapi", "uvicorn", "python_multipart", "py3langid")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", action="append", help=f"a folder or Hub id, one for each pair (default: {DEFAULT_MODEL})"
    )
    parser.add_argument("--revision", help="the Hub branch, tag or commit")
    parser.add_argument("--input", type=Path, help="the source of a project to review, as for translate --update")
    parser.add_argument("--output", type=Path, help="its translation, to which approvals are written")
    parser.add_argument("--memory", action="append", metavar="CORPUS", help="human translations to reuse; repeatable")
    parser.add_argument("--suggestions", type=Path, metavar="FILE", help="a .jsonl file that keeps what /suggest gets")
    parser.add_argument("--host", default="127.0.0.1", help="beyond loopback, give --api_key (default: %(default)s)")
    parser.add_argument("--port", type=_port, default=5000, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--api_key", metavar="KEY", help="guards the API and the page (default: $OMGIM_API_KEY)")
    parser.add_argument(
        "--allowed_host", action="append", default=[], metavar="NAME", help="a name that clients call it by; repeatable"
    )
    add_protection_flags(parser)
    add_engine_flags(parser)
    add_search_flags(parser)
    add_read_flags(parser)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, got {text!r}")
    return int(text)


def run(arguments: argparse.Namespace) -> None:
    if not all(map(find_spec, _EXTRA)):
        raise InputError('serving needs an extra. Run `pip install "omgim[serve]"`, in a clone with ".[serve]".')
    from omgim.serve import app
    from omgim.serve.guard import is_loopback
    from omgim.serve.languages import Languages
    from omgim.serve.suggestions import Suggestions

    host = arguments.host
    key = (os.environ.get("OMGIM_API_KEY") or None) if arguments.api_key is None else arguments.api_key
    if key is not None and not key.strip():
        raise InputError("--api_key is empty. Give it a long random text.")
    if key is None and not (is_loopback(host) and all(map(is_loopback, arguments.allowed_host))):
        raise InputError("other machines could use the model and change the project. Give --api_key KEY as well.")
    if bool(arguments.input) != bool(arguments.output):
        raise InputError("a review needs both --input and --output, as in en.json and ko.json.")
    with app.listen(host, arguments.port) as listener:
        suggestions = Suggestions(arguments.suggestions)
        services = _open_services(arguments, suggestions)
        languages = Languages(services)
        if "torch" in sys.modules and arguments.backend == "auto":
            log.warning("a model without the fast engine's files is served slowly. `omgim export --model M` adds them.")
        review = _open_review(arguments, services) if arguments.input else None
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "": "127.0.0.1"}.get(host, f"[{host}]" if ":" in host else host)
        log.info(f"Serving {languages.offer} at http://{shown}:{listener.getsockname()[1]}/ until Ctrl-C")
        app.run(app.make_app(languages, suggestions, review, key, [host, *arguments.allowed_host]), listener)


def _open_services(arguments: argparse.Namespace, suggestions: "Suggestions") -> list["Service"]:
    from omgim.models.locating import locate
    from omgim.models.prompting import describe_model
    from omgim.serve.opening import memory_pairs, pairs_by_model
    from omgim.serve.service import Service
    from omgim.text.glossary import Glossary
    from omgim.translation.glossaries import glossary_entries

    models, asked = arguments.model or [DEFAULT_MODEL], (arguments.source_lang, arguments.target_lang)
    infos = [describe_model(locate(model, arguments.revision), *asked) for model in models]
    options = [read_options(arguments, info.source_lang, info.target_lang) for info in infos]
    terms = [pairs_by_model(name, partial(glossary_entries, name), options) for name in arguments.glossary]
    # One model's memories are read together, so that a project's two files make pairs.
    groups = [arguments.memory or []] if len(models) == 1 else [[name] for name in arguments.memory or ()]
    memories = [pairs_by_model(", ".join(names), partial(memory_pairs, names), options) for names in groups]
    services = []
    for number, model in enumerate(models):
        entries, memory = ([pair for found in kind for pair in found.get(number, ())] for kind in (terms, memories))
        translator = open_translator(argparse.Namespace(**vars(arguments) | {"model": model}), Glossary(entries))
        memory = suggestions.stored((translator.source_lang, translator.target_lang)) + memory
        services.append(Service(translator, search_options(arguments), memory))
    return services


def _open_review(arguments: argparse.Namespace, services: list["Service"]) -> "Review":
    from omgim.project.files import Files
    from omgim.project.review import Project
    from omgim.serve.review import Review

    errors = []
    for model, service in zip(arguments.model or [DEFAULT_MODEL], services, strict=True):
        options = ReadOptions(*service.languages, encoding=arguments.encoding)
        flags = ["--model", model, "--input", str(arguments.input), "--output", str(arguments.output), "--update"]
        command = shlex.join(["omgim", "translate", *flags])
        try:
            review = Review(
                partial(Project, Files(arguments.input, arguments.output, options), service.patterns), service, command
            )
        except InputError as error:  # it may be in another model's languages
            errors.append(error)
            continue
        log.info(f"{arguments.output}: {len(review.project.items):,} drafts to review")
        if review.project.due:
            log.info(f"{review.project.due:,} more texts are missing or stale. To draft them: {command}")
        return review
    raise errors[0]
