"""Checking that a translation has its source's numbers and placeholders, which a misaligned pair seldom does."""

from collections.abc import Sequence

import regex

from omgim.text.fields import DATE_FORMAT, FIELD, arguments_in

_HINT = regex.compile(r"[\d%{$@:`]")
_SYNTAX = regex.compile(r"[%{$@:`]")
_UNSEEN = regex.compile(r"\]\([^()]*\)|<[^<>]*>|\w+://\S+|&#?\w+;|\{[^{}]*\}")  # digits in these are markup, not prose
_CODE = regex.compile(r"`([^`]+)`")
_NUMBER = regex.compile(r"\d{1,3}(?:[,.\s'’]\d{3})+(?!\d)|\d+")
_NUMBERING = regex.compile(r"^%\d+\$")
_NUMBER_WORD = regex.compile(r"(?i)\b(?:half|quarter|dozen|\w+teen|twenty|thirty|hundred|thousand|million)\b")
_SETTING = regex.compile(r"[\w-]+", regex.ASCII)  # such as an encoding or the first day of the week
_HIGHEST_SPELLED = 12  # a translation may write a number up to this as a word, or a month's name as a number


def agrees(sources: Sequence[str], targets: Sequence[str]) -> bool:
    """Whether the numbers and placeholders match. Where a side has several plural forms, any of them may have one."""
    source, target = " ".join(sources), " ".join(targets)
    if source == target or not (_HINT.search(source) or _HINT.search(target)):
        return True
    if not _SYNTAX.search(source + target) and _NUMBER.findall(source) == _NUMBER.findall(target):
        return True
    if _has_other_code(source, target):
        return False
    is_loose = DATE_FORMAT.search(source) or ", plural," in source or ", select" in source
    if not is_loose and (_lacks_a_field(source, target) or _lacks_a_field(target, source)):
        return False
    wanted, shown = _numbers(source), _numbers(target)
    lost, added = wanted - shown, shown - wanted
    if (_SETTING.fullmatch(source) and _SETTING.fullmatch(target)) or (not lost and _NUMBER_WORD.search(source)):
        return True
    return not (lost and added) and max(lost | added, default=0) <= _HIGHEST_SPELLED


def _has_other_code(source: str, target: str) -> bool:
    """Whether the target has lost some of the source's code and has other code instead.

    Either alone is normal: a translator may translate a piece of code, or mark more text as code.
    """
    source, target = source.casefold(), target.casefold()
    is_lost = any(code not in target for code in _CODE.findall(source))
    return is_lost and any(code not in source for code in _CODE.findall(target) if code.isascii())


def _lacks_a_field(text: str, other: str) -> bool:
    own = {_NUMBERING.sub("%", key) for key in arguments_in(text, False)}
    fields = arguments_in(other, False).items()
    return any(_NUMBERING.sub("%", key) not in own and field not in text for key, field in fields)


def _numbers(text: str) -> set[int]:
    numbers = _NUMBER.findall(FIELD.sub(" ", _UNSEEN.sub(" ", text)))
    return {int(regex.sub(r"\D", "", number)[:30]) for number in numbers}
