"""The file formats, one record each. A parser is imported only when a file needs it, as some are slow to load."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from omgim.formats.limits import MAX_DOCUMENT_BYTES, MAX_MESSAGES_BYTES
from omgim.formats.packing import open_bytes, plain_name
from omgim.formats.unit import Bitext
from omgim.text.restoration import Markup

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    module: str  # the parser: a module of this folder
    # How it is read as a corpus: by its parser's `read_tables` or `read_pairs`, or as a document that is paired with
    # its counterpart in the other language.
    corpus: Literal["tables", "pairs", "counterparts"] | None = None
    bitext: str | None = None  # the module whose `Bitext` reads a document's units and splices them back
    markup: Markup | None = None
    declares_encoding: Literal["xml", "gettext"] | None = None
    is_bilingual: bool = False  # the translations go into the source's own file
    is_printf: bool = False  # its messages are format strings, whose directives can be numbered
    shares_keys: bool = False  # a folder's files share one set of keys, so no two may define the same key
    is_ascii: bool = False  # other characters are escaped, unless the file already has some unescaped
    hides_drafts: bool = False  # programs show the source until a draft is approved
    signature: bytes = b""  # a pattern for the start of its files, if other formats use the same suffix

    def claims(self, path: Path) -> bool:
        """Whether a file with one of its suffixes is of this format. An empty or missing file counts."""
        if not self.signature or not path.is_file():
            return True
        with open_bytes(path) as stream:
            head = stream.read(_HEAD_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
        return not head or re.match(self.signature, head) is not None

    @property
    def parser(self) -> Any:
        return import_module(f"{__package__}.{self.module}")

    @property
    def reader(self) -> type[Bitext]:
        return import_module(f"{__package__}.{self.bitext}").Bitext

    @property
    def is_keyed(self) -> bool:
        return self.bitext == KEYED

    @property
    def is_page(self) -> bool:
        return self.bitext == PAGE

    @property
    def is_catalog(self) -> bool:
        """Whether it holds each source beside its translation, and a program falls back to that source."""
        return not self.is_keyed and not self.is_page

    @property
    def max_bytes(self) -> int:
        return MAX_MESSAGES_BYTES if self.is_keyed and not self.is_bilingual else MAX_DOCUMENT_BYTES


KEYED = "messages.bitext"  # for a parser with `parse(text, name)` and `quote(message, like)`
PAGE = "pages.bitext"  # for a parser with `passages(text, name)`
_PO, _XLIFF = "catalogs.po_bitext", "catalogs.xliff_bitext"

FORMATS = (
    Format("delimited text", (".tsv", ".csv", ".tab", ".txt"), "tables.delimited", "tables"),
    Format("JSON", (".json", ".jsonl", ".ndjson"), "tables.json_records", "tables"),
    Format("xlsx", (".xlsx", ".xlsm"), "tables.workbook", "tables"),
    Format("Parquet", (".parquet",), "tables.parquet", "tables"),
    Format("TMX", (".tmx",), "tables.tmx", "pairs"),
    Format("TBX", (".tbx",), "tables.tbx", "pairs"),
    Format("plain text", (".txt",), "pages.text_pages", None, PAGE),
    Format("Markdown", (".md", ".markdown"), "pages.markdown", "counterparts", PAGE, "markdown"),
    Format("MDX", (".mdx",), "pages.mdx", "counterparts", PAGE, "markdown"),
    Format("HTML", (".html", ".htm", ".xhtml"), "pages.html", None, PAGE, "markdown", "xml"),
    Format("PO", (".po",), "catalogs.po", "pairs", _PO, None, "gettext", is_bilingual=True, hides_drafts=True),
    Format("MO", (".mo", ".gmo"), "catalogs.mo", "pairs"),
    Format("PO template", (".pot",), "catalogs.po", None, _PO, None, "gettext", hides_drafts=True),
    Format("XLIFF", (".xlf", ".xliff"), "catalogs.xliff", "pairs", _XLIFF, None, "xml", is_bilingual=True),
    Format("XLIFF", (".sdlxliff", ".mqxliff", ".mxliff"), "catalogs.xliff", "pairs"),
    Format(
        "Qt Linguist", (".ts",), "catalogs.qt", "pairs", "catalogs.qt", None, "xml", True, signature=rb"<[?!]|<TS\b"
    ),
    Format("SubRip", (".srt",), "pages.srt", None, PAGE),
    Format("WebVTT", (".vtt",), "pages.vtt", None, PAGE),
    Format("JSON messages", (".json", ".arb"), "messages.json_messages", "counterparts", KEYED),
    Format("YAML messages", (".yml", ".yaml"), "messages.rails", "counterparts", KEYED),
    Format(
        "Android strings",
        (".xml",),
        "messages.android",
        "counterparts",
        KEYED,
        None,
        "xml",
        is_printf=True,
        shares_keys=True,
    ),
    Format("Java properties", (".properties",), "messages.properties", "counterparts", KEYED, is_ascii=True),
    Format(".NET resources", (".resx", ".resw"), "messages.resx", "counterparts", KEYED, None, "xml"),
    Format("Apple strings", (".strings",), "messages.apple_strings", "counterparts", KEYED, is_printf=True),
    Format(
        "string catalog",
        (".xcstrings",),
        "messages.xcstrings",
        "counterparts",
        KEYED,
        is_bilingual=True,
        is_printf=True,
    ),
)
CORPUS_FORMATS = {suffix: f for f in FORMATS if f.corpus in ("tables", "pairs") for suffix in f.suffixes}
COUNTERPART_FORMATS = {suffix: f for f in FORMATS if f.corpus == "counterparts" for suffix in f.suffixes}
DOCUMENT_FORMATS = {suffix: format for format in FORMATS if format.bitext for suffix in format.suffixes}


def corpus_format(path: Path) -> Format | None:
    format = CORPUS_FORMATS.get(plain_name(path).suffix.lower())
    return format if format and format.claims(path) else None
