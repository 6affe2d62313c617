"""Synthetic pairs: text in one language, translated by a teacher or back-translated."""
