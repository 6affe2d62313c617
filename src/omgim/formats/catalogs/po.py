"""Reading gettext catalogs. Every entry keeps its position, so that a translation can be spliced in."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

import regex

from omgim.errors import InputError
from omgim.formats.encoding import TextFile, find_encoding
from omgim.formats.messages.plurals import PluralForms
from omgim.formats.options import ReadOptions
from omgim.text.directives import PRINTF
from omgim.text.language_tags import serves
from omgim.text.languages import primary_language, script_share

_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
_STRINGS = rf"{_STRING}(?:\s*+{_STRING})*+"
_COMMENTS = regex.compile(r"(?:\s++|#[^\r\n]*+)*+")
_ENTRY = regex.compile(
    rf"(?:msgctxt\s*+(?P<context>{_STRINGS})\s*+)?"
    rf"msgid\s*+(?P<singular>{_STRINGS})\s*+"
    rf"(?:msgid_plural\s*+(?P<plural>{_STRINGS})\s*+)?"
    rf"(?P<forms>(?(plural)(?:\s*+msgstr\s*+\[\d++\]\s*+{_STRINGS})++|msgstr\s*+{_STRINGS}))"
)
_PREVIOUS_LINE = regex.compile(r"^#\|([^\r\n]*)", regex.MULTILINE)
_PREVIOUS_IDS = regex.compile(rf"msgid\s*+(?P<singular>{_STRINGS})(?:\s*+msgid_plural\s*+(?P<plural>{_STRINGS}))?")
_FORM = regex.compile(_STRINGS)
_QUOTED = regex.compile(_STRING)
_ESCAPE = regex.compile(r"((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|\\(.)")
_OBSOLETE = regex.compile(r"^#~[ \t]*msgid\b", regex.MULTILINE)
_FIELD = regex.compile(rf"{PRINTF}|%\d|\{{\w*\}}|[@:]count\b")
FLAG_LINE = regex.compile(r"^[ \t]*#,([^\r\n]*)", regex.MULTILINE)
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", '"': '"', "\\": "\\"}


@dataclass(frozen=True, slots=True)
class Entry:
    context: str | None
    singular: str
    plural: str | None
    forms: tuple[str, ...]  # msgstr, or msgstr[0], msgstr[1] and so on
    flags: tuple[str, ...]
    line: int
    # Positions in the text, which a compiled catalog does not have.
    comments_start: int = 0
    start: int = 0  # of msgctxt or msgid
    forms_start: int = 0
    end: int = 0

    @property
    def is_header(self) -> bool:
        return not self.singular and self.context is None


@dataclass(frozen=True)
class Catalog:
    entries: list[Entry]  # without the header
    header: dict[str, str]  # keys in lower case
    obsolete: int
    header_end: int = 0

    @property
    def language(self) -> str | None:
        code = regex.match(r"[A-Za-z]{2,3}(?![A-Za-z])", self.header.get("language", ""))
        return primary_language(code[0]) if code else None

    def is_for(self, language: str) -> bool:
        """A catalog that states no language counts as being for any."""
        return self.language is None or any(
            serves(tag, language) for tag in regex.findall(r"^[\w@-]+", self.header["language"])
        )

    def plural_forms(self, language: str) -> PluralForms:
        return PluralForms.from_header(self.header.get("plural-forms", "")) or PluralForms.of_language(language)


def with_line_feeds(text: str) -> str:
    """Turns lone CRs into line feeds, in a file that has none. Positions do not change."""
    return text if "\n" in text else text.replace("\r", "\n")


def parse(text: str, name: str) -> Catalog:
    text = with_line_feeds(text)
    entries: list[Entry] = []
    header: dict[str, str] = {}
    obsolete, header_end, position, line, counted = 0, 0, 0, 1, 0
    while True:
        comments = _COMMENTS.match(text, position)
        assert comments  # the pattern also matches the empty string
        start = comments.end()
        line += text.count("\n", counted, start)
        counted = start
        if (last_obsolete := text.rfind("\n#~", max(position - 1, 0), start)) >= 0:
            obsolete += len(_OBSOLETE.findall(comments[0]))
            # Flags above an obsolete entry belong to that entry.
            position = text.find("\n", last_obsolete + 1, start) + 1 or start
        if start == len(text):
            return Catalog(entries, header, obsolete, header_end)
        match = _ENTRY.match(text, start)
        if not match:
            raise InputError(
                f"{name}, line {line}: this is not a whole gettext entry. Look for a missing quote, msgid or msgstr;"
                " `msgfmt --check` names the exact spot."
            )
        entry = Entry(
            context=match["context"] and _unquote(match["context"]),
            singular=_unquote(match["singular"]),
            plural=match["plural"] and _unquote(match["plural"]),
            forms=tuple(map(_unquote, _FORM.findall(match["forms"]))),
            flags=tuple(flag.strip() for row in FLAG_LINE.findall(text[position:start]) for flag in row.split(",")),
            line=line,
            comments_start=start - len(text[position:start].lstrip()),
            start=start,
            forms_start=match.start("forms"),
            end=match.end(),
        )
        if entry.is_header:
            header, header_end = header_fields(entry.forms[0]), entry.end
        else:
            entries.append(entry)
        position = match.end()


def previous_entry(text: str, entry: Entry) -> Entry | None:
    """The entry with the ids that it was translated from, which `msgmerge --previous` keeps in `#|` comments."""
    ids = "".join(_PREVIOUS_LINE.findall(text, entry.comments_start, entry.start))
    if not (match := _PREVIOUS_IDS.search(ids)):
        return None
    return replace(entry, singular=_unquote(match["singular"]), plural=match["plural"] and _unquote(match["plural"]))


def parse_bytes(data: bytes, name: str, options: ReadOptions) -> Catalog:
    encoding, bom = find_encoding(io.BytesIO(data), name, options, declares=True)
    return parse(data.removeprefix(bom).decode(encoding), name)


def header_fields(header: str) -> dict[str, str]:
    fields = (row.partition(":") for row in header.split("\n"))
    return {key.strip().lower(): value.strip() for key, _, value in fields}


def _unquote(strings: str) -> str:
    joined = "".join([string[1:-1] for string in _QUOTED.findall(strings)]) if strings.count('"') > 2 else strings[1:-1]
    return _ESCAPE.sub(_unescape, joined) if "\\" in joined else joined


def _unescape(escape: regex.Match[str]) -> str:
    if escape[2]:
        return ESCAPES.get(escape[2], escape[2])
    codes = escape[1].split("\\")[1:]
    data = bytes((int(code[1:], 16) if code[0] == "x" else int(code, 8)) % 256 for code in codes)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def read_pairs(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    """Source, target and line of each translated entry. The other entries are counted in `skipped`."""
    catalog = parse("".join(TextFile(path, options, declares=True).chunks()), str(path))
    return catalog_pairs(catalog, options, skipped)


def catalog_pairs(catalog: Catalog, options: ReadOptions, skipped: Counter[str]) -> Iterator[tuple[str, str, int]]:
    source_lang, target_lang = map(primary_language, options.languages)
    if not any(map(catalog.is_for, options.languages)) or _only_respells(catalog, source_lang, target_lang):
        skipped.update("in another language" for _ in catalog.entries)
        return
    skipped.update("obsolete" for _ in range(catalog.obsolete))
    backwards = _runs_backwards(catalog, source_lang, target_lang)
    for entry in catalog.entries:
        if not any(entry.forms):
            skipped["untranslated"] += 1
        elif "fuzzy" in entry.flags:
            skipped["fuzzy"] += 1
        else:
            for original, translated in _pairs(entry, catalog, source_lang if backwards else target_lang):
                yield (translated, original, entry.line) if backwards else (original, translated, entry.line)


def _only_respells(catalog: Catalog, source_lang: str, target_lang: str) -> bool:
    """Whether it is an English catalog that translates nothing: its ids are keys, or English too, as in en_GB."""
    if catalog.language != "en" or source_lang == target_lang:
        return False
    other = target_lang if source_lang == "en" else source_lang
    sample = [(entry.singular, entry.forms[0]) for entry in catalog.entries if entry.forms[0]][:50]
    if script_share(" ".join(original for original, _ in sample), other) == 0:
        return True
    alike = sum(SequenceMatcher(None, one[:200].lower(), two[:200].lower()).ratio() > 0.7 for one, two in sample)
    return 2 * alike > len(sample)


def _runs_backwards(catalog: Catalog, source_lang: str, target_lang: str) -> bool:
    """Whether the catalog's translations are in the source language. Many catalogs have no Language header."""
    sample = [entry for entry in catalog.entries if entry.forms[0]][:20]
    originals, translations = " ".join(e.singular for e in sample), " ".join(e.forms[0] for e in sample)
    forwards = (script_share(originals, source_lang) or 0) + (script_share(translations, target_lang) or 0)
    backwards = (script_share(originals, target_lang) or 0) + (script_share(translations, source_lang) or 0)
    if forwards != backwards:
        return backwards > forwards
    if catalog.language:
        return catalog.language == source_lang != target_lang
    return target_lang == "en" != source_lang  # message ids are English by convention


def _pairs(entry: Entry, catalog: Catalog, language: str) -> list[tuple[str, str]]:
    if entry.plural is None:
        return [(entry.singular, entry.forms[0])]
    one, several = catalog.plural_forms(language).typical_indices()
    last = len(entry.forms) - 1
    pairs = [(entry.singular, entry.forms[min(one, last)]), (entry.plural, entry.forms[min(several, last)])]
    if len(_FIELD.findall(entry.singular)) < len(_FIELD.findall(pairs[0][1])):
        del pairs[0]  # "One photo" does not match a form that shows the number
    return [pair for pair in dict.fromkeys(pairs) if pair[1]]
