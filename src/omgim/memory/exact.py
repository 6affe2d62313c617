"""A translation memory: people's translations, reused where their source comes up again or nearly so."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from omgim.corpus.paragraphs import split_paragraph
from omgim.formats.options import ReadOptions
from omgim.memory.near import NearMatches
from omgim.memory.revising import Piece, revise, spaced
from omgim.text.normalize import normalize
from omgim.text.sentences import sentence_ranges


class Memory:
    def __init__(self, pairs: Iterable[Sequence] = ()) -> None:
        """If a source has several translations, the first is used."""
        self._targets: dict[str, str] = {}
        for source, target, *_ in pairs:
            if source.strip() and target.strip():
                self._targets.setdefault(normalize(source.strip()), target.strip())

    def correct(self, pairs: Iterable[Sequence]) -> None:
        """Adds pairs that override the existing ones. The time this takes does not depend on the memory's size."""
        corrections = Memory(pairs)
        for source, target in corrections._sentences.items():
            self._sentences[source] = target
            self._near.add(source, wins=True)
        self._targets |= corrections._targets

    def pairs(self) -> Iterable[tuple[str, str]]:
        return self._targets.items()

    def recall(self, text: str) -> str | None:
        """The translation of exactly this text, with the text's own surrounding whitespace."""
        words = text.strip()
        target = self._targets.get(normalize(words)) if self._targets else None
        return target and text.replace(words, target, 1)

    def plan(self, text: str, languages: tuple[str, str]) -> list[Piece]:
        """Splits the text into the sentences that the memory has, exactly or nearly, and whatever lies between them."""
        if not self._targets:
            return [Piece(text)]
        if whole := self.recall(text):
            return [Piece(text, whole, is_exact=True)]
        found = []
        for start, end in sentence_ranges(text):
            sentence = text[start:end]
            if target := self._sentences.get(normalize(sentence)):
                found.append((start, Piece(sentence, target, is_exact=True)))
            elif near := self._near.nearest(sentence):
                piece, *others = revise(near, self._sentences[near], sentence, languages)
                if piece.reused and not others:
                    found.append((start, piece))
        return spaced(text, found) or [Piece(text)]

    @cached_property
    def _sentences(self) -> dict[str, str]:
        """The pairs, plus the sentences of each paragraph whose sentences can be aligned."""
        sentences = dict(self._targets)
        for pair in self._targets.items():
            for source, target in split_paragraph(*pair):
                sentences.setdefault(source, target)
        return sentences

    @cached_property
    def _near(self) -> NearMatches:
        return NearMatches(self._sentences)


def load_memory(corpora: Sequence[str], options: ReadOptions) -> Memory:
    """The corpora are read together, so that a project's source and translation files make pairs."""
    if not corpora:
        return Memory()
    from omgim.corpus.reading import iter_all_pairs
    from omgim.corpus.report import Report

    return Memory(iter_all_pairs(corpora, options, Report()))
