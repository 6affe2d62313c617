"""A chat model on a server, as one more engine."""
