"""A sentence's attention weights."""

from typing import Any, NamedTuple

import numpy as np

from omgim.inspection.labels import labels
from omgim.inspection.subject import Subject


class AttentionMap(NamedTuple):
    title: str
    queries: list[str]
    keys: list[str]
    weights: np.ndarray


def measure_attention(subject: Subject, text: str, reference: str | None = None) -> dict[str, Any]:
    """Over the reference, or else the model's own translation. Each map is [layer][head][query][key]."""
    source = subject.fitting(subject.source_ids(text), "the text")
    if reference is None:
        target = subject.run_freely([source])[0]
    else:
        target = subject.fitting(subject.target_ids(reference), "the reference")
    output = subject.teacher_force([source], [target], output_attentions=True)
    layers = {
        "encoder": output.encoder_attentions,
        "decoder": output.decoder_attentions,
        "cross": output.cross_attentions,
    }
    return {
        "source_tokens": subject.pieces(source),
        "decoder_tokens": subject.pieces(subject.shifted(target)),
        "target_tokens": subject.pieces(target),
        "target": subject.text(target),
    } | {name: [layer[0].double().round(decimals=5).tolist() for layer in maps] for name, maps in layers.items()}


def last_layer_maps(result: dict[str, Any]) -> list[AttentionMap]:
    """The mean over the heads of the last layer, where the output is decided."""
    source, read, written = (labels(result[f"{side}_tokens"]) for side in ("source", "decoder", "target"))
    read[1:] = written[:-1]
    return [
        AttentionMap(title, queries, keys, np.mean(result[name][-1], axis=0))
        for name, title, queries, keys in (
            ("encoder", "Encoder: source to source", source, source),
            ("decoder", "Decoder: input to inputs", read, read),
            ("cross", "Cross: token being written to source", written, source),
        )
    ]
