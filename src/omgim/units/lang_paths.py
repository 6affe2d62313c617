"""Paths with `{lang}` in them: which languages have such a path, and how a platform spells a new language."""

import glob
import os
import re
from collections.abc import Collection
from pathlib import Path

from omgim.text.language_tags import closeness, parse_tag
from omgim.text.locale_names import is_locale, locale_in_folder

LANG = "{lang}"
_ANDROID = f"values-{LANG}"
_JAVA_CODES = {"id": "in", "he": "iw", "yi": "ji"}
_GETTEXT_MODIFIERS = {"Latn": "latin", "Cyrl": "cyrillic"}


class LangPath:
    def __init__(self, root: Path, pattern: str, listed: Collection[str] = ()) -> None:
        """The `listed` languages count even if CLDR has no locale for them."""
        self.root, self.pattern, self.listed = root, pattern, listed
        self.spellings = sorted(found for found in self._fillings() if found in listed or self._is_locale(found))

    @staticmethod
    def anywhere(root: Path, pattern: str, listed: Collection[str] = ()) -> "LangPath":
        """A path that is only read, and so may lie outside the project."""
        path = Path(os.path.expanduser(pattern))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
        return LangPath(Path(path.anchor) if path.anchor else root, path.as_posix()[len(path.anchor) :], listed)

    def _fillings(self) -> set[str]:
        """The values of `{lang}` on disk. If a folder is named for the language, the file in it need not exist yet."""
        if LANG not in self.pattern:
            return set()
        before, _, after = self.pattern.partition(LANG)
        after = after.partition("/")[0]
        paths = self.root.glob(f"{glob.escape(before)}*{glob.escape(after).replace(LANG, '*')}")
        name = "(?P<lang>.+?)".join(map(re.escape, (before.rpartition("/")[2], after)))
        name = name.replace(re.escape(LANG), "(?P=lang)")
        return {match["lang"] for path in paths if (match := re.fullmatch(name, path.name))}

    def _is_locale(self, spelling: str) -> bool:
        if _ANDROID in self.pattern:
            return locale_in_folder(f"values-{spelling}") is not None
        return is_locale(spelling, is_java=self.pattern.endswith(".properties"))

    def spelled(self, spelling: str) -> Path:
        return self.root / self.pattern.replace(LANG, spelling)

    def of(self, lang: str) -> Path:
        """The path for a language. `ko-KR.json` serves ko, but `pt.json` does not serve pt-BR."""
        own = [spelling for spelling in self.spellings if closeness(spelling, lang) > 1]
        return self.spelled(max(own, key=lambda spelling: closeness(spelling, lang), default=self._new(lang)))

    def _new(self, lang: str) -> str:
        tag = parse_tag(lang)
        if _ANDROID in self.pattern:
            language = _JAVA_CODES.get(tag.language, tag.language)
            if tag.script or tag.variant or tag.region.isdigit():
                return "+".join(filter(None, ("b", *tag)))
            return f"{language}-r{tag.region}" if tag.region else language
        if self.pattern.endswith(".po") and tag.script in _GETTEXT_MODIFIERS:
            return f"{'_'.join(filter(None, (tag.language, tag.region)))}@{_GETTEXT_MODIFIERS[tag.script]}"
        examples = "".join(spelling for spelling in self.spellings if not spelling.isalpha())
        has_underscores = "_" in examples if examples else self.pattern.endswith((".po", ".properties", ".arb"))
        spelling = re.sub("[-_]", "_" if has_underscores else "-", lang)
        return spelling.lower() if examples.islower() else spelling
