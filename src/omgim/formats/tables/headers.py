"""What a column's name says: which side it holds, that it is another language, or that it is no text to learn."""

import re
from functools import cache

from omgim.text.languages import closeness, language_names, primary_language
from omgim.text.normalize import normalize

SOURCE, TARGET = 0, 1

_ROLES = (
    {"source", "src", "original", "input", "msgid", "term", "원문", "원본", "원어", "출발어", "용어"},
    {"target", "tgt", "trg", "translation", "translated", "output", "reference", "msgstr"}
    | {"번역", "번역문", "번역어", "역문", "도착어"},
)
_INFORMAL_NAMES = {"en": {"영문"}, "ko": {"kr", "한글", "국문", "한국말"}, "ja": {"jp", "일어"}, "zh": {"cn"}}
_FILLER_WORDS = {"text", "sentence", "sentences", "string", "segment", "문장", "텍스트"}
_BOOKKEEPING = {
    *("id", "no", "num", "number", "index", "idx", "key", "note", "notes", "comment", "comments", "context"),
    *("status", "date", "author", "translator", "domain", "category", "url", "file", "location", "lang", "language"),
    *("locale", "score", "license", "attribution", "description", "definition", "remarks"),
    *("번호", "순번", "비고", "메모", "출처", "분류", "설명"),
}
_TAG = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{4}))?(?:[-_](?:[a-z]{2}|\d{3}))?")
_FILLER_BEFORE_TAG = re.compile(rf"(?:{'|'.join(_FILLER_WORDS)})[-_ ](?=[a-z]{{3}}(?:[-_]|$))")  # sentence_kor_Hang
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_NAME = 40  # characters

# How surely a name points at a side. A language outranks a role, since `source` may also say where a row came from.
BY_ROLE, BY_LANGUAGE, BY_EXACT_TAG = 1, 2, 3


def plain(name: str) -> str:
    return normalize(name).strip().casefold()


def _key(name: str) -> str:
    """The part that may be a language's tag: `en` of `translation.en`, and `kor_hang` of `sentence_kor_hang`."""
    key = name.rpartition(".")[2]
    return key[filler.end() :] if (filler := _FILLER_BEFORE_TAG.match(key)) else key


def strength(name: str, side: int, languages: tuple[str, str]) -> int:
    """How surely a column of this name holds the side; 0 if the name does not say so."""
    name = plain(name)
    if len(name) > _LONGEST_NAME:
        return 0
    lang = languages[side]
    key = _key(name)
    if _TAG.fullmatch(key) and (match := closeness(key, lang)):
        return BY_EXACT_TAG if match == 2 else BY_LANGUAGE
    # `English (US)` and `source_text` are names; `I speak English` is not.
    words = set(_WORD.findall(re.sub(r"\(.*?\)", " ", name))) - _FILLER_WORDS
    own_names = _names_of(primary_language(lang), languages)
    if not words or name.endswith((".", "?", "!")):
        return 0
    if words & own_names and words <= own_names | _ROLES[SOURCE] | _ROLES[TARGET]:
        return BY_LANGUAGE
    return BY_ROLE if words <= _ROLES[side] else 0


def names_a_side(name: str, languages: tuple[str, str], at_least: int = BY_ROLE) -> bool:
    return any(strength(name, side, languages) >= at_least for side in (SOURCE, TARGET))


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.intersection(_WORD.findall(plain(name))[-1:]))


def names_a_language(name: str) -> bool:
    key = _key(plain(name))
    if is_bookkeeping(key):  # `id` and `no` are seldom Indonesian and Norwegian
        return False
    if _TAG.fullmatch(key):
        return len(primary_language(key)) == 2 and primary_language(key) in language_names("en")
    return any(key == known.casefold() for lang in ("en", "ko") for known in language_names(lang).values())


@cache
def _names_of(language: str, languages: tuple[str, str]) -> set[str]:
    """Its code, and its name in English, Korean and both languages of the corpus."""
    names = {language_names(reader).get(language, language) for reader in ("en", "ko", *languages)}
    words = {word for name in names for word in _WORD.findall(name.casefold())}
    return words | {language} | _INFORMAL_NAMES.get(language, set())
