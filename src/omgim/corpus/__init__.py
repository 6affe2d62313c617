"""Sentence pairs from files: reading, cleaning and splitting."""
