"""Which format a document has, and how its bytes become text and its translation becomes bytes again."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from omgim.errors import InputError
from omgim.formats.declared_encoding import declared_encoding
from omgim.formats.drafts import Drafter, Edit
from omgim.formats.encoding import Decoded, decode

log = logging.getLogger(__name__)

MAX_DOCUMENT_BYTES = 64 * 2**20
# Each module has `edits(text, name, drafter)`, and is imported only when a file needs it.
MODULE_BY_SUFFIX = {
    ".txt": "plain",
    ".md": "markdown",
    ".markdown": "markdown",
    ".po": "po_drafts",
    ".pot": "po_drafts",
    ".xlf": "xliff_drafts",
    ".xliff": "xliff_drafts",
    ".srt": "srt",
    ".json": "messages",
    ".arb": "messages",
}
# Taken for plain text, these would come back broken. Any other name, such as `test.en` or `README`, is plain text.
_OTHER_FORMATS = (
    "adoc ass csv doc docx epub gz htm html hwp hwpx ini ipynb js jsonl mdx mo odt pdf pptx properties py resx rst "
    "rtf sdlxliff smi strings tex tmx toml ts tsv vtt xls xlsx xml yaml yml zip"
)


@dataclass(frozen=True)
class Document:
    name: str
    module: str
    decoded: Decoded

    @staticmethod
    def read(path: Path, encoding: str | None) -> "Document":
        module = module_for(path)
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{path}: larger than {MAX_DOCUMENT_BYTES // 2**20} MB. Split it, or, if it is plain text, "
                "give it on standard input, which takes any size."
            )
        data = path.read_bytes()
        if module in ("po_drafts", "xliff_drafts"):
            encoding = encoding or declared_encoding(data)
        return Document(str(path), module, decode(data, str(path), encoding))

    def edits(self, drafter: Drafter) -> Iterator[Edit]:
        return import_module(f"omgim.formats.{self.module}").edits(self.decoded.text, self.name, drafter)

    def encode(self, text: str) -> bytes:
        """In the original's encoding, wherever that can hold the translation."""
        try:
            return self.decoded.encode(text)
        except UnicodeEncodeError as error:
            problem = f"{self.name}: its encoding, {self.decoded.encoding}, cannot hold {error.object[error.start]}"
        if self.module == "xliff_drafts":
            return self.decoded.bom + text.encode(self.decoded.encoding, "xmlcharrefreplace")
        if self.module == "po_drafts":
            raise InputError(f"{problem}. Convert the catalog first with `msgconv --to-code=UTF-8`.")
        log.warning(f"{problem}, so the translation is saved as UTF-8.")
        return text.encode("utf-8")


def module_for(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix[1:] in _OTHER_FORMATS.split():
        raise InputError(
            f"{path}: {suffix} files cannot be translated. Convert it to one of {', '.join(MODULE_BY_SUFFIX)}, "
            "or give it on standard input to have it taken line by line."
        )
    return MODULE_BY_SUFFIX.get(suffix, "plain")
