"""`omgim gather`: a background corpus from the translations in software packages."""

import argparse
from functools import partial
from pathlib import Path

from omgim.cli.corpus_flags import language
from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.storage.ownership import Permit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_language = partial(add, metavar="LANG", type=language)
    add_language("--source_lang", default="en", help="the language to translate from (default: en)")
    add_language("--target_lang", default="ko", help="the language to translate into, such as ko or pt-BR")
    add("--output", metavar="FILE", type=Path, help="where to write the pairs, as JSON Lines")
    add("--overwrite", action="store_true", help="replace the output even if omgim gather did not write it")
    add("--mirror", metavar="URL", help="read this Debian archive without apt, as on macOS and Windows")
    add("--sources", metavar="FILE", type=Path, help="your own list of sources, in place of the shipped one")
    add("--list_sources", action="store_true", help="print the shipped list of sources, as a template")
    add("--no_installed", action="store_true", help="leave out the catalogs that are installed on this machine")
    add("--cache_dir", metavar="FOLDER", type=Path, help="where downloads are kept (default: your cache folder)")
    add("--refresh", action="store_true", help="download the packages again, to get their newest versions")
    add("--json", action="store_true", help="print the report as JSON")


def run(arguments: argparse.Namespace) -> None:
    if not arguments.output and not arguments.list_sources:
        raise InputError("--output is missing. Name the corpus to write, as in --output software.jsonl.")

    from platformdirs import user_cache_path

    from omgim.corpus.gathering.job import gather
    from omgim.corpus.gathering.source_list import SHIPPED_LIST, read_source_list

    if arguments.list_sources:
        print(SHIPPED_LIST.read_text(encoding="utf-8"), end="")
        return
    sources = read_source_list((arguments.sources or SHIPPED_LIST).expanduser())
    Permit("", inputs=[arguments.sources]).refuse_input(arguments.output.expanduser())
    if arguments.no_installed:
        sources.installed = []
    options = ReadOptions(arguments.source_lang, arguments.target_lang)
    cache = (arguments.cache_dir or user_cache_path("omgim") / "gather").expanduser()
    output = arguments.output.expanduser()
    report = gather(sources, options, output, cache, arguments.mirror, arguments.refresh, arguments.overwrite)
    print(report.as_json() if arguments.json else "\n".join(report.lines()))
