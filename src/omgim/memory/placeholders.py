"""Keeping a person's words when their source only gains or loses placeholders."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from omgim.memory.fitting import changed
from omgim.memory.tokens import Run, Token, tokenize
from omgim.text.particles import PARTICLE, agree
from omgim.text.sequences import equal_places

_QUOTES = "\"'“”‘’«»„「」"
_BRACKETS = "()[]（）"
_STOP = re.compile(r"[.!?…。！？:：]*$")
# Korean counters and honorifics, which follow a value and must go when it does.
_COUNTER = re.compile(rf"(?:개|명|건|님)(?={PARTICLE.pattern}|(?!\w))")
# A particle or counter after a space. Those that are also words, such as 이 ("this"), are excluded.
_SET_APART = re.compile(rf" (?:(?![이인일만도나](?!\())(?:{PARTICLE.pattern})|개의?(?!\w))")
_UNNUMBERED = re.compile(r"%[^$(<{%]*[a-zA-Z@]|\{\}")  # these are filled in by their order
_STEM = re.compile(r"[\u2e80-\ud7ff]{1,2}|[^\W\d_]{1,5}")
_GAP = re.compile(r"\s+")


class Stretch(NamedTuple):
    """Placeholders that only one of two sources has, with the signs that came with them, such as `: %s` or `(%d)`."""

    start: int
    end: int
    fields: Run


def is_placeholder(token: Token) -> bool:
    span = token.span
    return span.style in ("field", "unknown", "tag") and not span.partner if span else token.is_literal


def stretches(longer: str, shorter: str) -> list[Stretch]:
    """The stretches that only `longer` has. There are none unless it has more placeholders than `shorter`."""
    own, other = tokenize(longer), tokenize(shorter.removesuffix(":"))
    fields, others = (Counter(t.text for t in tokens if is_placeholder(t)) for tokens in (own, other))
    if fields.total() <= others.total():
        return []
    are_renamed = bool(others - fields)  # as when %s becomes %1$s beside a new %2$s
    keys = (["" if are_renamed and is_placeholder(t) else t.text.lower() for t in tokens] for tokens in (own, other))
    shared, stop = equal_places(*keys), len(longer) - len(_STOP.findall(longer[-8:])[0])
    runs: list[list[Token]] = [[]]
    for index, token in enumerate(own):
        is_sign = not token.is_literal and not token.text[0].isalnum() and token.start < stop
        if index not in shared and (is_sign or is_placeholder(token)):
            runs[-1].append(token)
        elif runs[-1]:
            runs.append([])
    found = [Stretch(run[0].start, run[-1].end, list(filter(is_placeholder, run))) for run in runs if run]
    found = [stretch for stretch in found if stretch.fields]
    return found if sum(len(one.fields) for one in found) == fields.total() - others.total() else []


def without(source: str, found: list[Stretch]) -> str:
    for start, end, _ in reversed(found):
        source = _closed_up(source[:start], source[end:])
    return source


def _closed_up(before: str, after: str) -> str:
    if not before.strip():
        return after.lstrip(" ,")
    if before.rstrip().endswith(".") and after == ".":
        return before.rstrip()
    if before.endswith(("(", "[")):
        return before + after.lstrip()
    return before.rstrip() + after if not after[:1].isalnum() and after[:1] not in (*_QUOTES, "(") else before + after


def with_losses(source: str, target: str, lost: list[Stretch]) -> str | None:
    """The translation without the placeholders that its source has lost. None if they cannot be found in it."""
    for start, end, fields in reversed(lost):
        if not (place := _place_of(fields, tokenize(source), tokenize(target))):
            return None
        before, after = target[: place[0]], target[place[1] :]
        signs = source[start : fields[0].start] + source[fields[-1].end : end]
        for marks in (_QUOTES, _BRACKETS):  # a translator may have added these, or chosen others
            if before[-1:] in tuple(marks) and after[:1] in tuple(marks):
                before, after = before[:-1], after[1:]
        after = after[1:] if _SET_APART.match(after) else after
        counter = _COUNTER.match(after)
        if counter and any(map(str.isalpha, before + after[counter.end() :].partition(" ")[2])):
            after = after[counter.end() :]
            if (before[-1:], after[:1]) == ("(", ")"):
                before, after = before[:-1], after[1:]
        if particle := PARTICLE.match(after):
            word = before.rstrip().rpartition(" ")[2]
            if particle[0] != "의" and word[-1:].isalpha() and not _particle_of(word):
                before, after = before.rstrip(), agree(word, after)  # 파일 %d개를 becomes 파일을
            else:
                after = after[particle.end() :]
        separators = " " + signs + ("：，" if set(signs) & set(":,") else "")
        if not any(map(str.isalnum, after)):
            before = before.rstrip(separators if ":" in source[:start] else separators + ":")
        elif signs and not before.strip():
            after = after.lstrip(separators)
        elif signs:
            after = after.removeprefix(source[fields[-1].end : end].strip(_QUOTES + _BRACKETS))
            before = before.removesuffix(source[start : fields[0].start].strip(_QUOTES + _BRACKETS))
        target, source = _closed_up(before, after), _closed_up(source[:start], source[end:])
    return target if any(map(str.isalpha, target)) else None


def _place_of(fields: Run, source: Run, target: Run) -> tuple[int, int] | None:
    """Where the fields are in the target. Identical placeholders are assumed to be in the same order on both sides."""
    found = []
    for field in fields:
        ours, theirs = ([token.start for token in tokens if token.text == field.text] for tokens in (source, target))
        if len(ours) != len(theirs) or field.start not in ours:
            return None
        found.append(theirs[ours.index(field.start)])
    between = [token for token in target if min(found) <= token.start <= max(found)]
    is_whole = all(token.start in found or not (token.is_literal or token.text[0].isalnum()) for token in between)
    return (between[0].start, between[-1].end) if is_whole else None


def _particle_of(word: str) -> str:
    ends = (word[cut:] for cut in range(1, len(word)))
    # These end nouns too, as in 파일 and 화면.
    return next((end for end in ends if PARTICLE.fullmatch(end) and end not in "일인면도만"), "")


@dataclass(frozen=True, slots=True)
class Gains:
    """Placeholders to add to a translation. The model is asked where one goes only if the source does not show it."""

    source: str
    gained: tuple[Stretch, ...]

    @property
    def questions(self) -> tuple[str, ...]:
        return () if all(map(self._edge, self.gained)) else (self.source,)

    def apply(self, by_person: str, by_model: Callable[[str], str]) -> str:
        text = by_person
        for stretch in self.gained:
            start, end, _ = stretch
            stop = len(text) - len(_STOP.findall(text[-8:])[0])
            if (edge := self._edge(stretch)) == "start":
                text = self.source[:end] + (" " if self.source[end].isspace() else "") + text
            elif edge == "after":
                text += " " + self.source[start:]
            elif edge == "end":
                space = " " if self.source[start - 1].isspace() else ""
                text = text[:stop] + space + self.source[start:end] + text[stop:]
            else:
                text = self._placed(stretch, text[:stop], by_model(self.source)) + text[stop:]
        return text

    def _edge(self, stretch: Stretch) -> str | None:
        """A placeholder at the start or end of the source stays there if it touches a word or a sign sets it off."""
        start, end, fields = stretch
        before, after = self.source[:start], self.source[end:]
        if not before and (after[:1].isalnum() or self.source[fields[-1].end : end].strip(_QUOTES + " ")):
            return "start"
        if before.endswith((". ", "! ", "? ")) and _STOP.fullmatch(after):
            return "after"
        is_set_off = before[-1:].isalnum() or self.source[start : fields[0].start].strip(_QUOTES + " ")
        return "end" if is_set_off and _STOP.fullmatch(after) else None

    def _placed(self, stretch: Stretch, text: str, draft: str) -> str:
        """Inserts the stretch beside the same word as in the model's draft, or else at the same relative position."""
        written = self.source[stretch.start : stretch.end]
        place = _place_of(stretch.fields, tokenize(self.source), tokenize(draft))
        if not place:
            draft, place = self.source, (stretch.start, stretch.end)
        head, tail = draft[: place[0]].rstrip(_QUOTES + "(["), draft[place[1] :].lstrip(_QUOTES + ")]")
        counter = found[0] if (found := _COUNTER.match(tail)) else ""
        particle = found[0] if (found := PARTICLE.match(tail, len(counter))) else ""
        tail, written = tail[len(counter + particle) :], written + counter
        first, last = self._limits(stretch, text)
        previous = head.split()[-1] if head.strip() else ""
        for word in re.finditer(r"\S+", text):
            own = _particle_of(word[0])
            if own and word[0] == previous + own and first <= word.start() and word.end() <= last:  # 파일 %s을(를)
                ending = agree(counter or None, own)
                return changed(text, [(word.start(), word.end(), f"{previous} {written}{ending}")])
        is_spaced = " " in draft.strip()
        starts = [0, *(gap.end() for gap in _GAP.finditer(text))] if is_spaced or " " in text else range(len(text))
        places = [at for at in (*starts, len(text)) if first <= at <= last] or [first]
        following = stem[0].lower() if (stem := _STEM.match(tail.lstrip())) else None
        beside = [at for at in places if following and text[at:].lower().startswith(following)]
        if self.source[stretch.end : stretch.end + 1] == ")" and first <= text.find(")") <= last:
            return text.replace(")", f" {written})", 1)
        if self.source[stretch.start - 1 : stretch.start] == "(" and first <= text.find("(") < last:
            return text.replace("(", f"({written} ", 1)
        share = len(head.strip()) / max(1, len(head.strip()) + len(tail.strip(" .!?:…。")))
        at = min(beside or places, key=lambda at: abs(at - share * len(text)))
        before, after = text[:at], text[at:]
        if written[0] in ":,;" and (word_end := len(before.rstrip(" :,;"))):
            return text[:word_end] + written + text[word_end:]
        left = " " if is_spaced and before[-1:].strip("([ ") else ""
        needs_space = not tail[:1].isalnum() if beside else is_spaced
        right = " " if needs_space and after.strip() else ""
        return before + left + written + (particle if after else "") + right + after

    def _limits(self, stretch: Stretch, text: str) -> tuple[int, int]:
        """The range in which the stretch may go, since unnumbered placeholders must keep their order."""
        earlier, own = (
            [token for token in tokenize(part) if token.span and _UNNUMBERED.fullmatch(token.text)]
            for part in (self.source[: stretch.start], text)
        )
        if not _UNNUMBERED.fullmatch(stretch.fields[0].text) or len(earlier) > len(own):
            return 0, len(text)
        following = own[len(earlier) :]
        return own[len(earlier) - 1].end if earlier else 0, following[0].start if following else len(text)
