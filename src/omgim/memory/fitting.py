"""Putting new words into a translation, and making the Korean particle after them agree."""

import re

from omgim.memory.tokens import Run
from omgim.text.particles import PARTICLE, agree, ending_of

_JOINER = re.compile(r"\\ ?| (?=[가-힣])|")

Change = tuple[int, int, str]


def replacement(target: str, found: Run, after: Run, written: str, is_rst: bool) -> Change | None:
    """The change that replaces `found` with `written`, whose tokens are `after`.

    None if that would leave a particle without its word.
    """
    start, end = found[0].start, found[-1].end
    joiner = _JOINER.match(target, end)
    assert joiner  # the pattern also matches the empty string
    following = target[joiner.end() : joiner.end() + 12]
    has_particle = PARTICLE.match(following) is not None
    if not after:
        is_apart = not has_particle and not target[end : end + 1].strip() and not start
        return (start, end + 1, "") if is_apart else None
    gap = joiner[0] if has_particle or joiner[0] != " " else ""
    end += len(gap)
    if not (last := after[-1].span) and gap.startswith("\\") and target[end : end + 1].isalpha():
        gap = ""
    elif not gap and is_rst and last and last.style in ("rst", "star") and target[end : end + 1].isalnum():
        gap = "\\"  # reStructuredText's markup cannot touch a word
    old, new = spoken(found), spoken(after)
    if not has_particle or old == new or (old and new and ending_of(old) == ending_of(new)):
        return start, end, written + gap
    word = following.split()[0]
    fitted = agree(new, word)
    kept = next(n for n in range(len(word), -1, -1) if fitted.endswith(word[len(word) - n :]))
    return start, end + len(word) - kept, written + gap + fitted[: len(fitted) - kept]


def spoken(run: Run) -> str | None:
    """The run's last word, which decides the particle. None for a value that is filled in later."""
    last = next((token for token in reversed(run) if not token.span or token.span.kind != "close"), None)
    if last is None:
        return None
    if last.span is None:
        return last.text
    return None if last.span.style == "field" else last.span.shown or None


def is_rst(tokens: Run) -> bool:
    return any(token.span and token.span.style == "rst" for token in tokens)


def changed(text: str, changes: list[Change]) -> str:
    for start, end, written in sorted(changes, reverse=True):
        text = text[:start] + written + text[end:]
    return text
