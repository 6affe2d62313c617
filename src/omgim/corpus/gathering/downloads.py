"""Getting packages with the machine's own apt-get and pip, so that its mirrors, proxies and signature checks apply."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from omgim.errors import InputError, OmgimError
from omgim.storage.files import whole_folder
from omgim.storage.ownership import Permit

CHOOSING_A_MIRROR = (
    "Choose a Debian mirror near you from https://www.debian.org/mirror/list, "
    "and give it as --mirror https://HOST/debian."
)


class SourceError(OmgimError):
    """One source cannot be fetched or read. The message is the reason, and gathering continues."""


class NotListedError(SourceError):
    """There is no package of that name."""


@dataclass(frozen=True)
class Archive:
    name: str
    version: str
    path: Path


class Downloader:
    """Caches each package in its own folder, and uses a cached one without checking for a newer version."""

    suffix: str

    def __init__(self, cache: Path, refresh: bool) -> None:
        self.cache = cache
        self.refresh = refresh
        self.downloaded_bytes = 0

    def fetch(self, names: list[str], again: bool = False) -> Archive:
        """The first of these packages that exists."""
        if not (self.refresh or again) and (cached := next(filter(None, map(self._cached, names)), None)):
            return cached
        for name in names[:-1]:
            try:
                return self._fetch(name)
            except NotListedError:
                continue
        return self._fetch(names[-1])

    def close(self) -> None:
        """Closes any connections."""

    def _fetch(self, name: str) -> Archive:
        permit = Permit("Move it away, or use another --cache_dir.", lambda path: path.suffix == self.suffix)
        with whole_folder(self.cache / name, permit) as folder:
            self._download(name, folder)
        if not (archive := self._cached(name)):
            raise SourceError(f"the download left no {self.suffix} file")
        self.downloaded_bytes += archive.path.stat().st_size
        return archive

    def _cached(self, name: str) -> Archive | None:
        # Both kinds of file are named after the package, then its version, and then a platform.
        separator = "_" if self.suffix == ".deb" else "-"
        path = next((self.cache / name).glob(f"*{separator}*{self.suffix}"), None)
        return Archive(name, unquote(path.stem.split(separator)[1]), path) if path else None

    def _download(self, name: str, folder: Path) -> None:
        raise NotImplementedError


class Apt(Downloader):
    suffix = ".deb"

    def _download(self, name: str, folder: Path) -> None:
        if self._obstacle:
            # The other sources alone make a background that is too small to help.
            raise InputError(f"{self._obstacle} {CHOOSING_A_MIRROR}")
        # Without the option, apt treats an unknown name as a pattern and fetches every match.
        result = run(["apt-get", "download", "-o", "APT::Cmd::Pattern-Only=true", name], folder)
        if result.returncode == 0:
            return
        if "Unable to locate package" in result.stderr or "no candidate" in result.stderr:
            raise NotListedError("apt lists no such package")
        stale = " If the package lists are old, run `apt-get update`." if "404" in result.stderr else ""
        raise SourceError(f"apt-get failed: {_complaint(result, 'E: ')}{stale}")

    @cached_property
    def _obstacle(self) -> str | None:
        if not shutil.which("apt-get"):
            return "most translations come from Debian's packages, and this machine has no apt to fetch them."
        lists = run(["apt-get", "indextargets"])
        if lists.returncode == 0 and not lists.stdout.strip():
            return "apt has no package lists. Run `apt-get update`, or do without apt."
        return None


class Pip(Downloader):
    suffix = ".whl"

    def _download(self, name: str, folder: Path) -> None:
        if not shutil.which("pip") and not find_spec("pip"):
            raise SourceError("this machine has no pip")
        pip = ["pip"] if shutil.which("pip") else [sys.executable, "-m", "pip"]
        # Only wheels, as pip would run a source distribution's setup.py. The Python version does not matter for
        # catalogs.
        flags = ["--only-binary=:all:", "--no-deps", "--ignore-requires-python", "--disable-pip-version-check"]
        result = run([*pip, "download", *flags, "--no-input", "--dest", str(folder), name], folder)
        if result.returncode:  # pip reports a missing package and a missing network in the same way
            raise NotListedError(f"pip found no wheel or could not fetch it: {_complaint(result, 'ERROR: ')}")


def run(command: list[str], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Runs it with English messages, since the callers search them."""
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )


def _complaint(result: subprocess.CompletedProcess[str], prefix: str) -> str:
    errors = [line.removeprefix(prefix) for line in result.stderr.splitlines() if line.startswith(prefix)]
    return (errors or result.stderr.strip().splitlines()[-1:] or [f"exit status {result.returncode}"])[0][:300]
