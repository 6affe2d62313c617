"""Telling a translation from whatever else a chat model may say. No rule can catch all of that."""

import re
import unicodedata

import regex

from omgim.text.languages import primary_language, script_letters, scripts_of
from omgim.text.sentences import LINE_BREAKS
from omgim.translation.quality.flags import CHATTER, REFUSAL

_QUOTES = "\"'“”„‘’«»「」『』`"
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_UNWRITABLE = re.compile(f"[{LINE_BREAKS}\0-\10\16-\37\177-\237\ud800-\udfff\ufffd-\uffff\u202d\u202e]|<\\|")
_LABEL = re.compile(r"^[^:：]{1,60}(?:: |：)\S|→|=>|->| = ")
_SETS_OFF = re.compile(r"[:：;→>=(（—–]| - |[.,!?] ")  # in a source, signs that may become a colon
_LATIN_WORD = regex.compile(r"\p{Latin}{2,}(?:'\p{Latin}+)?")
_MOST_GROWTH, _ROOM = 2.5, 20  # times the source's width, and columns beside that

# Each counts only where the source says nothing of the kind, in whatever language.
_APOLOGY = regex.compile(
    r"sorry|apolog|\bI(?: cannot| can['’]t| won['’]t|(?:['’]m| am) (?:un|not )able to) (?:assist|comply|fulfil|transl|"
    r"help with|provide)|\bas an AI\b|language model|죄송|미안|도와드릴 수 없|언어 모델|申し訳|すみません|抱歉|对不起|"
    r"對不起|tut (?:mir|uns) leid|entschuldig|désolé|lo siento|desculp|mi dispiace|извини|простите",
    regex.IGNORECASE,
)
_REGRET = regex.compile(r"unfortunately|oops|excuse|pardon|regret|afraid|forgive|유감", regex.IGNORECASE)
_TRANSLATING = regex.compile(
    r"translat|번역|翻訳|翻译|翻譯|übersetz|tradu[cçiktz]|перев[оеі]д|переклад|vertal|tłumacz|çeviri", regex.IGNORECASE
)
_AKIN_TO_TRANSLATING = regex.compile(r"locali[sz]|language|interpret|transl|i18n|l10n|conver", regex.IGNORECASE)
# Models talk in English, whatever they translate. These words are no other language's.
_ENGLISH = frozenset(
    "the this that you your would please here's certainly sure means hope with which cannot can't i'm".split()  # noqa: SIM905
)


def unwrapped(source: str, answer: str) -> str:
    """Without the thinking that went before it, and the fence or quotes around it."""
    if "</think>" not in source:
        answer = answer.rpartition("</think>")[2].strip()
    if fenced := _FENCED.fullmatch(answer):
        answer = fenced[1].strip()
    is_quoted = len(answer) > 2 and answer[0] in _QUOTES and answer[-1] in _QUOTES
    if is_quoted and not any(quote in source for quote in _QUOTES if quote not in "'’") and source[0] not in "'’":
        return answer[1:-1].strip() if {answer[0], answer[-1]}.isdisjoint(answer[1:-1]) else answer
    return answer


def fault_of(source: str, answer: str, languages: tuple[str, str], known: str = "") -> str | None:
    """The flag for an answer that is more, or other, than a translation. `known` is text that it may draw on."""
    if _APOLOGY.search(answer) and not (_APOLOGY.search(source) or _REGRET.search(source)):
        return REFUSAL
    is_chatter = (
        not set(_UNWRITABLE.findall(answer)) <= set(_UNWRITABLE.findall(source))
        or _width(answer) > _MOST_GROWTH * _width(source) + _ROOM
        or (_LABEL.search(answer) and not _SETS_OFF.search(source))
        or (_TRANSLATING.search(answer) and not (_TRANSLATING.search(source) or _AKIN_TO_TRANSLATING.search(source)))
        or _has_english_of_its_own(f"{source} {known}", answer, languages[1])
    )
    return CHATTER if is_chatter else None


def _has_english_of_its_own(given: str, answer: str, target_lang: str) -> bool:
    if primary_language(target_lang) == "en":
        return False
    known = set(_words(given.lower()))
    own = {word for word in _words(answer) if word.lower() not in known}
    if script_letters(target_lang) and "Latn" not in scripts_of(target_lang) and sum(map(str.islower, own)) > 1:
        return True
    return not _ENGLISH.isdisjoint(map(str.lower, own))


def _words(text: str) -> list[str]:
    return _LATIN_WORD.findall(text.replace("’", "'"))


def _width(text: str) -> int:
    """In a terminal's columns, which are a fair measure of how much is said in any script."""
    letters = (sign for sign in text if unicodedata.category(sign)[0] != "M")
    return sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in letters)
