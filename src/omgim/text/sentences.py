"""Splitting text into sentences, never inside a protected span."""

import re
from collections.abc import Iterator

from omgim.text.span import Span
from omgim.text.spans import find_spans

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_ALWAYS_ENDS = LINE_BREAKS + "\t"
_SPACED_STOPS = ".!?…؟۔।"
_UNSPACED_STOPS = "。！？｡"
_CLOSING = "\"'”’“»«)]）」』】"

# A stop at the very end, as in most single sentences, is not a candidate.
_CANDIDATE = re.compile(
    rf"[{_SPACED_STOPS}{_UNSPACED_STOPS}{_ALWAYS_ENDS}](?:(?<=\s)|(?![\w.!?]|$)|(?<=[{_UNSPACED_STOPS}])(?=\w))"
)
_CONTINUES = re.compile(r"[.,;]|\[[\d#]{1,3}\]")  # an ellipsis, or the mark of a footnote
_LAST_WORD = re.compile(r"(?:[^\W\d_]+\.)*\w+$")
_NEXT_WORD = re.compile(r"[\s\"'“‘„«»(\[¿¡]*(\w*)")

_NEVER_LAST = frozenset(
    "mr mrs ms dr prof st mt sr jr rev gen sgt capt lt col hon vs cf viz approx e.g i.e eg ie "  # noqa: SIM905
    "hr fr frl bzw ca vgl ggf evtl inkl zzgl sog bspw z.b d.h u.a dipl ing mme mlle sra".split()
)
_BEFORE_NUMBERS = frozenset(
    "no nos nr vol fig figs sec ch chap p pp art abs abb kap bd tel ver eq "  # noqa: SIM905
    "jan feb mar apr jun jul aug sep sept oct okt nov dec dez".split()
)
# German writes ordinals with a full stop, before a noun that is capitalised like the start of a sentence.
_BEFORE_ORDINALS = re.compile(r"\b(?:am|im|vom|zum|zur|beim|der|die|das|dem|den|des|seinem|ihrem|seinen|ihren) $", re.I)
_KOREAN_QUOTATIVES = ("라고", "라는", "라며", "하고", "하며", "이라고")
_SENTENCE_STARTERS = frozenset(
    "The This That These It He She They We You I If In But However There".split()  # noqa: SIM905
)
_DENSE_SCRIPT = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")  # kana, Han and Hangul


def sentence_ranges(text: str, spans: list[Span] | None = None) -> list[tuple[int, int]]:
    """Where each sentence starts and ends; only white space lies between. `spans` saves finding them again."""
    ranges = []
    start = 0
    for end in (*_sentence_ends(text, spans), len(text)) if _CANDIDATE.search(text) else (len(text),):
        piece = text[start:end]
        if sentence := piece.strip():
            first = end - len(piece.lstrip())
            ranges.append((first, first + len(sentence)))
        start = end
    return ranges


def _sentence_ends(text: str, spans: list[Span] | None) -> Iterator[int]:
    spans = find_spans(text) if spans is None else spans
    closers = {span.start: span.end for span in spans if span.kind == "close" or span.style == "ornament"}
    openers = {span.start: span.end for span in spans if span.kind == "open"}
    start = index = covered_until = paired_until = 0
    for candidate in _CANDIDATE.finditer(text):
        at = candidate.start()
        while index < len(spans) and spans[index].start <= at:
            span = spans[index]
            covered_until = span.end
            if span.kind == "open" and span.partner and _holds_together(text, span, start, openers):
                paired_until = max(paired_until, span.partner.end)
            index += 1
        if at < max(covered_until, start):
            continue
        if text[at] in _ALWAYS_ENDS:
            start = at + 1
            yield start
            continue
        end = at + 1
        while end < len(text) and (end in closers or text[end] in _CLOSING or text[end] in _UNSPACED_STOPS):
            end = closers.get(end, end + 1)
        if end >= paired_until and _ends_sentence(text, start, at, end, _skip_openers(text, end, openers)):
            start = end
            yield end
        covered_until = max(covered_until, end)


def _holds_together(text: str, opener: Span, sentence_start: int, openers: dict[int, int]) -> bool:
    """Markup that opens with a sentence may wrap several. Any other pair stays within one."""
    return opener.style == "rst" or _skip_openers(text, sentence_start, openers) < opener.start


def _skip_openers(text: str, position: int, openers: dict[int, int]) -> int:
    limit = min(len(text), position + 1000)
    while position < limit and (position in openers or text[position].isspace()):
        position = openers.get(position, position + 1)
    return position


def _ends_sentence(text: str, start: int, stop: int, end: int, following: int) -> bool:
    """Whether the mark at `stop`, with the quotes and closing markup up to `end`, ends the sentence."""
    if text[stop] in _UNSPACED_STOPS:
        return not (text[end - 1] in "」』" and text[end : end + 1] in ("と", "っ"))
    if not text[end : end + 1].isspace() and text[end - 1] != ">":
        return False
    next_word = _NEXT_WORD.findall(text[following : following + 40])[0]
    in_markup = text[following - 1] in "*`"  # a name such as *path* starts a sentence in lower case
    if (next_word[:1].islower() and not in_markup) or _CONTINUES.match(text, following):
        return False
    if end > stop + 1 and next_word in _KOREAN_QUOTATIVES:
        return False
    last_word = _LAST_WORD.search(text, max(start, stop - 16), stop) if text[stop] == "." else None
    if last_word is None or text[last_word.start() - 1 : last_word.start()] in tuple("%)$-/_"):  # as in %s
        return True
    word = last_word[0]
    if word.isdecimal():
        before = text[max(start, last_word.start() - 12) : last_word.start()]
        return bool(before.strip()) and not (len(word) < 4 and _BEFORE_ORDINALS.search(before))
    if word.lower() in _NEVER_LAST or (word.lower() in _BEFORE_NUMBERS and next_word[:1].isdigit()):
        return False
    is_initials = all(len(part) == 1 and part.lower() != part.upper() for part in word.split("."))
    return not is_initials or next_word in _SENTENCE_STARTERS


def weight(text: str) -> int:
    """A length that is comparable across scripts: a CJK character counts as three letters, as it takes three bytes."""
    return len(text.encode()) if _DENSE_SCRIPT.search(text) else len(text)
