"""File formats, each read in one place."""
