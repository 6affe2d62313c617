"""Languages' names and scripts. The facts come from CLDR, and load on first use."""

from functools import cache

import regex

from omgim.text.language_tags import parse_tag

_LETTERS = regex.compile(r"\p{L}+")
# CLDR names writing systems that mix scripts, where Unicode has one property for each.
_UNICODE_SCRIPTS = {"Kore": ("Hang",), "Jpan": ("Hira", "Kana", "Hani"), "Hans": ("Hani",), "Hant": ("Hani",)}
# English and Korean are listed so that CLDR need not be loaded. Other entries are for languages that use two alphabets.
_SCRIPTS = {"en": ("Latn",), "ko": ("Hang",)} | dict.fromkeys(("sr", "bs", "uz", "kk"), ("Cyrl", "Latn"))


def primary_language(tag: str) -> str:
    """The language without its region or script: `en` for `EN-us`, `en_GB` and `eng_Latn`, and `he` for `iw`."""
    return parse_tag(tag).language


@cache
def language_names(written_in: str) -> dict[str, str]:
    """Every language's name as speakers of `written_in` write it, by language code."""
    from babel import Locale, UnknownLocaleError

    try:
        return dict(Locale.parse(primary_language(written_in)).languages)
    except (UnknownLocaleError, ValueError):
        return {}


def variant_names(lang: str, written_in: str) -> list[tuple[str, str]]:
    """The names and codes that may tell a language's variants apart, each with that variant's tag."""
    from babel import Locale

    if not (names := language_names(written_in)):
        return []
    language, reader = primary_language(lang), Locale.parse(primary_language(written_in))
    subtags = [*reader.territories.items(), *reader.scripts.items()]
    found = [(name, f"{language}-{code}") for code, own in subtags for name in (code, own)]
    return found + [(name, tag) for tag, name in names.items() if tag.startswith(f"{language}_")]


def english_name(lang: str) -> str:
    """`German` for `de`. A tag that CLDR does not know is its own name."""
    names = language_names("en")
    # Prompts call `tl` Tagalog and `no` Norwegian, though these are read as `fil` and `nb`.
    return names.get(lang if lang in ("tl", "no") else primary_language(lang), lang)


@cache
def scripts_of(lang: str) -> tuple[str, ...]:
    """ISO 15924 codes of the scripts that a language is written in; none if that is unknown."""
    tag = parse_tag(lang)
    if not tag.script and tag.language in _SCRIPTS:
        return _SCRIPTS[tag.language]
    if not tag.script and tag.language not in language_names("en"):
        return ()
    script = tag.in_full().script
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
