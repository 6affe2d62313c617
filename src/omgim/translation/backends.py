"""Choosing and opening the engine for a model folder."""

from pathlib import Path

from omgim.errors import InputError
from omgim.run import RunInfo
from omgim.translation.engine import Engine

BACKENDS = ("auto", "transformers", "ctranslate2")


def open_engine(folder: Path, info: RunInfo, backend: str, device: str | None, shortlist: bool) -> Engine:
    if backend not in BACKENDS:
        raise InputError(f"there is no backend {backend!r}. Choose from {', '.join(BACKENDS)}.")
    from omgim.models.loading import choose_device, load_model, load_tokenizer
    from omgim.translation.transformers_engine import TransformersEngine

    chosen = choose_device(device)
    return TransformersEngine(
        load_model(folder).to(chosen), load_tokenizer(folder), info.source_prefix, info.knows_masks
    )
