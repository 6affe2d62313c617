"""`omgim update`."""

import argparse
import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from omgim.cli.chat_flags import add_chat_flags, chat_model_of, refuse_idle_address, with_model
from omgim.cli.check import add_language_flag, add_protect_flag
from omgim.cli.corpus_flags import add_read_flags
from omgim.cli.drafting import add_draft_flags, open_drafter, run_update
from omgim.cli.model_flags import add_engine_flags, add_search_flags
from omgim.errors import InputError

if TYPE_CHECKING:
    from omgim.project.languages import Language
    from omgim.text.glossary import Glossary

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_language_flag(parser)
    add_draft_flags(parser)
    add_protect_flag(parser)
    add_engine_flags(parser)
    add_search_flags(parser)
    parser.add_argument("--model", metavar="NAME", help="a chat model at --base_url, for every language")
    add_chat_flags(parser)
    add_read_flags(others := argparse.ArgumentParser())
    parser.set_defaults(**vars(others.parse_args([])), revision=None, n_best=1)  # omgim.yaml describes the files


def run(arguments: argparse.Namespace) -> None:
    from omgim.corpus.report import some_of
    from omgim.project.each import for_each
    from omgim.project.glossaries import glossaries_of
    from omgim.project.languages import languages_of, open_project
    from omgim.units.nearest import nearest_path

    project = open_project()
    languages = languages_of(project, arguments.langs, may_be_new=True)
    chat_model = chat_model_of(arguments, arguments.model, project)
    refuse_idle_address(arguments, [chat_model])
    if arguments.model and not chat_model:
        raise InputError(f"--model names a chat model here, and needs --base_url. {project.path} names local ones.")
    if chat_model:
        languages = [replace(language, model=chat_model) for language in languages]
    glossaries = glossaries_of(project, languages)
    _, error = for_each(lambda language: _update(arguments, language, glossaries[language.tag]), languages)
    if without := [language for language in languages if not language.model]:
        meant = nearest_path(project.path.parent, project.model, likeness=0.75)
        log.info(
            f"No model for {some_of([language.tag for language in without], most=12)}, so only the record is kept. "
            f"For drafts, run `omgim train --target_lang LANG`, or check `model` in {project.path}."
            + (f" Did you mean {meant}?" if meant and meant != project.model else "")
        )
    if error:
        raise error


def _update(arguments: argparse.Namespace, language: "Language", glossary: "Glossary") -> None:
    from omgim.project.files import peoples_pairs
    from omgim.project.update import keep_records

    if not language.model:
        for files in language.files:
            keep_records(files)
        return
    # Every file is read before the model loads, so that a bad one is reported at once.
    opened = [files.open() for files in language.files]
    source_lang, target_lang = language.options.languages
    own = {"glossary": language.glossary, "source_lang": source_lang, "target_lang": target_lang}
    arguments = with_model(arguments, language.model, **own)
    drafter = open_drafter(arguments, glossary)
    if len(opened) > 1:  # the entries of one language share their translations as memory
        drafter = drafter.knowing(pair for own in opened for pair in peoples_pairs(own))
    for files, own_files in zip(language.files, opened, strict=True):
        run_update(arguments, files, drafter, own_files)
