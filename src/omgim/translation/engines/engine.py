"""What the text pipeline asks of an engine: sentences in, scored hypotheses out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypedDict, runtime_checkable

if TYPE_CHECKING:
    from omgim.memory.library import Neighbour

LONGEST_SOURCE = 200  # tokens; small models are trained on sentences and drift on anything longer
DEFAULT_BEAMS = 4


class SearchKeywords(TypedDict, total=False):
    """The keyword arguments that `Translator.translate` and `translate_detailed` share."""

    num_beams: int
    max_new_tokens: int | None
    batch_size: int | None


@dataclass(frozen=True)
class Search:
    """How to decode. `None` and 0 leave the choice to the model's generation settings and the engine."""

    num_beams: int = DEFAULT_BEAMS
    n_best: int = 1
    max_new_tokens: int | None = None
    batch_size: int | None = None
    min_new_tokens: int = 0
    no_repeat_ngram_size: int = 0
    is_beam_fixed: bool = False  # the user chose `num_beams`, so an engine may not use a faster search in its place

    def token_limit(self, source_tokens: int, longest: int) -> int:
        """The most output tokens for a sentence. It depends on that sentence alone, and never on its batch."""
        return min(self.max_new_tokens or 3 * source_tokens + 10, longest)


class Retrieved(NamedTuple):
    """How the retrieved pairs contributed to a hypothesis."""

    neighbours: tuple["Neighbour", ...]  # the most used first
    own_score: float  # the score from the model alone
    evidence: dict[str, float]  # the retrieval features, averaged over its tokens


@dataclass(frozen=True, slots=True)
class Hypothesis:
    text: str
    tokens: list[int]  # without the start token, a forced tag and the end token
    score: float  # mean log-probability of a token, the end token included
    stopped: Literal["end", "limit"]
    beam: Sequence["Hypothesis"] = ()  # every hypothesis of its search, which the quality estimate compares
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


Batch = dict[int, list[Hypothesis]]  # by the index of their source


@runtime_checkable
class StreamingEngine(Protocol):
    """An engine that searches in the background, so that the pipeline can work on its first results meanwhile."""

    def stream(self, sources: Sequence[str], search: Search) -> Iterator[Batch]:
        """The results of `generate`, batch by batch. `generate` may be called between two batches."""
        ...


def stream(engine: Engine, sources: Sequence[str], search: Search) -> Iterator[Batch]:
    """Any engine's results. They come as one batch unless the engine streams."""
    if isinstance(engine, StreamingEngine):
        yield from engine.stream(sources, search)
    elif sources:
        yield dict(enumerate(engine.generate(sources, search)))


def in_order(batches: Iterator[Batch]) -> list[list[Hypothesis]]:
    found = {index: hypotheses for batch in batches for index, hypotheses in batch.items()}
    return [found[index] for index in range(len(found))]


class AroundEngine:
    """The base class for an engine that wraps another one and overrides only `generate`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.knows_masks, self.max_source_tokens = engine.knows_masks, engine.max_source_tokens

    def encode(self, sources: Sequence[str]) -> list[list[int]]:
        return self._engine.encode(sources)

    def count_tokens(self, sources: Sequence[str]) -> list[int]:
        return self._engine.count_tokens(sources)
