"""The processes of one run. With a single process, every call here is free."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import distributed

from omgim.errors import OmgimError

# If the model's wrapper were the last to hold a Gloo group, it would free it with the GIL taken, and wait forever
# for a worker thread that needs the GIL to let go of its last tensors.
_DISBANDED: list[Any] = []


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    device: str = "cpu"

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def gather(self, value: Any) -> list[Any]:
        """Every process's value, in rank order."""
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def on_leader(self, job: Callable[[], Any]) -> Any:
        """Run a job in the first process alone. All processes get its result, or stop with its error."""
        result = failure = None
        if self.leads:
            try:
                result = job()
            except OmgimError as error:
                failure = error
        result, failure = self.gather((result, failure))[0]
        if failure is not None:
            raise failure
        return result

    def highest(self, *values: float) -> list[float]:
        if self.size == 1:
            return list(values)
        shared = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return shared.tolist()

    def disband(self) -> None:
        if self.size > 1 and distributed.is_initialized():
            _DISBANDED.append(distributed.group.WORLD)
            distributed.destroy_process_group()
