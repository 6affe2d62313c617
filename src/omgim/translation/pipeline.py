"""The one way from text to translation: split, protect, decode, restore.

Validation, scoring, lines and documents all go through it, so a score describes what users get.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import TYPE_CHECKING, Literal, TypeGuard

from omgim.storage.run_info import StoredConventions
from omgim.text.accelerators import sure_marker, take_accelerator, with_accelerator
from omgim.text.arguments import Arguments
from omgim.text.conventions import Conventions
from omgim.text.fragments import Fragments, space_of
from omgim.text.glossary import Glossary
from omgim.text.languages import primary_language
from omgim.text.masks import has_words
from omgim.text.protection import Protected, with_short_lists, with_terms
from omgim.text.repair import repair
from omgim.text.restoration import Markup, markup_of, restore
from omgim.text.segments import Segment, halve, segment
from omgim.text.user_patterns import find_matches
from omgim.translation.arguments import with_arguments
from omgim.translation.casing import cased_like, is_unusual, ordinary_forms
from omgim.translation.decoding import Candidate, Decoder, is_taught
from omgim.translation.engines.engine import Engine, Search
from omgim.translation.leftovers import Leftovers
from omgim.translation.quality import flags
from omgim.translation.verbatim import Due, Verbatim, is_learned, lacks_any, with_masks_for

if TYPE_CHECKING:
    from omgim.alignment.seen import SeenWords
    from omgim.memory.library import Neighbour


@dataclass(frozen=True, slots=True)
class Translation:
    source: str
    translation: str
    score: float  # mean log-probability of a token; 0.0 where there was nothing to translate
    flags: tuple[str, ...]
    # When `n_best` is above 1: distinct translations with their scores, the chosen one and then the best first.
    alternatives: tuple[tuple[str, float], ...] = ()
    origin: Literal["model", "memory", "revised"] = "model"
    quality: float | None = None  # the chance that it is usable; None for a model without an estimate
    missing_words: tuple[str, ...] = ()  # of the source, with no trace in the translation
    unknown_words: tuple[str, ...] = ()  # of the source, never met in training
    neighbours: tuple["Neighbour", ...] = ()  # people's pairs that it drew on, the most used first


Chosen = list[tuple[Protected, Candidate]]  # a text's sentences, each with what became its translation
Trace = tuple[Translation, Chosen]


@dataclass(frozen=True, slots=True)
class Request:
    """One text, taken apart."""

    text: str
    markup: Markup | None
    parts: list[Segment]
    sentences: list[Protected]  # the parts that go to the engine
    flags: tuple[str, ...] = ()  # in addition to the flags of its sentences
    accelerator: tuple[str, str] | None = None  # a label's marker and key, which the parts lack


class Pipeline:
    """Translates texts with an engine.

    Without `protect`, the model sees raw sentences and nothing is repaired. Without `retry`, each sentence is decoded
    once. `confident_score` is the model's threshold for the low-confidence flag: see `flags.confident_score_from`.
    `conventions` and `seen` come from the model's training, and `patterns` are protected in addition to its own.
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
        conventions: StoredConventions | None = None,
        patterns: Sequence[str] = (),
        seen: "SeenWords | None" = None,
    ) -> None:
        self.conventions = Conventions.from_stored(conventions).with_patterns(patterns)
        self._verbatim = Verbatim(self.conventions, engine.count_tokens, source_lang, seen)
        self._fragments = Fragments(source_lang, target_lang)
        self._engine = engine
        self._glossary = glossary or None
        self._protect = protect
        self._target_lang = target_lang
        self._retry = retry
        self._korean = primary_language(target_lang) == "ko"
        self._space = space_of(target_lang)
        self._decoder = Decoder(engine, source_lang, target_lang, protect, retry, confident_score)
        self._leftovers = Leftovers(self._decoder, self._fragments, seen)

    def translate(self, texts: Sequence[str], search: Search, markup: Markup | None = None) -> list[Translation]:
        """One translation for each text. `markup` names the texts' markup language, which is otherwise guessed."""
        return [translation for translation, _ in self.trace(texts, search, markup)]

    def trace(self, texts: Sequence[str], search: Search, markup: Markup | None = None) -> list[Trace]:
        """Like `translate`, but each translation comes with its sentences and the candidates chosen for them."""
        traces = {text: trace for part in self.trace_in_parts(texts, search, markup) for text, trace in part.items()}
        return [traces[text] for text in texts]

    def trace_in_parts(
        self, texts: Sequence[str], search: Search, markup: Markup | None = None
    ) -> Iterator[dict[str, Trace]]:
        """The trace of each distinct text, in parts. A streaming engine works on later parts in the meantime."""
        distinct = list(dict.fromkeys(texts))
        # Text with markup comes from a page, which may mention `%s` but is not a format string.
        fields = [Arguments.of(text) if self._protect and not markup else None for text in distinct]
        asked = [own.numbered if own else text for text, own in zip(distinct, fields, strict=True)]
        requests = self._requests(asked, markup)
        for part, found in self._decoder.decode_in_parts([request.sentences for request in requests], search):
            traces = zip(part, self._traces([requests[index] for index in part], found, search), strict=True)
            yield {
                distinct[index]: (with_arguments(one, distinct[index], fields[index], self._target_lang), chosen)
                for index, (one, chosen) in traces
            }

    def _traces(self, requests: list[Request], found: list[list[Candidate]], search: Search) -> Iterator[Trace]:
        if self._protect and self._retry:
            requests, found = self._with_lost_words(requests, found, search)
        rest = iter(found)
        for request in requests:
            candidates = list(islice(rest, len(request.sentences)))
            chosen = [(sentence, own[0]) for sentence, own in zip(request.sentences, candidates, strict=True)]
            yield self._assemble(request, candidates, search.n_best), chosen

    def _with_lost_words(
        self, requests: list[Request], found: list[list[Candidate]], search: Search
    ) -> tuple[list[Request], list[list[Candidate]]]:
        """Translates a sentence again, with its acronyms and names masked, if the draft does not copy them exactly."""
        sentences = [sentence for request in requests for sentence in request.sentences]
        names = [
            Due(*([span for span in spans if not is_taught(span.text, draft)] for spans in due))
            for due, (draft, *_) in zip(self._verbatim.find(sentences), found, strict=True)
        ]
        found = self._leftovers.reduced(sentences, names, found, search)
        due, guessed = {}, set()
        for index, (sure, likely) in enumerate(names):
            sentence, draft = sentences[index], found[index][0].masked
            pieces = self._fragments.find(sentence, draft)
            broken = self._verbatim.spans_of(sentence, {piece.word for piece in pieces}) if pieces else []
            if broken or lacks_any(sure + likely, draft):
                due[index] = list({span.start: span for span in (*broken, *sure, *likely)}.values())
                if not pieces and not lacks_any(sure, draft):
                    guessed.add(index)
        if not due:
            return requests, found
        masked = self._fit_to_engine([[with_masks_for(sentences[index], words)] for index, words in due.items()])
        answers = iter(
            self._decoder.decode([part for parts in masked for part in parts if _needs_engine(part)], search)
        )
        again, numbers = {}, count()
        for index, new_parts in zip(due, masked, strict=True):
            asked = [next(answers) for part in new_parts if _needs_engine(part)]
            first, second = found[index][0], [own[0] for own in asked]
            if index in guessed and is_learned(first, second, due[index]):
                continue
            # If the retry lost a mask, prefer the first draft: its fragment shows where the word belongs.
            is_repaired = any(flags.REPAIRED in one.flags for one in second)
            if not is_repaired or lacks_any(due[index], self._fragments.mended(sentences[index], first.masked)):
                again[index] = new_parts, asked
        revised, candidates = [], []
        for request in requests:
            parts: list[Segment] = []
            is_unknown = False
            for part in request.parts:
                if (index := next(numbers) if _needs_engine(part) else -1) in again:
                    new_parts, asked = again[index]
                    parts += new_parts
                    candidates += asked
                    # Only unknown words are left, all masked. They may well have a translation, so the text is flagged.
                    is_unknown |= not asked and any(word.is_new for word in due[index])
                else:
                    parts.append(part)
                    candidates += [found[index]] if index >= 0 else []
            own = list(filter(_needs_engine, parts))
            raised = (flags.UNTRANSLATED,) if is_unknown else ()
            revised.append(replace(request, parts=parts, sentences=own, flags=raised))
        return revised, candidates

    def _requests(self, texts: list[str], markup: Markup | None) -> list[Request]:
        markups, segments = [], []
        labels = [self._as_label(text) if self._protect and not markup else (text, None) for text in texts]
        for text, _ in labels:
            spans = self.conventions.find_spans(text) if self._protect else []
            markups.append(markup or (markup_of(spans) if spans else None))
            if self._glossary and self._protect:
                spans = with_terms(spans, self._glossary.find(text))
            if len(spans) > 3 and self._engine.knows_masks:
                spans = with_short_lists(text, spans)
            segments.append(segment(text, spans))
        return [
            Request(text, own, parts, list(filter(_needs_engine, parts)), accelerator=key)
            for text, own, parts, (_, key) in zip(texts, markups, self._fit_to_engine(segments), labels, strict=True)
        ]

    def _as_label(self, text: str) -> tuple[str, tuple[str, str] | None]:
        """The text without its accelerator, and the accelerator's marker and key. Models are trained without them."""
        marker = sure_marker(text)
        if not marker or any(marker in span.text for span in find_matches(self.conventions.patterns, text)):
            return text, None
        words, key = take_accelerator(text, marker) or (text, "")
        return words, (marker, key)

    def _fit_to_engine(self, texts: list[list[Segment]], are_halves: bool = False) -> list[list[Segment]]:
        """The same parts, with sentences in their ordinary letter case and the long ones cut."""
        sentences = [part for parts in texts for part in parts if _needs_engine(part)]
        # A single word that was cut off a sentence is in its ordinary form already.
        unusual = [s.masked for s in sentences if is_unusual(s.masked) and (not are_halves or s.masked.isupper())]
        forms = dict(zip(unusual, ordinary_forms(unusual, self._engine.count_tokens), strict=True))
        sentences = [replace(s, masked=forms[s.masked]) if s.masked in forms else s for s in sentences]
        cut = {index: halves for index in self._decoder.too_long(sentences) if (halves := halve(sentences[index]))}
        if cut:
            cut = dict(zip(cut, self._fit_to_engine(list(cut.values()), are_halves=True), strict=True))
        fitted = (cut.get(index, [sentence]) for index, sentence in enumerate(sentences))
        return [[new for old in parts for new in (next(fitted) if _needs_engine(old) else [old])] for parts in texts]

    def _assemble(self, request: Request, candidates: list[list[Candidate]], n_best: int) -> Translation:
        translation, score, found = self._join(request, [own[0] for own in candidates])
        retrieved = [own[0].hypothesis.retrieved for own in candidates]
        neighbours = tuple(dict.fromkeys(pair for one in retrieved if one for pair in one.neighbours))
        if n_best == 1:
            return Translation(request.text, translation, score, found, neighbours=neighbours)
        others: dict[str, float] = {}
        for rank in range(1, max(map(len, candidates), default=0)):
            other, other_score, _ = self._join(request, [own[min(rank, len(own) - 1)] for own in candidates])
            if other != translation and len(others) < n_best - 1:
                others.setdefault(other, other_score)
        ranked = sorted(others.items(), key=lambda entry: -entry[1])
        return Translation(
            request.text, translation, score, found, ((translation, score), *ranked), neighbours=neighbours
        )

    def _join(self, request: Request, chosen: list[Candidate]) -> tuple[str, float, tuple[str, ...]]:
        """The text made of one candidate for each sentence, with its score and flags."""
        pieces: list[str] = []
        waiting, gap = iter(chosen), ""
        for part in request.parts:
            if _needs_engine(part):
                pieces.append(gap + self._finish(part, next(waiting), request.markup))
                gap = self._space  # Chinese and Japanese leave none between sentences
            else:
                pieces.append(part if isinstance(part, str) else self._without_engine(part, request.markup))
                gap = ""
        score = sum(one.score * one.tokens for one in chosen) / sum(one.tokens for one in chosen) if chosen else 0.0
        found = flags.in_order([*request.flags, *(flag for one in chosen for flag in one.flags)])
        text = "".join(pieces)
        return (
            with_accelerator(text, *request.accelerator, self._target_lang) if request.accelerator else text,
            score,
            found,
        )

    def _finish(self, sentence: Protected, candidate: Candidate, markup: Markup | None) -> str:
        masked = cased_like(sentence.source, candidate.masked) if sentence.source.isalpha() else candidate.masked
        if not self._protect:
            return masked
        if candidate.flags and self._retry and self._decoder.is_worse_than_source(candidate):
            return self._without_engine(sentence, markup)
        if flags.REPAIRED in candidate.flags and (masked := repair(sentence, masked)) == sentence.masked:
            candidate.flags.append(flags.UNTRANSLATED)
        return restore(sentence, self._fragments.mended(sentence, masked), self._korean, markup)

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


def _needs_engine(part: Segment) -> TypeGuard[Protected]:
    return not isinstance(part, str) and has_words(part.masked)
