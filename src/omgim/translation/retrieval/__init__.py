"""Letting the pairs that are most like a sentence steer the search for its translation."""
