"""What omgim stores beside a model's weights, and the names of the files in a run folder."""

import json
import re
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from omgim.errors import InputError
from omgim.storage.files import write_json

FORMAT_VERSION = 1
RUN_FILE = "omgim.json"
ADAPTER_FILE = "adapter_config.json"
EXPORT_FOLDER = "ctranslate2"
UNFINISHED_FOLDER = "unfinished"
CURVE_FILE = "curve.png"
LEXICON_FILE = "lexicon.safetensors"
WORDS_FILE = "words.safetensors"
QUALITY_FILE = "quality.json"
RETRIEVAL_FILE = "retrieval.parquet"  # the pairs that a run looks things up in
SIDECAR_FILES = (LEXICON_FILE, WORDS_FILE, QUALITY_FILE, RETRIEVAL_FILE)  # a model translates without them
BASE_RUN_FOLDER = "base"  # the general model of a run with a background
SYNTHETIC_FOLDER = "synthetic"  # what teachers have translated; never uploaded
BACKGROUND_FILE = "background.parquet"  # the pairs that a general model was trained on; never uploaded
PREDICTIONS_FILE = "generated_predictions.txt"
VALID_FILE = "valid.jsonl"  # the pairs that the run was validated on; never uploaded
TOKENIZER_FILES = (
    *("tokenizer.json", "spiece.model", "source.spm", "target.spm", "vocab.json", "target_vocab.json"),
    "sentencepiece.bpe.model",
)
# What a model is made of, as opposed to checkpoints, logs and reports.
MODEL_FILES = (
    RUN_FILE,
    *SIDECAR_FILES,
    ADAPTER_FILE,
    "adapter_model.safetensors",
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "modeling_scratch.py",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    *TOKENIZER_FILES,
)


class CorpusSource(TypedDict):
    """A package that a gathered corpus has text from."""

    name: str
    version: str
    licence: str
    pairs: int


class CorpusSummary(TypedDict):
    """Never any of its text."""

    names: list[str]
    pairs: int
    fingerprint: str
    dropped: NotRequired[dict[str, int]]  # by reason
    also_in_training: NotRequired[int]
    sources: NotRequired[list[CorpusSource]]
    teacher: NotRequired[str]  # the model that made one side of synthetic pairs


class TrainingSummary(TypedDict, total=False):
    steps: int
    epochs: float
    seconds: float
    target_tokens_per_second: int
    parameters: int
    trained_parameters: int
    synthetic_share: float  # of the text in a pass
    kept_steps: list[int]
    training_loss: float
    validation_loss: float
    validations: list[dict[str, float]]


class Kept(TypedDict):
    """What `--min_quality` would leave of a test set."""

    min_quality: float
    share: float
    chrf: float | None


class RetrievalScores(TypedDict):
    """With a beam of four, as users get it."""

    bleu: float
    chrf: float
    sentences: int


class ControlScores(TypedDict):
    """Of the run without the synthetic pairs. Both runs translate the same sentences, as in a validation."""

    chrf: float
    sentences: int
    chrf_gain: dict[str, float]  # of the final model over the control
    verdict: str


class Scores(TypedDict, total=False):
    bleu: float
    chrf: float
    signatures: dict[str, str]  # by metric, like the next two
    copy_source: dict[str, float]
    base: dict[str, float]  # of the model that was adapted
    with_retrieval: RetrievalScores  # of a run, whose other scores are of its model alone
    control: ControlScores
    sentences: int
    num_beams: int
    sentences_per_second: float
    chrf_gain: dict[str, float]  # over the base: the fields of a `Difference`
    verdict: str
    quality_auc: float | None  # None without an estimate, or unless some drafts are bad and some are not
    quality_gap: float
    kept: list[Kept]
    flagged: dict[str, float | None]  # the share of the "bad" drafts, and of the "others"


class StoredConventions(TypedDict, total=False):
    """What a model protects beyond the spans of any text."""

    patterns: list[str]
    copied: str  # words with spaces between them, like the next
    translated: str


@dataclass(frozen=True)
class BaseReference:
    """The model that a run was adapted from."""

    name: str  # a Hub id, or the name of a local folder
    fingerprint: str  # of its weights
    on_hub: bool
    revision: str | None = None
    relative_path: str | None = None  # from the run's folder, for a local one


_KINDS: dict[str, Any] = {
    **dict.fromkeys(("source_lang", "target_lang", "source_prefix"), str),
    **dict.fromkeys(("data", "settings", "training", "scores"), dict),
    "confident_score": int | float | None,
}


@dataclass(frozen=True)
class RunInfo:
    """A field is uploaded only once `hub/allowed.py` names it."""

    source_lang: str
    target_lang: str
    source_prefix: str = ""
    knows_masks: bool = False
    confident_score: float | None = None  # a line that scores lower is flagged
    base: BaseReference | None = None
    # By role: train, distilled, back_translated, background, valid, test, general_test.
    data: dict[str, CorpusSummary] = field(default_factory=dict)
    settings: dict[str, object] = field(default_factory=dict)  # the plan, in the keys of the release that made it
    training: TrainingSummary = field(default_factory=lambda: TrainingSummary())
    scores: dict[str, Scores] = field(default_factory=dict)  # by role
    trimmed_from: BaseReference | None = None  # the model whose vocabulary was cut down to make the base
    background_job: str | None = None  # of a general model: a fingerprint of the command and data that made it
    phase: str | None = None  # "reverse" or "control", for a run that only serves another
    phase_job: str | None = None  # of such a run: a fingerprint like `background_job`
    conventions: StoredConventions | None = None
    format_version: int = FORMAT_VERSION

    def save(self, folder: Path) -> None:
        write_json(folder / RUN_FILE, asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "RunInfo | None":
        """None for a model that omgim did not write."""
        path = folder / RUN_FILE
        return cls.of(read_versioned(path), path) if path.is_file() else None

    @classmethod
    def of(cls, stored: dict[str, Any], path: Path) -> "RunInfo":
        try:
            known = {item.name: stored[item.name] for item in fields(cls) if item.name in stored}
            known |= {key: BaseReference(**stored[key]) for key in ("base", "trimmed_from") if stored.get(key)}
            if not all(isinstance(value, _KINDS.get(name, object)) for name, value in known.items()):
                raise TypeError
            return cls(**known)
        except TypeError:
            raise InputError(f"{path}: entries are missing or damaged. Restore the file from a copy.") from None


def read_json_object(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}). Restore the file from a copy.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: not a JSON object. Restore the file from a copy.")
    return content


def read_versioned(path: Path) -> dict[str, Any]:
    stored = read_json_object(path)
    version = stored.get("format_version")
    if not isinstance(version, int):
        raise InputError(f"{path}: it has no format_version. Restore the file from a copy.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} is newer than this omgim reads. Upgrade omgim.")
    return stored


def is_stored_by_omgim(path: Path, key: str) -> bool:
    """Whether this is one of omgim's JSON files, of the kind that has `key`."""
    try:
        return not path.is_symlink() and {"format_version", key} <= read_json_object(path).keys()
    except (InputError, OSError):
        return False


def checkpoints(folder: Path) -> list[Path]:
    """Every checkpoint folder, whole or not, oldest first."""
    found = [path for path in folder.glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(found, key=lambda path: int(path.name.partition("-")[2]))


def whole_checkpoints(folder: Path) -> list[Path]:
    """The run file is the last thing written into a checkpoint, so it marks a whole one."""
    return [path for path in checkpoints(folder) if (path / RUN_FILE).is_file()]
