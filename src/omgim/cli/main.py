"""The `omgim` command: picks a subcommand and turns failures into one message and an exit status.

A subcommand is a module beside this one with `add_arguments(parser)` and `run(arguments)`. It imports
anything slow inside `run`, so that `--help` and mistakes in flags are answered at once.
"""

import errno
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from omgim import __version__
from omgim.cli.parsing import Parser
from omgim.cli.streams import drop_unwritten_output, is_broken_pipe, stand_in_for_closed_streams
from omgim.errors import PATH_MISTAKES, OmgimError, did_you_mean

COMMANDS = {
    "init": "find a project's files and languages, and write omgim.yaml for train, update, check and serve",
    "train": "train or adapt a translation model",
    "update": "draft what is missing or stale in a project's translations",
    "check": "list what is missing, stale or broken in a project's translations",
    "translate": "translate sentences, standard input, files or folders",
    "serve": "serve models to translation tools, and review their drafts in a browser",
    "data": "show how a corpus is read and cleaned",
    "gather": "build a background corpus from the translations in software packages",
    "evaluate": "score a model on a test set",
    "calibrate": "fit the quality estimate of a model that has none",
    "compare": "score several models on one test set, with a significance test",
    "inspect": "measure how training and generation differ",
    "merge": "fold a LoRA adapter into its base model",
    "export": "add the fast engine's files to a model",
    "push": "upload a model to the Hugging Face Hub",
}


def main(argv: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name in COMMANDS:
        return _run_command(name, rest, prog=f"omgim {name}")
    if name == "--version":
        print(f"omgim {__version__}")
        return 0
    overview = "usage: omgim COMMAND [--help]\n\n" + "\n".join(f"  {n:<10} {job}" for n, job in COMMANDS.items())
    if name in ("-h", "--help"):
        print(overview)
        return 0
    print(f"error: unknown command {name}.{did_you_mean(name, COMMANDS)}" if name else overview, file=sys.stderr)
    return 2


def run_script(name: str) -> int:
    return _run_command(name, sys.argv[1:], prog=f"{name}.py")


def _run_command(name: str, argv: Sequence[str], prog: str) -> int:
    _set_up_streams()
    command = import_module(f"omgim.cli.{name}")
    parser = Parser(prog=prog, description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.")
    command.add_arguments(parser)
    try:
        status = command.run(parser.parse_args(argv)) or 0
        sys.stdout.flush()
        return status
    except OmgimError as error:
        return _fail(str(error), error.exit_status)
    except KeyboardInterrupt:
        return _fail("interrupted; nothing half-written was left behind.", 1)
    except OSError as error:
        drop_unwritten_output()
        if is_broken_pipe(error):
            return 1
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return _fail("the disk is full. Free some space and run the command again.", 1)
        if error.errno == errno.EBADF:
            return _fail("standard input or output is open in the wrong direction. Check the redirections.", 2)
        if error.filename is None:
            raise
        # Windows says EINVAL of a name with a character such as * or ?, which its shells pass on as typed.
        status = 2 if isinstance(error, PATH_MISTAKES) or error.errno == errno.EINVAL else 1
        return _fail(f"{error.filename}: {error.strerror}. Check the path and its permissions.", status)


def _fail(message: str, status: int) -> int:
    print(f"error: {message}", file=sys.stderr)
    return status


class _Messages(logging.Handler):
    """Prints omgim's log to standard error without tearing a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + record.getMessage(), file=sys.stderr)


def _set_up_streams() -> None:
    stand_in_for_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("omgim")
    log.handlers = [_Messages()]
    log.propagate = False
    # With several processes, the first speaks for all.
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if "HF_HUB_DISABLE_PROGRESS_BARS" not in os.environ:  # of the libraries' bars, only a download's is of use
        os.environ.update(HF_HUB_DISABLE_PROGRESS_BARS="1", OMGIM_DOWNLOAD_PROGRESS="1")
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
