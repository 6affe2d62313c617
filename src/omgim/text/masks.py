"""The tokens that stand for protected spans while a model translates.

`⟦C1⟧` is code, `⟦W1⟧` a word that is given, `⟦N1⟧` a number. `⟦P1⟧ text⟦/P1⟧` is markup around text, and
`⟦E1⟧ word⟦/E1⟧` one emphasised word. A model answers with an empty pair to say that the text inside stays as it
is, so its corpus decides whether `*timeout*` is an argument's name or a word to translate.

Each family is numbered on its own and in source order: most sentences then use the few best-learned tokens.
"""

import re

FAMILY_SIZES = {"C": 10, "W": 8, "N": 8, "E": 6, "P": 4}
PAIRED_FAMILIES = "EP"

MASK = re.compile(r"⟦/?[A-Z]\d+⟧")
SPLIT_AT_MASKS = re.compile(f"({MASK.pattern})")
_LETTER_OUTSIDE_MASKS = re.compile(r"[^\W\d_](?!\d+⟧)")


def mask_token(family: str, number: int) -> str:
    return f"⟦{family}{number}⟧"


def opener_of(closer: str) -> str:
    return "⟦" + closer[2:]


def has_words(masked: str) -> bool:
    """Whether there is anything to translate apart from the masks."""
    return _LETTER_OUTSIDE_MASKS.search(masked) is not None


def closer_of(opener: str) -> str:
    return "⟦/" + opener[1:]


def is_opener(mask: str) -> bool:
    return mask[1] in PAIRED_FAMILIES


def is_closer(mask: str) -> bool:
    return mask[1] == "/"


_NUMBERED = [mask_token(family, number) for family, size in FAMILY_SIZES.items() for number in range(1, size + 1)]
MASK_TOKENS: tuple[str, ...] = (*_NUMBERED, *(closer_of(mask) for mask in _NUMBERED if is_opener(mask)))
