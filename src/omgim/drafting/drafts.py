"""What the memory or the model offers for one text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from omgim.formats.unit import Flag

# A text that is joined from parts takes the first of these that any part has.
Origin = Literal["withheld", "revised", "model", "memory", "kept"]


@dataclass(frozen=True, slots=True)
class Draft:
    """The text to write into a file, in that file's syntax.

    A `Translation` is the model's output for one plain text. A draft is built from any number of those and from the
    memory, and may also be code that is kept, or a translation that is withheld.
    """

    source: str
    text: str
    flags: tuple[str, ...] = ()
    score: float | None = None
    origin: Origin = "model"
    alternatives: tuple[tuple[str, float], ...] = ()
    quality: float | None = None
    missing_words: tuple[str, ...] = ()
    unknown_words: tuple[str, ...] = ()
    neighbours: tuple[tuple[str, str, str], ...] = ()  # the pairs that it drew on: source, target and origin

    @property
    def is_written(self) -> bool:
        """Whether it replaces its source in the output."""
        return self.origin not in ("kept", "withheld")

    @property
    def named_neighbours(self) -> list[dict[str, str]]:
        return [{"source": source, "target": target, "origin": origin} for source, target, origin in self.neighbours]

    @property
    def named_flags(self) -> tuple[Flag, ...]:
        words = {"missing_words": self.missing_words, "unknown_words": self.unknown_words}
        return tuple(Flag(flag, words.get(flag, ())) for flag in self.flags)

    @staticmethod
    def kept(source: str) -> "Draft":
        """For code and other text that is not to be translated."""
        return Draft(source, source, origin="kept")

    @staticmethod
    def joined(source: str, text: str, parts: Sequence["Draft"]) -> "Draft":
        """One draft for a text that was translated in parts.

        It has every part's flags, and the worst part's quality.
        """
        origins = {part.origin for part in parts}
        return Draft(
            source,
            text,
            flags=tuple(dict.fromkeys(flag for part in parts for flag in part.flags)),
            score=min((part.score for part in parts if part.score is not None), default=None),
            origin=next((origin for origin in get_args(Origin) if origin in origins), "kept"),
            quality=min((part.quality for part in parts if part.quality is not None), default=None),
            missing_words=tuple(dict.fromkeys(word for part in parts for word in part.missing_words)),
            unknown_words=tuple(dict.fromkeys(word for part in parts for word in part.unknown_words)),
            neighbours=tuple(dict.fromkeys(pair for part in parts for pair in part.neighbours)),
        )

    def vetted(self, min_quality: float) -> "Draft":
        """Withholds a draft of too low a quality. Call it on a whole entry, so that none is left half translated."""
        return self.withheld() if self.quality is not None and self.quality < min_quality else self

    def withheld(self) -> "Draft":
        return replace(self, text=self.source, origin="withheld", alternatives=())

    def saying(self, text: str) -> "Draft":
        return replace(self, text=text)

    def flagged(self, flag: str) -> "Draft":
        return self if flag in self.flags else replace(self, flags=(*self.flags, flag))


@dataclass
class Tally:
    origins: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)
    flagged: int = 0

    def add(self, draft: Draft) -> None:
        self.origins[draft.origin] += 1
        self.flags.update(draft.flags)
        self.flagged += bool(draft.flags)
