"""Setting this process up for training on a CPU. It runs before torch is imported, which reads these settings."""

import ctypes
import logging
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import PureWindowsPath

import psutil

from omgim.cores import usable_cores

log = logging.getLogger(__name__)

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LAUNCHERS = {
    *("accelerate", "accelerate-launch", "accelerate-script", "accelerate.commands"),
    *("torchrun", "torchrun-script", "torch.distributed"),
}


def _launcher() -> psutil.Process | None:
    """The `accelerate launch` or `torchrun` process that started this one, if any.

    On Windows, a command's .exe and a virtual environment's python.exe each start another process with the same
    arguments. Only the outermost still has the environment that the user gave it.
    """
    found = None
    with suppress(psutil.Error):
        own = psutil.Process()
        for parent in own.parents():
            words = parent.cmdline()
            is_launcher = _LAUNCHERS.intersection(PureWindowsPath(word).stem.lower() for word in words[:3])
            if is_launcher and (found is None or (sys.platform == "win32" and words[-1:] == found.cmdline()[-1:])):
                found = parent
            elif found or words[1:] != own.cmdline()[1:]:
                break
    return found


def command_start_time() -> float:
    """When the user pressed Enter, as `time.time()` counts."""
    started, now = (_launcher() or psutil.Process()).create_time(), time.time()
    return started if 0 <= now - started < 60 else now  # a container or a machine that slept may misdate a process


def _warn_of_a_lone_process() -> None:
    with suppress(psutil.Error):
        launcher = _launcher()
        asked = launcher and re.search(r"--num[-_]processes[ =](\d+)", " ".join(launcher.cmdline()))
        if asked and int(asked[1]) > 1 and "WORLD_SIZE" not in os.environ:
            log.warning(f"accelerate started one process, not {asked[1]}. Launch with --multi_gpu instead of --cpu.")


def _threads_the_user_set() -> str | None:
    launcher = _launcher()
    # A launcher sets OMP_NUM_THREADS=1 unasked, so look at what it was given instead.
    with suppress(psutil.Error):
        if launcher and "num_cpu_threads_per_process" not in " ".join(launcher.cmdline()).replace("-", "_"):
            return launcher.environ().get("OMP_NUM_THREADS")
    return os.environ.get("OMP_NUM_THREADS")


def tune_process() -> None:
    _warn_of_a_lone_process()
    share = max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
    threads = _threads_the_user_set() or str(share)
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = threads
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")  # or a lost peer prints pages of C++ frames
    tune_waiting_and_memory()


def tune_waiting_and_memory() -> None:
    # By default torch's threads busy-wait for each other, and training almost stops if another program takes a core.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ["OMP_WAIT_POLICY"] = "passive"
        os.environ.setdefault(
            "GOMP_SPINCOUNT", "1500"
        )  # some tens of microseconds, about as long as waking a thread takes
    # PyTorch keeps each thread's oneDNN kernels, which oneDNN keeps once for all. That is 400 MB, and no faster.
    os.environ.setdefault("LRU_CACHE_CAPACITY", "1")
    if sys.platform == "linux":
        _keep_freed_memory()


def _keep_freed_memory() -> None:
    """By default glibc hands each large tensor back to the kernel, and the next one page-faults its way in again."""
    with suppress(AttributeError):  # another C library
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_ARENA_MAX, 1)  # other threads' arenas are handed back whatever the threshold


def release_freed_memory() -> None:
    """Hand back what is kept, before work whose tensors have other sizes and would add to it."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
