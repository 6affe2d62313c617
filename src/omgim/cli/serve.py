"""`omgim serve`."""

import argparse
import logging
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from omgim.cli.chat_flags import add_chat_flags, address_for, chat_model_of, refuse_idle_address, with_model
from omgim.cli.corpus_flags import add_read_flags, read_options
from omgim.cli.model_flags import (
    DEFAULT_MODEL,
    add_engine_flags,
    add_protection_flags,
    add_search_flags,
    model_options,
    open_translator,
    search_options,
)
from omgim.errors import InputError
from omgim.formats.options import ReadOptions

if TYPE_CHECKING:
    from omgim.project.languages import Language
    from omgim.serve.review import Desk
    from omgim.serve.service import Service
    from omgim.serve.suggestions import Suggestions
    from omgim.units.pairs import Pair
    from omgim.units.project_file import ProjectFile

log = logging.getLogger(__name__)

_EXTRA = ("fastapi", "uvicorn", "python_multipart", "py3langid")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        help=f"a folder or Hub id, one for each pair (default: those of omgim.yaml, or else {DEFAULT_MODEL})",
    )
    parser.add_argument("--revision", help="the Hub branch, tag or commit")
    parser.add_argument("--input", type=Path, help="without an omgim.yaml, the source to review, as for translate")
    parser.add_argument("--output", type=Path, help="its translation, to which approvals are written")
    parser.add_argument("--memory", action="append", metavar="CORPUS", help="human translations to reuse; repeatable")
    parser.add_argument("--suggestions", type=Path, metavar="FILE", help="a .jsonl file that keeps what /suggest gets")
    parser.add_argument("--host", default="127.0.0.1", help="beyond loopback, give --api_key (default: %(default)s)")
    parser.add_argument("--port", type=_port, default=5000, help="0 picks a free one (default: %(default)s)")
    parser.add_argument("--api_key", metavar="KEY", help="guards the API and the page (default: $OMGIM_API_KEY)")
    parser.add_argument(
        "--allowed_host", action="append", default=[], metavar="NAME", help="a host name that clients use; repeatable"
    )
    add_protection_flags(parser)
    add_engine_flags(parser)
    add_search_flags(parser)
    add_chat_flags(parser)
    add_read_flags(parser)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, got {text!r}")
    return int(text)


def run(arguments: argparse.Namespace) -> None:
    if not all(map(find_spec, _EXTRA)):
        raise InputError(
            'serving needs an extra. Run `pip install "omgim[serve]"`, or `pip install ".[serve]"` in a clone.'
        )
    from omgim.serve import app
    from omgim.serve.guard import is_loopback
    from omgim.serve.languages import Languages
    from omgim.serve.review import Desks
    from omgim.serve.suggestions import Suggestions
    from omgim.units.project_file import find_project_file
    from omgim.units.project_reader import read_project_file

    host = arguments.host
    key = (os.environ.get("OMGIM_API_KEY") or None) if arguments.api_key is None else arguments.api_key
    if key is not None and not key.strip():
        raise InputError("--api_key is empty. Give it a long random text.")
    if key is None and not (is_loopback(host) and all(map(is_loopback, arguments.allowed_host))):
        raise InputError("other machines could use the model and change the project. Give --api_key KEY as well.")
    if bool(arguments.input) != bool(arguments.output):
        raise InputError("a review needs both --input and --output, as in en.json and ko.json.")
    path = None if arguments.input else find_project_file()
    project = read_project_file(path) if path else None
    chat_model = _chat_model(arguments, project) if project else None
    refuse_idle_address(arguments, arguments.model or [chat_model])
    with app.listen(host, arguments.port) as listener:
        suggestions = Suggestions(arguments.suggestions)
        if project and (chat_model or not arguments.model):
            services = _project_services(arguments, project, suggestions)
        else:
            services = _open_services(arguments, suggestions)
        languages = Languages(services)
        if "torch" in sys.modules and arguments.backend == "auto":
            log.warning("a model without the fast engine's files is served slowly. `omgim export --model M` adds them.")
        desks = _project_desks(arguments, project, services) if project else _named_desks(arguments, services)
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "": "127.0.0.1"}.get(host, f"[{host}]" if ":" in host else host)
        offer = languages.offer if services else "the review page"
        log.info(f"Serving {offer} at http://{shown}:{listener.getsockname()[1]}/ until Ctrl-C")
        app.run(app.make_app(languages, suggestions, Desks(desks), key, [host, *arguments.allowed_host]), listener)


def _open_services(arguments: argparse.Namespace, suggestions: "Suggestions") -> list["Service"]:
    from omgim.serve.service import Service
    from omgim.text.glossary import Glossary

    models = [with_model(arguments, model) for model in arguments.model or [DEFAULT_MODEL]]
    options, services = list(map(model_options, models)), []
    for own, (terms, memory) in zip(models, _terms_and_memories(arguments, options), strict=True):
        opening = cache(partial(open_translator, own, Glossary(terms)))
        languages = opening().source_lang, opening().target_lang
        memory = suggestions.stored(languages) + memory
        is_chat = own.base_url is not None
        services.append(Service(languages, opening, search_options(arguments), memory, opening().patterns, is_chat))
    return services


def _project_services(
    arguments: argparse.Namespace, project: "ProjectFile", suggestions: "Suggestions"
) -> list["Service"]:
    """No model is loaded yet, as a project may have dozens."""
    from omgim.project.glossaries import glossaries_of
    from omgim.serve.service import Service
    from omgim.text.glossary import Glossary

    served = [language for language in _languages(arguments, project) if language.model]
    options = [read_options(arguments, *language.options.languages) for language in served]
    glossaries, services = glossaries_of(project, served), []
    for language, (terms, memory) in zip(served, _terms_and_memories(arguments, options), strict=True):
        own = with_model(arguments, language.model, source_lang=project.source_lang, target_lang=language.tag)
        opening = cache(partial(open_translator, own, Glossary([*terms, *glossaries[language.tag].entries])))
        memory = suggestions.stored(language.options.languages) + memory
        if is_chat := own.base_url is not None:
            opening()  # opening a chat model is instant, and reports a bad address at once
        search = search_options(arguments)
        services.append(Service(language.options.languages, opening, search, memory, arguments.protect, is_chat))
    return services


def _languages(arguments: argparse.Namespace, project: "ProjectFile") -> list["Language"]:
    from omgim.project.languages import languages_of

    languages = languages_of(project, [arguments.target_lang] if arguments.target_lang else [])
    chat_model = _chat_model(arguments, project)
    return [replace(language, model=chat_model or language.model) for language in languages]


def _chat_model(arguments: argparse.Namespace, project: "ProjectFile") -> str | None:
    """If one chat model is named, it serves every language."""
    first, *others = arguments.model or [None]
    return None if others else chat_model_of(arguments, first, project)


def _chat_flags(arguments: argparse.Namespace, model: str | None) -> list[str]:
    """The flags that another command needs to use the same chat server."""
    address = address_for(arguments, model)
    return ["--base_url", address] if address else []


def _terms_and_memories(
    arguments: argparse.Namespace, options: list[ReadOptions]
) -> Iterator[tuple[list["Pair"], list["Pair"]]]:
    """For each model, what `--glossary` and `--memory` hold in its languages."""
    from omgim.memory.exact import load_memory
    from omgim.project.glossaries import pairs_by_language
    from omgim.translation.glossaries import glossary_entries

    def remembered(names: list[str], own: ReadOptions) -> Iterable["Pair"]:
        return load_memory(names, own).pairs()

    if not options:
        return
    terms = [pairs_by_language(name, partial(glossary_entries, name), options) for name in arguments.glossary]
    # One model's memories are read together, so that a project's two files make pairs.
    groups = [arguments.memory or []] if len(options) == 1 else [[name] for name in arguments.memory or ()]
    memories = [pairs_by_language(", ".join(names), partial(remembered, names), options) for names in groups]
    for number in range(len(options)):
        entries, memory = ([pair for found in kind for pair in found.get(number, ())] for kind in (terms, memories))
        yield entries, memory


def _project_desks(arguments: argparse.Namespace, project: "ProjectFile", services: list["Service"]) -> list["Desk"]:
    from omgim.project.review import Review
    from omgim.serve.review import Desk
    from omgim.text.language_tags import serves

    desks, spare = [], [service for service in services if serves(service.languages[0], project.source_lang)]
    for language in _languages(arguments, project):
        tag = language.tag
        service = next(
            (one for one in spare if tag in (one.languages[1], project.closest_lang(one.languages[1]))), None
        )
        review = Review(language.files, language.options.languages, project.path.parent, arguments.protect)
        steps = ("update",) if language.model else ("train", "update")
        commands = (f"omgim {step} --target_lang {tag}" for step in steps)
        chat = _chat_flags(arguments, language.model)
        flags = f" {shlex.join(['--model', str(language.model), *chat])}" if chat else ""
        desks.append(Desk(review, service, " && ".join(commands) + flags))
    log.info(f"{project.path}: reviewing {', '.join(desk.review.languages[1] for desk in desks)}")
    return desks


def _named_desks(arguments: argparse.Namespace, services: list["Service"]) -> list["Desk"]:
    """The desk for `--input` and `--output`, with the model that has their languages."""
    from omgim.project.files import Files
    from omgim.project.review import Review
    from omgim.serve.review import Desk

    if not arguments.input:
        return []
    errors, top = [], arguments.output if arguments.input.is_dir() else arguments.output.parent
    for model, service in zip(arguments.model or [DEFAULT_MODEL], services, strict=True):
        files = Files(arguments.input, arguments.output, ReadOptions(*service.languages, encoding=arguments.encoding))
        review = Review([files], service.languages, top, service.patterns)
        if problems := review.refresh():
            errors += problems
            continue
        flags = ["--model", model, "--input", str(arguments.input), "--output", str(arguments.output), "--update"]
        if chat := _chat_flags(arguments, model):
            flags += [*chat, "--source_lang", service.languages[0], "--target_lang", service.languages[1]]
        command = shlex.join(["omgim", "translate", *flags])
        log.info(f"{arguments.output}: {len(review.find()):,} to review")
        if review.due:
            log.info(f"{review.due:,} more have no draft yet. To draft them: {command}")
        return [Desk(review, service, command)]
    raise errors[0]
