"""File formats: each reads a file into rows, pairs or units, and splices texts back. None of them translates."""
