"""Telling a JSON file of pairs from one of messages in a single language."""

import json
import re
from pathlib import Path
from typing import Any

from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_JSON_BYTES
from omgim.formats.options import ReadOptions
from omgim.formats.tables.json_records import has_a_record_a_line, is_column_name
from omgim.text.locale_names import is_locale, locale_in_folder

_IDENTIFIER = re.compile(r"@*\w+(?:[.:/]\w+|[_-]+\w+|(?<=[a-z])[A-Z]\w*)[\w.:/-]*", re.ASCII)


def holds_table(path: Path, options: ReadOptions) -> bool:
    """Whether a file holds records or columns, as against one object of texts."""
    file = TextFile(path, options)
    if not next(file.chunks(), "").lstrip().startswith(("{", "/")) or has_a_record_a_line(file):
        return True
    document = {} if _is_named_after_a_language(path) else _object_in(file)
    return bool(document) and _is_laid_out_as_table(document, options)


def holds_messages(path: Path, options: ReadOptions) -> bool:
    """Whether a file holds one language's texts under keys, as against pairs. One object may be either."""
    if holds_table(path, options) or not (document := _object_in(TextFile(path, options))):
        return False
    if _is_laid_out_as_table(document, options):
        return False
    if any(isinstance(value, dict) for value in document.values()):
        return True
    if options.allow_one_column:  # the terms of a glossary may well look like keys
        return False
    phrases = sum(" " in key for key in document)
    identifiers = sum(_IDENTIFIER.fullmatch(key) is not None for key in document)
    return 2 * identifiers > len(document) or (_is_named_after_a_language(path) and 5 * phrases < len(document))


def _is_named_after_a_language(path: Path) -> bool:
    return is_locale(path.stem) or locale_in_folder(path.absolute().parent.name) is not None


def _object_in(file: TextFile) -> dict[str, Any]:
    """Empty for a damaged file, whose reader will name the place."""
    try:
        return {} if file.path.stat().st_size > MAX_JSON_BYTES else dict(json.loads("".join(file.chunks())))
    except (ValueError, RecursionError):
        return {}


def _is_laid_out_as_table(document: dict[str, Any], options: ReadOptions) -> bool:
    """The shapes that `_records` reads, but for one object from source to target."""
    first, *others = document.values()
    names = [name for name in document if is_column_name(name, options)]
    if len(names) >= max(2, len(document) / 4) or any(isinstance(document[name], list | dict) for name in names):
        return True
    if any(isinstance(value, list) and value and isinstance(value[0], dict | list) for value in document.values()):
        return True
    if not isinstance(first, dict) or not {"message", "defaultMessage"}.isdisjoint(first):
        return False
    is_regular = bool(others) and all(isinstance(other, dict) and other.keys() == first.keys() for other in others)
    return is_regular or sum(is_column_name(name, options) for name in first) > 1 or "translation" in first
