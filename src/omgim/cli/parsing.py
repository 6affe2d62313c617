"""An argument parser that takes `--num-beams` for `--num_beams` and suggests the nearest flag."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from omgim.errors import InputError, did_you_mean


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        options["allow_abbrev"] = False  # an abbreviation would stop working when a similar flag is added
        super().__init__(**options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, unknown = super().parse_known_args(_with_underscores(args or []), namespace)
        flags = [argument.partition("=")[0] for argument in unknown if argument.startswith("--") and argument != "--"]
        if flags and hasattr(parsed, "unknown_flags"):
            parsed.unknown_flags = flags
            return parsed, []
        if flags:
            hint = did_you_mean(flags[0], self._option_string_actions)
            raise InputError(f"unknown flag {', '.join(flags)}.{hint} See {self.prog} --help.")
        return parsed, unknown


class Once(argparse.Action):
    """Refuses a repeated flag, which users might expect to add to the first."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, value: Any, flag: str | None = None) -> None:
        if getattr(namespace, self.dest) is not None:
            raise InputError(f"{flag} is given twice. For several files or languages, see `omgim init --help`.")
        setattr(namespace, self.dest, value)


def _with_underscores(arguments: Sequence[str]) -> list[str]:
    spelled: list[str] = []
    for index, argument in enumerate(arguments):
        if argument == "--":
            return spelled + list(arguments[index:])
        flag, equals, value = argument.partition("=")
        is_flag = flag.startswith("--") and " " not in flag
        spelled.append(f"--{flag[2:].replace('-', '_')}{equals}{value}" if is_flag else argument)
    return spelled


def share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (value := float(text)) <= 1:
            return value
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.8")


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of 1 or more, got {text!r}")
    return int(text)
