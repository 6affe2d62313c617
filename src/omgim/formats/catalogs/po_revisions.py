"""A catalog's stale entries, and the comments by which the next update recognises a revised one."""

import re
from collections.abc import Sequence
from dataclasses import replace

from omgim.formats.catalogs.po import Entry, previous_entry
from omgim.text.wording import digest

FORMAT_VERSION = 1
# The stamp has digests of the message that the entry was revised for, and of the resulting draft.
_STAMP = re.compile(rf"^# omgim: revision v{FORMAT_VERSION} (?P<ids>\w+) (?P<draft>\w+)", re.MULTILINE)
_PREVIOUS = re.compile(r"^# omgim: was: ?([^\r\n]*)", re.MULTILINE)


def earlier_version(text: str, entry: Entry) -> tuple[Entry | None, bool]:
    """A fuzzy entry as it was when a person translated it, and whether it still needs revising."""
    previous = previous_entry(text, entry)
    if previous is None or _ids(previous) == _ids(entry):
        return None, False
    stamp = _STAMP.search(text, entry.comments_start, entry.start)
    is_revised = stamp is not None and stamp["ids"] == _ids(entry)
    if stamp and (is_revised or stamp["draft"] == _draft(previous, entry.forms)):
        # The draft was never approved, so `#| msgid` still belongs to the translation in the comments.
        forms = (form.replace("\\n ", "\n") for form in _PREVIOUS.findall(text, entry.comments_start, entry.start))
        previous = replace(previous, forms=tuple(forms))
    return previous, not is_revised


def revision_notes(earlier: Entry, entry: Entry, drafts: Sequence[str]) -> list[str]:
    """A comment cannot hold a line break, so one is written as a backslash, an n and a space."""
    previous = ["omgim: was: " + re.sub(r"\r\n?|\n", r"\\n ", form) for form in earlier.forms]
    return [*previous, f"omgim: revision v{FORMAT_VERSION} {_ids(entry)} {_draft(earlier, drafts)}"]


def _ids(entry: Entry) -> str:
    return digest(repr((entry.singular, entry.plural)))


def _draft(previous: Entry, forms: Sequence[str]) -> str:
    return digest(repr((previous.singular, *forms)))
