"""Whole jobs, each one call."""
