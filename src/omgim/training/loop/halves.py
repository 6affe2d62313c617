"""One batch as two halves, each on cores of its own.

A small model's operations take microseconds. Cores that share each one spend much of that time waiting for each
other and passing results between their caches. With a half each, they meet once in an update.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Generator, Tensor, nn

Batch = dict[str, Tensor]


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


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # a thread's first call takes the process's setting, which would undo ours
    torch.set_num_threads(count)
