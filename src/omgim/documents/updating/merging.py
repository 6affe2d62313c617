"""Adding a template's new entries to a catalog, untranslated and in the template's order."""

import re
from collections import Counter
from collections.abc import Callable

from omgim.documents.document import Document
from omgim.documents.drafts import Edit, apply_edits
from omgim.errors import InputError
from omgim.formats.catalogs import po, xliff

_OBSOLETE_ENTRY = re.compile(
    r"^(?:#~ ?msgctxt.*\n(?:#~ ?\".*\n)*)?#~ ?msgid\b.*\n(?:#~ ?(?:\"|msgid_plural|msgstr).*(?:\n|\Z))+", re.MULTILINE
)


def _merge_po(source: Document, target: Document) -> str:
    text, newline = target.text, "\r\n" if "\r\n" in target.text else "\n"
    catalog = po.parse(text, target.name)
    present = {(entry.context, entry.singular): entry for entry in catalog.entries}
    obsolete: dict[tuple[str | None, str], tuple[tuple[int, int], str]] = {}
    for block in _OBSOLETE_ENTRY.finditer(text):
        revived = re.sub(r"(?m)^#~ ?", "", block[0]).rstrip()
        obsolete |= {(e.context, e.singular): (block.span(), revived) for e in po.parse(revived, target.name).entries}
    edits, position = [], catalog.header_end
    for entry in po.parse(source.text, source.name).entries:
        if own := present.get(key := (entry.context, entry.singular)):
            position = own.end
            continue
        comments = source.text[entry.comments_start : entry.start]
        body = source.text[entry.start : entry.forms_start] + ('msgstr ""' if entry.plural is None else 'msgstr[0] ""')
        if key in obsolete:  # gettext would refuse the two side by side
            edits.append(Edit(*obsolete[key][0], ""))
            body = f"#, fuzzy\n{obsolete[key][1]}"
        lines = re.sub(r"\r?\n", newline, comments + body)
        edits.append(Edit(position, position, 2 * newline + lines if position else lines + 2 * newline))
    return apply_edits(text, sorted(edits, key=lambda edit: (edit.start, edit.end)))


def _merge_xliff(source: Document, target: Document) -> str:
    """A unit whose source has changed is taken from the template too, and its old text goes into a comment."""
    data, template, present = target.text.encode(), source.text.encode(), _units(target)
    if not present:
        raise InputError(f"{target.name}: has no unit beside which new ones could go. Delete it to start afresh.")
    first = next(iter(present.values()))[0].unit
    gap = data[len(data[: first.start].rstrip()) : first.start]
    changes, position = [], None
    for key, segments in _units(source).items():
        unit = template[segments[0].unit.start : _end(template, segments[0].unit)]
        if own := present.get(key):
            position = _end(data, own[0].unit)
            if _texts([s.source for s in own]) != _texts([s.source for s in segments]):
                was = " → ".join(_texts([getattr(s, side) for s in own]) for side in ("source", "target"))
                comment = f"<!-- omgim: was: {re.sub('-(?=-)', '- ', was)} -->".encode()
                changes.append((own[0].unit.start, position, comment + gap + unit))
        else:
            changes.append((position, position, gap + unit) if position else (first.start, first.start, unit + gap))
    pieces, done = [], 0
    for start, end, written in sorted(changes, key=lambda change: change[:2]):
        pieces += [data[done:start], written]
        done = end
    return b"".join([*pieces, data[done:]]).decode()


def _units(document: Document) -> dict[tuple[str, int], list[xliff.Segment]]:
    """By id, and by how many came before with that id, since each `<file>` numbers its own."""
    units: dict[tuple[str, int], list[xliff.Segment]] = {}
    seen: Counter[str] = Counter()
    previous = None
    for segment in xliff.segments([document.text], document.name):
        name = segment.unit.attributes.get("id", "")
        seen[name] += segment.unit is not previous
        units.setdefault((name, seen[name]), []).append(segment)
        previous = segment.unit
    return units


def _end(data: bytes, element: xliff.Element) -> int:
    return data.index(b">", element.close) + 1


def _texts(elements: list[xliff.Element | None]) -> str:
    return " ".join(word for element in elements if element for word in xliff.plain_text(element).split())


MERGERS: dict[str, Callable[[Document, Document], str]] = {"catalogs.po": _merge_po, "catalogs.xliff": _merge_xliff}
