"""`omgim init`."""

import argparse
from pathlib import Path

from omgim.cli.check import add_language_flag
from omgim.cli.corpus_flags import language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "the language that the project is written in (default: %(default)s)"
    parser.add_argument("--source_lang", type=language, default="en", metavar="LANG", help=text)
    add_language_flag(parser, "a language to start, besides those that have files; repeatable")
    parser.add_argument("--overwrite", action="store_true", help="replace the omgim.yaml that exists")


def run(arguments: argparse.Namespace) -> None:
    from omgim.corpus.report import counted, some_of
    from omgim.project.starting import start_project

    project, found = start_project(Path(), arguments.source_lang, arguments.langs, arguments.overwrite)
    langs = project.target_langs
    print(f"Wrote {project.path}, from {project.source_lang} into {some_of(langs, most=12) or 'no language yet'}:")
    for one in found:
        count = f", {counted(len(one.langs), 'language')}" if one.source != one.target else ""
        print(f"  {f'{one.source} -> ' if one.source else ''}{one.target} ({one.format.name}{count})")
    if not langs:
        print("Next, list the languages to translate into under target_langs, and run `omgim check`.")
        return
    lang = next(iter(arguments.langs), "ko" if project.closest_lang("ko") else langs[0])
    steps = {
        "omgim check": "lists what is missing, stale or broken",
        f"omgim train --target_lang {lang}": "learns a model from your translations",
        "omgim update": "drafts what is missing or stale, and keeps the record",
    }
    print("Next:", *(f"  {command:<{max(map(len, steps))}}  {job}" for command, job in steps.items()), sep="\n")
