"""The record beside a translated file: which source each translation belongs to, and which are drafts.

It is JSON Lines, an entry a line, so that branches merge line by line. Its name is hidden, as Android's build and
loaders of `*.json` or `*.yml` would stumble over any other file.
"""

import glob
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.formats.messages.keyed import Key
from omgim.storage.files import json_line, whole_file

FORMAT_VERSION = 1
_COPIED = re.compile(r"\w+", re.ASCII)
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


@dataclass(frozen=True, slots=True)
class Entry:
    key: Key  # none for a block of a page, whose entries are in the page's order
    source: str
    target: str  # the translation's digest, by which a later edit shows
    draft: bool = False
    was: tuple[str, str] | None = None  # the source and the translation by a person that this draft replaced
    withheld: bool = False  # a block that still shows its source, since its draft was too doubtful
    doubts: str = ""  # of a draft: its quality and flags


def digest(text: str) -> str:
    return hashlib.blake2b(" ".join(text.split()).encode("utf-8", "surrogatepass"), digest_size=4).hexdigest()


def current_entry(recorded: Sequence[Entry], key: Key, source: str, target: str) -> Entry:
    """What a translation is now, given the entries for its place. A person's edit makes it theirs."""
    own = digest(target)
    if untouched := [entry for entry in recorded if entry.target == own]:
        return min(untouched, key=lambda entry: (entry.source != source, entry.draft))
    if not recorded or any(entry.source == source for entry in recorded):
        return Entry(key, source, own)
    # Both have changed, in an unknown order. Names and numbers in the translation may tell; otherwise a draft was
    # reviewed before the source moved on, while a finished translation was edited because it had.
    earlier = recorded[-1]
    old, new, shown = (set(_COPIED.findall(text)) for text in (earlier.source, source, target))
    lead = len(shown & old - new) - len(shown & new - old)
    return Entry(key, earlier.source if lead > 0 or (lead == 0 and earlier.draft) else source, own)


def record_path(translation: Path) -> Path:
    return translation.with_name(f".{translation.name}.omgim")


def read_record(translation: Path) -> list[Entry]:
    """After a merge a key may have several entries, and the digests tell which one holds."""
    path = _announced(translation) or record_path(translation)
    entries = list(_entries(path)) if path.is_file() else []
    return entries if translation.is_file() else []


@contextmanager
def replacing_record(translation: Path, entries: Iterable[Entry]) -> Iterator[None]:
    """For the block that writes the translation. Wherever the process dies, `read_record` gives the record that fits.

    The new record is first saved under a name made from the file's present bytes, and counts once those have changed.
    """
    path = record_path(translation)
    if announced := _announced(translation):
        announced.replace(path)
    lines = [json_line({"format_version": FORMAT_VERSION}), *map(_line, entries)]
    content = "".join(lines).encode("utf-8", "backslashreplace")
    waiting = _waiting_path(translation)
    if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == content:
        waiting.unlink(missing_ok=True)
        yield
        return
    with whole_file(waiting) as stream:
        stream.write(content)
    try:
        yield
    except InputError:  # someone else has changed those bytes
        waiting.unlink()
        raise
    waiting.replace(path)


def _waiting_path(translation: Path) -> Path:
    present = hashlib.blake2b(translation.read_bytes() if translation.is_file() else b"", digest_size=4)
    return translation.with_name(f"{record_path(translation).name}.after-{present.hexdigest()}")


def _announced(translation: Path) -> Path | None:
    """The record of a job that died after it had written the translation."""
    found = list(translation.parent.glob(f"{glob.escape(record_path(translation).name)}.after-????????"))
    return next((path for path in found if path != _waiting_path(translation)), None)


@lru_cache(100_000)  # a review writes the whole record for each approval
def _line(entry: Entry) -> str:
    return json_line({name: value for name in Entry.__slots__ if (value := getattr(entry, name))})


def _entries(path: Path) -> Iterator[Entry]:
    version = None
    for number, line in enumerate(path.read_bytes().decode("utf-8-sig", "replace").split("\n"), 1):
        if not line.strip() or line.startswith(_CONFLICT_MARKS):
            continue
        try:
            fields = json.loads(line)
            version = fields.get("format_version", version)
            if version > FORMAT_VERSION:
                raise InputError(f"{path}: format version {version} is newer than this omgim reads. Upgrade omgim.")
            if "format_version" not in fields:
                yield _entry(fields)
        except InputError:
            raise
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise InputError(
                f"{path}, line {number}: this record of drafts is damaged. Restore it from version control, or delete "
                "it to have every translation count as a person's."
            ) from None


def _entry(fields: Any) -> Entry:
    key, was = tuple(fields.get("key", ())), tuple(fields.get("was", ()))
    entry = Entry(
        key,
        fields.get("source", ""),
        fields.get("target", ""),
        bool(fields.get("draft")),
        was or None,
        bool(fields.get("withheld")),
        fields.get("doubts", ""),
    )
    texts = (*key, *was, entry.source, entry.target, entry.doubts)
    if len(was) not in (0, 2) or not all(isinstance(text, str) for text in texts):
        raise TypeError
    return entry
