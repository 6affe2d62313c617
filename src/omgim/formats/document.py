"""A document's format and text, and how its translation becomes bytes again."""

import logging
from dataclasses import dataclass
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.options import ReadOptions
from omgim.formats.pages.prose import first_structured_line
from omgim.formats.registry import DOCUMENT_FORMATS, Format
from omgim.formats.unit import NoMessagesError

log = logging.getLogger(__name__)

# Read as plain text, these would come back broken. A file with any other name, such as `test.en`, must be prose.
_OTHER_FORMATS = (
    "adoc ass csv doc docx epub ftl gz hwp hwpx ini ipynb js jsonl mo odt pdf php pptx py rst rtf sdlxliff smi "
    "stringsdict tbx tex tmx toml tsv xls xlsx zip"
)


@dataclass(frozen=True)
class Document:
    name: str
    format: Format
    text: str
    encoding: str
    bom: bytes = b""

    @staticmethod
    def read(path: Path, options: ReadOptions) -> "Document":
        format = document_format(path)
        check_size(path)
        file = TextFile(path, options, declares=format.declares_encoding is not None)
        text = "".join(file.chunks())
        if path.suffix.lower() not in DOCUMENT_FORMATS and (line := first_structured_line(text)):
            raise InputError(
                f"{path}, line {line}: this is not prose, and a file of an unknown format cannot be translated. "
                f"Convert it to one of {', '.join(DOCUMENT_FORMATS)}, or end its name in .txt if it is plain text."
            )
        return Document(str(path), format, text, file.encoding, file.bom)

    def encode(self, text: str, may_convert: bool = True) -> bytes:
        """Uses the original's encoding if it can represent the translation, or else UTF-8."""
        errors = "xmlcharrefreplace" if self.format.declares_encoding == "xml" else "strict"
        try:
            return self.bom + text.encode(self.encoding, errors)
        except UnicodeEncodeError as error:
            problem = f"{self.name}: its encoding, {self.encoding}, cannot hold {error.object[error.start]}"
        if self.format.declares_encoding == "gettext":
            raise InputError(f"{problem}. Convert the catalog first with `msgconv --to-code=UTF-8`.")
        if not may_convert:
            raise InputError(f"{problem}. Save it as UTF-8 first.")
        log.warning(f"{problem}, so the translation is saved as UTF-8.")
        return text.encode("utf-8")


def document_format(path: Path) -> Format:
    suffix = path.suffix.lower()
    if suffix not in DOCUMENT_FORMATS and suffix[1:] in _OTHER_FORMATS.split():
        raise InputError(
            f"{path}: {suffix} files cannot be translated. Convert it to one of {', '.join(DOCUMENT_FORMATS)}, "
            "or give it on standard input to translate it line by line."
        )
    return DOCUMENT_FORMATS.get(suffix, DOCUMENT_FORMATS[".txt"])


def check_size(path: Path) -> None:
    """A file of another format with the same suffix is rejected first, since the limit does not apply to it."""
    format = document_format(path)
    if not format.claims(path):
        raise NoMessagesError(f"{path}: of {path.suffix} files, only those in the {format.name} format are read.")
    if path.is_file() and path.stat().st_size > format.max_bytes:
        remedy = "Split it" if format.is_keyed else "Split it or, if it is plain text, give it on standard input"
        raise InputError(f"{path}: larger than {format.max_bytes // 2**20} MB, the limit for {format.name}. {remedy}.")
