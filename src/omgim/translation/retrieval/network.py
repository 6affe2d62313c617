"""What retrieval needs from a model and an engine does not provide: its hidden states, token by token."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

_TOKENS_AT_ONCE = 1024


class States(NamedTuple):
    """A row for each target position, or for each hypothesis at one step."""

    last: np.ndarray  # the decoder's output
    context: np.ndarray  # the encoder's outputs, weighted by the attention
    attention: np.ndarray  # to each source token, as a mean over heads and layers

    def rows(self, chosen: slice | int, source_tokens: int) -> "States":
        return States(self.last[chosen], self.context[chosen], self.attention[chosen][..., :source_tokens])


# Takes the row of the step before that each new row continues, and its token. At first, the rows are the sources.
Step = Callable[[np.ndarray, np.ndarray], States]


class Network(Protocol):
    prompt: list[int]  # the start token, and a forced tag
    end: int
    empty: list[int]  # the tokens of an empty source: any prefix, and the end
    positions: int
    output_weights: np.ndarray  # a row for each token
    output_bias: np.ndarray
    _tokenizer: Any  # from `tokenizers` or from `transformers`, which decode alike

    def encode(self, sources: Sequence[str]) -> list[list[int]]: ...

    def encode_targets(self, targets: Sequence[str]) -> list[list[int]]:
        """With the end token, and without the prompt."""
        ...

    def decode(self, targets: Sequence[list[int]]) -> list[str]:
        return [self._tokenizer.decode(ids, skip_special_tokens=True) for ids in targets]

    def pieces(self, source: list[int]) -> list[str]:
        """The text of each token."""
        ...

    def force(self, sources: Sequence[list[int]], inputs: Sequence[list[int]]) -> States:
        """One teacher-forced pass over a batch, padded at the ends."""
        ...

    def begin(self, sources: Sequence[list[int]]) -> Step: ...


def forced_states(network: Network, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> list[States]:
    """For each pair, the states in which the model is to write each token of the target."""
    found, skipped = {}, len(network.prompt) - 1
    for batch in batches([max(map(len, pair)) for pair in zip(sources, targets, strict=True)], _TOKENS_AT_ONCE):
        whole = network.force([sources[i] for i in batch], [network.prompt + targets[i][:-1] for i in batch])
        for row, index in enumerate(batch):
            width = len(sources[index])
            found[index] = whole.rows(row, width).rows(slice(skipped, skipped + len(targets[index])), width)
    return [found[index] for index in range(len(sources))]


def log_probabilities(network: Network, states: States) -> np.ndarray:
    logits = states.last @ network.output_weights.T
    logits += network.output_bias
    logits -= logits.max(-1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(-1, keepdims=True))
    return logits


def batches(lengths: Sequence[int], tokens: int, most: int | None = None) -> Iterator[list[int]]:
    order, start = sorted(range(len(lengths)), key=lambda index: -lengths[index]), 0
    while start < len(order):
        longest = lengths[order[start]]
        batch = order[start : start + max(1, tokens // longest)][:most]
        batch = [index for index in batch if 3 * lengths[index] + 6 >= 2 * longest]  # little padding
        yield batch
        start += len(batch)


def padded(sequences: Sequence[list[int]]) -> tuple[np.ndarray, np.ndarray]:
    """The ids, and which of them are real."""
    lengths = np.array(list(map(len, sequences)))
    is_real = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(is_real.shape, np.int64)
    ids[is_real] = np.concatenate(sequences)
    return ids, is_real
