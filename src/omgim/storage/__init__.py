"""Atomic writes, the rule on replacing and deleting files, and what a run stores."""
