"""Corpora and glossaries: rows of cells, and multilingual XML."""
