"""A run's output folder: its checkpoints and its results."""
