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
    """A sound file of another purpose or language. Among other files, it is passed over."""


class Flag(NamedTuple):
    name: str
    words: tuple[str, ...] = ()  # of the source, which it is about


UNCONFIRMED = Flag("unconfirmed")  # a person's text that may belong to another source
UNALIGNED = Flag("unaligned")  # a person's block that cannot be paired well enough to learn from
GAP = "gap"  # the flag of a block after which the page lacks something, with the first words of that
CORRECTED = Flag("corrected")  # an earlier text that a person has replaced or emptied


class Syntax(NamedTuple):
    """How a unit's texts are written, as far as drafting and checking them needs to know."""

    # A "message" is a program's, "documentation" is Sphinx's, and "xliff" has inline tags. "code" is copied.
    kind: Literal["message", "documentation", "xliff", "code", "plain", "markdown", "mdx", "html", "srt", "vtt"]
    printf: Literal["", "numbered", "ordered"] = ""  # a format string, whose directives can or cannot be numbered
    has_brace_fields: bool = False  # a format string of Python's `str.format`
    keeps_lines: bool = False  # each line break counts, even in what looks like wrapped prose
    plural_forms: tuple[str, ...] = ()  # of the source's language, with the general one last
    group: Id | None = None  # the list or the plural that it is part of, which is written whole or not at all
    passages: tuple["Passage", ...] = ()  # of a page's block
    shape: tuple[str, ...] = ()  # of a page's block: a heading, a list's item, and so on


MESSAGE, CODE = Syntax("message"), Syntax("code")


class Unit(NamedTuple):
    id: Id  # a key path, a context and msgid, or digests of a block's words and frame
    sources: tuple[str, ...] = ()  # one for each plural form of a gettext entry, or for each passage of a block
    targets: tuple[str, ...] = ()
    state: State = "approved"
    previous: "Unit | None" = None  # the translation that a draft is to be made from, or was made from
    notes: tuple[str, ...] = ()  # the developers' and translators' comments
    origin: str = ""  # of a draft that omgim made; a person's text has none
    quality: float | None = None
    flags: tuple[Flag, ...] = ()
    neighbours: tuple[tuple[str, str, str], ...] = ()  # the pairs that a draft drew on: source, target and origin
    name: str = ""  # its key, if it has one that people know it by
    line: int = 0  # in the source
    target_line: int = 0
    span: tuple[int, int] | None = None  # its entry in the translation, with any marks for review
    is_marked: bool = False  # the file itself gives its state
    syntax: Syntax = MESSAGE

    @property
    def is_due(self) -> bool:
        return self.state in ("missing", "stale")

    @property
    def label(self) -> str:
        return self.name or " ".join(self.sources or self.targets)


@dataclass(frozen=True)
class Resource:
    """One language's units in a file. A translation's have `sources` only where its file holds them too."""

    units: Sequence[Unit]
    is_page: bool = False  # a unit is known by its words and its place, since it has no key
    has_source_ids: bool = False  # the source is its own key, as in gettext, so it never changes under a translation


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
