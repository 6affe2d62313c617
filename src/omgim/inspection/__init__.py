"""Measurements of how training and generation differ."""
