"""What several processes need beyond accelerate: one job's settings, data and error for all, and a way to part."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from accelerate import PartialState
from accelerate.utils import gather_object
from torch import distributed

from omgim.errors import InputError, OmgimError
from omgim.settings.config import LOCAL_KEYS, TrainConfig

log = logging.getLogger(__name__)

Config = TypeVar("Config", bound=TrainConfig)

# If the model's wrapper were the last to hold a Gloo group, it would free it with the GIL taken, and wait forever
# for a worker thread that needs the GIL to let go of its last tensors.
_LEFT_GROUPS: list[Any] = []


def on_main_process(job: Callable[[], Any]) -> Any:
    """Run a job in the first process alone. All processes get its result, or stop with its error."""
    result = failure = None
    if PartialState().is_main_process:
        try:
            result = job()
        except OmgimError as error:
            failure = error
    result, failure = gather_object([(result, failure)])[0]
    if failure is not None:
        raise failure
    return result


def first_settings(config: TrainConfig) -> TrainConfig:
    """The first process's settings, with this one's paths. Processes that disagreed would wait for each other."""
    everyones = gather_object([config])
    for rank, other in enumerate(everyones):
        changed = [f"--{name}" for name, value in with_own_paths(everyones[0], other) if value != getattr(other, name)]
        if changed:
            log.warning(f"process {rank} was given another {', '.join(changed)}; it follows the first one's.")
    return with_own_paths(everyones[0], config)


def with_own_paths(first: Config, own: TrainConfig) -> Config:
    """Machines may have the shared disk at different places."""
    paths = {name: getattr(own, name) for name in LOCAL_KEYS if getattr(own, name) != getattr(first, name)}
    return first.model_copy(update=paths)


def require_same(facts: Mapping[str, object]) -> None:
    first, *others = gather_object([facts])
    for rank, other in enumerate(others, 1):
        if names := sorted(name for name in first.keys() | other.keys() if first.get(name) != other.get(name)):
            raise InputError(
                f"the {names[0]} of process {rank} is not the first one's. Give every machine the same files and "
                "the same version of omgim."
            )


def require_shared(folder: Path, made_by_first: Path) -> None:
    if not all(sees := gather_object([made_by_first.exists()])):
        raise InputError(
            f"{folder}: process {sees.index(False)} does not see what the first one writes here. Put --output_dir on "
            "a disk that all machines share."
        )


def leave_group() -> None:
    if distributed.is_available() and distributed.is_initialized():
        _LEFT_GROUPS.append(distributed.group.WORLD)
        distributed.destroy_process_group()
