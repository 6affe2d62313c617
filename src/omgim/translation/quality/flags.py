"""Signs that a translation needs a second look. Every check reads masked text, so spans do not sway it."""

import re
from collections.abc import Iterable
from operator import eq

from omgim.text.languages import script_letters, scripts_of
from omgim.text.masks import MASK, has_words

LIMIT = "limit"
LOOP = "loop"
EMPTY = "empty"
SHORT = "short"
UNTRANSLATED = "untranslated"
REPAIRED = "repaired"
MISSING_WORDS = "missing_words"
UNKNOWN_WORDS = "unknown_words"
LOW_CONFIDENCE = "low_confidence"
BAD_SYNTAX = "bad_syntax"
CHATTER = "chatter"
REFUSAL = "refusal"
FLAGS = (
    CHATTER,
    REFUSAL,
    LIMIT,
    LOOP,
    EMPTY,
    SHORT,
    UNTRANSLATED,
    REPAIRED,
    BAD_SYNTAX,
    MISSING_WORDS,
    UNKNOWN_WORDS,
    LOW_CONFIDENCE,
)

DEFAULT_CONFIDENT_SCORE = -1.0
_STRICTEST_CONFIDENT_SCORE = -0.2
_SHORTEST_JUDGED = 24
_LEAST_LENGTH_RATIO = 0.35
_LARGEST_COPIED_SHARE = 0.75
_LONGEST_LOOP = 16  # words
_LONGEST_WORD = 20
_LOOP_WITHIN_WORD = re.compile(r"([^\W\d_].{0,11}?)\1{3}")


def in_order(flags: Iterable[str]) -> tuple[str, ...]:
    present = set(flags)
    return tuple(flag for flag in FLAGS if flag in present)


def confident_score_from(validation_scores: Iterable[float]) -> float:
    """The score below which a line is flagged: the tenth percentile of the model's validation scores.

    One threshold cannot serve all models, because a model of a narrow corpus gives even nonsense a high score.
    """
    scores = sorted(validation_scores)
    return min(scores[len(scores) // 10], _STRICTEST_CONFIDENT_SCORE) if scores else DEFAULT_CONFIDENT_SCORE


class Inspector:
    def __init__(self, source_lang: str, target_lang: str) -> None:
        changes_script = set(scripts_of(source_lang)).isdisjoint(scripts_of(target_lang))
        self._target_letters = script_letters(target_lang) if changes_script else None

    def flags(self, source: str, output: str) -> list[str]:
        """What the text alone shows to be wrong."""
        if not has_words(output):
            return [EMPTY] if "⟦" not in output or len(source.split()) > len(output.split()) + 1 else []
        flags = []
        words = output.split()
        if _loops(words) and not _loops(source.lower().replace(",", "").rstrip(".!?").split()):
            flags.append(LOOP)
        if _is_too_short(source, output):
            flags.append(SHORT)
        if self._stayed_in_source_language(source, output, words):
            flags.append(UNTRANSLATED)
        return flags

    def lacks_target_script(self, output: str) -> bool:
        """Whether the output has no letter of the target's script. Always False if both languages share a script."""
        if self._target_letters is None:
            return False
        return not self._target_letters.search(MASK.sub(" ", output) if "⟦" in output else output)

    def _stayed_in_source_language(self, source: str, output: str, words: list[str]) -> bool:
        if "⟦" in output:
            output = MASK.sub(" ", output)
            words = output.split()
        if self.lacks_target_script(output):
            return True
        # A cheap first test: a copy of the source would contain at least one of these two words.
        if words[len(words) // 3] not in source and words[2 * len(words) // 3] not in source:
            return False
        words = [word for word in words if has_words(word)]
        copied = sum(map(set(MASK.sub(" ", source).split()).__contains__, words))
        return copied > 1 and copied > _LARGEST_COPIED_SHARE * len(words)


def _loops(words: list[str]) -> bool:
    """Whether a word or phrase comes three times in a row, or part of a very long word four times."""
    for period in range(1, min((len(words) - len(set(words))) // 2, _LONGEST_LOOP) + 1):
        if b"\1" * (2 * period) in bytes(map(eq, words, words[period:])):
            return True
    longest = max(words, key=len) if words else ""
    return len(longest) > _LONGEST_WORD and _LOOP_WITHIN_WORD.search(longest) is not None


def _is_too_short(source: str, output: str) -> bool:
    if len(output) > 2 * _LEAST_LENGTH_RATIO * len(source):  # long enough in any script
        return False
    expected = _weight(source)
    return expected >= 2 * _SHORTEST_JUDGED and _weight(output) < _LEAST_LENGTH_RATIO * expected


def _weight(text: str) -> int:
    """A length that is comparable across scripts: a Korean or Chinese character says as much as two letters."""
    return len(text) + len(text.encode(errors="replace"))
