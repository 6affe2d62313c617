"""The settings of a run: their types, and reading them from recipes and flags."""
