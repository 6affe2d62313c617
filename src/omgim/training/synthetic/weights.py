"""How often people's pairs and synthetic ones come in one pass over a run's data."""

from collections.abc import Iterable
from dataclasses import dataclass

from omgim.corpus.reading import TextPair
from omgim.corpus.store import iter_rows
from omgim.training.data import TrainingData
from omgim.training.replay import project_repeats

_PEOPLE_PER_SYNTHETIC = 0.5  # the amount of people's text that a pass aims at, against that of synthetic text
_LEAST_WEIGHT, _MOST_WEIGHT = 2, 8
_SHORTEST_CONTROL = 0.15  # a shorter one would be over before it had learned anything


@dataclass(frozen=True)
class Mix:
    weight: int  # how often a person's pair comes for each time that a synthetic one does
    repeats: int  # how often a synthetic one comes in a pass, in which a background's replayed pairs come once
    synthetic_share: float  # of the text in a pass
    # How long a run without the synthetic pairs needs to read people's pairs as often, as a share of this run's length.
    control_length: float


def mix_of(data: TrainingData) -> Mix:
    """By the targets' characters, since it is needed before there is a tokenizer."""
    people, replay = _size(iter_rows(data.train, "source", "target")), _size(data.replay)
    synthetic = _size(data.synthetic_pairs())
    weight = round(min(max(_PEOPLE_PER_SYNTHETIC * synthetic / max(people, 1), _LEAST_WEIGHT), _MOST_WEIGHT))
    repeats, control_repeats = project_repeats(weight * people + synthetic, replay), project_repeats(people, replay)
    whole = repeats * (weight * people + synthetic) + replay
    control_length = (weight * repeats / whole) * (people + replay / control_repeats)
    return Mix(weight, repeats, repeats * synthetic / whole, min(max(control_length, _SHORTEST_CONTROL), 1))


def _size(pairs: Iterable[TextPair]) -> int:
    return sum(len(target) for _, target in pairs)
