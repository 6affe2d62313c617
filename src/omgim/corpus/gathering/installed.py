"""The catalogs that are installed on this machine, and the packages that they belong to."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from omgim.corpus.gathering.archives import MAX_FILE_BYTES
from omgim.corpus.gathering.downloads import run

UNKNOWN = "unknown"
COPYRIGHT_FOLDER = Path("/usr/share/doc")
_MAIN_LICENCE = re.compile(r"^Files:\s*\*\s*\n(?:.+\n)*?License: *(\S.*)", re.MULTILINE)


@dataclass(frozen=True)
class Installed:
    name: str
    version: str
    licence: str
    files: list[Path]


def find_installed(folders: list[str], wanted: Callable[[PurePosixPath], bool]) -> list[Installed]:
    # `**` follows no links, and Homebrew links to a package's folders, so the usual layout is also matched directly.
    patterns = ("**/*.[mp]o", "*/LC_MESSAGES/*.mo", "*/LC_MESSAGES/*.po")
    found = {file for folder in folders for pattern in patterns for file in Path(folder).expanduser().glob(pattern)}
    files = sorted(file.absolute() for file in found if wanted(PurePosixPath(file.as_posix())) and _is_readable(file))
    owners = _owners(files)
    by_package: defaultdict[str, list[Path]] = defaultdict(list)
    for file in files:
        by_package[owners.get(str(file), "")].append(file)
    unowned = by_package.pop("", None)
    versions = dict(_query(["--show"], list(by_package), "\t"))
    packages = [
        Installed(f"{name.partition(':')[0]} (installed)", versions.get(name, UNKNOWN), _licence(name), paths)
        for name, paths in sorted(by_package.items())
    ]
    return [*packages, Installed("other installed catalogs", UNKNOWN, UNKNOWN, unowned)] if unowned else packages


def _is_readable(file: Path) -> bool:
    return file.is_file() and os.access(file, os.R_OK) and file.stat().st_size <= MAX_FILE_BYTES


def _owners(files: list[Path]) -> dict[str, str]:
    return {path: owners.split(", ")[0] for owners, path in _query(["--search"], list(map(str, files)), ": ")}


def _query(flags: list[str], names: list[str], separator: str) -> list[tuple[str, str]]:
    """dpkg's answers, each in two parts. Other package managers are not asked."""
    lines = run(["dpkg-query", *flags, *names]).stdout.splitlines() if names and shutil.which("dpkg-query") else []
    return [line.partition(separator)[::2] for line in lines if not line.startswith(("diversion ", "local diversion "))]


def _licence(package: str) -> str:
    file = COPYRIGHT_FOLDER / package.partition(":")[0] / "copyright"
    if not file.is_file():
        return UNKNOWN
    match = _MAIN_LICENCE.search(file.read_text("utf-8", "replace"))
    return match[1].strip() if match else "see the package's copyright file"
