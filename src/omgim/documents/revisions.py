"""Drafts that build on people's translations."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from omgim.documents.drafts import Draft, Drafter
from omgim.formats.messages.icu import is_icu
from omgim.memory.revising import REWORDED, Piece, revise

Translate = Callable[[str], Draft]


def draft_revision(earlier: tuple[str, str] | None, source: str, translate: Translate, drafter: Drafter) -> Draft:
    """A draft from the earlier source and its translation, if there is one. `translate` drafts what is new."""
    # An ICU message is translated branch by branch, and finds its unchanged branches in the memory.
    if earlier is None or is_icu(source) or is_icu(earlier[0]) or drafter.recall(source):
        return translate(source)
    pieces = revise(*earlier, source, (drafter.source_lang, drafter.target_lang))
    return draft_pieces(pieces, translate, drafter) if any(piece.reused for piece in pieces) else translate(source)


def draft_pieces(pieces: Sequence[Piece], translate: Translate, drafter: Drafter) -> Draft:
    parts = [_draft(piece, translate, drafter) for piece in pieces]
    if len(parts) == 1:
        return parts[0]
    return Draft.joined("".join(piece.source for piece in pieces), "".join(part.text for part in parts), parts)


def _draft(piece: Piece, translate: Translate, drafter: Drafter) -> Draft:
    if piece.reused is None:
        return translate(piece.source) if piece.source.strip() else Draft.kept(piece.source)
    with drafter.without_memory():  # which holds the old sentence, whose draft is to be compared with the new one's
        answers = {question: translate(question) for question in piece.questions}
    text = piece.translation(lambda question: answers[question].text)
    if not (fresh := answers.get(piece.source)):
        return Draft(piece.source, text, origin="memory" if piece.is_exact else "revised")
    if text == fresh.text:
        return fresh
    return replace(fresh, text=text, origin="revised", alternatives=()).flagged(REWORDED)
