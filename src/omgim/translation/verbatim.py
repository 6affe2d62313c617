"""Words that must be copied exactly although no markup protects them: acronyms, and names that the model never saw.

They are not masked at first, since a model translates best what it can read, and copies the common ones by itself. A
word does not count as a name merely because it takes many tokens: a small vocabulary splits every word.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import regex

from omgim.text.conventions import Conventions, acronym_in, times_in, words_outside
from omgim.text.languages import primary_language, scripts_of
from omgim.text.masks import MASK
from omgim.text.protection import Protected, number_spans
from omgim.text.span import Span, blanked, united
from omgim.translation.decoding import Candidate
from omgim.translation.quality import flags

if TYPE_CHECKING:
    from omgim.alignment.seen import SeenWords

CountTokens = Callable[[Sequence[str]], list[int]]

_MOST_LETTERS_TO_A_TOKEN = 3  # in a word that the vocabulary has no piece for
_LONGEST_ACRONYM = 5  # letters; a longer word in a run of capitals is an ordinary word
_LONGEST_ACRONYM_THAT_IS_A_WORD = 4  # REST, SOAP, RAM
_STRESSED = frozenset(
    "OK NO NOT ALL ANY AND OR ON OFF YES DO IS ARE BE IF THE THIS MUST ONLY NOTE TIP NEW WILL CAN MAY NOW VERY "  # noqa: SIM905
    "AM PM BOTH EACH SAME NONE HERE FREE".split()
)
# Words in another script, and signs such as ℃ and №. A degree sign may become a word.
_OTHER_LETTER = r"(?:(?![\p{Latin}\p{Common}])\p{L}[\p{M}ー]*+)"
_FOREIGN = regex.compile(
    rf"{_OTHER_LETTER}++(?: {_OTHER_LETTER}++)*+|(?:\d[\d.,]{{0,20}}+ ?)?(?:µ[A-Za-z]*+|(?!°)\p{{So}}++)"
)
_SHOUTING = regex.compile(r"(?<!\w)[A-Z]+(?:[ '’][A-Z]+){2,}(?!\w)")
_MOST_WORDS_REMEMBERED = 100_000
LEARNED_SCORE = -0.25  # label smoothing keeps even a sentence that is known by heart near -0.1


class Due(NamedTuple):
    """The words that a sentence's translation should hold."""

    sure: list[Span]
    likely: list[Span]  # these look like names or code, but training may have taught the model a translation


class Verbatim:
    """Finds such words. `seen` holds the model's training words; without it, any word may have been among them."""

    def __init__(
        self, conventions: Conventions, count_tokens: CountTokens, source_lang: str, seen: "SeenWords | None" = None
    ) -> None:
        self._conventions, self._count_tokens, self._seen = conventions, count_tokens, seen
        self._is_english = primary_language(source_lang) == "en"  # elsewhere «these» are quotes, or Nouns have capitals
        self._is_latin = scripts_of(source_lang) == scripts_of("en")
        self._tokens: dict[str, int] = {}

    def find(self, sentences: Sequence[Protected]) -> list[Due]:
        found = [list(words_outside(sentence.source, list(sentence.spans.values()))) for sentence in sentences]
        # In Latin text, a word in lower case is never taken for a name.
        marked = list({w[0] for words in found for w in words if not (self._is_latin and w[0].islower())})
        self._count(marked)
        sightings = self._sightings(marked)
        chosen = []
        for sentence, words in zip(sentences, found, strict=True):
            due = Due(_foreign(sentence, words) if self._is_latin else [], [])
            shouted, names = _shouted(sentence), self._names([word[0] for word in words])
            for match in words:
                word, start = match[0], match.start()
                if self._is_latin and word.isalpha() and word.islower() and word not in self._conventions.copied:
                    continue
                bare = acronym_in(word) or word
                # [Untitled] alone is a label, and no placeholder.
                if (word == sentence.source and not word[0].isalpha()) or _is_term(sentence, start):
                    continue
                if bare in self._conventions.copied:
                    due.sure.append(self._span(word, start))
                elif self._is_marked(word, sightings.get(word), word in shouted, word in names):
                    is_sure = sightings.get(word) == 0 or not word[0].isalpha()
                    (due.sure if is_sure else due.likely).append(self._span(word, start))
            chosen.append(due)
        return chosen

    def spans_of(self, sentence: Protected, words: Collection[str]) -> list[Span]:
        found = words_outside(sentence.source, list(sentence.spans.values()))
        return [self._span(w[0], w.start()) for w in found if w[0] in words and not _is_term(sentence, w.start())]

    def _sightings(self, words: list[str]) -> dict[str, int]:
        """How often each word occurred in training. An acronym's count includes its plural's."""
        if not self._seen:
            return {}
        forms = {word: (bare, f"{bare}s") if (bare := acronym_in(word)) else (word,) for word in words}
        counts = self._seen.sightings([form for own in forms.values() for form in own])
        return {word: sum(counts[form] for form in own) for word, own in forms.items()}

    def _names(self, words: list[str]) -> Collection[str]:
        """The words that look like names: Latin words amid another script, or capitalised words inside a sentence."""
        if not self._is_english:
            return () if self._is_latin else words
        capitalised = [word for word in words[1:] if word.istitle()]
        is_title = len(capitalised) > 1 and all(len(word) < 4 for word in words if word.islower())
        return () if is_title or not any(word.islower() for word in words) else capitalised

    def _span(self, word: str, start: int) -> Span:
        if not word[0].isalpha():
            return Span(start, start + len(word), word, "code", "unknown")
        is_new = not word[1].isupper() and word not in self._conventions.copied
        return Span(start, start + len(word), acronym_in(word) or word, "word", is_new=is_new)

    def _count(self, words: list[str]) -> None:
        if len(self._tokens) > _MOST_WORDS_REMEMBERED:
            self._tokens = {}
        spellings = {spelling for word in words for spelling in (word, word.lower(), word.capitalize())}
        if new := list(spellings.difference(self._tokens)):
            one, *counts = self._count_tokens(["a", *(f"a {word}" for word in new)])
            self._tokens.update(zip(new, (count - one for count in counts), strict=True))

    def _is_marked(self, word: str, sightings: int | None, is_shouted: bool, is_name: bool) -> bool:
        """Whether the word looks like a name or code, and training gives no sign that it should be translated."""
        known, acronym = self._conventions, acronym_in(word)
        if not (is_name or word[1].isupper() or not word[0].isalpha()):
            return False
        if (acronym or word) in known.translated or word in _STRESSED:
            return False
        if not word[0].isalpha():
            return word[0] == "[" or self._is_english
        tokens = min(self._tokens.get(spelling, 1) for spelling in (word.lower(), word.capitalize()))
        is_new = not sightings and tokens >= 3 and len(word) / tokens <= _MOST_LETTERS_TO_A_TOKEN
        if not acronym:
            return is_new or word[1].isupper()  # as in KMail
        in_capitals = self._tokens.get(word, 1)
        if is_shouted:
            return in_capitals < tokens or (is_new and len(acronym) <= _LONGEST_ACRONYM)
        if len(acronym) == 2 and in_capitals == 1 and not known.translated:
            return False  # nothing says what becomes of EU or TV, but the model has met them often
        return len(acronym) <= _LONGEST_ACRONYM_THAT_IS_A_WORD or is_new or in_capitals <= tokens


def _foreign(sentence: Protected, words: Sequence[object]) -> list[Span]:
    if not words or sentence.source.isascii():
        return []
    # A number stays with its unit.
    spans = [span for span in sentence.spans.values() if span.kind != "number"]
    found = _FOREIGN.finditer(blanked(sentence.source, spans))
    return [Span(match.start(), match.end(), match[0], "word") for match in found if match[0] in sentence.source]


def _shouted(sentence: Protected) -> set[str]:
    """The words that are in capitals only because the words around them are."""
    text = sentence.source
    runs: Iterable[str] = [text] if text.isupper() and text.isascii() else _SHOUTING.findall(text)
    return {word for run in runs for word in regex.findall("[A-Z]+", run)}


def _is_term(sentence: Protected, start: int) -> bool:
    return any(sentence.spans[mask].end == start for mask in sentence.emphasised_terms or ())


def lacks_any(words: Sequence[Span], translation: str) -> bool:
    wanted = [word.text for word in words]
    return any(times_in(word, translation) < wanted.count(word) for word in set(wanted))


def is_learned(draft: Candidate, with_masks: Sequence[Candidate], words: Sequence[Span]) -> bool:
    """Whether a draft lacks the words because the model has learned a translation for them.

    That is assumed if the draft has a high score, and has more letters than the translation in which they were masked.
    """
    if flags.EMPTY in draft.flags or draft.score < LEARNED_SCORE:
        return False
    if any(flags.REPAIRED in one.flags for one in with_masks):
        return True
    own = regex.sub("|".join(regex.escape(word.text) for word in words), "", draft.masked)
    return _letters(own) > sum(_letters(one.masked) for one in with_masks)


def _letters(masked: str) -> int:
    return sum(map(str.isalpha, MASK.sub("", masked)))


def with_masks_for(sentence: Protected, words: Sequence[Span]) -> Protected:
    spans = united(sentence.source, list(sentence.spans.values()), words)
    return replace(number_spans(sentence.source, spans), emphasised_terms=sentence.emphasised_terms)
