"""The kinds of model that omgim works with, one record each. Imports no torch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from omgim.models.families.prompts import language_tag, no_prefix, task_prefix
from omgim.models.families.tuning import Tuning


@dataclass(frozen=True)
class Family:
    name: str  # as --architecture and the run's record spell it
    label: str  # as a model card spells it
    model_types: tuple[str, ...]  # as config.json names them
    layout: str  # how its modules are named: a key of the readers in `export.specs`

    # Training a new model.
    builder: str | None = None  # a key of the builders in `models.building`; without one, it can only be adapted
    tuning: Tuning = field(default_factory=Tuning)
    starts_from_corpus: bool = False  # its first embeddings and output bias come from the corpus's statistics

    # Training any model.
    # Every attention and feed-forward matrix. PEFT has no defaults for most of these models.
    lora_targets: tuple[str, ...] = ("q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2")
    dropout_key: str = "dropout"  # the config's name for the dropout rate
    frozen_pad_row: bool = False  # Marian's tools and CTranslate2's converter assume a zero embedding for padding
    sine_positions: bool = False  # its position tables are stored as parameters, but must not be trained
    scales_embeddings: bool = True  # if not, embeddings are 10 to 500 times as large, and need a rate to match
    scales_queries: bool = True  # if not, attention's 1/sqrt(head width) is folded into the query matrix
    embedding_rate: float = 1.0  # multiplies the learning rate of the embeddings
    muon_rates: dict[str, float] = field(default_factory=dict)  # multiply the learning rate, by a matrix's name
    has_direct_pass: bool = False  # `training.loop.direct` can compute its states from its weights

    # Translating.
    source_prefix: Callable[[Path, str, str], str] = no_prefix  # called with the folder and the two languages
    tags_both_sides: bool = False  # its tokenizer starts each text with a language tag, and generation must too
    runs_in_numpy: bool = False  # `translation.retrieval` can run it without importing torch


FAMILIES = (
    Family(
        "marian",
        "Marian",
        ("marian",),
        layout="bart",
        builder="marian",
        source_prefix=language_tag,
        frozen_pad_row=True,
        sine_positions=True,
        # Post-norm layers learn fastest when their input matrices change more slowly than their output matrices.
        muon_rates=dict.fromkeys(("q_proj", "k_proj", "v_proj", "fc1"), 0.4),
    ),
    Family(
        "t5",
        "T5",
        ("t5", "mt5"),
        layout="t5",
        builder="t5",
        lora_targets=("q", "k", "v", "o", "wi", "wi_0", "wi_1", "wo"),
        source_prefix=task_prefix,
        dropout_key="dropout_rate",
        scales_embeddings=False,
        scales_queries=False,
    ),
    Family(
        "pegasus",
        "Pegasus",
        ("pegasus",),
        layout="bart",
        builder="pegasus",
        tuning=Tuning(
            # Pre-norm layers gain more from a second decoder layer than from a wide feed-forward layer.
            sizes=((128, 2, 2), (128, 3, 2), (160, 3, 2), (192, 4, 2), (256, 4, 2), (384, 6, 3), (512, 6, 3)),
            ffn_ratio=2,
            tokens_per_parameter=4,
            counts_embeddings=False,
            peak_rate=5e-3,
            # Dropout slows learning, so weight decay does more of the regularising here.
            dropout_per_doubling=0.045,
            weight_decay=0.2,
            samples_softmax=True,
        ),
        starts_from_corpus=True,
        frozen_pad_row=True,
        sine_positions=True,
        embedding_rate=0.5,
        has_direct_pass=True,
        runs_in_numpy=True,
    ),
    Family("m2m100", "M2M100", ("m2m_100",), layout="bart", tags_both_sides=True),  # and NLLB
    Family("mbart", "mBART", ("mbart",), layout="bart", tags_both_sides=True),
    Family("scratch", "Transformer", ("omgim_scratch",), layout="scratch", builder="scratch"),
)
BY_NAME = {family.name: family for family in FAMILIES}
BY_MODEL_TYPE = {model_type: family for family in FAMILIES for model_type in family.model_types}
ARCHITECTURES = tuple(family.name for family in FAMILIES if family.builder)
DEFAULT_ARCHITECTURE = "pegasus"


def family_of(model: Any) -> Family:
    return BY_MODEL_TYPE[model.config.model_type]
