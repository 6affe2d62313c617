"""What a loaded model says about its own size."""

from typing import Any

MAX_POSITIONS = 512


def position_limit(model: Any) -> int:
    """The most tokens on one side. T5's relative positions set no limit, so it gets the usual one."""
    return getattr(model.config, "max_position_embeddings", MAX_POSITIONS)


def learned_parameters(model: Any) -> int:
    """Leaves out position tables, which Marian and Pegasus store as parameters but never train."""
    return sum(weight.numel() for name, weight in model.named_parameters() if "embed_positions" not in name)
