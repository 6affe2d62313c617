"""What a column's name says: that it holds the source or the target, another language, or bookkeeping."""

import re
from functools import cache

from omgim.text.language_tags import closeness, serves
from omgim.text.languages import language_names, primary_language, variant_names
from omgim.text.normalize import normalize

SOURCE, TARGET = 0, 1

_ROLES = (
    {"source", "src", "original", "input", "msgid", "term", "원문", "원본", "원어", "출발어", "용어"},
    {"target", "tgt", "trg", "translation", "translated", "output", "reference", "msgstr"}
    | {"번역", "번역문", "번역어", "역문", "도착어"},
)
_INFORMAL_NAMES = {
    "en": {"영문"},
    "ko": {"kr", "한글", "국문", "한국말"},
    "ja": {"jp", "일어"},
    "zh-Hans": {"cn"},
    "fil": {"tl", "tagalog"},
}
_FILLER_WORDS = {"text", "sentence", "sentences", "string", "segment", "문장", "텍스트"}
_BOOKKEEPING = {
    *("id", "no", "num", "number", "index", "idx", "key", "note", "notes", "comment", "comments", "context"),
    *("status", "date", "author", "translator", "domain", "category", "url", "file", "location", "lang", "language"),
    *("locale", "score", "license", "attribution", "description", "definition", "remarks"),
    *("번호", "순번", "비고", "메모", "출처", "분류", "설명"),
}
_TAG = re.compile(r"[a-z]{2,3}(?:[-_](?:[a-z]{4}))?(?:[-_](?:[a-z]{2}|\d{3}))?(?:@[a-z]+)?")
_ALSO_WORDS = ("id", "in", "no")  # these are more often English words than the codes for Indonesian and Norwegian
_IN_BRACKETS = re.compile(r"\(.*?\)")
_FILLER_BEFORE_TAG = re.compile(rf"(?:{'|'.join(_FILLER_WORDS)})[-_ ](?=[a-z]{{3}}(?:[-_]|$))")  # sentence_kor_Hang
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_NAME = 40  # characters

# How strongly a name indicates a side. A language outranks a role, since `source` may also mean where a row came
# from. For a tag or a variant's name, its closeness to the wanted language is added.
BY_ROLE, BY_LANGUAGE = 1, 2


def plain(name: str) -> str:
    return normalize(name).strip().casefold()


def _key(name: str) -> str:
    """The part that may be a language's tag: `en` of `translation.en`, and `kor_hang` of `sentence_kor_hang`."""
    key = name.rpartition(".")[2]
    return key[filler.end() :] if (filler := _FILLER_BEFORE_TAG.match(key)) else key


def strength(name: str, side: int, languages: tuple[str, str]) -> int:
    """How strongly this name indicates that its column holds the side, or 0 if it does not."""
    name = plain(name)
    if len(name) > _LONGEST_NAME:
        return 0
    lang = languages[side]
    key = _key(name)
    language = primary_language(lang)
    if _TAG.fullmatch(key) and primary_language(key) == language:
        return BY_ROLE if key in _ALSO_WORDS and key != lang.lower() else _by_tag(key, lang)
    # `English (US)` and `source_text` are names; `I speak English` is not.
    words = _words(_IN_BRACKETS.sub(" ", name)) - _FILLER_WORDS
    if not words or name.endswith((".", "?", "!")):
        return 0
    own_names = _names_of(lang, languages)
    known = own_names | _ROLES[SOURCE] | _ROLES[TARGET] | _FILLER_WORDS
    if _words(name) & own_names and (variant := _variants_of(lang, languages).get(_words(name) - known)):
        return _by_tag(variant, lang)
    if words & own_names and words <= known:
        return BY_LANGUAGE + 1
    return BY_ROLE if words <= _ROLES[side] else 0


def _by_tag(tag: str, lang: str) -> int:
    return BY_LANGUAGE + closeness(tag, lang) if serves(tag, lang) else 0


def _words(name: str) -> frozenset[str]:
    return frozenset(_WORD.findall(name.casefold()))


def names_a_side(name: str, languages: tuple[str, str], at_least: int = BY_ROLE) -> bool:
    return any(strength(name, side, languages) >= at_least for side in (SOURCE, TARGET))


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.intersection(_WORD.findall(plain(name))[-1:]))


def names_a_language(name: str) -> bool:
    key = _key(plain(name))
    if key in _ALSO_WORDS or is_bookkeeping(key):
        return False
    if _TAG.fullmatch(key):
        return len(primary_language(key)) == 2 and primary_language(key) in language_names("en")
    return any(_words(each) in _all_names() for each in (key, _IN_BRACKETS.sub(" ", key)))


@cache
def _all_names() -> set[frozenset[str]]:
    return {_words(name) for reader in ("en", "ko") for name in language_names(reader).values()}


@cache
def _names_of(lang: str, languages: tuple[str, str]) -> set[str]:
    """Its code, and its name in English, Korean and both languages of the corpus."""
    language = primary_language(lang)
    names = {language_names(reader).get(language, language) for reader in ("en", "ko", *languages)}
    informal = (words for tag, words in _INFORMAL_NAMES.items() if serves(tag, lang))
    return {language}.union(*map(_words, names), *informal)


@cache
def _variants_of(lang: str, languages: tuple[str, str]) -> dict[frozenset[str], str]:
    """Maps the words beside a language's name to their tag, such as `Brazil`, `Brazilian` and `BR` to pt-BR."""
    names = (each for reader in ("en", "ko", *languages) for each in variant_names(lang, reader))
    return {words: tag for name, tag in names if (words := _words(name) - _names_of(lang, languages))}
