"""Replacing spans by masks, in a source sentence and in a translation of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from omgim.text.masks import FAMILY_SIZES, SPLIT_AT_MASKS, closer_of, is_closer, is_opener, mask_token
from omgim.text.normalize import normalize
from omgim.text.particles import PARTICLE, neutral
from omgim.text.span import Span

_FAMILY_OF_KIND = {"code": "C", "word": "W", "number": "N"}
# reStructuredText needs a backslash wherever markup touches a word or a bracket.
_JOINER = re.compile(r"\\ ?")


@dataclass(frozen=True, slots=True)
class Protected:
    """A sentence, the form of it that a model sees, and the span behind each mask, in source order."""

    source: str
    masked: str
    spans: dict[str, Span]
    # The glossary's translation of a single emphasised word. It is not used if the word is an argument's name.
    emphasised_terms: dict[str, str] | None = None

    @property
    def has_enough_masks(self) -> bool:
        return all(is_closer(mask) or int(mask[2:-1]) <= FAMILY_SIZES[mask[1]] for mask in self.spans)

    def inside(self, opener: str) -> str:
        """The source text within a pair."""
        return self.source[self.spans[opener].end : self.spans[closer_of(opener)].start]

    def masked_inside(self, opener: str) -> str:
        return self.masked.partition(opener)[2].partition(closer_of(opener))[0]


def protect(sentence: str, spans: Sequence[Span]) -> Protected:
    """Mask `spans`, which are those of `find_spans` and perhaps `with_terms`."""
    if not spans:
        return Protected(sentence, normalize(sentence), {})
    emphasised = {
        (opener.end, opener.partner.start): opener.start
        for opener in spans
        if opener.kind == "open" and opener.partner and family_of(sentence, opener) == "E"
    }
    terms = {emphasised[s.start, s.end]: s for s in spans if s.style == "term" and (s.start, s.end) in emphasised}
    if not terms:
        return number_spans(sentence, spans)
    starts = {term.start for term in terms.values()}
    protected = number_spans(sentence, [span for span in spans if span.start not in starts])
    due = {mask: terms[span.start].text for mask, span in protected.spans.items() if span.start in terms}
    return replace(protected, emphasised_terms=due)


def with_terms(spans: Sequence[Span], terms: Sequence[Span]) -> list[Span]:
    """Merges glossary terms into the spans. A term replaces names and numbers within it, and yields to other spans."""
    merged: list[Span] = []
    index = 0
    for term in terms:
        while index < len(spans) and spans[index].end <= term.start:
            merged.append(spans[index])
            index += 1
        after = index
        while after < len(spans) and spans[after].start < term.end:
            after += 1
        if all(_gives_way(span, term) for span in spans[index:after]):
            merged.append(term)
            index = after
    return [*merged, *spans[index:]]


def with_short_lists(text: str, spans: Sequence[Span]) -> list[Span]:
    """Join the inner items of each long list of code into one span, as small models lose count in long lists.

    The first and last item stay apart: they may belong to the clauses before and after the list.
    """
    runs: list[list[Span]] = []
    for span in spans:
        last = runs[-1][-1] if runs else None
        is_alike = last is not None and span.partner is None and (last.kind, last.style) == (span.kind, span.style)
        if last and is_alike and span.style != "term" and text[last.end : span.start] == ", ":
            runs[-1].append(span)
        else:
            runs.append([span])
    for run in runs:
        if len(run) > 3:
            start, end = run[1].start, run[-2].end
            run[1:-1] = [Span(start, end, text[start:end], run[0].kind, run[0].style)]
    return [span for run in runs for span in run]


def _gives_way(span: Span, term: Span) -> bool:
    is_bare = span.style == "unknown" or (span.style == "plain" and span.kind != "code")
    return is_bare and term.start <= span.start and span.end <= term.end


def family_of(text: str, span: Span) -> str:
    if span.partner is None:
        return _FAMILY_OF_KIND[span.kind]
    return "E" if span.text == "*" and " " not in text[span.end : span.partner.start] else "P"


def number_spans(sentence: str, spans: Sequence[Span], skipped: Mapping[str, int] | None = None) -> Protected:
    """Give each span the next mask of its family, after the first `skipped[family]`."""
    used = dict(skipped or {})
    by_mask = {}
    unclosed: list[str] = []
    for span in spans:
        if span.kind == "close":
            by_mask[closer_of(unclosed.pop())] = span
            continue
        family = family_of(sentence, span)
        used[family] = used.get(family, 0) + 1
        mask = mask_token(family, used[family])
        by_mask[mask] = span
        if span.kind == "open":
            unclosed.append(mask)
    return Protected(sentence, normalize(_substitute(sentence, list(by_mask.items()))), by_mask)


def _substitute(text: str, masks: Sequence[tuple[str, Span]]) -> str:
    parts = []
    position = 0
    for mask, span in masks:
        before = text[position : span.start]
        if is_closer(mask):
            # Within a pair, text is spaced as anywhere else, so its first word is the token that the model knows.
            parts += [before.rstrip(), mask, " " if before[-1:].isspace() else ""]
        else:
            parts += [before.removesuffix("\\ "), mask, " " if span.kind == "open" else ""]
        position = span.end
        if span.style in ("rst", "star") and (joiner := _JOINER.match(text, position)):
            position = joiner.end()
    parts.append(text[position:])
    return "".join(parts).replace("⟧  ", "⟧ ").replace("⟧ ⟦/", "⟧⟦/")


def match_spans(source: str, ours: Sequence[Span], target: str, theirs: Sequence[Span]) -> dict[int, Span]:
    """For the start of each span in the source, the matching span in the translation."""
    matches: dict[int, Span] = {}
    # Pairs around equal text are matched first, as their order may have changed.
    for exact in (True, False):
        taken = {span.start for span in matches.values()}
        free: dict[tuple[str, ...], list[Span]] = {}
        for span in reversed(theirs):
            if span.kind != "close" and span.start not in taken:
                free.setdefault(_identity(target, span, exact), []).append(span)
        if not free:
            break
        for span in ours:
            if (
                span.kind != "close"
                and span.start not in matches
                and (same := free.get(_identity(source, span, exact)))
            ):
                matches[span.start] = match = same.pop()
                if span.partner and match.partner:
                    matches[span.partner.start] = match.partner
    return matches


def _identity(text: str, span: Span, exact: bool) -> tuple[str, ...]:
    if span.partner is None:
        return (span.text,)
    return span.text, span.partner.text, text[span.end : span.partner.start] if exact else ""


def mask_translation(protected: Protected, target: str, matches: Mapping[int, Span], korean: bool) -> str:
    """`target` as a model should write it: with the source's masks, and without what `restore` adds by rule."""
    found = [(mask, matches[span.start]) for mask, span in protected.spans.items() if span.start in matches]
    masked = _substitute(target, sorted(found, key=lambda entry: entry[1].start))
    for mask, _ in found:
        if is_opener(mask):
            masked = masked.replace(f"{mask} {protected.inside(mask)}{closer_of(mask)}", mask + closer_of(mask))
    return _with_neutral_particles(masked) if korean else masked


def _with_neutral_particles(masked: str) -> str:
    parts = SPLIT_AT_MASKS.split(masked)
    for index in range(2, len(parts), 2):
        following = parts[index]
        if not is_opener(parts[index - 1]):
            detached = following[:1] == " " and PARTICLE.match(following, 1)
            parts[index] = neutral(following[1:] if detached else following)
    return "".join(parts)
