"""Korean particles, whose form depends on the last sound of the word before them."""

import re
from typing import Literal

Ending = Literal["vowel", "rieul", "consonant", "unknown"]

# Each key is the form after a vowel, which a model learns to write after a mask. Its value holds the form after a
# consonant, and the form for when the word is unknown.
_FORMS = {
    "를": ("을", "을(를)"),
    "가": ("이", "이(가)"),
    "는": ("은", "은(는)"),
    "와": ("과", "과(와)"),
    "로": ("으로", "(으)로"),
    "나": ("이나", "(이)나"),
    "라": ("이라", "(이)라"),
    "란": ("이란", "(이)란"),
    "랑": ("이랑", "(이)랑"),
    "든": ("이든", "(이)든"),
    "예요": ("이에요", "(이)예요"),
}
_AFTER_VOWEL = {form: plain for plain, forms in _FORMS.items() for form in (plain, *forms)}
_AFTER_VOWEL |= {"를(을)": "를", "가(이)": "가", "는(은)": "는", "와(과)": "와", "로(으로)": "로", "으로(로)": "로"}
# After a consonant the copula needs its 이; after a vowel both forms are right.
_SHORT_COPULA = {"면": "이면", "며": "이며", "고": "이고", "다": "이다", "여야": "이어야", "였": "이었"}

_END = r"(?!\w)"
_STACKED = "(?:부터|서|써|는|도|만|의){0,2}"
# What may follow within the word. Anything else shows that the syllable starts another word, as in 가능 or 이면.
_CONTINUATIONS = {"로": _STACKED, "와": _STACKED, "랑": "[은도]?", "라": "[는고면도서]?", "든": "지?"}
_VARYING = "|".join(
    f"{re.escape(form)}(?={_CONTINUATIONS.get(_AFTER_VOWEL[form], '')}{_END})"
    for form in sorted(_AFTER_VOWEL, key=len, reverse=True)
)
_AGREEING = re.compile(_VARYING)
_COPULA = re.compile(rf"(?:면|며|고|다|여야){_END}|였")
_FIXED = (
    "의|에|에게|도|만|보다|처럼|까지|부터|마다|입니다|입니까|이?면|이고|이며|이다|이어야|이거나|이므로|이지만|인|일"
)
PARTICLE = re.compile(rf"{_VARYING}|(?:{_FIXED}){_STACKED}{_END}")
"""Matches where a common particle or copula starts."""

_LAST_WORD = re.compile(r"[가-힣]|[0-9][0-9.,]*|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]")
_DIGIT_ENDINGS: dict[str, Ending] = {
    "0": "consonant",  # 영, and 십, 백, 천 and 만 as well
    "1": "rieul",
    "3": "consonant",
    "6": "consonant",
    "7": "rieul",
    "8": "rieul",
}
_LETTER_ENDINGS: dict[str, Ending] = {"l": "rieul", "r": "rieul", "m": "consonant", "n": "consonant"}
# How Korean borrows English: "file" is 파일 and "stack" 스택, but "list" is 리스트 and "path" 패스.
_READ_WITH_RIEUL = re.compile(r"le?$")
_READ_WITH_CONSONANT = re.compile(
    r"(?:[mn]|ng|[aeiouy][mn]e|ck|ook|(?<![aeiou])(?:[aeiou][pbc]|[eu]t)|out|oup|mat|[lhbd]ot)$"
)


def ending_of(word: str) -> Ending:
    """The last sound of `word` read aloud in Korean. Signs are silent; English is judged by its spelling."""
    parts = _LAST_WORD.findall(word[-40:])
    if not parts:
        return "vowel"
    last = parts[-1]
    if "가" <= last <= "힣":
        final = (ord(last) - ord("가")) % 28
        return "vowel" if final == 0 else "rieul" if final == 8 else "consonant"
    if last[0].isdigit():
        return "vowel" if word.endswith("%") else _DIGIT_ENDINGS.get(last.rstrip(".,")[-1], "vowel")
    if not last.isascii():
        return "unknown"
    lower = last.lower()
    if (last.isupper() and len(last) <= 3) or not any(vowel in lower for vowel in "aeiouy"):
        return _LETTER_ENDINGS.get(lower[-1], "vowel")
    if _READ_WITH_RIEUL.search(lower):
        return "rieul"
    return "consonant" if _READ_WITH_CONSONANT.search(lower) else "vowel"


def neutral(following: str) -> str:
    """`following` with the particle it starts with, if any, in the form that follows a vowel."""
    particle = _AGREEING.match(following)
    return _AFTER_VOWEL[particle[0]] + following[particle.end() :] if particle else following


def agree(word: str | None, following: str) -> str:
    """`following` with the particle it starts with made to fit `word`. `None` is a value not known yet."""
    if particle := _AGREEING.match(following):
        ending = "unknown" if word is None else ending_of(word)
        form = _AFTER_VOWEL[particle[0]]
        if ending != "vowel" and (ending, form) != ("rieul", "로"):
            after_consonant, after_unknown = _FORMS[form]
            form = after_unknown if ending == "unknown" else after_consonant
        return form + following[particle.end() :]
    if (copula := _COPULA.match(following)) and (word is None or ending_of(word) != "vowel"):
        return _SHORT_COPULA[copula[0]] + following[copula.end() :]
    return following
