"""Working out a record from git for a translation that has none: which source each text was written for."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.document import Document
from omgim.formats.unit import Unit
from omgim.units.reconcile import reconcile
from omgim.units.record import Record

_MOST_RECENT = 30  # this many recent versions of the source are all read; older ones are sampled


def record_from_history(source: Document, target: Document, languages: tuple[str, str]) -> Record:
    """The record has only past entries, so a text that it lacks is treated as if there were no record."""
    record = Record()
    for original, translated in _versions(source, target):
        try:
            bitext = source.format.reader(original, translated, languages, record)
        except InputError:  # that version was malformed
            continue
        # A block that a page lacked then is still lacking. A key may just have been translated before its source came.
        kept = ("approved", "draft", "ignored") if bitext.source.is_page else ("approved",)
        found = (unit for unit in reconcile(bitext.source, bitext.target, record) if unit.state in kept)
        record = replace(record, past=[*record.past, *(unit for unit in found if not _is_known(unit, record))])
        record = replace(record, order=[unit.id[0] for unit in bitext.source.units] if bitext.source.is_page else ())
    return record


def _is_known(unit: Unit, record: Record) -> bool:
    return any(entry[:3] == unit[:3] for entry in record.earlier_at(unit.id))


def _versions(source: Document, target: Document) -> Iterator[tuple[Document, Document]]:
    """Both files as they were just before each change of the source, oldest first.

    A version is skipped if its translation is the same as an earlier one.
    """
    paths = [Path(document.name).resolve() for document in (source, target)]
    top = next((folder for folder in paths[1].parents if (folder / ".git").exists()), None)
    if not top or not paths[0].is_relative_to(top) or not shutil.which("git"):
        return
    blobs = _blobs(top, *([path.relative_to(top).as_posix()] for path in paths))
    lasts = [pair for pair, following in zip(blobs, [*blobs[1:], ("",)], strict=False) if pair[0] != following[0]]
    firsts: dict[str, str] = {}
    for original, own in lasts:
        firsts.setdefault(own, original)
    for own, original in _thinned(list(firsts.items())):
        earlier = _as_of(source, _git(top, ["cat-file", "blob", original]))
        if earlier.text.split() != source.text.split():
            yield earlier, _as_of(target, _git(top, ["cat-file", "blob", own]))


def _blobs(top: Path, *files: list[str]) -> list[tuple[str, ...]]:
    """The blob ids of the files after each commit that touched one. A file is a list of its names, newest first."""
    names = [name for file in files for name in file]
    commits = _git(top, ["rev-list", "--topo-order", "--reverse", "HEAD", "--", *names]).decode().split()
    asked = "".join(f"{commit}:{name}\n" for commit in commits for name in names)
    lines = iter(_git(top, ["cat-file", "--batch-check=%(objectname)"], asked).decode(errors="replace").split("\n"))
    found = [[next(filter(_is_blob, list(islice(lines, len(file)))), "") for file in files] for _ in commits]
    for side, file in enumerate(files):
        first = next((commit for commit, blobs in zip(commits, found, strict=True) if blobs[side]), None)
        if first and (former := _renames(top, first).get(file[-1])) and former not in file:
            file.append(former)
    is_complete = sum(map(len, files)) == len(names)
    return [tuple(blobs) for blobs in found if all(blobs)] if is_complete else _blobs(top, *files)


def _is_blob(answer: str) -> bool:
    return " " not in answer  # git answers "NAME missing" otherwise


@lru_cache(16)  # cached, because a folder's files are usually moved in one commit
def _renames(top: Path, commit: str) -> dict[str, str]:
    """Maps each new name in the commit to its former name."""
    listed = _git(top, ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", "--no-commit-id", commit])
    fields = os.fsdecode(listed).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def _thinned(versions: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Skipping a version can hide a stale text, but can never make a current text look stale."""
    ages = [age for age in range(len(versions)) if age < _MOST_RECENT or age % (age // _MOST_RECENT * 4) == 0]
    return [versions[-1 - age] for age in reversed(ages)]


def _as_of(document: Document, content: bytes) -> Document:
    return replace(document, text=content.removeprefix(document.bom).decode(document.encoding, "replace"))


def _git(folder: Path, arguments: list[str], asked: str = "") -> bytes:
    """The output is empty if git fails, as it does in a repository without commits."""
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    # A partial clone must not go to the network for what it lacks.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_LITERAL_PATHSPECS": "1"}
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=os.fsencode(asked), capture_output=True, env=environment).stdout
