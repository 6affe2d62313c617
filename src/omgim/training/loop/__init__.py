"""The updates of a run: batches, loss, optimizer, kernels and validation."""
