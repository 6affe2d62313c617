"""The languages on offer: their codes as LibreTranslate spells them, and which one a text is in."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from omgim.errors import InputError
from omgim.serve.service import Service
from omgim.text.language_tags import closest_tag, is_same_language
from omgim.text.languages import english_name, primary_language, script_share

_CODE = re.compile(r"[A-Za-z]{2,3}(?:[-_@][A-Za-z0-9]{2,8}){0,2}")
_OLD_CODES = {"zt": "zh-Hant", "pb": "pt-BR"}  # LibreTranslate still accepts these
_SAMPLE_CHARACTERS = 2000


class Languages:
    def __init__(self, services: Sequence[Service]) -> None:
        tags = list(dict.fromkeys(tag for service in services for tag in service.languages))
        codes = {tag: _code(tag, tags) for tag in tags}
        self._codes = list(dict.fromkeys(codes.values()))
        self._services: dict[tuple[str, str], Service] = {}
        for service in services:
            source, target = (codes[tag] for tag in service.languages)
            if self._services.setdefault((source, target), service) is not service:
                raise InputError(f"two models translate {source} to {target}. Give --model once for each pair.")

    def listing(self) -> list[dict[str, Any]]:
        return [
            {
                "code": code,
                "name": language_name(code),
                "targets": [to for source, to in self._services if source == code],
            }
            for code in self._codes
        ]

    @property
    def offer(self) -> str:
        return ", ".join(f"{source} to {target}" for source, target in self._services) or "nothing, as it has no model"

    def code_for(self, asked: str) -> str | None:
        return closest_tag(self._codes, _OLD_CODES.get(asked, asked)) if _CODE.fullmatch(asked) else None

    def service_for(self, source: str, target: str) -> Service | None:
        return self._services.get((self.code_for(source) or "", self.code_for(target) or ""))

    def detect(self, text: str, target: str | None = None) -> list[dict[str, Any]]:
        """The languages, likeliest first. With a target, only that one and those that can be translated into it."""
        codes = [code for code in self._codes if target in (None, code) or (code, target) in self._services]
        sample = text[:_SAMPLE_CHARACTERS]
        ranked = dict(self._identifier.rank(sample))
        # The identifier is unreliable on a short text, but the script still rules languages out.
        chances = {
            code: max(float(ranked.get(primary_language(code), 0)), 1e-9) if script_share(sample, code) else 0.0
            for code in codes
        }
        total = sum(chances.values()) or 1
        found = [{"confidence": round(100 * chance / total, 1), "language": code} for code, chance in chances.items()]
        return sorted(found, key=lambda one: (-chances[str(one["language"])], one["language"] == target))

    @cached_property
    def _identifier(self) -> Any:
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        identifier = LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)
        known = set(map(primary_language, self._codes)).intersection(identifier.nb_classes)
        identifier.set_languages(sorted(known) or None)
        return identifier


def _code(tag: str, others: Sequence[str]) -> str:
    """Weblate asks for `ko`, not `ko-KR`, so a region is named only where it matters."""
    language, spelled = primary_language(tag), tag.replace("_", "-")
    if language == "zh":
        return "zh-Hant" if is_same_language(tag, "zh-Hant") else "zh-Hans"
    regions = {other for other in others if primary_language(other) == language and "-" in other.replace("_", "-")}
    matters = spelled.lower() == "pt-br" or len(regions) > 1 or not is_same_language(tag, language)
    return spelled if matters else language


def language_name(code: str) -> str:
    variant = code.partition("-")[2]
    return f"{english_name(code)} ({variant})" if variant else english_name(code)
