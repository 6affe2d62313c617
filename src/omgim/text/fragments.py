"""Fragments of source words, which a small model leaves in a draft when it half copies a word: `bstacle`."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from omgim.text.languages import primary_language, script_letters, scripts_of
from omgim.text.masks import MASK
from omgim.text.particles import PARTICLE
from omgim.text.protection import Protected
from omgim.text.sequences import similarity
from omgim.text.span import blanked

_UNSPACED_LANGUAGES = {"zh", "ja", "yue", "th", "lo", "km", "my"}
_LEAST_SIMILARITY = 0.6  # of a misspelled copy to its word
_SHORTEST_TELLING = 3  # letters; a shorter fragment could come from any word
_SHORTEST_IN_ONE_SCRIPT = 6
_SILENT_HEADS = "EeHhAaIi"  # especial and special, harmonia and armonia, aparecer and parecer
_WORD = re.compile(r"[^\W\d_]+")
_AFTER_NUMBER = re.compile(r"(?:\d|⟦N\d+⟧) ?$")
_ACCELERATOR = re.compile(r"\([&_~]?\w\)")


def space_of(lang: str) -> str:
    """What a language leaves between words."""
    return "" if primary_language(lang) in _UNSPACED_LANGUAGES else " "


class Fragment(NamedTuple):
    start: int
    end: int
    word: str  # the source word that it comes from; empty if that is unclear


class Fragments:
    """Finds and mends fragments. In every method, `draft` is masked text.

    If the two languages have different scripts, any stray letter is found. If they share one, only a long word that has
    lost its first letter is.
    """

    def __init__(self, source_lang: str, target_lang: str) -> None:
        changes_script = set(scripts_of(source_lang)).isdisjoint(scripts_of(target_lang))
        self._letters = script_letters(source_lang) if changes_script and scripts_of(target_lang) else None
        self._has_words = bool(space_of(source_lang))
        self._space = space_of(target_lang)

    def find(self, sentence: Protected, draft: str) -> list[Fragment]:
        """The fragments in the draft, in order."""
        if not self._has_words:
            return []
        plain = MASK.sub(lambda mask: " " * len(mask[0]), draft) if "⟦" in draft else draft
        if not self._letters:
            return list(_headless(sentence, plain))
        if not (runs := list(self._letters.finditer(plain))):
            return []
        words = self._letters.findall(_prose(sentence))
        with_spans = self._letters.findall(sentence.source)
        whole = _whole_forms(words) | _whole_forms(with_spans)
        copied = {run[0].casefold() for run in runs}
        lost = [word for word in dict.fromkeys(words) if word.casefold() not in copied]
        found = []
        for run in runs:
            if run[0].casefold() in whole or _is_idiom(draft, run.start(), run.end(), whole):
                continue
            word = _origin(run[0], lost)
            like = word or _origin(run[0], with_spans)  # a word that the draft has whole as well
            if len(run[0]) > 1 and run[0].isupper() and not like[1:2].isupper():
                continue  # ID for identifier, TV for television
            if like or not run[0].istitle() or len(run[0]) < _SHORTEST_TELLING or _touches(draft, run.start()):
                found.append(Fragment(run.start(), run.end(), word))
        return found

    def copied(self, sentence: Protected, draft: str) -> list[str]:
        """The source words that the draft copies whole. They are found only if the languages' scripts differ."""
        if not self._letters or not self._has_words or not (runs := self._letters.findall(MASK.sub(" ", draft))):
            return []
        words = {word.casefold(): word for word in self._letters.findall(_prose(sentence)) if len(word) > 1}
        return [words[run.casefold()] for run in runs if run.casefold() in words]

    def written(self, draft: str) -> int:
        """How many of the draft's letters are not in the source's script."""
        text = MASK.sub("", draft)
        return sum(map(str.isalpha, self._letters.sub("", text) if self._letters else text))

    def mended(self, sentence: Protected, draft: str) -> str:
        """The draft with each fragment replaced by its whole word, or removed if that word is unclear."""
        done: set[str] = set()
        for start, end, word in reversed(self.find(sentence, draft)):
            before, after = draft[:start], draft[end:]
            if word and word not in done:
                gap = self._space if _touches(draft, start) else ""
                draft = before + gap + word + after
            else:
                draft = before + (after if before[-1:].strip() else after.lstrip(" "))
            done.add(word)
        return draft.strip() if done else draft


def _prose(sentence: Protected) -> str:
    return blanked(sentence.source, list(sentence.spans.values()))


def _whole_forms(words: list[str]) -> set[str]:
    """Each word, also without its plural ending or its particle, and joined to the next."""
    folded = [word.casefold() for word in words]
    forms = {*folded, *map(str.__add__, folded, folded[1:])}
    forms.update(word.removesuffix(ending) for word in folded if len(word) > 2 for ending in ("s", "es"))
    korean = (word for word in folded if "가" <= word[-1] <= "힣")
    return forms.union(word[:end] for word in korean for end in range(1, len(word)) if PARTICLE.fullmatch(word[end:]))


def _is_idiom(draft: str, start: int, end: int, whole: Collection[str]) -> bool:
    """Whether the letters are there on purpose: a unit after its number, an accelerator, or half of Wi-Fi for WiFi."""
    if end - start < _SHORTEST_TELLING and _AFTER_NUMBER.search(draft, max(0, start - 8), start):
        return True
    left = re.findall(r"[A-Za-z]+-$", draft[max(0, start - 20) : start])
    right = re.findall(r"^-[A-Za-z]+", draft[end : end + 20])
    joined = "".join([*left, draft[start:end], *right]).replace("-", "")
    return joined.casefold() in whole or bool(_ACCELERATOR.search(draft, max(0, start - 2), end + 1))


def _origin(piece: str, words: list[str]) -> str:
    folded = piece.casefold()
    if len(piece) < _SHORTEST_TELLING:
        # A capital is a word's first letter, and a small letter is most often its last.
        ends = [word for word in words if (word.startswith if piece[0].isupper() else word.endswith)(piece)]
        holders = ends or [word for word in words if folded in word.casefold()]
        return holders[0] if len(holders) == 1 else ""
    scores = ((similarity(folded, word.casefold()) + (folded in word.casefold()), word) for word in words)
    score, word = max(scores, default=(0, ""))
    return word if score >= _LEAST_SIMILARITY else ""


def _touches(draft: str, start: int) -> bool:
    return draft[start - 1 : start].isalpha()


def _headless(sentence: Protected, draft: str) -> Iterator[Fragment]:
    """Source words that have lost their first letter. Other changes prove nothing, as cognates differ in endings."""
    words = _WORD.findall(sentence.source)
    tails = {word[1:]: word for word in words if len(word) > _SHORTEST_IN_ONE_SCRIPT and word[1:] in draft}
    for run in _WORD.finditer(draft) if tails else ():
        if (word := tails.get(run[0])) and word[0] not in _SILENT_HEADS and run[0] not in words:
            yield Fragment(run.start(), run.end(), word if word in _prose(sentence) and word not in draft else "")
