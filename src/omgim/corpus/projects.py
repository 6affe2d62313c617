"""Reading a file together with its counterpart."""

from collections import Counter
from collections.abc import Iterator, Sequence

from omgim.corpus.content import Column, are_swapped
from omgim.corpus.counterparts import Counterparts
from omgim.corpus.messages import KeyedTranslation, sentence_pairs
from omgim.corpus.pages import PageTranslation
from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.messages.matching import Matcher
from omgim.formats.options import ReadOptions
from omgim.formats.record import read_record
from omgim.formats.registry import Format
from omgim.formats.tables.table import SAMPLE_ROWS
from omgim.text.languages import english_name

Row = tuple[str, str, int]


def read_counterparts(files: Counterparts, format: Format, options: ReadOptions, skipped: Counter[str]) -> list[Row]:
    """Source, target and the target's line."""
    declares, recorded = format.declares_encoding is not None, read_record(files.target)
    source, target = ("".join(TextFile(path, options, declares).chunks()) for path in (files.source, files.target))
    if format.is_page:
        rows = list(PageTranslation(source, target, str(files.target), format, recorded).pairs(skipped))
    else:
        parsed = format.parser.parse(source, str(files.source))
        translated = None if format.is_bilingual else format.parser.parse(target, str(files.target))
        translation = KeyedTranslation(Matcher(format, parsed, translated, options.languages), recorded)
        rows = list(_keyed_rows(translation, format, skipped))
    check_direction(rows, files, options.languages)
    return rows


def _keyed_rows(translation: KeyedTranslation, format: Format, skipped: Counter[str]) -> Iterator[Row]:
    file = translation.matcher.target
    assert file
    found = list(translation.pairs(skipped))
    for key, node in () if format.is_bilingual else translation.strays():
        if len(key) == 1 and " " in key[0]:  # the source's text is the key, as in Laravel and in many Apple projects
            found.append((key[0], node.text, node))
        else:
            skipped["without a source"] += 1
    for source, target, node in found:
        if not (pairs := sentence_pairs(source, target)) or not _is_text(source + target):
            skipped["not text" if pairs else "with ICU syntax that cannot be paired"] += 1
        else:
            yield from ((*pair, file.line(node.start)) for pair in pairs)


def _is_text(text: str) -> bool:
    """An escape can spell half a character, which no encoding holds."""
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


def check_direction(pairs: Sequence[Sequence], files: Counterparts, languages: tuple[str, str]) -> None:
    sources, targets = (Column([pair[side] for pair in pairs[:SAMPLE_ROWS]]) for side in (0, 1))
    if are_swapped(sources, targets, languages):
        raise InputError(
            f"{files.source} holds {english_name(languages[1])} and {files.target} holds {english_name(languages[0])}. "
            "Swap the two, or the languages."
        )
