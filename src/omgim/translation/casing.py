"""Capitals-only lines and single words, rewritten as a model is used to reading them."""

import re
from collections.abc import Callable, Sequence

from omgim.text.masks import PAIRED_FAMILIES

_WORD = re.compile(r"(?<![⟦\w])(?<!⟦/)[^\W\d_]+(?:['’][^\W\d_]+)*(?!\w)")
_FIRST_LETTER = re.compile(rf"^(?:⟦[{PAIRED_FAMILIES}]\d+⟧|[^\w⟦])*\w")
_LONGEST_ACRONYM = 4
_ENGLISH_I = re.compile(r"I(?:['’]\w+)?")


def is_unusual(masked: str) -> bool:
    """Whether the text is a single word or all in capitals. Korean text around an acronym does not count."""
    if masked.isalpha():
        return masked.lower() != masked.upper()
    return masked.isupper() and all(letter.isupper() or letter in "'’" for letter in "".join(_WORD.findall(masked)))


def ordinary_forms(texts: Sequence[str], count_tokens: Callable[[Sequence[str]], list[int]]) -> list[str]:
    """Spell each word in the case that takes the fewest tokens, which is the one that the corpus prefers.

    So "OPEN THE URL IN PYTHON" becomes "Open the URL in Python", with no word list and in any language.
    """
    keys = list(dict.fromkeys((word, text.isalpha()) for text in texts for word in _WORD.findall(text)))
    spellings = [
        (word.capitalize(), word.lower(), word.upper()) if alone else (word.lower(), word.capitalize(), word.upper())
        for word, alone in keys
    ]
    # Within a sentence a word's first token carries the space before it.
    probes = [one if alone else f"a {one}" for (_, alone), three in zip(keys, spellings, strict=True) for one in three]
    counts = count_tokens(probes) if probes else []
    usual = {}
    for index, (word, alone) in enumerate(keys):
        own = counts[3 * index : 3 * index + 3]
        usual[word, alone] = word.capitalize() if _ENGLISH_I.fullmatch(word) else spellings[index][own.index(min(own))]
        if alone and word.isupper() and len(word) <= _LONGEST_ACRONYM and own[2] == min(own) > 1:
            usual[word, alone] = word  # no spelling of it is a single token, so it stays an acronym
    return [usual.get((text, True), text) if text.isalpha() else _sentence_case(text, usual) for text in texts]


def cased_like(word: str, translation: str) -> str:
    """Capitalises the translation of a capitalised word, which the model may have been shown in lower case."""
    return translation[:1].upper() + translation[1:] if word[0].isupper() else translation


def _sentence_case(text: str, usual: dict[tuple[str, bool], str]) -> str:
    text = _WORD.sub(lambda word: usual[word[0], False], text)
    return _FIRST_LETTER.sub(lambda start: start[0].upper(), text, count=1)
