"""The one way from text to translation: split, protect, engine, restore.

Validation, scoring, lines and documents all go through it, so a score describes what users get.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from omgim.text.glossary import Glossary
from omgim.text.languages import primary_language
from omgim.text.masks import has_words
from omgim.text.protection import Protected, with_short_lists, with_terms
from omgim.text.repair import repair
from omgim.text.restoration import Markup, markup_of, restore
from omgim.text.segments import Segment, halve, segment
from omgim.text.spans import find_spans
from omgim.translation import flags
from omgim.translation.casing import cased_like, is_unusual, ordinary_forms
from omgim.translation.drafting import Draft, Drafter
from omgim.translation.engine import Engine, Search

_UNSPACED_LANGUAGES = {"zh", "ja", "yue", "th", "lo", "km", "my"}


@dataclass(frozen=True, slots=True)
class Translation:
    source: str
    translation: str
    score: float  # mean log-probability of a token; 0.0 where there was nothing to translate
    flags: tuple[str, ...]
    # When `n_best` is above 1: distinct translations with their scores, the chosen one and then the best first.
    alternatives: tuple[tuple[str, float], ...] = ()


class Pipeline:
    """Without `protect` the model sees raw sentences and nothing is repaired. Without `retry` it is asked once.

    `confident_score` is the model's own bar for the low-confidence flag: see `flags.confident_score_from`.
    """

    def __init__(
        self,
        engine: Engine,
        source_lang: str,
        target_lang: str,
        glossary: Glossary | None = None,
        protect: bool = True,
        retry: bool = True,
        confident_score: float | None = None,
    ) -> None:
        self._engine = engine
        self._glossary = glossary or None
        self._protect = protect
        self._retry = retry
        self._korean = primary_language(target_lang) == "ko"
        self._space = "" if primary_language(target_lang) in _UNSPACED_LANGUAGES else " "
        self._drafter = Drafter(engine, source_lang, target_lang, protect, retry, confident_score)

    def translate(self, texts: Sequence[str], search: Search, markup: Markup | None = None) -> list[Translation]:
        """One translation for each text. `markup` names the texts' markup language, which is otherwise guessed."""
        distinct = list(dict.fromkeys(texts))
        markups, plans = [], []
        for text in distinct:
            spans = find_spans(text) if self._protect else []
            markups.append(markup or (markup_of(spans) if spans else None))
            if self._glossary and self._protect:
                spans = with_terms(spans, self._glossary.find(text))
            if len(spans) > 3 and self._engine.knows_masks:
                spans = with_short_lists(text, spans)
            plans.append(segment(text, spans))
        sentences = self._fit_to_engine(plans)
        drafts = dict(zip(map(id, sentences), self._drafter.draft(sentences, search), strict=True))
        done = {
            text: self._assemble(text, plan, drafts, own_markup, search.n_best)
            for text, plan, own_markup in zip(distinct, plans, markups, strict=True)
        }
        return [done[text] for text in texts]

    def _fit_to_engine(self, plans: list[list[Segment]]) -> list[Protected]:
        """Give sentences their ordinary letter case and cut the long ones. Returns those that need the engine."""
        halves: dict[int, list[Segment]] = {}
        fresh = _worth_translating(plans)
        while fresh:
            # A single word that was cut off a sentence is in its ordinary form already.
            if unusual := [s for s in fresh if is_unusual(s.masked) and (not halves or s.masked.isupper())]:
                forms = ordinary_forms([sentence.masked for sentence in unusual], self._engine.count_tokens)
                for sentence, form in zip(unusual, forms, strict=True):
                    sentence.masked = form
            too_long = {id(sentence): sentence for sentence in self._drafter.too_long(fresh)}
            cut = {key: pieces for key, sentence in too_long.items() if (pieces := halve(sentence))}
            halves |= cut
            if not halves:
                return fresh
            fresh = _worth_translating(list(cut.values()))
        plans[:] = [list(_flattened(plan, halves)) for plan in plans]
        return _worth_translating(plans)

    def _assemble(
        self, text: str, plan: list[Segment], drafts: dict[int, list[Draft]], markup: Markup | None, n_best: int
    ) -> Translation:
        translation, score, found = self._join(plan, drafts, markup, 0)
        if n_best == 1:
            return Translation(text, translation, score, found)
        others: dict[str, float] = {}
        for rank in range(1, max((len(drafts.get(id(part), ())) for part in plan), default=0)):
            other, other_score, _ = self._join(plan, drafts, markup, rank)
            if other != translation and len(others) < n_best - 1:
                others.setdefault(other, other_score)
        ranked = sorted(others.items(), key=lambda entry: -entry[1])
        return Translation(text, translation, score, found, ((translation, score), *ranked))

    def _join(
        self, plan: list[Segment], drafts: dict[int, list[Draft]], markup: Markup | None, rank: int
    ) -> tuple[str, float, tuple[str, ...]]:
        """The text made of each sentence's draft of that rank, with its score and flags."""
        pieces: list[str] = []
        found: list[str] = []
        total, tokens = 0.0, 0
        follows_sentence = False
        for part in plan:
            if isinstance(part, str):
                pieces.append(part)
            elif own := drafts.get(id(part)):
                draft = own[min(rank, len(own) - 1)]
                # Chinese and Japanese leave no gap between sentences.
                pieces.append((self._space if follows_sentence else "") + self._finish(part, draft, markup))
                found += draft.flags
                total += draft.score * draft.tokens
                tokens += draft.tokens
            else:
                pieces.append(self._without_engine(part, markup))
            follows_sentence = id(part) in drafts
        return "".join(pieces), total / tokens if tokens else 0.0, flags.in_order(found) if found else ()

    def _finish(self, sentence: Protected, draft: Draft, markup: Markup | None) -> str:
        masked = cased_like(sentence.source, draft.masked) if sentence.source.isalpha() else draft.masked
        if not self._protect:
            return masked
        if draft.flags and self._retry and self._drafter.is_worse_than_source(draft):
            return self._without_engine(sentence, markup)
        if flags.REPAIRED in draft.flags and (masked := repair(sentence, masked)) == sentence.masked:
            draft.flags.append(flags.UNTRANSLATED)
        return restore(sentence, masked, self._korean, markup)

    @staticmethod
    def _without_engine(sentence: Protected, markup: Markup | None) -> str:
        """The source, with the glossary's terms in it."""
        text = sentence.source
        # Outside Markdown, a word in single stars may be an argument's name.
        emphasised = (sentence.emphasised_terms or {}) if markup == "markdown" else {}
        for mask, span in reversed(sentence.spans.items()):
            if span.style == "term":
                text = text[: span.start] + span.text + text[span.end :]
            elif mask in emphasised:
                text = text[: span.end] + emphasised[mask] + text[span.end + len(sentence.inside(mask)) :]
        return text


def _worth_translating(plans: list[list[Segment]]) -> list[Protected]:
    return [part for plan in plans for part in plan if not isinstance(part, str) and has_words(part.masked)]


def _flattened(plan: list[Segment], halves: dict[int, list[Segment]]) -> Iterator[Segment]:
    for part in plan:
        if id(part) in halves:
            yield from _flattened(halves[id(part)], halves)
        else:
            yield part
