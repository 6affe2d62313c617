"""Which files in an output folder omgim can show that it wrote, and which others would be in a run's way."""

from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from omgim.errors import InputError
from omgim.storage.ownership import plain_files, remove_own
from omgim.storage.partials import clear_abandoned
from omgim.storage.run_info import (
    ADAPTER_FILE,
    BACKGROUND_FILE,
    CURVE_FILE,
    MODEL_FILES,
    PREDICTIONS_FILE,
    QUALITY_FILE,
    RUN_FILE,
    TOKENIZER_FILES,
    VALID_FILE,
    RunInfo,
    is_stored_by_omgim,
    read_json_object,
)

DROPPED_FILE = "dropped.jsonl"
CONFIGS = ("config.json", ADAPTER_FILE)
# A stranger under one of these names would be replaced, or be taken for a part of the model and uploaded with it.
RESULTS = (*MODEL_FILES, CURVE_FILE, DROPPED_FILE, VALID_FILE, BACKGROUND_FILE, PREDICTIONS_FILE)
TOKENIZER_SETTINGS = "tokenizer_config.json"
TOKENIZER_PARTS = (TOKENIZER_SETTINGS, *TOKENIZER_FILES, "special_tokens_map.json", "added_tokens.json")
UNSEALED_FILE = ".omgim-unsealed"  # marks a checkpoint that is being written or removed
_UNFINISHED_WEIGHTS = ".tmp??????"  # as safetensors names them
_CHECKPOINT_PARTS = (
    *MODEL_FILES,
    *("omgim_state.pt", "optimizer.pt", "scheduler.pt", "scaler.pt", "trainer_state.json", "rng_state*.pth"),
)
# What each class saves beside its settings and tokenizer.json.
_TOKENIZER_EXTRAS = {
    "Marian*": ("source.spm", "target.spm", "vocab.json", "target_vocab.json", "added_tokens.json"),
    "M2M100*": ("sentencepiece.bpe.model", "vocab.json", "added_tokens.json"),
    "Nllb*": ("sentencepiece.bpe.model",),
    "MBart*": ("sentencepiece.bpe.model",),
    "*T5*": ("spiece.model",),
}


def run_files(folder: Path) -> list[Path]:
    """The files that go with the folder's run file, in the order in which to delete them.

    The config is first, so that a part never passes for a model. The two files that vouch for the others are last.
    """
    if not is_stored_by_omgim(folder / RUN_FILE, "source_lang") or not (info := RunInfo.load(folder)):
        return []
    settings = info.settings
    conditions = {
        **dict.fromkeys((ADAPTER_FILE, "adapter_model.safetensors"), settings.get("use_peft")),
        **dict.fromkeys(TOKENIZER_PARTS, False),
        **dict.fromkeys(_tokenizer_names(folder), True),
        "modeling_scratch.py": settings.get("architecture") == "scratch",
        BACKGROUND_FILE: info.background_job,
        QUALITY_FILE: is_stored_by_omgim(folder / QUALITY_FILE, "greedy"),
        # Users have files of these names too, so they must also be as long as the run file says.
        VALID_FILE: _has_lines(folder / VALID_FILE, info.scores.get("valid", {}).get("sentences")),
        PREDICTIONS_FILE: settings.get("do_predict") or info.phase == "control",
        DROPPED_FILE: "train" in info.data
        and _has_lines(folder / DROPPED_FILE, sum(info.data["train"].get("dropped", {}).values())),
    }
    names = [name for name in RESULTS if conditions.get(name, True)]
    return plain_files(folder.resolve(), sorted(names, key=deletion_order))


def _has_lines(path: Path, count: int | None) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as lines:
        return sum(1 for _ in lines) == count


def deletion_order(name: str) -> int:
    return {**dict.fromkeys(CONFIGS, 0), TOKENIZER_SETTINGS: 2, RUN_FILE: 3}.get(name, 1)


def _tokenizer_names(folder: Path) -> list[str]:
    names = [TOKENIZER_SETTINGS, "tokenizer.json"]
    with suppress(InputError, OSError):
        kind = str(read_json_object(folder / TOKENIZER_SETTINGS).get("tokenizer_class"))
        names += [name for pattern, own in _TOKENIZER_EXTRAS.items() if fnmatchcase(kind, pattern) for name in own]
    return names


def is_own_checkpoint(checkpoint: Path) -> bool:
    is_marked = (checkpoint / UNSEALED_FILE).is_file() or is_stored_by_omgim(checkpoint / RUN_FILE, "source_lang")
    return is_marked and not checkpoint.is_symlink()


def checkpoint_parts(checkpoint: Path) -> list[Path]:
    """What is there under the names that a checkpoint has, whoever wrote it."""
    return sorted(path for pattern in _CHECKPOINT_PARTS for path in checkpoint.glob(pattern))


def remove_checkpoint(checkpoint: Path) -> None:
    clear_abandoned(checkpoint / RUN_FILE)
    if (checkpoint / RUN_FILE).is_file():
        (checkpoint / RUN_FILE).replace(checkpoint / UNSEALED_FILE)  # no longer whole, whatever happens next
    remove_own(checkpoint, (*_CHECKPOINT_PARTS, _UNFINISHED_WEIGHTS, UNSEALED_FILE))
