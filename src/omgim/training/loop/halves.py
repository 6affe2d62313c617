"""One batch as two halves, each on cores of its own.

A small model's operations take microseconds. Cores that share each one spend much of that time waiting for each
other and passing results between their caches. With a half each, they meet once in an update.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import torch
from torch import Generator, Tensor, nn

Batch = dict[str, Tensor]
_STEPS_BETWEEN_RACES, _TIMED_STEPS = 150, 18


class Halves:
    def __init__(self, model: nn.Module) -> None:
        self._parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        threads = torch.get_num_threads()
        self._workers = [ThreadPoolExecutor(1) for _ in range(2)]
        for worker in self._workers:
            worker.submit(_use_threads, threads // 2).result()
        torch.set_num_threads(threads)  # the last value set is also that of later threads

    def backward(self, loss_of: Callable[[Batch, Generator], Tensor], batch: Batch) -> Tensor:
        """Add the gradients of a loss that sums over rows, and return the loss. Timing never affects the result."""

        def run(first: int, seed: int) -> tuple[Tensor, tuple[Tensor | None, ...]]:
            loss = loss_of(
                {name: rows[first::2].contiguous() for name, rows in batch.items()}, Generator().manual_seed(seed)
            )
            return loss.detach(), torch.autograd.grad(loss, self._parameters, allow_unused=True)

        seeds = torch.randint(1 << 62, (min(2, len(batch["labels"])),)).tolist()
        jobs = [self._workers[first].submit(run, first, seed) for first, seed in enumerate(seeds)]
        results = [job.result() for job in jobs]
        for _, gradients in results:
            for parameter, gradient in zip(self._parameters, gradients, strict=True):
                if gradient is not None:
                    parameter.grad = gradient.contiguous() if parameter.grad is None else parameter.grad + gradient
        return torch.stack([loss for loss, _ in results]).sum()


class Race:
    """Chooses between halves and whole batches by timing both now and then.

    With small batches the halves spend much of their time waiting for Python's lock. How much depends on how fast the
    machine wakes a thread, which changes with its load. A whole batch can then be a third faster.
    """

    def __init__(self) -> None:
        self._step = 0
        self._seconds: dict[bool, deque[float]] = {way: deque(maxlen=_TIMED_STEPS // 2) for way in (True, False)}

    @property
    def takes_halves(self) -> bool:
        if self._step % _STEPS_BETWEEN_RACES < _TIMED_STEPS:
            return self._step % 2 == 0
        return median(self._seconds[True]) <= median(self._seconds[False])

    def note(self, seconds: float) -> None:
        """The time of the step that `takes_halves` was asked for."""
        if self._step % _STEPS_BETWEEN_RACES < _TIMED_STEPS:
            self._seconds[self.takes_halves].append(seconds)
        self._step += 1


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call takes the process's setting, which would undo ours
    torch.set_num_threads(count)
