"""Multilingual XML, as TMX and TBX are, read one unit at a time. No DTD or external entity is ever loaded."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lxml import etree

from omgim.errors import InputError
from omgim.formats.encoding import TextFile
from omgim.formats.limits import MAX_NESTING, nested_too_deeply
from omgim.formats.options import ReadOptions
from omgim.text.language_tags import closeness, parse_tag, serves

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def units(path: Path, options: ReadOptions, format: str, roots: Sequence[str], names: Sequence[str]) -> Iterator[Any]:
    depth = 0
    for event, element in _events(path, options):
        if event == "start":
            if depth == 0:
                _check_root(element, path, format, roots)
            depth += 1
            if depth > MAX_NESTING:
                raise nested_too_deeply(f"{path}, line {element.sourceline}")
            continue
        depth -= 1
        if element.tag.rpartition("}")[2] in names:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def in_language(variants: Sequence[Any], lang: str) -> Any:
    """The variant whose tag is closest, so that pt-BR is preferred to pt when pt-BR is wanted."""
    fitting = (variant for variant in variants if serves(_language(variant), lang))
    return max(fitting, key=lambda variant: closeness(_language(variant), lang), default=None)


def languages_of(variants: Sequence[Any]) -> str:
    """The reason for skipping a unit that lacks a language."""
    languages = sorted({str(parse_tag(_language(variant))) for variant in variants})
    return f"only in {' and '.join(languages)}" if any(languages) else "without a language"


def _language(variant: Any) -> str:
    return variant.get(_XML_LANG) or variant.get("lang") or ""


def _check_root(root: Any, path: Path, format: str, roots: Sequence[str]) -> None:
    if (name := etree.QName(root).localname) not in roots:
        raise InputError(f"{path}: not {format}, as it starts with <{name}>. Export it as {format}.")
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise InputError(f"{path}: declares XML entities, which are never expanded. Export it without them.")


def _events(path: Path, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    parser = etree.XMLPullParser(
        ("start", "end"), encoding="utf-8", resolve_entities=False, load_dtd=False, no_network=True
    )
    try:
        for number, chunk in enumerate(TextFile(path, options, declares=True).chunks()):
            parser.feed((chunk if number else chunk.lstrip()).encode())
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path}, line {error.lineno or 1}: the XML is damaged or cut short ({error.msg}). Export the file again."
        ) from None
