"""The file formats, one record each. A parser is imported only when a file needs it, as some are slow to load."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from omgim.formats.packing import plain_name
from omgim.text.restoration import Markup


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    module: str  # the parser: a module of this folder
    # As a corpus, its parser has `read_tables(path, options)` or `read_pairs(path, options, skipped)`; or the file is
    # read as a document, together with its counterpart in the other language.
    corpus: Literal["tables", "pairs", "counterparts"] | None = None
    writer: str | None = None  # as a document: the module of `documents` that splices drafts into it
    markup: Markup | None = None
    declares_encoding: Literal["xml", "gettext"] | None = None
    is_page: bool = False  # its parser has `passages(text, name)`
    is_bilingual: bool = False  # the translations go into the source's own file
    is_printf: bool = False  # its messages are format strings, whose directives can be numbered
    is_ascii: bool = False  # other characters are escaped, unless the file shows that they need not be

    @property
    def parser(self) -> Any:
        return import_module(f"{__package__}.{self.module}")

    @property
    def is_keyed(self) -> bool:
        return self.writer == "messages"


FORMATS = (
    Format("delimited text", (".tsv", ".csv", ".tab", ".txt"), "tables.delimited", "tables"),
    Format("JSON", (".json", ".jsonl", ".ndjson"), "tables.json_records", "tables"),
    Format("xlsx", (".xlsx", ".xlsm"), "tables.workbook", "tables"),
    Format("Parquet", (".parquet",), "tables.parquet", "tables"),
    Format("TMX", (".tmx",), "tables.tmx", "pairs"),
    Format("TBX", (".tbx",), "tables.tbx", "pairs"),
    Format("plain text", (".txt",), "pages.text_pages", writer="plain", is_page=True),
    Format("Markdown", (".md", ".markdown"), "pages.markdown", "counterparts", "markdown", "markdown", is_page=True),
    Format("MDX", (".mdx",), "pages.mdx", "counterparts", "mdx", "markdown", is_page=True),
    Format("HTML", (".html", ".htm", ".xhtml"), "pages.html", None, "html", "markdown", "xml", is_page=True),
    Format("PO", (".po",), "catalogs.po", "pairs", "po", declares_encoding="gettext", is_bilingual=True),
    Format("MO", (".mo", ".gmo"), "catalogs.mo", "pairs"),
    Format("PO template", (".pot",), "catalogs.po", writer="po", declares_encoding="gettext"),
    Format("XLIFF", (".xlf", ".xliff"), "catalogs.xliff", "pairs", "xliff", declares_encoding="xml", is_bilingual=True),
    Format("XLIFF", (".sdlxliff", ".mqxliff", ".mxliff"), "catalogs.xliff", "pairs"),
    Format("SubRip", (".srt",), "pages.srt", writer="srt", is_page=True),
    Format("WebVTT", (".vtt",), "pages.vtt", writer="vtt", is_page=True),
    Format("JSON messages", (".json", ".arb"), "messages.json_messages", "counterparts", "messages"),
    Format("YAML messages", (".yml", ".yaml"), "messages.rails", "counterparts", "messages"),
    Format("Android strings", (".xml",), "messages.android", "counterparts", "messages", None, "xml", is_printf=True),
    Format("Java properties", (".properties",), "messages.properties", "counterparts", "messages", is_ascii=True),
    Format("Apple strings", (".strings",), "messages.apple_strings", "counterparts", "messages", is_printf=True),
    Format(
        "string catalog",
        (".xcstrings",),
        "messages.xcstrings",
        "counterparts",
        "messages",
        is_bilingual=True,
        is_printf=True,
    ),
)
CORPUS_FORMATS = {suffix: f for f in FORMATS if f.corpus in ("tables", "pairs") for suffix in f.suffixes}
COUNTERPART_FORMATS = {suffix: f for f in FORMATS if f.corpus == "counterparts" for suffix in f.suffixes}
DOCUMENT_FORMATS = {suffix: format for format in FORMATS if format.writer for suffix in format.suffixes}


def corpus_format(path: Path) -> Format | None:
    return CORPUS_FORMATS.get(plain_name(path).suffix.lower())
