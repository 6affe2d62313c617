"""Searching again with a wider beam where a draft leaves a source word, or a fragment of one, untranslated."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from omgim.text.fragments import Fragments
from omgim.text.protection import Protected
from omgim.translation.decoding import RETRY_BEAMS, Candidate, Decoder, cost
from omgim.translation.engines.engine import Search
from omgim.translation.verbatim import LEARNED_SCORE, Due, lacks_any

if TYPE_CHECKING:
    from omgim.alignment.seen import SeenWords

# Penalties on a candidate's score, for each leftover word and for each place down the list. The rank counts because the
# reranker's order reflects more than the score.
_WORD_COST, _RANK_COST = 0.5, 0.02
_FEWEST_SIGHTINGS = 2  # occurrences in training; for a rarer word, the model would invent a translation
_WORD = re.compile(r"(?<![\w⟦/])[^\W\d_]+")


class Leftovers:
    def __init__(self, decoder: Decoder, fragments: Fragments, seen: "SeenWords | None") -> None:
        self._decoder, self._fragments, self._seen = decoder, fragments, seen

    def reduced(
        self, sentences: Sequence[Protected], due: Sequence[Due], found: list[list[Candidate]], search: Search
    ) -> list[list[Candidate]]:
        """The same candidates, with a better one in front where a wider search finds it."""
        asked = []
        for index, (sentence, (draft, *_)) in enumerate(zip(sentences, found, strict=True)):
            # A greedy search is meant to be fast, and a model that is sure has learned to copy the word.
            is_open = search.num_beams > 1 and draft.score < LEARNED_SCORE
            if (is_open or self._fragments.find(sentence, draft.masked)) and (
                words := self._words(sentence, due[index], draft)
            ):
                asked.append((index, sentence))
                if (lowered := _in_lower_case(words, sentence.masked)) != sentence.masked:
                    asked.append((index, replace(sentence, masked=lowered)))
        beams = max(RETRY_BEAMS, search.num_beams)
        answers = self._decoder.ask([one for _, one in asked], replace(search, num_beams=beams, n_best=beams))
        others: dict[int, list[tuple[int, Candidate]]] = {}
        for (index, _), candidates in zip(asked, answers, strict=True):
            others.setdefault(index, []).extend(enumerate(candidates))
        found = list(found)
        for index, ranked in others.items():
            if better := self._better(sentences[index], due[index], found[index][0], ranked):
                found[index] = [better, *found[index]]
        return found

    def _words(self, sentence: Protected, due: Due, draft: Candidate) -> list[str]:
        """The source words that the draft copies, whole or in part, although the model should know them."""
        whole = self._fragments.copied(sentence, draft.masked)
        pieces = [piece.word for piece in self._fragments.find(sentence, draft.masked)]
        names = {span.text for span in (*due.sure, *due.likely)}
        # With no record of training, any word with a capital may be a name that it copied.
        words = [word for word in whole if self._seen or word.islower()] + pieces
        words = [word for word in words if word not in names and not word[1:2].isupper()]
        counts = self._seen.sightings(words) if self._seen and words else {}
        return [word for word in words if not word or counts.get(word, _FEWEST_SIGHTINGS) >= _FEWEST_SIGHTINGS]

    def _better(
        self, sentence: Protected, due: Due, draft: Candidate, ranked: list[tuple[int, Candidate]]
    ) -> Candidate | None:
        names = [span for span in (*due.sure, *due.likely) if not lacks_any([span], draft.masked)]
        before, written = len(self._words(sentence, due, draft)), self._fragments.written(draft.masked)
        best, highest = None, draft.score - _WORD_COST * before
        for rank, other in ranked:
            is_sound = cost(other) <= cost(draft) and not self._fragments.find(sentence, other.masked)
            is_as_spelled = all(word in other.masked for word in self._fragments.copied(sentence, other.masked))
            # One that merely leaves a word out is no better.
            says_more = self._fragments.written(other.masked) > written
            if is_sound and is_as_spelled and says_more and not lacks_any(names, other.masked):
                count = len(self._words(sentence, due, other))
                if count < before and (worth := other.score - _WORD_COST * count - _RANK_COST * rank) > highest:
                    best, highest = other, worth
        return best


def _in_lower_case(words: list[str], masked: str) -> str:
    """Lower-cases these words, so that the model is less likely to take them for names."""
    return _WORD.sub(lambda word: word[0].lower() if word[0] in words else word[0], masked)
