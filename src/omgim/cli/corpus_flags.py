"""The flags that say how to read a corpus, shared by every command that takes one."""

import argparse

from omgim.formats.options import HEADER_CHOICES, QUOTING_CHOICES, ReadOptions
from omgim.settings.languages import one_language


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group("reading a corpus")
    flags.add_argument(
        "--source_lang", type=language, metavar="LANG", help="the language to translate from, such as en"
    )
    flags.add_argument(
        "--target_lang", type=language, metavar="LANG", help="the language to translate into, such as ko"
    )
    flags.add_argument("--source_column", metavar="COLUMN", help="the source's column: a name, or a number from 1")
    flags.add_argument("--target_column", metavar="COLUMN", help="the target's column: a name, or a number from 1")
    flags.add_argument("--encoding", help="the encoding of files that are not Unicode (default: detected)")
    flags.add_argument(
        "--quoting", choices=QUOTING_CHOICES, help="whether quotes wrap cells (excel) or are text (none)"
    )
    flags.add_argument("--header", choices=HEADER_CHOICES, help="whether a table's first row names its columns")


def language(text: str) -> str:
    try:
        return one_language(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"it cannot be {text!r}. {error}") from None


def read_options(
    arguments: argparse.Namespace, source_lang: str = "en", target_lang: str = "ko", default_split: str = "train"
) -> ReadOptions:
    """The flags as options, with the given languages where the flags name none."""
    return ReadOptions(
        source_lang=arguments.source_lang or source_lang,
        target_lang=arguments.target_lang or target_lang,
        source_column=arguments.source_column,
        target_column=arguments.target_column,
        encoding=arguments.encoding,
        quoting=arguments.quoting or "auto",
        header=arguments.header or "auto",
        default_split=default_split,
    )
