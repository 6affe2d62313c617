"""A text and its translation: the one type that every format reads and writes, and that every job works on."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from omgim.errors import InputError

if TYPE_CHECKING:
    from omgim.formats.document import Document
    from omgim.formats.pages.passages import Passage

Id = tuple[str, ...]
State = Literal["missing", "stale", "draft", "approved", "obsolete", "ignored"]


class NoMessagesError(InputError):
    """A valid file that has another purpose or language. In a job on several files, it is skipped."""


class Flag(NamedTuple):
    name: str
    words: tuple[str, ...] = ()  # the source's words that the flag is about


UNCONFIRMED = Flag("unconfirmed")  # a person's text that may belong to another source
UNALIGNED = Flag("unaligned")  # a person's block that cannot be paired well enough to learn from
GAP = "gap"  # flags a block after which the translation lacks something; its words are the first of the missing block
CORRECTED = Flag("corrected")  # an earlier text that a person has replaced or emptied


class Syntax(NamedTuple):
    """How a unit's texts are written, as far as drafting and checking them needs to know."""

    # "message" is a program's text, "documentation" is Sphinx's, "xliff" has inline tags, and "code" is copied.
    kind: Literal["message", "documentation", "xliff", "code", "plain", "markdown", "mdx", "html", "srt", "vtt"]
    # For a format string: whether its directives may be numbered, or must keep their order.
    printf: Literal["", "numbered", "ordered"] = ""
    has_brace_fields: bool = False  # a format string of Python's `str.format`
    keeps_lines: bool = False  # each line break counts, even in what looks like wrapped prose
    plural_forms: tuple[str, ...] = ()  # the source's plural forms, with the general one last
    group: Id | None = None  # the list or the plural that it is part of, which is written whole or not at all
    passages: tuple["Passage", ...] = ()  # the pieces of prose in a page's block
    shape: tuple[str, ...] = ()  # what kind of block it is: a heading, a list's item, and so on


MESSAGE, CODE = Syntax("message"), Syntax("code")


class Unit(NamedTuple):
    id: Id  # a key path, a context and msgid, or digests of a block's words and frame
    sources: tuple[str, ...] = ()  # one for each plural form of a gettext entry, or for each passage of a block
    targets: tuple[str, ...] = ()
    state: State = "approved"
    previous: "Unit | None" = None  # the translation that a draft will be made from, or was made from
    notes: tuple[str, ...] = ()  # the developers' and translators' comments
    origin: str = ""  # where omgim's draft came from; empty for a person's text
    quality: float | None = None
    flags: tuple[Flag, ...] = ()
    neighbours: tuple[tuple[str, str, str], ...] = ()  # the pairs that a draft drew on: source, target and origin
    name: str = ""  # its key, if it has one that people know it by
    line: int = 0  # in the source
    target_line: int = 0
    span: tuple[int, int] | None = None  # its entry in the translation, with any marks for review
    is_marked: bool = False  # the file itself states whether it is a draft
    syntax: Syntax = MESSAGE

    @property
    def is_due(self) -> bool:
        return self.state in ("missing", "stale")

    @property
    def label(self) -> str:
        return self.name or " ".join(self.sources or self.targets)


@dataclass(frozen=True)
class Resource:
    """One language's units in a file. A translation's units have `sources` only if its file contains them."""

    units: Sequence[Unit]
    is_page: bool = False  # units have no keys, and are identified by their words and place
    has_source_ids: bool = False  # the source text is the key, as in gettext, so a unit's source can never change


class Bitext(Protocol):
    """A source and its translation. The module that a `Format` names as its `bitext` has a class of this name."""

    source: Resource  # what the translation should have, with the plural forms of its language
    target: Resource  # what it has

    def __init__(
        self, source: "Document", target: "Document | None", languages: tuple[str, str], known: Container[str] = ()
    ) -> None:
        """`known` has the wordings of earlier translations. Raises `NoMessagesError` for a file of another purpose."""

    def splice(self, units: Sequence[Unit], changed: Container[Id]) -> str:
        """The translation's text with the changed units written into it, and the obsolete ones among them removed.

        A catalog gets an empty entry for a changed unit that has no targets.
        """
