"""Whether a translation shows a source's numbers and placeholders. One that was made for another seldom does."""

from collections.abc import Sequence

import regex

from omgim.text.fields import DATE_FORMAT, FIELD, arguments_in

_HINT = regex.compile(r"[\d%{$@:`]")
_SYNTAX = regex.compile(r"[%{$@:`]")
_UNSEEN = regex.compile(r"\]\([^()]*\)|<[^<>]*>|\w+://\S+|&#?\w+;|\{[^{}]*\}")  # where digits are not the text's own
_CODE = regex.compile(r"`([^`]+)`")
_NUMBER = regex.compile(r"\d{1,3}(?:[,.\s'’]\d{3})+(?!\d)|\d+")
_NUMBERING = regex.compile(r"^%\d+\$")
_NUMBER_WORD = regex.compile(r"(?i)\b(?:half|quarter|dozen|\w+teen|twenty|thirty|hundred|thousand|million)\b")
_SETTING = regex.compile(r"[\w-]+", regex.ASCII)  # such as an encoding or the first day of the week
_HIGHEST_SPELLED = 12  # a language may write a number up to here as a word, or a month's name as a number


def agrees(sources: Sequence[str], targets: Sequence[str]) -> bool:
    """With several texts on a side, such as a plural's forms, any of them may show a number or a placeholder."""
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
    """Whether some has taken the place of the source's. A translator may spell it out, translate it, or mark more."""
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
