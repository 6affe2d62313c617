"""Carrying a changed literal, number, name or placeholder over into a translation, which needs no model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from omgim.memory.fitting import Change, changed, is_rst, replacement, spoken
from omgim.memory.lists import with_same_lists
from omgim.memory.tokens import Run, Token, skeleton, tokenize
from omgim.text.languages import primary_language, scripts_of
from omgim.text.sequences import matcher

_WITHOUT_ARTICLES_AND_PLURALS = ("ko", "ja", "zh")
_ARTICLES = ("a", "an", "the")
_SOME = re.compile(r"\ba (?:few|little)\b", re.IGNORECASE)  # without the article, these mean "hardly any"
_SPELLINGS = {"can't": "can not", "cannot": "can not", "won't": "will not", "which": "that"}
_BRITISH = re.compile(r"(?<=[a-z]{3})(?:our(?=s?$)|is(?=(?:e[sdr]?|ing|ations?)$))")
_SINGULARS = {"are": "is", "were": "was", "have": "has", "their": "its", "these": "this"}
_PLURAL = re.compile(r"(?<=[a-z]{3})(?:(?P<ies>ies)|(?<!new)(?<![isu])s)$")
_ABBREVIATION = re.compile(r"[b-df-hj-np-tv-xz]{3,}")  # such as https, which is not the plural of http
_SILENT_SIGNS = frozenset(",;-–—\"'“”‘’")
_STOP = re.compile(r"(?:[.:!…]| \.\.\.)*$")


_Hunk = tuple[int, int, int, int]  # a start and an end in the old tokens, then in the new ones


class Swapped(NamedTuple):
    source: str  # the old source, with the changes that have been made to the translation
    target: str
    rewordings: tuple[tuple[str, str], ...]  # the remaining changes, each an old phrase and a new one


def swap(old_source: str, old_target: str, new_source: str, languages: tuple[str, str]) -> Swapped:
    old_source, old_target, new_source = _with_same_stop(old_source, old_target, new_source)
    old_source, old_target = with_same_lists(old_source, old_target, new_source, languages[1])
    old, new, translated = tokenize(old_source), tokenize(new_source), tokenize(old_target)
    changes = [change for change in _differences(old, new) if not _reads_the_same(*change, languages[1])]
    if len(_SOME.findall(old_source)) != len(_SOME.findall(new_source)):
        changes = list(_differences(old, new))
    in_source: list[Change] = []
    in_target: dict[range, Change] = {}
    left: list[tuple[Run, Run]] = []
    for before, after in changes:
        written = _written(new_source, after)
        places = _places(before, after, changes, old, translated) if _is_copied(before, after, languages) else []
        done = {p: replacement(old_target, translated[p.start : p.stop], after, written, is_rst(new)) for p in places}
        overlaps = any(
            p != taken and p.start < taken.stop and taken.start < p.stop for p in places for taken in in_target
        )
        if not places or overlaps or None in done.values():
            left.append((before, after))
        else:
            in_target |= {place: change for place, change in done.items() if change}
            in_source.append((before[0].start, before[-1].end, written))
    phrases = tuple(
        _phrases(_written(old_source, before), () if _reads_the_same((), after, languages[1]) else after, new_source)
        for before, after in _joined(left)
    )
    return Swapped(changed(old_source, in_source), changed(old_target, list(in_target.values())), phrases)


def _phrases(old: str, after: Run, source: str) -> tuple[str, str]:
    """Joins an added word to the literal before it or the word after it, whose translation can be located."""
    if not old and len(after) == 1:
        index = (tokens := tokenize(source)).index(after[0])
        if index and (previous := tokens[index - 1]).is_literal and not _opened([previous]):
            return previous.text, source[previous.start : after[0].end]
        for following in tokens[index + 1 : index + 2]:
            if len(following.text) > 3 and not _opened([following]):
                return following.text, source[after[0].start : following.end]
    return old, _written(source, after)


def _places(before: Run, after: Run, changes: list[tuple[Run, Run]], old: Run, translated: Run) -> list[range]:
    """Where the translation has the changed tokens. None if they occur several times and only some have changed."""
    places, occurrences = _find(_texts(before), translated), _find(_texts(before), old)
    alike = [change for change in changes if _texts(change[0]) == _texts(before) and _texts(change[1]) == _texts(after)]
    if len(alike) == len(occurrences):
        return places
    # If only the markup has changed, picking the wrong occurrence would do no harm.
    names = [re.findall(r"\w+", spoken(run[-1:]) or "")[-1:] for run in (before, after) if run]
    if len(places) == len(occurrences) and len(names) == 2 and names[0] == names[1] != []:
        return [place for place, own in zip(places, occurrences, strict=True) if old[own.start] is before[0]]
    return []


def _joined(changes: list[tuple[Run, Run]]) -> list[tuple[Run, Run]]:
    """Joins the changes of adjacent words into one phrase."""
    phrases: list[tuple[Run, Run]] = []
    for before, after in sorted(changes, key=lambda change: change[0][0].start if change[0] else -1):
        if phrases and before and phrases[-1][0] and before[0].start - phrases[-1][0][-1].end < 2:
            earlier = phrases.pop()
            before, after = [*earlier[0], *before], [*earlier[1], *after]
        phrases.append((before, after))
    return phrases


def _written(text: str, run: Run) -> str:
    return text[run[0].start : run[-1].end] if run else ""


def _with_same_stop(old_source: str, old_target: str, new_source: str) -> tuple[str, str, str]:
    old, own, new = (_STOP.findall(text[-8:])[0] for text in (old_source, old_target, new_source))
    if old == new or "?" in (old_source[-1:], new_source[-1:]):
        return old_source, old_target, new_source
    return old_source.removesuffix(old) + new, old_target.removesuffix(own) + new, new_source


def _differences(old: Run, new: Run) -> Iterator[tuple[Run, Run]]:
    hunks = [(0, len(old), 0, len(new))]
    if skeleton(old) != skeleton(new):
        opcodes = matcher(_texts(old), _texts(new)).get_opcodes()
        hunks = _with_whole_pairs([opcode[1:] for opcode in opcodes if opcode[0] != "equal"], old, new)
    for old_start, old_end, new_start, new_end in hunks:
        before, after = old[old_start:old_end], new[new_start:new_end]
        if [token.is_literal for token in before] == [token.is_literal for token in after]:
            yield from (([one], [other]) for one, other in zip(before, after, strict=True) if one.text != other.text)
        else:
            yield before, after


def _with_whole_pairs(hunks: list[_Hunk], old: Run, new: Run) -> list[_Hunk]:
    """Markup that was added or removed around some words makes one change together with those words."""
    joined: list[_Hunk] = []
    for hunk in hunks:
        last = joined[-1] if joined else (0, 0, 0, 0)
        if _opened(old[last[0] : last[1]]) != _opened(new[last[2] : last[3]]):
            joined[-1] = last[0], hunk[1], last[2], hunk[3]
        else:
            joined.append(hunk)
    return joined


def _opened(run: Run) -> int:
    return sum((token.span.kind == "open") - (token.span.kind == "close") for token in run if token.span)


def _reads_the_same(before: Run, after: Run, target_lang: str) -> bool:
    """Whether they differ only in spelling, commas, quotes, or grammar that the target language lacks."""
    is_uninflected = primary_language(target_lang) in _WITHOUT_ARTICLES_AND_PLURALS

    def said(run: Run) -> list[str]:
        words = [
            t.text if t.is_literal or t.text.isupper() else t.text.lower() for t in run if t.text not in _SILENT_SIGNS
        ]
        words = [part for word in words for part in _in_one_spelling(word).split()]
        if not is_uninflected:
            return words
        words = [word for word in words if word not in _ARTICLES and (word, run[0].start) != ("A", 0)]
        return [word if _ABBREVIATION.fullmatch(word) else _singular(word) for word in words]

    # "file name" is "filename", but "not able" is not "notable".
    old, new = said(before), said(after)
    joins = all(map(str.isalpha, old + new))
    return old == new or (joins and old.count("not") == new.count("not") and "".join(old) == "".join(new))


def _in_one_spelling(word: str) -> str:
    word = _SPELLINGS.get(word := word.replace("’", "'"), word).replace("n't", " not")
    return _BRITISH.sub(lambda found: "or" if found[0] == "our" else "iz", word) if word.isalpha() else word


def _singular(word: str) -> str:
    return _SINGULARS.get(word) or _PLURAL.sub(lambda end: "y" if end["ies"] else "", word)


def _is_copied(before: Run, after: Run, languages: tuple[str, str]) -> bool:
    """Whether a translator who copied `before` unchanged would copy `after` too."""
    changes_script = set(scripts_of(languages[0])).isdisjoint(scripts_of(languages[1]))

    def is_name(token: Token) -> bool:
        # Between languages of one script, a sentence's first capital proves nothing: German has "Name" too.
        is_capitalised = token.text[0].isupper() and (changes_script or token.start > 0)
        return token.is_literal or is_capitalised or _ABBREVIATION.fullmatch(token.text) is not None

    def is_opaque(run: Run) -> bool:
        ends_match = [t.span and t.span.kind for t in before] == [t.span and t.span.kind for t in after]
        return (
            any(map(is_name, run))
            and all(is_name(t) or not t.text.isalpha() for t in run)
            and (not _opened(run) or ends_match)
        )

    if not after:
        return is_opaque(before) and not any(token.text.isalpha() for token in before)
    # An acronym is copied, but a capitalised word that replaces it may need translating, as when OK becomes Confirm.
    is_word_for_code = all(t.is_literal or t.text.isupper() for t in before) and any(
        not t.is_literal and t.text.istitle() and len(t.text) > 1 for t in after
    )
    gains_markup = len(after) == 1 and after[0].is_literal
    return is_opaque(after) and (is_opaque(before) or (changes_script and gains_markup)) and not is_word_for_code


def _texts(run: Run) -> tuple[str, ...]:
    return tuple(token.text for token in run)


def _find(texts: tuple[str, ...], tokens: Run) -> list[range]:
    starts = (index for index, token in enumerate(tokens) if texts and token.text == texts[0])
    return [range(start, start + len(texts)) for start in starts if _texts(tokens[start : start + len(texts)]) == texts]
