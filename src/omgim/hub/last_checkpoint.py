"""A repository's `last-checkpoint/`: what a run needs in order to go on from another disk, and none of its text."""

import logging
import shutil
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from omgim.errors import InputError
from omgim.hub import allowed
from omgim.hub.contents import Files, as_json, model_files, named_files
from omgim.models.locating import MODEL_PATTERNS, download, is_hub_id, weight_files
from omgim.settings.config import SETTINGS
from omgim.storage.files import whole_file, whole_folder
from omgim.storage.run_info import (
    RUN_FILE,
    UNFINISHED_FOLDER,
    checkpoints,
    read_json_object,
    read_versioned,
    whole_checkpoints,
)

log = logging.getLogger(__name__)

LAST_CHECKPOINT = "last-checkpoint"
_OWN_STATE, _TRAINER_STATE = "omgim_state.pt", "trainer_state.json"
_PLAN, _TOKENIZER = f"{UNFINISHED_FOLDER}/plan.json", f"{UNFINISHED_FOLDER}/tokenizer"
_NAMES = (*MODEL_PATTERNS, *allowed.RESUMING, _OWN_STATE, _TRAINER_STATE)


def is_resume_name(name: str) -> bool:
    inner = name.removeprefix(f"{LAST_CHECKPOINT}/")
    is_named = "/" not in inner and any(fnmatchcase(inner, pattern) for pattern in _NAMES)
    return inner != name and (is_named or inner.startswith(f"{_TOKENIZER}/"))


def resume_files(checkpoint: Path, run_folder: Path) -> Files:
    """`checkpoint` is a scratch copy, in which this leaves a file."""
    import torch

    public_state = checkpoint / f"public_{_OWN_STATE}"
    state = torch.load(checkpoint / _OWN_STATE, weights_only=True, mmap=True)
    torch.save(allowed.only(state, allowed.own_state(torch.Tensor)), public_state)
    trainer_state = allowed.only(read_json_object(checkpoint / _TRAINER_STATE), allowed.TRAINER_STATE)
    files: Files = {**model_files(checkpoint), _OWN_STATE: public_state, _TRAINER_STATE: as_json(trainer_state)}
    files |= named_files(checkpoint, allowed.RESUMING)
    tokenizer = named_files(run_folder / _TOKENIZER, allowed.TOKENIZER)
    files |= {f"{_TOKENIZER}/{name}": content for name, content in tokenizer.items()}
    return files | {_PLAN: as_json(_public_plan(run_folder))}


def _public_plan(run_folder: Path) -> dict[str, Any]:
    """For a setting that is not uploaded it says only that it was given, so that resuming asks for it."""
    plan = read_versioned(run_folder / _PLAN)
    given = {name for name, setting in SETTINGS.items() if plan["asked"].get(name, setting.default) != setting.default}
    withheld = sorted(given.difference(allowed.SETTINGS).union(plan.get("withheld", ())))
    public: dict[str, Any] = allowed.only(plan | {"withheld": withheld}, allowed.PLAN)
    return public


def restore_checkpoint(source: str, output_dir: Path, token: str | None = None) -> Path:
    """Lay a checkpoint into `output_dir` as an unfinished run, and return the checkpoint that it will go on from.

    `source` is a Hub id, a downloaded `last-checkpoint` or the folder above it, or another run's `checkpoint-N`.
    """
    found = _find(source, token)
    run_folder = found if (found / _PLAN).is_file() else found.parent
    needed = [*(found / name for name in (RUN_FILE, _OWN_STATE, _TRAINER_STATE, "optimizer.pt")), run_folder / _PLAN]
    missing = [path.name for path in (*needed, run_folder / _TOKENIZER) if not path.exists()]
    if not weight_files(found):
        missing.append("the weights")
    if missing:
        raise InputError(
            f"{source}: no checkpoint that omgim can resume, as it lacks {', '.join(missing)}. Give one of an "
            "unfinished run or one pushed with --hub_strategy checkpoint, or start from --model_name_or_path."
        )
    step = read_json_object(found / _TRAINER_STATE).get("global_step")
    if not isinstance(step, int):
        raise InputError(f"{source}: {_TRAINER_STATE} has no global_step. Download or copy the checkpoint again.")
    target = output_dir / f"checkpoint-{step}"
    if _holds_the_run(output_dir, _public_plan(run_folder)):
        newest = whole_checkpoints(output_dir)[-1]
        if int(newest.name.partition("-")[2]) >= step:
            log.info(f"{output_dir} holds this run already; going on from its {newest.name}")
            return newest
    else:
        with whole_file(output_dir / _PLAN) as plan:  # first, as it is the proof that omgim wrote the tokenizer
            plan.write((run_folder / _PLAN).read_bytes())
        with whole_folder(output_dir / _TOKENIZER) as tokenizer:
            _copy(run_folder / _TOKENIZER, tokenizer, MODEL_PATTERNS)
    with whole_folder(target) as checkpoint:
        _copy(found, checkpoint, _NAMES)
    return target


def _find(source: str, token: str | None) -> Path:
    path = Path(source).expanduser()
    if not path.is_dir():
        if not is_hub_id(source):
            raise InputError(f"{source}: no such checkpoint folder. Check the path, or give a Hub id.")
        return download(source, None, [f"{LAST_CHECKPOINT}/*"], token) / LAST_CHECKPOINT
    return (path / LAST_CHECKPOINT if (path / LAST_CHECKPOINT).is_dir() else path).absolute()


def _holds_the_run(output_dir: Path, plan: dict[str, Any]) -> bool:
    """False if it holds no run. One that can be resumed replaces what is in its folder, so others are refused."""
    if whole_checkpoints(output_dir) and (output_dir / _PLAN).is_file():
        if _public_plan(output_dir) == plan:
            return True
    elif not weight_files(output_dir) and not (output_dir / RUN_FILE).exists() and not checkpoints(output_dir):
        return False
    raise InputError(f"{output_dir} already holds a finished or different run. Resume into another --output_dir.")


def _copy(source: Path, target: Path, patterns: tuple[str, ...]) -> None:
    for path in {path for pattern in patterns for path in source.glob(pattern)}:
        shutil.copyfile(path, target / path.name)
