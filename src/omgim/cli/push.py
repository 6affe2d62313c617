"""`omgim push`."""

import argparse
from typing import TYPE_CHECKING

from omgim.cli.model_flags import add_model_flag

if TYPE_CHECKING:
    from omgim.hub.repository import Repository


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flag(parser)
    parser.add_argument("--hub_model_id", required=True, metavar="ID", help="the repository, as user/name")
    parser.add_argument("--hub_private_repo", action="store_true", default=None, help="make the repository private")
    parser.add_argument("--hub_token", metavar="TOKEN", help="Hub token (default: the one you are logged in with)")
    parser.add_argument("--dry_run", action="store_true", help="print the files, and upload nothing")
    for flag in ("--source_lang", "--target_lang"):
        parser.add_argument(flag, metavar="LANG", help="for the card of a model that omgim did not train")


def run(arguments: argparse.Namespace) -> None:
    from omgim.hub.push import dry_run, push_model
    from omgim.hub.repository import Repository

    languages = arguments.source_lang, arguments.target_lang
    if arguments.dry_run:
        print(*dry_run(arguments.model, arguments.revision, arguments.hub_model_id, languages), sep="\n")
        return
    repository = Repository(arguments.hub_model_id, arguments.hub_private_repo, arguments.hub_token)
    push_model(arguments.model, arguments.revision, repository, languages)
    print_uploaded(repository)


def print_uploaded(repository: "Repository") -> None:
    privacy = ", which is private" if repository.private else ""
    print(f"Uploaded to {repository.url}{privacy}.")
    print(f"To translate from there: omgim translate --model {repository.id} TEXT")
