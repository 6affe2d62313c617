"""The drafts of a keyed file."""

from collections.abc import Iterator, Sequence
from functools import partial

from omgim.corpus.messages import KeyedTranslation, sentence_pairs
from omgim.documents.drafts import Edit
from omgim.documents.layout import Layout
from omgim.documents.notes import read_doubts
from omgim.documents.quoting import Quoter
from omgim.documents.reviewing.pending import Approval, Pending
from omgim.formats.messages.keyed import Key, Node
from omgim.formats.messages.matching import Match
from omgim.formats.messages.plurals import CATEGORIES
from omgim.formats.record import Entry, digest
from omgim.formats.registry import Format


def pending(translation: KeyedTranslation, format: Format, recorded: Sequence[Entry]) -> Iterator[Pending]:
    source, target = translation.matcher.source, translation.matcher.target
    assert target
    quote = Quoter(format, Layout(target), is_translation=True)
    sources = {match.key: match.source.text for match in translation.matches}
    places: dict[Key, list[int]] = {}
    for place, entry in enumerate(recorded):
        places.setdefault(entry.key, []).append(place)

    def approve(match: Match, node: Node, texts: Sequence[str]) -> Approval:
        (text,), edits = texts, [Edit(*node.mark, format.parser.APPROVED_MARK)] if node.mark else []
        if text != node.text:
            file, like = (target, node) if format.module == "messages.rails" else (source, match.source)
            edits.append(Edit(*node.value, quote(text, file.text[slice(*like.value)])))
        # After a merge a key may have several entries, and one takes their place.
        entries: dict[int, Entry | None] = dict.fromkeys(own := places.get(match.key, []))
        entries |= dict.fromkeys(own[:1], Entry(match.key, match.source.text, digest(text)))
        return Approval(edits, [(match.source.text, text), *sentence_pairs(match.source.text, text)], entries)

    for match in translation.matches:
        current = translation.entries.get(match.key)
        if current and current.draft and match.source.text and not translation.is_stale(match):
            node = translation.messages[match.key]
            yield Pending(
                match.key[1] if format.is_bilingual else ".".join(match.key),
                target.line(node.start),
                (match.source.text,),
                (node.text,),
                read_doubts(current.doubts),
                current.was,
                partial(approve, match, node),
                format.is_printf,
                sources.get(_general_form(match.key), ""),
            )


def _general_form(key: Key) -> Key:
    """`item_other` for `item_one`, and `files.other` for `files.one`."""
    parts = (name.rpartition("_") for name in key)
    return tuple(stem + bar + ("other" if last in CATEGORIES else last) for stem, bar, last in parts)
