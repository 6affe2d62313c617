"""Filling a catalog's empty entries with drafts that are marked fuzzy, so that gettext ignores them until reviewed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from omgim.documents.accelerators import markers_in
from omgim.documents.code_samples import is_code, reads_as_sentence
from omgim.documents.directives import DIRECTIVE, directives_agree, with_source_directives
from omgim.documents.drafts import Draft, Drafter, Edit
from omgim.documents.interface_text import draft_message
from omgim.documents.notes import review_note
from omgim.documents.po_revisions import Stale
from omgim.documents.revisions import draft_revision
from omgim.errors import InputError
from omgim.formats.catalogs.po import ESCAPES, FLAG_LINE, Catalog, Entry, parse
from omgim.formats.registry import Format

_WIDTH = 79
_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in ESCAPES.items()})
_WORD_WITH_SPACES = re.compile(r"[^ ]+ *| +")
_SPHINX_REFERENCE = re.compile(r"^#:.*\.rst\b", re.MULTILINE)
_TRANSLATOR_COMMENTS = re.compile(r"(?:#(?![.:,|])[^\r\n]*\s+)*")
_BEFORE_FLAGS = re.compile(r"(?:#(?!\|)[^\r\n]*\s+)*")
PRINTF_FLAGS = {f"{language}-format" for language in ("c", "objc", "python", "php", "perl", "javascript", "ruby")}
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{[^{}]*\}|[{}]")


def edits(text: str, name: str, format: Format, drafter: Drafter, revises: bool = False) -> Iterator[Edit]:
    """With `revises`, also for the fuzzy entries whose message has changed."""
    catalog = parse(text, name)
    if not catalog.is_for(drafter.target_lang):
        raise InputError(
            f"{name}: its Language header says {catalog.header['language']}, but the model writes "
            f"{drafter.target_lang}. Use a model for that language, or correct the header."
        )
    is_sphinx = _SPHINX_REFERENCE.search(text) is not None
    markers = markers_in(entry.singular for entry in catalog.entries)
    newline = line_end(text)
    for before, entry in zip(["", *(entry.singular for entry in catalog.entries)], catalog.entries, strict=False):
        stale = Stale.of(text, entry) if revises else None
        if not stale and (any(entry.forms) or not entry.singular.strip()):
            continue
        translate = partial(draft_message, markers=markers, drafter=drafter)
        if is_sphinx and entry.plural is None:
            translate = partial(_draft_documentation, previous=before, drafter=drafter)
        sources = form_sources(entry, catalog, drafter.target_lang)
        old_sources = form_sources(stale.entry, catalog, drafter.target_lang) if stale else []
        earlier = dict(enumerate(zip(old_sources, stale.entry.forms if stale else (), strict=False)))
        forms = [draft_revision(earlier.get(index), source, translate, drafter) for index, source in enumerate(sources)]
        forms = [_fitted(form, entry).vetted(drafter.min_quality) for form in forms]
        yield from _fill(text, entry, forms, newline, stale)


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n" if "\n" in text else "\r"


def _draft_documentation(message: str, previous: str, drafter: Drafter) -> Draft:
    """Sphinx unwraps paragraphs, so only literal blocks have line breaks. `::` announces one."""
    if remembered := drafter.recall(message):
        return remembered
    is_literal_block = "\n" in message or (previous.endswith("::") and not reads_as_sentence(message))
    return Draft.kept(message) if is_literal_block or is_code(message) else drafter.translate(message)


def form_sources(entry: Entry, catalog: Catalog, language: str) -> list[str]:
    """The message that each of the target language's forms is translated from."""
    if entry.plural is None:
        return [entry.singular]
    forms = catalog.plural_forms(language)
    # Russian's first form also serves 21, so it can come from the singular only if that shows the number.
    shows_number = forms.count > 1 and _fields(entry.singular) == _fields(entry.plural)
    one, _ = forms.typical_indices()
    return [
        entry.singular if forms.is_only_for_one(index) or (index == one and shows_number) else entry.plural
        for index in range(forms.count)
    ]


def _fields(message: str) -> list[str]:
    return DIRECTIVE.findall(message) + _BRACE_FIELD.findall(message)


def _fitted(draft: Draft, entry: Entry) -> Draft:
    """Makes a draft pass `msgfmt --check` once it is approved, or flags it where that takes a person."""
    if draft.origin == "kept":
        return draft
    text, agrees = with_outer_newlines(draft.text, draft.source), True
    if PRINTF_FLAGS.intersection(entry.flags):
        text = with_source_directives(text, draft.source, can_number="python-format" not in entry.flags)
        agrees = directives_agree(text, draft.source)
    if "python-brace-format" in entry.flags:
        agrees &= Counter(_BRACE_FIELD.findall(text)) == Counter(_BRACE_FIELD.findall(draft.source))
    return draft.saying(text) if agrees else draft.saying(text).flagged("bad_syntax")


def with_outer_newlines(text: str, source: str) -> str:
    before, _, after = source.partition(source.strip("\n") or source)
    return before + text.strip("\n") + after


def _fill(text: str, entry: Entry, forms: list[Draft], newline: str, stale: Stale | None) -> Iterator[Edit]:
    draft = Draft.joined(entry.singular, forms[0].text, forms)
    if not draft.is_written:
        yield Edit(entry.end, entry.end, "", draft.saying(draft.source), is_stale=stale is not None)
        return
    note_at = _end_of(_TRANSLATOR_COMMENTS, text, entry)
    notes = [review_note(draft)]
    if stale:
        notes += stale.notes(entry, [form.text for form in forms])
        yield from (Edit(*line.span(), "") for line in stale.outdated_notes)
    yield Edit(note_at, note_at, "".join(f"# {note}{newline}" for note in notes))
    if "fuzzy" not in entry.flags:
        if flags := FLAG_LINE.search(text[entry.comments_start : entry.start]):
            flags_at = entry.comments_start + flags.start(1)
            yield Edit(flags_at, flags_at, " fuzzy,")
        else:
            flags_at = _end_of(_BEFORE_FLAGS, text, entry)
            yield Edit(flags_at, flags_at, f"#, fuzzy{newline}")
    written = msgstr_lines(entry, [form.text for form in forms])
    yield Edit(entry.forms_start, entry.end, newline.join(written), draft, is_stale=stale is not None)


def msgstr_lines(entry: Entry, forms: Sequence[str]) -> list[str]:
    keywords = ["msgstr"] if entry.plural is None else [f"msgstr[{index}]" for index in range(len(forms))]
    return [line for keyword, form in zip(keywords, forms, strict=True) for line in _quoted(keyword, form)]


def _end_of(comments: re.Pattern[str], text: str, entry: Entry) -> int:
    match = comments.match(text, entry.comments_start, entry.start)
    return match.end() if match else entry.comments_start


def _quoted(keyword: str, message: str) -> list[str]:
    """Wrapped as gettext's own tools wrap, near enough that they leave a small diff."""
    escaped = [line.translate(_ESCAPED) for line in re.findall(r"[^\n]*\n|[^\n]+", message)]
    if len(escaped) <= 1 and _columns(whole := f'{keyword} "{"".join(escaped)}"') <= _WIDTH:
        return [whole]
    rows = []
    for line in escaped:
        row = ""
        for word in _WORD_WITH_SPACES.findall(line):
            if row and _columns(row + word) > _WIDTH - 2:
                rows.append(row)
                row = ""
            row += word
        rows.append(row)
    return [f'{keyword} ""', *(f'"{row}"' for row in rows)]


def _columns(text: str) -> int:
    """Hangul and Han take two columns and three bytes. Other scripts come out a little narrow, which is harmless."""
    return (len(text) + len(text.encode("utf-8", "replace"))) // 2
