"""Language tags, names and scripts. The facts come from CLDR, through Babel, and load on first use."""

import re
from functools import cache

import regex

_SUBTAG_BREAK = re.compile(r"[-_@.]")
_LETTERS = regex.compile(r"\p{L}+")
# CLDR names writing systems that mix scripts, where Unicode has one property for each.
_UNICODE_SCRIPTS = {"Kore": ("Hang",), "Jpan": ("Hira", "Kana", "Hani"), "Hans": ("Hani",), "Hant": ("Hani",)}
# The home pair is answered without loading CLDR, and some languages are at home in two alphabets.
_SCRIPTS = {"en": ("Latn",), "ko": ("Hang",)} | dict.fromkeys(("sr", "bs", "uz", "kk"), ("Cyrl", "Latn"))


def primary_language(tag: str) -> str:
    """The language without its region or script: `en` for `EN-us`, `en_GB` and `eng_Latn`."""
    language = _SUBTAG_BREAK.split(tag.strip().lower())[0]
    return _two_letter_code(language) if len(language) == 3 else language


@cache
def _two_letter_code(language: str) -> str:
    from babel.core import get_global

    return str(get_global("language_aliases").get(language, language)).partition("_")[0]


def closeness(tag: str, wanted: str) -> int:
    """0 for another language, 1 for a regional variant of the wanted one, 2 for the very same tag."""
    if primary_language(tag) != primary_language(wanted):
        return 0
    return 2 if _SUBTAG_BREAK.split(tag.lower())[1:] == _SUBTAG_BREAK.split(wanted.lower())[1:] else 1


@cache
def language_names(written_in: str) -> dict[str, str]:
    """Every language's name as speakers of `written_in` write it, by language code."""
    from babel import Locale, UnknownLocaleError

    try:
        return dict(Locale.parse(primary_language(written_in)).languages)
    except (UnknownLocaleError, ValueError):
        return {}


def english_name(lang: str) -> str:
    """`German` for `de`. A tag that CLDR does not know is its own name."""
    return language_names("en").get(primary_language(lang), lang)


@cache
def scripts_of(lang: str) -> tuple[str, ...]:
    """ISO 15924 codes of the scripts that a language is written in; none if that is unknown."""
    language = primary_language(lang)
    subtags = _SUBTAG_BREAK.split(lang)[1:]
    script = next((subtag.title() for subtag in subtags if len(subtag) == 4 and subtag.isalpha()), None)
    if script is None:
        if language in _SCRIPTS:
            return _SCRIPTS[language]
        if language not in language_names("en"):
            return ()
        from babel.core import get_global

        script = get_global("likely_subtags").get(language, "_").split("_")[1]
    return tuple(code for code in _UNICODE_SCRIPTS.get(script, (script,)) if _is_unicode_script(code))


def _is_unicode_script(code: str) -> bool:
    try:
        regex.compile(rf"\p{{Script={code}}}")
    except regex.error:
        return False
    return True


@cache
def script_letters(lang: str) -> "regex.Pattern[str] | None":
    """Matches a run of letters in the language's script; None if the script is unknown."""
    scripts = "".join(rf"\p{{Script_Extensions={code}}}" for code in scripts_of(lang))
    return regex.compile(rf"[[{scripts}]&&\p{{L}}]+", regex.V1) if scripts else None


def script_share(text: str, lang: str) -> float | None:
    """The share of the letters that are in the language's script; None without letters or a known script."""
    own = script_letters(lang)
    letters = sum(map(len, _LETTERS.findall(text)))
    if own is None or not letters:
        return None
    return sum(map(len, own.findall(text))) / letters
