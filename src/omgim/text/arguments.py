"""Tracking positional fields, such as `%s` and `{}`, through a translation.

They are numbered while the text is translated, since nothing else tells one `%s` from another.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

import regex

from omgim.text.dialects import pattern_for
from omgim.text.format_strings import BRACE_FIELD, DIRECTIVE, is_positional, numbered
from omgim.text.languages import primary_language
from omgim.text.phrase_order import with_phrases_in_order
from omgim.text.sequences import equal_places

Printf = Literal["", "numbered", "ordered"]  # the file's own statement about its format strings; see `Syntax`
Scored = tuple[tuple[str, float], ...]
_Find = Callable[[str], Iterable[regex.Match[str]]]

_HINT = regex.compile(r"%|\{[:!}]|\[X")
# Neither reStructuredText's literals nor the escapes in an address are filled in.
_FIELD = regex.compile(
    rf"(?:``[^`]{{1,200}}+``|%%|%[2-7C-F][\dA-F])(*SKIP)(*FAIL)|%(?:\d++\$)?#@(?=\w++@)|{pattern_for('field')}",
    regex.ASCII | regex.DOTALL,
)
_DATE_FIELD = regex.compile(r"%[-#0]?[YyBbHIMjAam]")  # strftime's, which may stand in any order
_NUMBER = regex.compile(r"(?<=^%|^\{|\*)\d{1,4}(?=[$}:!])")
_EMPTY_BRACES = regex.compile(r"\{(?:[:!][\w<>^=+#?.,%!: -]{1,20})?\}")
_WEBLATE = regex.compile(pattern_for("stand-in"))
_WORD_OR_SIGN = regex.compile(r"\w+|\S")


@dataclass(frozen=True)
class Arguments:
    numbered: str  # the source as it is to be translated
    plain: dict[str, str]  # from each numbered field to its original form, in the source's order
    find: _Find
    is_mixed: bool = False  # the source had numbered fields too, so the added numbers cannot stay

    @staticmethod
    def of(source: str, printf: Printf = "") -> "Arguments | None":
        """The source's positional fields, or None if it has fewer than two."""
        if not _HINT.search(source):
            return None
        return _of_directives(source, printf) or _of_braces(source) or _of_stand_ins(source)

    @property
    def are_braces(self) -> bool:
        return self.find is _braces

    @property
    def take_numbers(self) -> bool:
        """Whether the fields are recognisably Apple's or C's, whose format strings allow numbered fields."""
        return not {"%@", "%#@", "%lld", "%llu"}.isdisjoint(self.plain.values())

    def have_numbers_in(self, text: str) -> bool:
        return any(self.plain.get(found[0], found[0]) != found[0] for found in self.find(text))

    def are_all_in(self, text: str) -> bool:
        """Whether the text has each of the source's fields exactly once, and no others."""
        own, wanted = ([found[0] for found in self.find(self.with_numbers(one))] for one in (text, self.numbered))
        return sorted(own) == sorted(wanted)

    def with_numbers(self, text: str) -> str:
        """The text with its fields numbered. Identical unnumbered fields are assumed to be in the source's order."""
        taken, free = {found[0] for found in self.find(text)}, dict[str, list[str]]()
        for field, plain in reversed(self.plain.items()):
            if field not in taken:
                free.setdefault(plain, []).append(field)
        return _replaced(text, self.find(text), lambda field: free[field].pop() if free.get(field) else field)

    def fitted(self, text: str, language: str, can_number: bool = False) -> tuple[str, bool]:
        """The translation as the program needs it, and whether each field then gets its own argument."""
        text, ranks = self.with_numbers(text), {field: rank for rank, field in enumerate(self.plain)}

        def order(text: str) -> list[int]:
            return [ranks[found[0]] for found in self.find(text) if found[0] in ranks]

        def is_in_order(text: str) -> bool:
            return order(text) == list(range(len(order(text))))

        if not is_in_order(text):
            can_number = can_number and not self.is_mixed and self.find is not _stand_ins
            # %#@name@ refers to one of Apple's plural rules, so moving phrases is safer than numbering it.
            may_move = primary_language(language) == "ko" and (not can_number or "%#@" in self.plain.values())
            if may_move and is_in_order(moved := with_phrases_in_order(text, order)):
                text = moved
            elif can_number:
                return text, True
        return _replaced(text, self.find(text), lambda field: self.plain.get(field, field)), is_in_order(text)

    def fitted_alternatives(self, alternatives: Scored, language: str, can_number: bool) -> Scored:
        """Applies `fitted` to an n-best list. The first entry always stays, and the others only if they are valid."""
        scores: dict[str, float] = {}
        for other, score in alternatives:
            text, is_right = self.fitted(other, language, can_number)
            if is_right or not scores:
                scores.setdefault(text, score)
        return tuple(scores.items())


def numbered_like(old_source: str, old_target: str, source: str) -> tuple[str, str]:
    """An earlier pair, with each field numbered as it is in `source`, so that a revision keeps the fields apart."""
    old = Arguments.of(old_source) or _of_directives(old_source, "", least=1) or _of_braces(old_source, least=1)
    if not old or old.is_mixed or not old.are_all_in(old_target):
        return old_source, old_target
    new = [found[0] for found in old.find(source) if _NUMBER.search(found[0])]
    if not new:
        return old_source, old_target
    (old_words, old_fields), (words, fields) = (_words(text, old.find) for text in (old.numbered, source))
    places = equal_places(old_words, words)
    names = {field: fields[places[at]] for at, field in old_fields.items() if places.get(at) in fields}
    if len(names) < len(old.plain) and len(old_words) == len(words) and old_fields.keys() == fields.keys():
        names = dict(zip(old_fields.values(), fields.values(), strict=True))  # only their types have changed
    gone = _highest(new) + 1

    def renamed(field: str) -> str:
        is_gone = field in old.plain and field not in names
        return _NUMBER.sub(lambda number: str(int(number[0]) + gone), field) if is_gone else names.get(field, field)

    target = old.with_numbers(old_target)
    return _replaced(old.numbered, old.find(old.numbered), renamed), _replaced(target, old.find(target), renamed)


def _words(text: str, find: _Find) -> tuple[list[str], dict[int, str]]:
    """The text's words and unnumbered fields as one list, and each field as written, by its index in that list."""
    words, fields, position = list[str](), {}, 0
    for found in find(text):
        words += _WORD_OR_SIGN.findall(text[position : found.start()].lower())
        fields[len(words)], position = found[0], found.end()
        words.append(_NUMBER.sub("", found[0]))
    return words + _WORD_OR_SIGN.findall(text[position:].lower()), fields


def _of_directives(source: str, printf: Printf, least: int = 2) -> Arguments | None:
    find = partial(_directives, is_printf=bool(printf))
    fields = [found[0] for found in find(source)]
    # Java allows numbered fields. So where a file does not, %n is not Java's line break but C's directive, which takes
    # an argument.
    plain = [field for field in fields if is_positional(field) or (field, printf) == ("%n", "ordered")]
    is_date = not printf and any(map(_DATE_FIELD.fullmatch, plain)) and not {"%s", "%@", "%v"} & set(plain)
    if len(plain) < least or is_date:
        return None
    highest = _highest(fields)
    names = dict(zip(numbered(plain, highest + 1), plain, strict=True))
    # A field that letters follow, as in %ss, is protected together with them, so it is left unnumbered.
    alone, waiting, kinds = {found.start() for found in _directives(source, False)}, iter(names), set(plain)
    text, position = [], 0
    for found in find(source):
        if found[0] in kinds and (name := next(waiting)) and found.start() in alone:
            text += [source[position : found.start()], name]
            position = found.end()
    return Arguments("".join(text) + source[position:], names, find, is_mixed=highest > 0)


def _directives(text: str, is_printf: bool) -> Iterator[regex.Match[str]]:
    """The printf directives. Unless the file marks the text as a format string, `%date` is not read as `%d`."""
    matches = DIRECTIVE.finditer(text) if is_printf else _FIELD.finditer(text)
    return (found for found in matches if found[0] != "%%" and DIRECTIVE.fullmatch(found[0]))


def _of_braces(source: str, least: int = 2) -> Arguments | None:
    fields = [found[0] for found in _braces(source)]
    if len(plain := list(filter(_EMPTY_BRACES.fullmatch, fields))) < least:
        return None
    is_mixed = any(map(_NUMBER.search, fields))
    first = _highest(fields) + 1 if is_mixed else 0
    names = {f"{{{number}{field[1:]}": field for number, field in enumerate(plain, first)}
    waiting = iter(names)
    text = _replaced(source, _braces(source), lambda field: next(waiting) if _EMPTY_BRACES.fullmatch(field) else field)
    return Arguments(text, names, _braces, is_mixed)


def _braces(text: str) -> Iterator[regex.Match[str]]:
    return (found for found in BRACE_FIELD.finditer(text) if found[0].strip("{}") or found[0] == "{}")


def _of_stand_ins(source: str) -> Arguments | None:
    """The fields behind Weblate's stand-ins, such as `[X12X]`, whose number is an offset in the original text.

    The offsets give the length of every field but the last, and a length of 2 means `%s` or `{}`.
    """
    found = list(_WEBLATE.finditer(source))
    gaps = (
        (one[0], int(other[0][2:-2]) - int(one[0][2:-2]) - other.start() + one.end()) for one, other in pairwise(found)
    )
    short = [field for field, length in gaps if length == len("%s")]
    return Arguments(source, {field: field for field in (*short, found[-1][0])}, _stand_ins) if short else None


def _stand_ins(text: str) -> Iterator[regex.Match[str]]:
    return _WEBLATE.finditer(text)


def _highest(fields: Iterable[str]) -> int:
    return max((int(number) for field in fields for number in _NUMBER.findall(field)), default=0)


def _replaced(text: str, matches: Iterable[regex.Match[str]], write: Callable[[str], str]) -> str:
    parts, position = [], 0
    for found in matches:
        parts += [text[position : found.start()], write(found[0])]
        position = found.end()
    return "".join(parts) + text[position:]
