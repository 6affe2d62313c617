"""Telling a JSON file of pairs from one of messages in a single language."""

import json
import re
from pathlib import Path
from typing import Any

from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_JSON_BYTES
from omgim.formats.options import ReadOptions
from omgim.formats.tables.json_records import has_a_record_a_line, is_column_name
from omgim.text.locale_names import is_locale, locale_in_folder, locale_in_name

_IDENTIFIER = re.compile(r"@*\w+(?:[.:/]\w+|[_-]+\w+|(?<=[a-z])[A-Z]\w*)[\w.:/-]*", re.ASCII)


def holds_one_object(path: Path, options: ReadOptions) -> bool:
    """Whether the file is one object, rather than a list or a record on each line."""
    file = TextFile(path, options)
    return next(file.chunks(), "").lstrip().startswith(("{", "/")) and not has_a_record_a_line(file)


def holds_table(path: Path, options: ReadOptions) -> bool:
    """Whether a file holds records or columns, rather than one object of texts."""
    if not holds_one_object(path, options):
        return True
    document = {} if _is_named_after_a_language(path) else _object_in(TextFile(path, options))
    if not document:
        return False
    return _is_laid_out_as_table(document, options) or (_is_regular(document) and not locale_in_name(path.stem))


def share_their_groups(one: Path, other: Path, options: ReadOptions) -> bool:
    """Whether two files are messages in groups of one shape.

    One such file could be a table of records, but two tables would not give their records the same names.
    """
    if not holds_one_object(one, options) or not holds_one_object(other, options):
        return False
    first, second = (_object_in(TextFile(path, options)) for path in (one, other))
    shared = [name for name in first if name in second and not name.isdecimal()]
    return 2 * len(shared) > len(second) and _is_regular(first) and not _is_laid_out_as_table(first, options)


def holds_messages(path: Path, options: ReadOptions) -> bool:
    """Whether a file holds one language's texts under keys, rather than pairs. A single object can be either."""
    if holds_table(path, options) or not (document := _object_in(TextFile(path, options))):
        return False
    if _is_laid_out_as_table(document, options):
        return False
    if any(isinstance(value, dict) for value in document.values()):
        return True
    if options.allow_one_column:  # a glossary's terms can look like keys
        return False
    phrases = sum(" " in key for key in document)
    identifiers = sum(_IDENTIFIER.fullmatch(key) is not None for key in document)
    return 2 * identifiers > len(document) or (_is_named_after_a_language(path) and 5 * phrases < len(document))


def _is_named_after_a_language(path: Path) -> bool:
    return is_locale(path.stem) or locale_in_folder(path.absolute().parent.name) is not None


def _object_in(file: TextFile) -> dict[str, Any]:
    """Empty for a damaged file. The file's reader will report where the damage is."""
    try:
        return {} if file.path.stat().st_size > MAX_JSON_BYTES else dict(json.loads("".join(file.chunks())))
    except (ValueError, RecursionError):
        return {}


def _is_laid_out_as_table(document: dict[str, Any], options: ReadOptions) -> bool:
    """Whether its names or lists clearly show one of the shapes that `tables.json_records` reads."""
    first = next(iter(document.values()))
    names = [name for name in document if is_column_name(name, options)]
    if len(names) >= max(2, len(document) / 4) or any(isinstance(document[name], list | dict) for name in names):
        return True
    if any(isinstance(value, list) and value and isinstance(value[0], dict | list) for value in document.values()):
        return True
    return _is_record(first) and (sum(is_column_name(name, options) for name in first) > 1 or "translation" in first)


def _is_regular(document: dict[str, Any]) -> bool:
    """Whether it could be records under their ids."""
    first, *others = document.values()
    is_alike = (isinstance(other, dict) and other.keys() == first.keys() for other in others)
    return _is_record(first) and bool(others) and all(is_alike)


def _is_record(value: Any) -> bool:
    return isinstance(value, dict) and {"message", "defaultMessage"}.isdisjoint(value)
