"""The filters that turn pairs into training data: paragraphs are split, and misleading rows are dropped."""

import logging
import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import IO

from omgim.corpus.paragraphs import differ_in_length, split_paragraph
from omgim.corpus.plain_messages import as_text, invents_a_field
from omgim.corpus.reading import Pair
from omgim.corpus.report import Report, counted
from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.storage.files import json_line
from omgim.text.languages import primary_language, script_letters

log = logging.getLogger(__name__)

EMPTY = "with an empty side"
DUPLICATE = "duplicate"
COPY = "untranslated"
WRONG_SCRIPT = "in the wrong script"
STRAY_FIELD = "with a field that the source lacks"
LENGTH_RATIO = "of very unequal length"

FEWEST_USEFUL_PAIRS = 1_000
_PLAIN_WORD = re.compile(r"(?<![^\s(\"“'])[^\W\d_]{2,}(?=[.,:;!?)\"”']*(?:\s|$)|[。、，！？])")
_CODE = re.compile(r"``.+?``|`[^`]+`")


def filter_pairs(
    pairs: Iterable[Pair], options: ReadOptions, report: Report, listing: IO[bytes] | None, adapting: bool = False
) -> Iterator[Pair]:
    """The pairs worth training on. The others are counted in `report` and written to `listing`."""
    filters = PairFilter(options)
    kept = 0
    for paragraph in pairs:
        sentences = _split(paragraph)
        if len(sentences) > 1:
            report.paragraphs_split += 1
            report.sentences_from_paragraphs += len(sentences)
        for pair in sentences:
            reason = filters.fault(pair.source, pair.target)
            if reason is None:
                kept += 1
                yield pair
                continue
            report.dropped[reason] += 1
            if listing:
                listing.write(json_line({"reason": reason, **pair._asdict()}).encode())
    report.kept = kept
    _check_what_is_left(report, kept, adapting)


def _split(pair: Pair) -> list[Pair]:
    return [
        Pair(_on_one_line(source), _on_one_line(target), pair.file, pair.line)
        for form in as_text(pair.source, pair.target)
        for source, target in split_paragraph(*form)
    ]


def _on_one_line(text: str) -> str:
    return " ".join(text.split()) if "\n" in text or "\r" in text else text


class PairFilter:
    def __init__(self, options: ReadOptions) -> None:
        languages = options.languages
        self.copies_are_wrong = primary_language(languages[0]) != primary_language(languages[1])
        self.letters = [script_letters(lang) for lang in languages]
        self.seen: set[int] = set()

    def fault(self, source: str, target: str) -> str | None:
        if not source or not target:
            return EMPTY
        if source.casefold() == target.casefold():
            if self.copies_are_wrong:
                return COPY
        elif self._in_wrong_script(source, target):
            return WRONG_SCRIPT
        if differ_in_length(source, target):
            return LENGTH_RATIO
        if invents_a_field(source, target):
            return STRAY_FIELD
        words = " ".join([*source.split(), "\n", *target.split()])
        # A hash, since all the texts would not fit in memory.
        key = int.from_bytes(blake2b(words.encode(), digest_size=8).digest())
        if key in self.seen:
            return DUPLICATE
        self.seen.add(key)
        return None

    def _in_wrong_script(self, source: str, target: str) -> bool:
        """Whether a side has words but no letter of its script.

        A share would not work, as good pairs can be mostly code.
        """
        return any(
            letters is not None and not letters.search(text) and _has_own_words(text, other)
            for letters, text, other in zip(self.letters, (source, target), (target, source), strict=True)
        )


def _has_own_words(text: str, other: str) -> bool:
    """Whether the text is more than code, numbers, or a name or two that the other side has as well."""
    words = _PLAIN_WORD.findall(_CODE.sub(" ", text))
    return len(words) > 2 or any(word not in other and not word.isupper() for word in words)


def _check_what_is_left(report: Report, kept: int, adapting: bool) -> None:
    faults = report.dropped.copy()
    del faults[DUPLICATE]
    if faults.total() > kept:
        reason, count = faults.most_common(1)[0]
        message = (
            f"cleaning dropped {'most' if kept else 'all'} of the pairs from {report.files[0].file}"
            f"{' and the other files' if len(report.files) > 1 else ''} ({count:,} {reason}). Check --source_lang, "
            "--target_lang and the columns; `omgim data --no_clean --output -` shows the pairs as they were read."
        )
        if not kept:
            raise InputError(message)
        log.warning(message)
    if kept < FEWEST_USEFUL_PAIRS and not adapting:
        log.warning(
            f"a new model cannot learn to translate from {counted(kept, 'pair')}; that takes thousands. Add a larger "
            "corpus as --background, adapt a model with --model_name_or_path, or translate with these as --memory."
        )
