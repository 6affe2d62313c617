"""Preparing a trained model for more training: new embedding rows, dropout and LoRA."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from omgim.errors import InputError, did_you_mean
from omgim.models.families import family_of
from omgim.models.vocabulary import fit_embeddings, is_tied, token_tables


def set_dropout(model: Any, rate: float) -> None:
    """T5 and our own model use dropout modules; Marian's layers keep the rate as a number."""
    setattr(model.config, family_of(model).dropout_key, rate)
    for module in model.modules():
        # A skipped layer gets no gradient, which breaks training with several processes.
        if hasattr(module, "layerdrop"):
            module.layerdrop = 0.0
        if isinstance(module, nn.Dropout):
            module.p = rate
        elif isinstance(getattr(module, "dropout", None), float):
            module.dropout = 0.0 if "Attention" in type(module).__name__ else rate


def add_embedding_rows(model: Any, new_ids: range, seed: int) -> None:
    """Draw the new pieces' rows from the old rows' distribution. Default rows would be far smaller than T5's."""
    fit_embeddings(model, new_ids.stop)
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weight in token_tables(model):
            old = weight[: new_ids.start]
            noise = torch.randn(len(new_ids), weight.shape[1], generator=generator)
            weight[new_ids.start : new_ids.stop] = old.mean(0) + 0.5 * old.std(0) * noise


def add_lora(model: Any, rank: int, alpha: int, dropout: float, targets: Sequence[str], new_ids: range) -> Any:
    """Wrap the model so that only LoRA matrices, and the embedding rows of new pieces, are trained."""
    from peft import LoraConfig, get_peft_model

    names = {name.rpartition(".")[2] for name, module in model.named_modules() if isinstance(module, nn.Linear)}
    names.discard("lm_head")
    for target in targets:
        if target not in names:
            hint = did_you_mean(target, names) or f" Choose from {', '.join(sorted(names))}."
            raise InputError(f"--lora_target_modules: this model has no layers named {target}.{hint}")
    config = LoraConfig(
        task_type="SEQ_2_SEQ_LM",
        r=rank,
        lora_alpha=alpha,
        lora_dropout=dropout,
        target_modules=list(targets) or sorted(names.intersection(family_of(model).lora_targets)),
        **_new_rows(model, new_ids),
    )
    return get_peft_model(model, config)


def _new_rows(model: Any, new_ids: range) -> dict[str, Any]:
    if not new_ids:
        return {}
    if is_tied(model):
        return {"trainable_token_indices": list(new_ids)}
    # PEFT assumes that every T5 is tied, also when it resizes one on loading. Saving the whole output layer avoids
    # that.
    return {"trainable_token_indices": {"embed_tokens": list(new_ids)}, "modules_to_save": ["lm_head"]}
