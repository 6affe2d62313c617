"""Capitals-only lines and single words, rewritten as a model is used to reading them."""

import re
from collections.abc import Callable, Sequence

_WORD = re.compile(r"(?<![⟦\w])(?<!⟦/)[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")


def is_unusual(masked: str) -> bool:
    """Whether the text is one word, or has only capitals. Korean text around an acronym is neither."""
    if masked.isalpha():
        return masked.lower() != masked.upper()
    return masked.isupper() and all(word.lower() != word for word in "".join(_WORD.findall(masked)))


def ordinary_forms(texts: Sequence[str], count_tokens: Callable[[Sequence[str]], list[int]]) -> list[str]:
    """Spell each word in the case that takes the fewest tokens, which is the one that the corpus prefers.

    So "OPEN THE URL IN PYTHON" becomes "Open the URL in Python", with no word list and in any language.
    """
    words = list(dict.fromkeys(word for text in texts for word in _WORD.findall(text)))
    # After another word, as a word's first token carries the space before it.
    spellings = [(word.lower(), word.capitalize(), word.upper()) for word in words]
    counts = count_tokens([f"a {spelling}" for three in spellings for spelling in three])
    usual = {}
    for index, word in enumerate(words):
        own = counts[3 * index : 3 * index + 3]
        usual[word] = spellings[index][own.index(min(own))]
    usual |= {word: word.capitalize() for word in words if word == "I" or word[:2] in ("I'", "I’")}
    return [_rewritten(text, usual) for text in texts]


def _rewritten(text: str, usual: dict[str, str]) -> str:
    if text.isalpha():
        return usual.get(text, text)[0].upper() + usual.get(text, text)[1:]
    text = _WORD.sub(lambda word: usual[word[0]], text)
    first = _WORD.search(text)
    if first is None or "⟦" in text[: first.start()].replace("⟦P", "").replace("⟦E", ""):
        return text
    return text[: first.start()] + text[first.start()].upper() + text[first.start() + 1 :]
