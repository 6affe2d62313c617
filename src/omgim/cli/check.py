"""`omgim check`."""

import argparse
import sys

from omgim.cli.corpus_flags import language
from omgim.text.user_patterns import checked


def add_fail_on_flag(parser: argparse.ArgumentParser) -> None:
    text = "some of missing,stale,broken,flagged,draft,obsolete,inconsistent, or none (default: the first four)"
    parser.add_argument("--fail_on", nargs="+", action="extend", metavar="STATUSES", help=text)


def add_language_flag(parser: argparse.ArgumentParser, text: str = "only this language; repeatable") -> None:
    parser.add_argument(
        "--target_lang", dest="langs", type=language, nargs="+", action="extend", default=[], metavar="LANG", help=text
    )


def add_protect_flag(parser: argparse.ArgumentParser) -> None:
    kept = "a pattern for text that must stay untranslated; repeatable"
    parser.add_argument("--protect", metavar="REGEX", type=checked, action="append", default=[], help=kept)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_language_flag(parser)
    add_fail_on_flag(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument(
        "--json", dest="format", action="store_const", const="json", help="print one JSON line for each finding"
    )
    formats = "github annotates a pull request's lines, and markdown prints a summary"
    output.add_argument("--format", choices=("text", "json", "github", "markdown"), help=formats)
    add_protect_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    from omgim.project import reports
    from omgim.project.check_all import check_project
    from omgim.project.languages import languages_of, open_project
    from omgim.units.project_file import statuses

    asked = statuses(arguments.fail_on or ())
    project = open_project()
    failing, languages = asked if arguments.fail_on else project.fail_on, languages_of(project, arguments.langs)
    results, error = check_project(project, languages, arguments.protect)
    format = arguments.format or "text"
    sys.stdout.writelines(f"{line}\n" for line in getattr(reports, f"as_{format}")(results, failing))
    if results and format != "markdown":
        sys.stdout.flush()
        print("", *reports.coverage(results, failing), sep="\n", file=sys.stderr if format == "json" else sys.stdout)
    if error:
        raise error
    return int(any(result.fails(failing) for result in results))
