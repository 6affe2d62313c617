"""Batching, loss, optimizer, checkpoints and the thin trainer that joins them."""
