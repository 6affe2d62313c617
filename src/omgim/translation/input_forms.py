"""The forms in which a sentence can be shown to a model, and how to read its answer back into masked text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from omgim.text.masks import MASK, PAIRED_FAMILIES, is_closer, opener_of
from omgim.text.protection import Protected, mask_translation, match_spans
from omgim.text.span import Span
from omgim.text.spans import find_spans

_MASK_WITH_PADDING = re.compile(rf"⟦[{PAIRED_FAMILIES}]\d+⟧ ?|{MASK.pattern}")
_STAND_IN = re.compile(r"(?<![A-Za-z])(X+) ?(\d+)")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")


@dataclass(frozen=True)
class InputForm:
    show: Callable[[Protected], str]
    read: Callable[[Protected, str, bool], str]  # the sentence, the answer, whether that is Korean


def _show_raw(sentence: Protected) -> str:
    """The source as written, but with the letter case of the masked form."""
    return _fill_masks(sentence, {m: sentence.source[s.start : s.end] for m, s in sentence.spans.items()})


def _fill_masks(sentence: Protected, texts: dict[str, str]) -> str:
    return _MASK_WITH_PADDING.sub(lambda mask: texts[mask[0].rstrip()], sentence.masked) if texts else sentence.masked


def _read_raw(sentence: Protected, answer: str, korean: bool) -> str:
    if not sentence.spans:
        return answer
    ours = list(sentence.spans.values())
    theirs = find_spans(answer)
    matches = match_spans(sentence.source, ours, answer, theirs)
    # No sign marks a term, an acronym or what a user's pattern has matched, so these are looked for by their text.
    for lone in (span for span in ours if span.partner is None and span.start not in matches):
        for found in re.finditer(_whole(lone.text), answer, re.IGNORECASE if lone.style == "term" else 0):
            is_free = not any(span.start < found.end() and found.start() < span.end for span in matches.values())
            if is_free and (lone.style == "term" or not _cuts_any(found, theirs)):
                matches[lone.start] = Span(found.start(), found.end(), found[0], "word")
                break
    return mask_translation(sentence, answer, matches, korean)


def _cuts_any(found: re.Match[str], spans: list[Span]) -> bool:
    return any(span.start < edge < span.end for span in spans for edge in found.span())


def _whole(text: str) -> str:
    return rf"(?<![^\W_]){re.escape(text)}(?![^\W_가-힣])"


def _stand_ins(sentence: Protected) -> dict[str, str]:
    """A made-up name such as X1 for each lone mask. A model that knows no masks copies it as it copies any name."""
    prefix = "X" + max((name[0] for name in _STAND_IN.findall(sentence.masked)), default="")
    masks = [mask for mask, span in sentence.spans.items() if span.partner is None]
    return {mask: f"{prefix}{number}" for number, mask in enumerate(masks, 1)}


def _show_stand_ins(sentence: Protected) -> str:
    brackets = {mask: "]" if is_closer(mask) else "[" for mask in sentence.spans}
    return _fill_masks(sentence, brackets | _stand_ins(sentence))


def _read_stand_ins(sentence: Protected, answer: str, korean: bool) -> str:
    masks = {name: mask for mask, name in _stand_ins(sentence).items()}
    answer = _STAND_IN.sub(lambda name: masks.get(name[1] + name[2], name[0]), answer)
    # Brackets carry no number, so they are taken to be in the source's order, inner pairs first.
    for closer in [mask for mask in sentence.spans if is_closer(mask)]:
        answer = _BRACKETED.sub(rf"{opener_of(closer)} \1{closer}", answer, count=1)
    return answer


def _read_masked(sentence: Protected, answer: str, korean: bool) -> str:
    return answer


MASKED = InputForm(attrgetter("masked"), _read_masked)  # no lambdas, as process pools pickle a Translator
RAW = InputForm(_show_raw, _read_raw)
STAND_INS = InputForm(_show_stand_ins, _read_stand_ins)
