"""Finding the locale in the name of a file or a folder."""

import re
from pathlib import Path, PurePath
from typing import NamedTuple

from omgim.text.language_tags import parse_tag
from omgim.text.languages import language_names

_SUBTAGS = r"(?:[-_+][A-Z][a-z]{3})?(?:[-_+]r?(?:[A-Z]{2}|\d{3}))?"
_LOCALE = rf"[a-z]{{2,3}}{_SUBTAGS}(?:@[A-Za-z]+)?"
# In lower case, a region could as well be a word, so `en-us` and `zh-hans` count only as a whole name or after a dot.
_WHOLE_NAME = re.compile(rf"{_LOCALE}|[a-z]{{2}}(?:[-_](?:[a-z]{{2}}|han[st]|latn|cyrl))?|[A-Z]{{2}}")
_AFTER_DOT = re.compile(r"(?P<rest>.+)\.(?P<locale>[^.]+)")
_AFTER_BAR = re.compile(rf"(?P<rest>.+?)[-_](?P<locale>[a-z]{{2}}{_SUBTAGS})")
_FOLDERS = re.compile(rf"(?P<rest>values)-(?:b\+)?(?P<locale>{_LOCALE})|(?P<apple>[\w-]+)\.lproj")


class Named(NamedTuple):
    locale: str
    rest: str  # the name without the locale


def is_locale(name: str, is_java: bool = False) -> bool:
    """Java and Android call Indonesian `in`, which anywhere else is a word."""
    from babel.localedata import exists

    if not _WHOLE_NAME.fullmatch(name):
        return False
    language = re.split(r"[-_+@]", name.lower())[0]
    if language in ("iw", "ji") or (language == "in" and (is_java or parse_tag(name).region == "ID")):
        return True
    # `new`, `bin` and `man` are codes too, of languages that CLDR has no locale for.
    return language in language_names("en") and (len(language) == 2 or exists(language))


def locale_in_name(stem: str, suffix: str = "") -> Named | None:
    """As in `ko-KR`, `guide.ko` and `messages_ko_KR`."""
    if is_locale(stem):
        return Named(stem, "")
    for pattern in (_AFTER_DOT, _AFTER_BAR):
        if (match := pattern.fullmatch(stem)) and is_locale(match["locale"], is_java=suffix == ".properties"):
            return Named(match["locale"], match["rest"])
    return None


def locale_in_folder(name: str) -> Named | None:
    """As in `ko`, `ko.lproj` and Android's `values-ko-rKR`."""
    match = _FOLDERS.fullmatch(name)
    locale = re.sub(r"\+|-r(?=[A-Z]{2})", "-", match["locale"] or match["apple"]) if match else name
    rest = (match and match["rest"]) or ""
    return Named(locale, rest) if is_locale(locale, is_java=bool(rest)) else None


def locale_in_path(path: PurePath) -> str | None:
    """The locale that a file's or folder's own name gives, or else that of the folder around it."""
    named = locale_in_folder(path.name) or locale_in_name(path.stem, path.suffix)
    named = named or locale_in_folder(path.parent.name)
    return named and named.locale


def languages_of_paths(
    source_path: Path | None, target_path: Path | None, source_lang: str | None, target_lang: str | None
) -> tuple[str, str]:
    """The source and target language. One that is not given is read from its path, or else is English or Korean."""
    target_lang = target_lang or (locale_in_path(target_path.absolute()) if target_path else None) or "ko"
    if not source_lang and source_path:
        named = locale_in_path(source_path.absolute())
        # A catalog such as ko.po holds both languages, but its name gives only the target.
        source_lang = named if named != target_lang else None
    return source_lang or "en", target_lang
