"""Checking a language as the user typed it."""

import re


def one_language(tag: str) -> str:
    """A list would pass for a language that nobody knows, and a model would be trained or asked for that."""
    if re.search(r"[,;|/\s]", tag):
        raise ValueError("Give one language code, such as de or pt-BR, and run the command once for each language")
    return tag
