"""What the text pipeline asks of an engine: sentences in, scored hypotheses out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypedDict

if TYPE_CHECKING:
    from omgim.memory.library import Neighbour

LONGEST_SOURCE = 200  # tokens; small models are trained on sentences and drift on anything longer


class SearchKeywords(TypedDict, total=False):
    """What both of a Translator's methods take."""

    num_beams: int
    max_new_tokens: int | None
    batch_size: int | None


@dataclass(frozen=True)
class Search:
    """How to decode. `None` and 0 leave the choice to the model's generation settings and the engine."""

    num_beams: int = 4
    n_best: int = 1
    max_new_tokens: int | None = None
    batch_size: int | None = None
    min_new_tokens: int = 0
    no_repeat_ngram_size: int = 0

    def token_limit(self, source_tokens: int, longest: int) -> int:
        """The limit for one sentence. It follows that sentence alone, so its neighbours cannot change its output."""
        return min(self.max_new_tokens or 3 * source_tokens + 10, longest)


class Retrieved(NamedTuple):
    """What a hypothesis owes to the pairs that steered the search."""

    neighbours: tuple["Neighbour", ...]  # the most used first
    own_score: float  # by the model alone
    evidence: dict[str, float]  # means over its tokens


@dataclass(frozen=True, slots=True)
class Hypothesis:
    text: str
    tokens: list[int]  # without the start token, a forced tag and the end token
    score: float  # mean log-probability of a token, the end token included
    stopped: Literal["end", "limit"]
    beam: Sequence["Hypothesis"] = ()  # all that the search found, where an estimate needs them
    retrieved: Retrieved | None = None


class Engine(Protocol):
    knows_masks: bool  # whether the model was trained with span masks
    max_source_tokens: int  # longer sentences must be split before `generate`

    def encode(self, sources: Sequence[str]) -> list[list[int]]: ...

    def count_tokens(self, sources: Sequence[str]) -> list[int]:
        """The length of each source, not counting a task prefix, a language tag or the end token."""
        added, *encoded = self.encode(["", *sources])
        return [len(ids) - len(added) for ids in encoded]

    def generate(self, sources: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        """For each source, in order, up to `search.n_best` hypotheses, best first."""
        ...


class AroundEngine:
    """The base of an engine that changes only what another one generates."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.knows_masks, self.max_source_tokens = engine.knows_masks, engine.max_source_tokens

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self._engine.encode(sources)

    def count_tokens(self, sources: Sequence[str]) -> list[int]:
        return self._engine.count_tokens(sources)
