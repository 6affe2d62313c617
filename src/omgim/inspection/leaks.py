"""Measuring what each target position depends on, by changing one token and watching the logits."""

from typing import Any

import torch
from torch import Tensor


@torch.no_grad()
def dependencies(model: Any, source_ids: list[int], decoder_ids: list[int]) -> list[list[bool]]:
    """`sees[i][j]` is true if the logits at position i change when the decoder's input at position j does."""
    was_training = model.training
    model.eval()
    source = torch.tensor([source_ids], device=model.device)

    def logits(ids: list[int]) -> Tensor:
        # Each variant gets its own pass of the same shape, so that unaffected logits come out bit for bit the same.
        inputs = torch.tensor([ids], device=model.device)
        return model(input_ids=source, decoder_input_ids=inputs, use_cache=False).logits[0]

    try:
        original = logits(decoder_ids)
        columns = []
        for position, token in enumerate(decoder_ids):
            other = (token + 7) % model.config.vocab_size
            changed = logits([*decoder_ids[:position], other, *decoder_ids[position + 1 :]])
            columns.append((changed - original).abs().amax(-1) > 0)
    finally:
        model.train(was_training)
    return torch.stack(columns, dim=1).tolist()


def leaks(sees: list[list[bool]]) -> list[tuple[int, int]]:
    """Each (position, later position) where the first depends on the second."""
    return [(i, j) for i, row in enumerate(sees) for j, seen in enumerate(row) if seen and j > i]
