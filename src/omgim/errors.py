"""Failures that the command line reports in one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class OmgimError(Exception):
    """A job could not be finished. The message says why and what to do."""

    exit_status = 1


class InputError(OmgimError, ValueError):
    """Bad input or usage. The message names the file, the place and the remedy."""

    exit_status = 2


# Operating-system errors that a wrong path explains, and that therefore count as bad input.
PATH_MISTAKES = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError)


def first_line(error: Exception) -> str:
    """A library's error, short enough to quote in a message."""
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


def did_you_mean(wrong: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no name is close."""
    nearest = get_close_matches(wrong, list(known), n=1, cutoff=0.6)
    return f" Did you mean {nearest[0]}?" if nearest else ""
