"""Training every architecture on the same terms, one process after another."""

import hashlib
import json
import logging
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from omgim.corpus.reading import TextPair, iter_pairs
from omgim.errors import InputError, OmgimError
from omgim.models.families import BY_NAME
from omgim.models.locating import weights_fingerprint
from omgim.settings.config import SHAPE_KEYS, TrainConfig
from omgim.settings.recipes import load_config
from omgim.storage.files import write_json
from omgim.storage.ownership import Permit
from omgim.storage.run_info import FORMAT_VERSION, RunInfo, checkpoints, is_stored_by_omgim, read_versioned

log = logging.getLogger(__name__)

RECORD_FILE = "compare.json"
_COMPARED = ("marian", "t5", "scratch", "pegasus")
_NOT_IN_A_RECIPE = ("architecture", "model_name_or_path", "push_to_hub", "overwrite_output_dir")
_LENGTHS = {"max_minutes": "min", "max_steps": "updates", "num_train_epochs": "epochs"}
_CORPORA = ("train", "valid", "test")
_WIDEST_SPEED_RATIO = 2
_STANDARD_ERROR = 2


class ArchitectureComparison:
    """`flags` are those of `omgim train`. The folder's record says what its runs were asked to be."""

    def __init__(self, folder: Path, recipe: str | None, flags: dict[str, Any]) -> None:
        self.folder, self._recipe, self._flags = folder, recipe, flags
        self.config: TrainConfig = load_config(recipe, **flags)
        if taken := [name for name in _NOT_IN_A_RECIPE if getattr(self.config, name)]:
            raise InputError(f"{recipe}: {taken[0]} cannot be set when all architectures are trained. Remove it.")
        self.runs = [folder / architecture for architecture in _COMPARED]

    def train(self, test_pairs: Sequence[TextPair]) -> dict[str, object]:
        """Train whichever runs are not finished. Returns what they were found to share."""
        record = self._open_record(self._request(test_pairs))
        for run in self.runs:
            if not _is_finished(run):
                log.info(f"Training {run.name} into {run}")
                own = [f"--architecture={run.name}", f"--output_dir={run}"]
                if BY_NAME[run.name].tuning != BY_NAME[_COMPARED[0]].tuning:  # it would be planned with other sizes
                    own += [f"--{key}={_terms(self.runs[0])[key]}" for key in SHAPE_KEYS]
                run_training([*self._arguments(), *own])
                record["weights"][run.name] = weights_fingerprint(run)
                write_json(self.folder / RECORD_FILE, record)
            elif record["weights"].get(run.name) == weights_fingerprint(run):
                log.info(f"Reusing {run}, which has the same data and settings")
            else:
                raise InputError(f"{run} holds a model that this command did not train. Move it, and run this again.")
            _check_same_terms(self.runs[0], run)
        warn_if_starved({run.name: _info(run).training["steps"] for run in self.runs})
        terms = _terms(self.runs[0])
        length = " or ".join(f"{terms[key]:g} {unit}" for key, unit in _LENGTHS.items() if terms[key])
        size = f"width {terms['d_model']}, {terms['encoder_layers']}+{terms['decoder_layers']} layers"
        return terms | {"description": f"the same data, tokenizer, size ({size}) and budget ({length})"}

    def _arguments(self) -> list[str]:
        given = {"config": self._recipe, **self._flags}
        return [
            f"--{name}={item}"
            for name, value in given.items()
            if value is not None
            for item in (value if isinstance(value, list) else [value])
        ]

    def _request(self, test_pairs: Sequence[TextPair]) -> dict[str, Any]:
        """The settings, with each corpus's content in place of its name."""
        request = self.config.model_dump(mode="json", exclude={"output_dir", *_CORPORA})
        tested, seen = {source for source, _ in test_pairs if source}, set()
        for name, split in zip(_CORPORA, ("train", "validation", "test"), strict=True):
            specs, digest = getattr(self.config, name) or [], hashlib.sha256()
            for spec in [specs] if isinstance(specs, str) else specs:
                for source, target, *_ in iter_pairs(spec, replace(self.config.read_options, default_split=split)):
                    digest.update(json.dumps([source, target]).encode())
                    if name == "train" and source in tested:
                        seen.add(source)
            request[f"{name} corpus"] = digest.hexdigest()[:16]
        if seen:
            log.warning(f"{len(seen):,} test sentences are in the training data, which flatters their scores.")
        return request

    def _open_record(self, request: dict[str, Any]) -> dict[str, Any]:
        path = self.folder / RECORD_FILE
        Permit("Move it away, or use another --output_dir.", _is_record).check(path)
        if path.is_file() and any(_is_finished(run) or checkpoints(run) for run in self.runs):
            record: dict[str, Any] = {"request": {}, "weights": {}} | read_versioned(path)
            # A setting that is newer than the record was at its default then.
            before = TrainConfig().model_dump(mode="json") | record["request"]
            if changed := [name for name in request if before.get(name) != request[name]]:
                raise InputError(
                    f"{self.folder} holds runs with other data or settings: {', '.join(changed)} changed. "
                    "Use another --output_dir, or delete this one."
                )
            return record
        record = {"format_version": FORMAT_VERSION, "request": request, "weights": {}}
        write_json(path, record)
        return record


def run_training(arguments: list[str]) -> None:
    """In a process of its own, so that no run inherits another's memory, warm caches or clock."""
    command = [sys.executable, "-P", "-m", "omgim", "train", *arguments]
    with subprocess.Popen(command, stdout=_STANDARD_ERROR) as child:
        try:
            status = child.wait()
        except KeyboardInterrupt:
            child.wait()  # it got the signal too, and is saving a checkpoint
            raise OmgimError("interrupted. Run the same command to go on.") from None
    if status:
        failure = InputError if status == InputError.exit_status else OmgimError
        raise failure(f"training stopped with status {status}; see above. Finished runs are kept for the next try.")


def _is_record(path: Path) -> bool:
    return is_stored_by_omgim(path, "request")


def _is_finished(run: Path) -> bool:
    return (run / "config.json").is_file()  # the last file to move in


def warn_if_starved(updates: dict[str, int]) -> None:
    """Equal time is fair only if each run had the machine to itself."""
    slowest, most = min(updates, key=updates.__getitem__), max(updates.values())
    if most > _WIDEST_SPEED_RATIO * updates[slowest]:
        log.warning(
            f"{slowest} made {updates[slowest]:,} updates in the time in which another made {most:,}. "
            "If the machine was busy, delete its folder and run this again."
        )


def _info(run: Path) -> RunInfo:
    info = RunInfo.load(run)
    if info is None:
        raise InputError(f"{run}: its omgim.json is missing. Delete the folder, and run this again.")
    return info


def _terms(run: Path) -> dict[str, Any]:
    info = _info(run)
    return {
        "train_data": info.data["train"]["fingerprint"],
        "valid_data": info.data["valid"]["fingerprint"],
        "tokenizer": hashlib.sha256((run / "tokenizer.json").read_bytes()).hexdigest()[:16],
    } | {key: info.settings[key] for key in (*SHAPE_KEYS, *_LENGTHS)}


def _check_same_terms(first: Path, other: Path) -> None:
    """The tokenizer and the size are chosen anew in each run, and another machine would choose another size."""
    expected = _terms(first)
    if unequal := [key for key, value in _terms(other).items() if value != expected[key]]:
        raise OmgimError(
            f"{first} and {other} differ in {', '.join(unequal)}, so comparing them would be unfair. "
            "Train all on one machine, into a new --output_dir."
        )
