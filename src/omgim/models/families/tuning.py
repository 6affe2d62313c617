"""The hyperparameters from which `training.planning` chooses a new model's settings."""

from dataclasses import dataclass

Size = tuple[int, int, int]  # width, encoder layers, decoder layers


@dataclass(frozen=True)
class Tuning:
    # From small to large. Decoders are shallow, because generation waits for them at every token.
    sizes: tuple[Size, ...] = (
        (128, 3, 1),
        (128, 4, 2),
        (160, 4, 2),
        (192, 4, 2),
        (256, 4, 2),
        (384, 6, 2),
        (512, 6, 3),
    )
    ffn_ratio: int = 3  # the feed-forward layer's width, as a multiple of the model's
    tokens_per_parameter: float = 2.2  # a size is chosen only if the run trains on at least this many
    counts_embeddings: bool = True  # whether embeddings are among those parameters
    peak_rate: float = 7e-3  # Muon's learning rate at a width of 128
    dropout_per_doubling: float = 0.075  # added each time that the number of epochs doubles
    weight_decay: float = 0.05  # for a run that repeats its data
    samples_softmax: bool = False  # whether it trains with a sampled softmax on a CPU
