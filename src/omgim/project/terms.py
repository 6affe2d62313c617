"""Whether a translation follows a glossary. A term may be inflected, or be part of a compound."""

import regex

from omgim.formats.unit import Unit
from omgim.text.glossary import Glossary
from omgim.text.normalize import normalize
from omgim.text.span import blanked
from omgim.text.spans import find_spans

_IGNORED = regex.compile(r"[\s\p{Pd}&_~]+")  # spacing varies, and an accelerator may stand within a word
_INFLECTING = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+")
_KOREAN_VERB = regex.compile(r"(?<=[가-힣]{2})(?:하다|하기|되다)$")


def unfollowed_terms(unit: Unit, glossary: Glossary) -> list[tuple[str, str]]:
    """The glossary's terms that the translation lacks, each as the source writes it and with its translation."""
    if unit.syntax.kind == "code" or unit.sources == unit.targets or not any(map(glossary.find, unit.sources)):
        return []
    text, found = _folded(" ".join(unit.targets)), {}
    for source in unit.sources:
        # A term inside a placeholder, such as `{file}`, does not count.
        code = [span for span in find_spans(source) if span.kind != "word"]
        for term in glossary.find(blanked(source, code)):
            if not all(_folded(_stem(word)) in text for word in term.text.split()):
                found[source[term.start : term.end]] = term.text
    return list(found.items())


def _folded(text: str) -> str:
    return _IGNORED.sub("", normalize(text).casefold())


def _stem(word: str) -> str:
    if _INFLECTING.fullmatch(word):
        return word[: max(4, len(word) - 2)] if len(word) > 4 else word[:3]
    return _KOREAN_VERB.sub("", word)
