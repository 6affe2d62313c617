"""The output folder during a run: its lock, its plan, its checkpoints, and the moment the model moves in."""

import errno
import logging
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from omgim.errors import InputError, OmgimError
from omgim.settings.config import SETTINGS, TEACHING_KEYS, TrainConfig
from omgim.storage.files import flush_folder, move, write_json
from omgim.storage.ownership import Permit, remove_own
from omgim.storage.partials import clear_abandoned
from omgim.storage.run_info import (
    BASE_RUN_FOLDER,
    EXPORT_FOLDER,
    FORMAT_VERSION,
    UNFINISHED_FOLDER,
    VALID_FILE,
    RunInfo,
    checkpoints,
    is_stored_by_omgim,
    read_versioned,
    whole_checkpoints,
)
from omgim.training.folder import own_files
from omgim.training.folder.own_files import DROPPED_FILE, TOKENIZER_PARTS, TOKENIZER_SETTINGS, UNSEALED_FILE
from omgim.training.planning import Plan
from omgim.translation.engines.manifest import export_files

log = logging.getLogger(__name__)

TOKENIZER_FOLDER = "tokenizer"
_REMEDY = "Move it away and run the same command, or use another --output_dir."
# Settings that may differ when a run is resumed: they leave the weights alone, or the fingerprints cover them.
_FREE_TO_CHANGE = {
    *("output_dir", "overwrite_output_dir", "save_minutes", "save_steps", "save_total_limit", "export"),
    *("logging_steps", "report_to", "disable_tqdm", "push_to_hub", "hub_model_id", "hub_private_repo", "hub_token"),
    *("train", "background", "valid", "test", "general_test", "model_name_or_path", "model_revision"),
    *("modeling_file", "trust_remote_code", "resume_from_checkpoint", "do_predict", "save_strategy", "hub_strategy"),
    *TEACHING_KEYS,
}
# torch and safetensors report a failed write in words of their own, with no error number.
_FAILED_WRITE = ("No space left", "File too large", "quota exceeded", "PytorchStreamWriter", "unexpected pos")


class RunFolder:
    """While `unfinished/plan.json` exists the run can be resumed. Only the first process changes anything here."""

    def __init__(self, config: TrainConfig, process: int = 0, inputs: Sequence[str | Path | None] = ()) -> None:
        self.config, self.path, self.inputs = config, Path(config.output_dir or ""), inputs
        self._process = process
        self.unfinished = self.path / UNFINISHED_FOLDER
        self.work = self.unfinished / ".omgim-work"  # deleted as a whole, so it has a name that no user would choose
        self.results = self.work / "results"  # the finished run is put together here
        self.own_work = self.work / f"process-{process}"
        self.dropped_path = (self.own_work if process else self.results) / DROPPED_FILE
        # A user who asks for a checkpoint at each epoch expects to find them all afterwards.
        self._asked_to_keep = sys.maxsize if config.save_strategy == "epoch" else int(config.save_strategy == "best")
        self._plan_file, self._tokenizer = self.unfinished / "plan.json", self.unfinished / TOKENIZER_FOLDER

    def with_config(self, config: TrainConfig) -> "RunFolder":
        """The folder of another run of the same job."""
        return RunFolder(config, self._process, self.inputs)

    @contextmanager
    def claimed(self, check: bool = True) -> Iterator[None]:
        is_new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".omgim-lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{self.path}: another run is training into this folder. Wait for it, or use another --output_dir."
            ) from None
        try:
            self._tidy()
            if check:
                self.refuse_to_overwrite()
            with self._explaining_failed_writes():
                self.results.mkdir(parents=True)
                yield
        finally:
            self._tidy()
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()
            if is_new:
                with suppress(OSError):
                    self.path.rmdir()

    def refuse_to_overwrite(self) -> None:
        self._refuse_strangers_among_results()
        for checkpoint in checkpoints(self.path):
            self._refuse_stranger(checkpoint)
        # A run that can be resumed passed this check when it began. `resume_point` checks that it is the same run.
        taken = own_files.run_files(self.path) or export_files(self.path / EXPORT_FOLDER) or self._own_checkpoints()
        if taken and not self._can_resume() and not self.config.overwrite_output_dir:
            raise InputError(
                f"{self.path} already holds a run. Use another --output_dir, "
                "or add --overwrite_output_dir to replace it."
            )
        if not self._has_plan():
            Permit(_REMEDY).check(self._plan_file)
            Permit(_REMEDY, lambda path: path.name not in TOKENIZER_PARTS).check_folder(self._tokenizer)

    def _refuse_strangers_among_results(self) -> None:
        export = self.path / EXPORT_FOLDER
        ours = {self.path / path.name for path in own_files.run_files(self.path)} | {*export_files(export)}
        permit = Permit(_REMEDY, ours.__contains__, self.inputs)
        for path in (self.path / name for name in own_files.RESULTS):
            if not (path in ours and self._is_validated_on(path)):
                permit.check(path)
        permit.check_folder(export)

    def _is_validated_on(self, path: Path) -> bool:
        """An earlier run's validation pairs may serve the next one, and then stay as they are."""
        return path.name == VALID_FILE and Path(self.config.valid or "").expanduser().resolve() == path.resolve()

    def _refuse_stranger(self, checkpoint: Path) -> None:
        if checkpoint.is_symlink() or not checkpoint.is_dir():
            Permit(_REMEDY).check_folder(checkpoint)
        elif not own_files.is_own_checkpoint(checkpoint):
            for path in own_files.checkpoint_parts(checkpoint):
                if not path.match("rng_state_*.pth"):  # the other processes write theirs without waiting for the first
                    Permit(_REMEDY).check(path)

    def _has_plan(self) -> bool:
        return is_stored_by_omgim(self._plan_file, "identity")

    def _can_resume(self) -> bool:
        has_tokenizer = (self._tokenizer / TOKENIZER_SETTINGS).is_file()
        return self._has_plan() and has_tokenizer and bool(self._own_checkpoints())

    def _own_checkpoints(self) -> list[Path]:
        return list(filter(own_files.is_own_checkpoint, whole_checkpoints(self.path)))

    def _tidy(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        for output in (self._plan_file, self.path / EXPORT_FOLDER):
            clear_abandoned(output)
        self._remove_checkpoints(keep=sys.maxsize)
        if not self._can_resume():
            self._forget_plan()
        with suppress(OSError):
            self.unfinished.rmdir()

    def _forget_plan(self) -> None:
        """The plan is the proof that omgim wrote the tokenizer, so it is written first and deleted last."""
        if self._has_plan():
            remove_own(self._tokenizer, TOKENIZER_PARTS)
            self._plan_file.unlink()

    def resume_point(self, identity: dict[str, Any]) -> tuple[Path, Plan] | None:
        """The last whole checkpoint and the plan made at first start, if this command goes on with a run."""
        if not self._can_resume():
            return None
        plan = read_versioned(self._plan_file)
        defaults = {name: setting.default for name, setting in SETTINGS.items()}  # for settings newer than the plan
        # An uploaded plan says of some settings only that they were given.
        now, withheld = self.asked(), plan.pop("withheld", ())
        plan["asked"] |= {name: now[name] if now[name] != defaults[name] else "given" for name in withheld}
        asked = [(name, (defaults | plan["asked"])[name], value) for name, value in now.items()]
        changes = [f"--{name} was {'unset' if old is None else old}" for name, old, new in asked if old != new]
        changes = changes or [
            f"the {name} changed" for name in identity if plan["identity"].get(name) != identity[name]
        ]
        if not changes:
            if withheld:
                flags = ", ".join(f"--{name}" for name in withheld)
                log.warning(f"the checkpoint does not hold the value of {flags}. Be sure that it is as it was.")
                write_json(self._plan_file, plan)
            return self._own_checkpoints()[-1], Plan.of(self.config, plan["chosen"])
        if self.config.overwrite_output_dir:
            return None
        raise InputError(
            f"{self.path} holds an unfinished run with other data or settings: {', '.join(changes)}. Repeat its "
            "command to go on, use another --output_dir, or add --overwrite_output_dir to start again."
        )

    def stopped_with(self) -> dict[str, Any]:
        """The fingerprints of the data that an unfinished run began with."""
        return read_versioned(self._plan_file)["identity"] if self._can_resume() else {}

    def asked(self) -> dict[str, Any]:
        return {name: getattr(self.config, name) for name in SETTINGS if name not in _FREE_TO_CHANGE}

    def start(self, identity: dict[str, Any], plan: Plan, tokenizer: Any) -> None:
        self.refuse_to_overwrite()
        self._remove_checkpoints(keep=0)
        self._forget_plan()
        chosen = {name: value for name, value in plan if value != getattr(self.config, name)}
        stored = {"format_version": FORMAT_VERSION, "asked": self.asked(), "identity": identity, "chosen": chosen}
        write_json(self._plan_file, stored)
        tokenizer.save_pretrained(self._tokenizer)
        flush_folder(self._tokenizer)

    def begin(self, checkpoint: Path) -> None:
        """Mark a checkpoint as ours before anything is written into it."""
        self._refuse_stranger(checkpoint)
        checkpoint.mkdir(exist_ok=True)
        (checkpoint / UNSEALED_FILE).touch()

    def seal(self, checkpoint: Path, info: RunInfo) -> None:
        """Mark a checkpoint as whole, and only then let older ones go."""
        flush_folder(checkpoint)
        info.save(checkpoint)
        (checkpoint / UNSEALED_FILE).unlink(missing_ok=True)
        self._remove_checkpoints(keep=self.config.save_total_limit or self._asked_to_keep or 2)

    def _remove_checkpoints(self, keep: int) -> None:
        kept = self._own_checkpoints()[-keep:] if keep else []
        for checkpoint in filter(own_files.is_own_checkpoint, checkpoints(self.path)):
            if checkpoint not in kept:
                own_files.remove_checkpoint(checkpoint)

    def finish(self) -> None:
        """Move the results in. The config goes first and comes last, so old and new never pass for one model."""
        flush_folder(self.results)
        self._refuse_strangers_among_results()
        results = sorted(self.results.iterdir(), key=lambda path: -own_files.deletion_order(path.name))
        for result in results:
            if result.name not in (*own_files.RESULTS, EXPORT_FOLDER):
                Permit(_REMEDY).check(self.path / result.name)
        if (export := self.path / EXPORT_FOLDER).exists():
            move(export, self.work / "replaced export", named=export)
        for old in own_files.run_files(self.path):
            if not self._is_validated_on(old):
                old.unlink()
        for result in results:
            if not self._is_validated_on(target := self.path / result.name):
                move(result, target)
        self._forget_plan()
        self._remove_checkpoints(keep=self.config.save_total_limit or self._asked_to_keep)

    def what_is_left(self) -> str:
        saved = whole_checkpoints(self.path) or whole_checkpoints(self.path / BASE_RUN_FOLDER)
        return f"The last whole checkpoint is {saved[-1]}." if saved else "No checkpoint had been taken yet."

    @contextmanager
    def _explaining_failed_writes(self) -> Iterator[None]:
        try:
            yield
        except OmgimError:
            raise
        except Exception as error:
            numbered = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            if not numbered and not any(words in str(error) for words in _FAILED_WRITE):
                raise
            raise OmgimError(
                f"{self.path}: writing failed, as the disk is full. {self.what_is_left()} "
                "Free some space and run the same command to go on."
            ) from None
