"""Suggesting new drafts after a correction, so that a new term need not be typed into each. Nothing is written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from omgim.drafting.drafter import Drafter, together
from omgim.memory.rewording import changed_terms, with_term
from omgim.project.approving import Approval
from omgim.project.filling import fill
from omgim.project.review import Card, Review
from omgim.text.words import terms_of
from omgim.units.opening import TranslatedFile

_MOST_CORRECTIONS = 50  # only the latest ones are used
_MOST_DRAFTS = 20  # a limit on new drafts, because other requests wait for the model meanwhile
_SHORTEST_WORD = 4  # shorter words are ignored if a source has longer ones

Offer = tuple[Card, tuple[str, ...]]


@dataclass(frozen=True)
class Candidate:
    """A machine's draft that shares a word with a corrected text."""

    card: Card
    file: TranslatedFile
    texts: tuple[str, ...]  # its texts, with the corrected terms replaced
    gains: set[str]  # the letter pairs that the corrections added and that this draft lacks

    @property
    def has_new_term(self) -> bool:
        return self.texts != self.card.unit.targets


def candidates(review: Review, keys: Sequence[str]) -> list[Candidate]:
    """The candidates among the cards with these keys."""
    changes = [one.approval for one in review.approved.values() if one.card.unit.targets != one.approval.after.targets]
    corrections = [
        (_words(one.after.sources), list(_terms(one)), _letters(one.after.targets) - _letters(one.before.targets))
        for one in reversed(changes[-_MOST_CORRECTIONS:])
    ]
    found = []
    for card, file in review.waiting(keys) if corrections else ():
        words, texts, gains = set(terms_of(" ".join(card.unit.sources))), card.unit.targets, set()
        for _, terms, added in (correction for correction in corrections if correction[0] & words):
            gains |= added - _letters(card.unit.targets)
            for old, new in terms:
                texts = tuple(text if old in new and new in text else with_term(text, old, new) for text in texts)
        candidate = Candidate(card, file, texts, gains)
        if card.status == "draft" and card.unit.origin and (gains or candidate.has_new_term):
            found.append(candidate)
    return found


async def redrafted(found: Sequence[Candidate], drafter: Drafter) -> list[Offer]:
    """Asks the model again, where no term could be replaced.

    A new draft is offered if it adopts part of a correction.
    """

    async def in_file(own: list[Candidate]) -> list[Offer]:
        by_id = {one.card.unit.id: one for one in own}
        filled = await fill(own[0].file, drafter, lambda unit: unit.id in by_id)
        drafted = ((by_id[unit.id], unit.targets) for unit in filled.units if unit.id in by_id)
        return [
            (one.card, texts) for one, texts in drafted if one.gains & _letters(texts) and len(texts) == len(one.texts)
        ]

    found = found[:_MOST_DRAFTS]
    paths = dict.fromkeys(one.file.path for one in found)
    results = await together(in_file([one for one in found if one.file.path == path]) for path in paths)
    return [offer for result in results for offer in result]


def _terms(approval: Approval) -> Iterator[tuple[str, str]]:
    for before, after in zip(approval.before.targets, approval.after.targets, strict=False):
        yield from changed_terms(before, after)


def _words(texts: Sequence[str]) -> set[int]:
    words = " ".join(texts).split()
    return set(terms_of(" ".join([word for word in words if len(word) >= _SHORTEST_WORD] or words)))


def _letters(texts: Sequence[str]) -> set[str]:
    """The texts' letter pairs, which reveal a term however it is inflected.

    The space before a word counts as a letter.
    """
    words = [f" {word}" for text in texts for word in text.casefold().split()]
    return {word[at : at + 2] for word in words for at in range(len(word) - 1) if word[at + 1].isalpha()}
