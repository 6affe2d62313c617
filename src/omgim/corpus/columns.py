"""Choosing a table's source and target columns: by flag, then by name, then by what their cells hold."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from omgim.corpus.content import Column, are_swapped, english_fit, script_fit
from omgim.corpus.report import some_of
from omgim.errors import InputError, did_you_mean
from omgim.formats.options import ReadOptions
from omgim.formats.tables import headers
from omgim.formats.tables.headers import SOURCE, TARGET
from omgim.text.languages import english_name

log = logging.getLogger(__name__)

_FLAGS = ("--source_column", "--target_column")
_MOST_CANDIDATES = 30  # the most columns that are considered for one side

_Choice = tuple[int, int]
# A scoring function, and how far below the best score a choice may be.
_Test = tuple[Callable[[Column, Column], float], float]


class NoPairsError(InputError):
    """A valid file that has no pairs of the wanted languages. If there are other files, it is skipped."""


@dataclass(frozen=True)
class Columns:
    source: int
    target: int | None  # None in a list of terms that are not to be translated
    description: str


def choose_columns(table: str, names: Sequence[str], rows: Sequence[Sequence[str]], options: ReadOptions) -> Columns:
    """`names` is empty if the table has no header, and `rows` is a sample of the rest."""
    return _Chooser(table, names, rows, options).choose(options.allow_one_column)


class _Chooser:
    def __init__(self, name: str, names: Sequence[str], rows: Sequence[Sequence[str]], options: ReadOptions) -> None:
        width = max(map(len, [names, *rows]))
        self.name = name
        self.has_header = bool(names)
        self.names = [*(cell.strip() for cell in names), *[""] * (width - len(names))]
        self.columns = [Column([row[index] for row in rows if index < len(row)]) for index in range(width)]
        self.languages = options.languages
        self.asked = (options.source_column, options.target_column)

    def choose(self, allow_one_column: bool) -> Columns:
        named = [self._asked_for(side) or self._named(side) for side in (SOURCE, TARGET)]
        sources, targets = (found or self._unnamed(side) for side, found in enumerate(named))
        if allow_one_column and sources and not self.has_header and not any(self.asked):
            # A glossary's second column may be all Latin or all empty, and a column of notes must not be taken for it.
            sources = targets = [index for index in (sources[0], sources[0] + 1) if index in sources]
        choices = [(source, target) for source, target in product(sources, targets) if source != target]
        if all(self.asked) and not choices:
            raise InputError(f"{self.name}: {' and '.join(_FLAGS)} name the same column. Change one of them.")
        if not choices:
            if allow_one_column and sources and not self._holds_another_language(sources):
                return Columns(sources[0], None, f"{self.languages[SOURCE]} from {self._label(sources[0])}")
            raise self._missing(TARGET if sources else SOURCE)
        source, target = self._check_direction(self._narrow(choices))
        sides = list(zip(self.languages, (source, target), strict=True))
        for (lang, index), was_named in zip(sides, named, strict=True):
            if not was_named and not allow_one_column and self.columns[index].script_fit(lang) == 0:
                log.warning(
                    f"{self.name}: {self._label(index)} is read as {english_name(lang)} but is not in its script. "
                    "Check --source_lang and --target_lang."
                )
        return Columns(source, target, ", ".join(f"{lang} from {self._label(index)}" for lang, index in sides))

    def _holds_another_language(self, sources: list[int]) -> bool:
        """If so, the table is a glossary for that language, not a list of terms to leave untranslated."""
        names = (
            name for index, name in enumerate(self.names) if index not in sources and self.columns[index].has_words
        )
        return any(name and headers.names_a_language(name) and not headers.is_bookkeeping(name) for name in names)

    def _asked_for(self, side: int) -> list[int]:
        asked = self.asked[side]
        if asked is None:
            return []
        wanted = headers.plain(asked)
        plain_names = [headers.plain(name) for name in self.names]
        found = [i for i, name in enumerate(plain_names) if name == wanted]
        found = found or [i for i, name in enumerate(plain_names) if name.rpartition(".")[2] == wanted]
        if not found and wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return [int(wanted) - 1]
        if not found:
            raise NoPairsError(
                f"{self.name}: no column {asked!r}; it has {self._labels(range(len(self.names)))}."
                f"{did_you_mean(asked, self.names)} Give {_FLAGS[side]} a name, or a number from 1."
            )
        return found

    def _named(self, side: int) -> list[int]:
        strengths = [self._strength(index, side) for index in range(len(self.names))]
        taken = self._asked_for(1 - side)
        best = max((strength for index, strength in enumerate(strengths) if index not in taken), default=0)
        return [index for index, strength in enumerate(strengths) if strength == best > 0 and index not in taken]

    def _strength(self, index: int, side: int) -> int:
        own, other = (headers.strength(self.names[index], each, self.languages) for each in (side, 1 - side))
        return own if own >= other else 0

    def _unnamed(self, side: int) -> list[int]:
        free = [
            index
            for index, name in enumerate(self.names)
            if self.columns[index].cells
            and not (name and (headers.is_bookkeeping(name) or headers.names_a_language(name)))
        ]
        worded = [index for index in free if self.columns[index].has_words]
        if len(free) <= 2 and not self.has_header:
            return free  # numbers and codes may be pairs too
        if any(name and headers.names_a_language(name) for name in self.names):
            worded = [index for index in worded if self.columns[index].script_fit(self.languages[side]) > 0]
        return worded[:_MOST_CANDIDATES]

    def _narrow(self, choices: list[_Choice]) -> _Choice:
        languages = self.languages
        fullest = max(len(column.cells) for column in self.columns)
        in_script: _Test = (lambda a, b: (a.script_fit(languages[0]) > 0.1) + (b.script_fit(languages[1]) > 0.1), 0)
        sentences: _Test = (lambda a, b: -a.looks_like_bookkeeping - b.looks_like_bookkeeping, 0)
        well_filled: _Test = (lambda a, b: (2 * len(a.cells) > fullest) + (2 * len(b.cells) > fullest), 0)
        best_script: _Test = (lambda a, b: script_fit(a, b, languages), 0.4)
        english: _Test = (lambda a, b: english_fit(a, b, languages), 0.3)
        # With a header nothing is guessed: the user must choose between a half-filled "Final" and a full "Draft".
        hunches = [] if self.has_header else [sentences, well_filled]
        for test, margin in (in_script, *hunches, best_script, english):
            if len(set(map(frozenset, choices))) > 1:
                scores = [test(self.columns[source], self.columns[target]) for source, target in choices]
                lowest = max(scores) - margin
                choices = [choice for choice, score in zip(choices, scores, strict=True) if score >= lowest]
        if len(set(map(frozenset, choices))) == 1:
            return min(choices)
        side = SOURCE if len({source for source, _ in choices}) > 1 else TARGET
        raise InputError(
            f"{self.name}: {self._labels(sorted({choice[side] for choice in choices}))} could each be the "
            f"{english_name(self.languages[side])} text. Choose one with {_FLAGS[side]}."
        )

    def _check_direction(self, choice: _Choice) -> _Choice:
        source, target = choice
        by_language = [self._strength(choice[side], side) >= headers.BY_LANGUAGE for side in (SOURCE, TARGET)]
        if any(self.asked) or not are_swapped(
            self.columns[source], self.columns[target], self.languages, by_words=not any(by_language)
        ):
            return choice
        if any(by_language):
            raise InputError(
                f"{self.name}: {self._label(source)} holds {english_name(self.languages[TARGET])} and "
                f"{self._label(target)} holds {english_name(self.languages[SOURCE])}, which contradicts their names. "
                f"Correct the header, or pass --source_column {target + 1} --target_column {source + 1}."
            )
        return target, source  # the table was made for the opposite direction

    def _missing(self, side: int) -> NoPairsError:
        used = [index for index, column in enumerate(self.columns) if column.cells or self.names[index]]
        if len(used) == 1:
            return NoPairsError(
                f"{self.name}: has only one column. Put a tab between each sentence and its translation, or keep the "
                f"two in files named NAME.{self.languages[SOURCE]} and NAME.{self.languages[TARGET]} and give NAME."
            )
        return NoPairsError(
            f"{self.name}: found no {english_name(self.languages[side])} text among {self._labels(used)}. "
            f"Check {('--source_lang', '--target_lang')[side]}, or choose the column with {_FLAGS[side]}."
        )

    def _label(self, index: int) -> str:
        return f'column {index + 1} "{self.names[index][:40]}"' if self.names[index] else f"column {index + 1}"

    def _labels(self, indices: Sequence[int]) -> str:
        return some_of([self._label(index) for index in indices], most=12)
