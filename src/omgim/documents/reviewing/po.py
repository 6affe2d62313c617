"""The fuzzy entries of a gettext catalog."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from omgim.documents.document import Document
from omgim.documents.drafts import Edit
from omgim.documents.notes import read_doubts
from omgim.documents.po import PRINTF_FLAGS, form_sources, line_end, msgstr_lines, with_outer_newlines
from omgim.documents.po_revisions import OWN_NOTE, earlier_forms
from omgim.documents.reviewing.pending import Approval, Pending
from omgim.formats.catalogs.po import Entry, parse, previous_entry

_REVIEW_LINE = re.compile(r"^[ \t]*(?:#\||# omgim: |#,(?: *fuzzy *,?)+(?![^\r\n]))[^\r\n]*(?:\r\n?|\n)", re.MULTILINE)
_FUZZY = re.compile(r"^([ \t]*#(?:,[^\r\n]*?)?), *fuzzy\b", re.MULTILINE)


def pending(document: Document, language: str) -> Iterator[Pending]:
    text = document.text
    catalog, newline = parse(text, document.name), line_end(text)

    def approve(entry: Entry, sources: Sequence[str], texts: Sequence[str]) -> Approval:
        comments = _FUZZY.sub(r"\1", _REVIEW_LINE.sub("", text[entry.comments_start : entry.start]))
        edits = [Edit(entry.comments_start, entry.start, comments)]
        forms = tuple(map(with_outer_newlines, texts, sources))
        if forms != entry.forms:
            edits.append(Edit(entry.forms_start, entry.end, newline.join(msgstr_lines(entry, forms))))
        return Approval(edits, list(zip(sources, forms, strict=True)))

    for entry in catalog.entries:
        if "fuzzy" not in entry.flags or not any(entry.forms) or not entry.singular.strip():
            continue
        notes = list(OWN_NOTE.finditer(text, entry.comments_start, entry.start))
        previous, sources = previous_entry(text, entry), tuple(form_sources(entry, catalog, language))
        yield Pending(
            entry.context or "",
            entry.line,
            sources,
            (*entry.forms, *[""] * len(sources))[: len(sources)],
            read_doubts(next((note["text"] for note in notes if not note["was"]), "")),
            (form_sources(previous, catalog, language)[0], (earlier_forms(notes) or entry.forms)[0])
            if previous
            else None,
            partial(approve, entry, sources),
            not PRINTF_FLAGS.isdisjoint(entry.flags),
            entry.plural or "",
        )
