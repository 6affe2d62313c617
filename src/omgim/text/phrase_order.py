"""Putting the phrases of a Korean sentence in another order. Each keeps its particle, and so its meaning.

A model's other hypotheses are no help here: most of those with another order have only exchanged the fields.
"""

from collections.abc import Callable

import regex

_PARTICLE = r"(?:[을를]|을\(를\)|이\(가\)|은\(는\)|\(으\)로|으로|에서?|에게|부터|까지)"
_POSTPOSITION = r"(?:대해|통해|위해|의해)서?"
# What makes the phrase before it part of a larger one.
_GOVERNING = r"(?:[대위의통관향비][한해하]|따[라른]|인[한해]|있[는던]|없는|부터|까지)"
_QUALIFYING_VERB = r"(?!잘못된)[가-힣]{1,9}[한된는은어] "
# A noun, judging by its ending: not a verb, the end of a clause, or an unclosed bracket or tag.
_NOUN = r"[^\s.,:;!?]{1,80}+(?<![는은된한할될던인운른난린진든간긴낸고면며여서해게지때후뒤중전]|경우|동안|다음)"
_LAST_WORD = rf"(?:\S{{1,80}}[을를에] {_POSTPOSITION}|\S{{1,80}}{_PARTICLE}(?! {_GOVERNING}))(?= \S)"
_NOUNS = rf"(?:(?!{_LAST_WORD})(?:{_NOUN}|이미지|페이지|메시지|패키지|버전|라인) ){{0,4}}"
_START = r"(?<=^|[.:,!?] )"
_RUN = regex.compile(rf"{_START}(?P<phrase>{_NOUNS}{_LAST_WORD} ){{2,8}}+", regex.MULTILINE)
# Where something is, or what it belongs to, can as well follow its sentence in brackets.
_SETTING = regex.compile(
    rf"{_START}(?P<setting>{_NOUNS}\S{{1,80}}?)"
    rf"(?:(?<![개명건]|\$l*[du])의|에 대[한해]|[을를] 위한|(?P<place>에서?)(?! {_GOVERNING}| {_QUALIFYING_VERB})) "
    r"(?P<rest>[^\n]{1,200}?)(?=[.!?…:]*+$|[.!?] )",
    regex.MULTILINE,
)
_COUNT = r"%\d++\$l*+[disu]|\{\d++\}"
_OUT_OF = regex.compile(rf"(?P<all>{_COUNT})(?P<unit>[개명건쪽]?) ?중 (?P<some>{_COUNT})(?=(?P=unit))")
_CLOSED_BY = {"(": ")", "[": "]", "“": "”", "‘": "’", "«": "»"}


def with_phrases_in_order(text: str, ranks: Callable[[str], list[int]]) -> str:
    """Sorts neighbouring phrases by the `ranks` of the fields in them."""

    def in_order(run: regex.Match[str]) -> str:
        phrases = run.captures("phrase")
        movable = [phrase for phrase in phrases if ranks(phrase)]
        if not all(map(_is_closed, phrases)):
            return run[0]
        waiting = iter(sorted(movable, key=ranks))
        return "".join(next(waiting) if ranks(phrase) else phrase for phrase in phrases)

    def as_fraction(found: regex.Match[str]) -> str:
        return f"{found['some']}/{found['all']}" if ranks(found["some"]) < ranks(found["all"]) else found[0]

    def in_brackets(found: regex.Match[str]) -> str:
        own, others = ranks(found["setting"]), ranks(found["rest"])
        is_last = own and others and min(own) > max(others) and _is_closed(found["setting"])
        moved = f"{found['rest']} ({found['setting']}{found['place'] or ''})"
        return moved if is_last and _is_closed(found["rest"]) else found[0]

    return _SETTING.sub(in_brackets, _RUN.sub(in_order, _OUT_OF.sub(as_fraction, text)))


def _is_closed(phrase: str) -> bool:
    """Whether every bracket, quotation and piece of markup in the phrase also ends within it."""
    are_even = all(phrase.count(mark) % 2 == 0 for mark in ("'", '"', "`", "*", "**"))
    has_whole_tags = phrase.count("<") == phrase.count(">") == 2 * phrase.count("</")
    are_paired = all(phrase.count(opener) == phrase.count(closer) for opener, closer in _CLOSED_BY.items())
    return are_even and has_whole_tags and are_paired
