"""Parsing language tags in any spelling (`pt_BR`, `sr@latin`, `kor_Hang`), and matching one tag to another."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# Spellings that are not BCP 47: a charset after a dot, and Android's `zh-rTW` and `b+zh+Hant`.
_CHARSET = re.compile(r"\.[^@]*|^b\+")
_BREAK = re.compile(r"[-_]r(?=[A-Z]{2}\b)|[-_+]")
_OWN_CODES = {"pob": "pt-BR", "zh-chs": "zh-Hans", "zh-cht": "zh-Hant"}  # OPUS's and .NET's
_SCRIPT_MODIFIERS = {
    "latin": "Latn",
    "latn": "Latn",
    "cyrillic": "Cyrl",
    "cyrl": "Cyrl",
    "devanagari": "Deva",
}  # sr@latin
_LONGEST_TAG = 64  # characters


class Tag(NamedTuple):
    """The parts of a language tag. A part that the tag does not state is empty."""

    language: str
    script: str = ""
    region: str = ""
    variant: str = ""

    def __str__(self) -> str:
        return "-".join(filter(None, self))

    def in_full(self) -> "Tag":
        """With its likely script and region: `zh_CN` then equals `zh-Hans`, and `de` equals `de_DE`."""
        from babel.core import get_global  # it knows more small languages than langcodes does

        likely = get_global("likely_subtags")
        keys = f"{self.language}_{self.script}", f"{self.language}_{self.region}", self.language
        _, script, region = next((likely[key] for key in keys if key in likely), "__").split("_")
        # CLDR takes a bare pt for Brazil's. Software means Portugal's, and calls the other pt_BR.
        region = "PT" if self.language == "pt" else region
        return self._replace(script=self.script or script, region=self.region or region)


@lru_cache(1024)
def parse_tag(text: str) -> Tag:
    """Never fails: an unknown subtag counts as a variant, and text that is not a tag counts as a language."""
    from langcodes import Language

    name = _BREAK.sub("-", _CHARSET.sub("", text.strip("_ \t\r\n")[:_LONGEST_TAG])).lower()
    name, _, modifier = name.partition("@")
    parts = _OWN_CODES.get(name, name).split("-")
    for count in range(len(parts), 0, -1):
        try:
            found = Language.get("-".join(parts[:count])).prefer_macrolanguage()
        except ValueError:
            continue
        rest = *(found.extlangs or ()), *(found.variants or ()), *parts[count:], modifier
        variant, script = "-".join(filter(None, rest)), found.script
        for ending, code in _SCRIPT_MODIFIERS.items():
            if variant.endswith(ending):
                variant, script = variant.removesuffix(ending).rstrip("-"), code
        return Tag(
            "nb" if found.language == "no" else found.language or parts[0],
            "Kore" if script == "Hang" else script or "",
            "" if found.territory == "XX" else found.territory or "",  # mBART's en_XX
            variant,
        )
    return Tag(parts[0], variant="-".join(parts[1:]))


def is_same_language(one: str, other: str) -> bool:
    """Whether both tags name the same language in the same script."""
    return parse_tag(one).in_full()[:2] == parse_tag(other).in_full()[:2]


def serves(tag: str, lang: str) -> bool:
    """Whether text tagged `tag` can be used for `lang`. `pt` serves pt-BR; pt-PT does not, nor does zh-TW serve zh."""
    return closeness(tag, lang) > 0


@lru_cache(1024)
def closeness(tag: str, lang: str) -> int:
    """3 for the same tag, 2 for one that implies the same, 1 for any other that serves, and 0 for the rest."""
    own, wanted = parse_tag(tag), parse_tag(lang)
    if own == wanted:
        return 3
    stated = (own.region, wanted.region), (own.variant, wanted.variant)
    if not is_same_language(tag, lang) or any(one and other and one != other for one, other in stated):
        return 0
    return 2 if own.in_full() == wanted.in_full() else 1


def closest_tag(tags: Iterable[str], lang: str) -> str | None:
    """The model's tag that suits `lang` best. None if it has none for that language and script."""
    wanted, ranked = parse_tag(lang), []
    for name in tags:
        if (tag := parse_tag(name)).language != wanted.language:
            continue
        is_bare = not tag.script and not tag.region
        same_script = is_same_language(name, lang)
        if same_script or is_bare or not (wanted.script or wanted.region):
            is_exact = name.lower() == lang.lower().replace("-", "_")
            other_region = tag.region not in ("", wanted.region)
            ranked.append((not is_exact, not same_script, tag.region != wanted.region, other_region, len(name), name))
    return min(ranked)[-1] if ranked else None
