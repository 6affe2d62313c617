"""The documents in a folder of sources, and where their translations lie."""

import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.text.language_tags import closeness, serves
from omgim.text.locale_names import locale_in_name

log = logging.getLogger(__name__)


def documents_in(source: Path, output: Path, on_error: Callable[[OSError], object] | None = None) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(source, onerror=on_error):
        # The output may lie inside the input, and an earlier run's translations are not to be translated again.
        subfolders[:] = sorted(s for s in subfolders if s[0] != "." and Path(folder, s).resolve() != output.resolve())
        for link in filter(os.path.islink, (Path(folder, name) for name in subfolders)):
            log.warning(f"skipped {link}, which is a link to a folder. To translate that, give it as --input.")
        for path in (Path(folder, name) for name in sorted(names) if name[0] != "."):
            format = DOCUMENT_FORMATS.get(path.suffix.lower())
            is_document = format and (not os.access(path, os.R_OK) or (path.is_file() and format.claims(path)))
            if is_document:
                yield path


def named_for_target(path: Path, languages: tuple[str, str]) -> Path:
    """In a folder, the translation of `en/devise.en.yml` is `ko/devise.ko.yml`."""
    named = locale_in_name(path.stem)
    if not named or not serves(named.locale, languages[0]) or path.exists():
        return path
    head = path.stem.removesuffix(named.locale)
    beside = sorted(other for other in path.parent.glob(f"*{path.suffix}") if other.name.startswith(head))
    fits = {other: fit for other in beside if (fit := closeness(other.stem.removeprefix(head), languages[1]))}
    return max(fits, key=fits.__getitem__, default=path.with_stem(head + languages[1]))
