"""Getting a usable translation of each sentence out of an engine: choose among its hypotheses, and ask again."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from omgim.text.languages import primary_language
from omgim.text.masks import FAMILY_SIZES
from omgim.text.protection import Protected
from omgim.text.repair import fill_empty_pairs, is_intact
from omgim.text.sentences import LINE_BREAKS
from omgim.text.words import term_of, terms_of
from omgim.translation.engines.engine import Engine, Hypothesis, Search, StreamingEngine
from omgim.translation.input_forms import MASKED, RAW, STAND_INS, InputForm
from omgim.translation.quality import flags
from omgim.translation.streaming import complete_texts

RETRY_BEAMS = 8
_FEWEST_MASKS = min(FAMILY_SIZES.values())
_BREAKS = re.compile(f"[{LINE_BREAKS}\t]+")
_SPACES = re.compile("  +")
_PROSE = re.compile(r"(?<!\S)[a-zß-öø-ÿа-я]{3,}(?![\w-])|[가-힣]")  # a word in lower case is no name
_DEGENERATE = {flags.EMPTY, flags.LOOP}
_COST = {flags.EMPTY: 8, flags.LOOP: 4, flags.REPAIRED: 2}


@dataclass(slots=True)
class Candidate:
    """One hypothesis as masked text. It has the flag `repaired` if its spans will need repairing."""

    masked: str
    score: float
    tokens: int
    flags: list[str]
    hypothesis: Hypothesis


class Decoder:
    def __init__(
        self,
        engine: Engine,
        source_lang: str,
        target_lang: str,
        check_spans: bool,
        retry: bool,
        confident_score: float | None,
    ) -> None:
        self._engine = engine
        self._korean = primary_language(target_lang) == "ko"
        self._inspector = flags.Inspector(source_lang, target_lang)
        self._check_spans = check_spans
        self._retry = retry
        self._confident_score = flags.DEFAULT_CONFIDENT_SCORE if confident_score is None else confident_score
        self._form, self._other_form = (MASKED, RAW) if engine.knows_masks else (RAW, STAND_INS)

    def too_long(self, sentences: Sequence[Protected]) -> set[int]:
        """The indexes of the sentences that need more tokens or more masks than the engine has."""
        masked = enumerate(sentences if self._engine.knows_masks else ())
        crowded = {index for index, s in masked if len(s.spans) > _FEWEST_MASKS and not s.has_enough_masks}
        return crowded | self._over_token_limit(enumerate(sentences), self._form)

    def _over_token_limit(self, numbered: Iterable[tuple[int, Protected]], form: InputForm) -> set[int]:
        # A token covers at least one byte, so short sentences need no counting. The margin is for added tokens.
        limit = self._engine.max_source_tokens
        shown = ((index, form.show(sentence)) for index, sentence in numbered)
        long = {index: text for index, text in shown if len(text.encode(errors="replace")) + 16 > limit}
        counts = self._engine.count_tokens(list(long.values())) if long else []
        return {index for index, count in zip(long, counts, strict=True) if count > limit}

    def decode(self, sentences: Sequence[Protected], search: Search) -> list[list[Candidate]]:
        """The candidates for each sentence, best first. A sentence whose best one is faulty is searched again."""
        return self._retried(sentences, self._ask(sentences, self._form, search), search)

    def decode_in_parts(
        self, texts: Sequence[Sequence[Protected]], search: Search
    ) -> Iterator[tuple[list[int], list[list[Candidate]]]]:
        """Like `decode`, for the sentences of several texts, while the engine goes on with the rest.

        Each part has the indexes of some texts, and the candidates for all their sentences in that order.
        """
        if not isinstance(self._engine, StreamingEngine):
            yield list(range(len(texts))), self.decode(list(chain.from_iterable(texts)), search)
            return
        shown = [[self._form.show(sentence) for sentence in sentences] for sentences in texts]
        for part, answers in complete_texts(self._engine, shown, search):
            sentences = [sentence for index in part for sentence in texts[index]]
            found = [answers[source] for index in part for source in shown[index]]
            yield part, self._retried(sentences, self._candidates(sentences, found, self._form), search)

    def _retried(
        self, sentences: Sequence[Protected], candidates: list[list[Candidate]], search: Search
    ) -> list[list[Candidate]]:
        if not self._retry:
            return candidates
        beams = max(RETRY_BEAMS, search.num_beams)
        wide = replace(search, num_beams=beams, n_best=beams)
        strict = replace(wide, min_new_tokens=max(1, search.min_new_tokens), no_repeat_ngram_size=3)
        failed = [index for index, own in enumerate(candidates) if own[0].flags and cost(own[0])]
        for form, again, faults in (
            (self._form, strict, _DEGENERATE),
            (self._form, wide, {flags.REPAIRED}),
            # A mask and the space before it are two tokens, so this search cannot write a mask twice.
            (self._form, replace(wide, no_repeat_ngram_size=2), {flags.REPAIRED}),
            (self._other_form, wide, {flags.REPAIRED}),
        ):
            indexes = [index for index in failed if faults.intersection(candidates[index][0].flags)]
            if form is not self._form:
                unfit = self._over_token_limit(((index, sentences[index]) for index in indexes), form)
                indexes = [index for index in indexes if sentences[index].spans and index not in unfit]
            for index, more in zip(indexes, self._ask([sentences[i] for i in indexes], form, again), strict=True):
                candidates[index] = sorted(candidates[index] + more, key=cost)
        if self._engine.knows_masks:
            self._translate_skipped_prose(sentences, [own[0] for own in candidates], search)
        return candidates

    def ask(self, sentences: Sequence[Protected], search: Search) -> list[list[Candidate]]:
        """Like `decode`, but without retries."""
        return self._ask(sentences, self._form, search)

    def is_worse_than_source(self, candidate: Candidate) -> bool:
        """Whether it is empty or untranslated. The source is better than a small model's inexact copy of it."""
        if flags.UNTRANSLATED in candidate.flags:
            return self._inspector.lacks_target_script(candidate.masked)
        return flags.EMPTY in candidate.flags

    def _translate_skipped_prose(
        self, sentences: Sequence[Protected], candidates: list[Candidate], search: Search
    ) -> None:
        """A model may keep the text of a link as it would keep a name. If that is prose, translate it on its own."""
        skipped = []
        for sentence, candidate in zip(sentences, candidates, strict=True):
            for opener in sentence.spans if "⟦P" in candidate.masked else ():
                inside = sentence.masked_inside(opener) if opener[1] == "P" else ""
                if "⟦" not in inside and _PROSE.search(inside) and opener + inside + "⟦/" in candidate.masked:
                    skipped.append((candidate, opener, inside))
        phrases = [Protected(inside.strip(), inside.strip(), {}) for _, _, inside in skipped]
        for (candidate, opener, inside), (phrase, *_) in zip(skipped, self._ask(phrases, MASKED, search), strict=True):
            if not cost(phrase) and not self.is_worse_than_source(phrase):
                text = phrase.masked if inside.endswith(".") else phrase.masked.rstrip(".")
                candidate.masked = candidate.masked.replace(opener + inside, f"{opener} {text}")

    def _ask(self, sentences: Sequence[Protected], form: InputForm, search: Search) -> list[list[Candidate]]:
        if not sentences:
            return []
        shown = [form.show(sentence) for sentence in sentences]
        distinct = list(dict.fromkeys(shown))
        answers = dict(zip(distinct, self._engine.generate(distinct, search), strict=True))
        return self._candidates(sentences, [answers[text] for text in shown], form)

    def _candidates(
        self, sentences: Sequence[Protected], found: Sequence[list[Hypothesis]], form: InputForm
    ) -> list[list[Candidate]]:
        candidates = []
        for sentence, hypotheses in zip(sentences, found, strict=True):
            own = [self._read(sentence, hypothesis, form) for hypothesis in hypotheses]
            candidates.append(sorted(own, key=cost) if len(own) > 1 else own)
        return candidates

    def _read(self, sentence: Protected, hypothesis: Hypothesis, form: InputForm) -> Candidate:
        text = hypothesis.text if hypothesis.text.isprintable() else _BREAKS.sub(" ", hypothesis.text)
        text = text.strip()
        if "  " in text and "  " not in sentence.source:
            text = _SPACES.sub(" ", text)
        if sentence.spans:
            text = fill_empty_pairs(sentence, form.read(sentence, text, self._korean))
        found = self._inspector.flags(sentence.masked, text)
        if hypothesis.stopped == "limit":
            found.append(flags.LIMIT)
        if self._check_spans and not is_intact(sentence, text):
            found.append(flags.REPAIRED)
        if hypothesis.score < self._confident_score:
            found.append(flags.LOW_CONFIDENCE)
        return Candidate(text, hypothesis.score, len(hypothesis.tokens) + 1, found, hypothesis)


def is_taught(word: str, candidate: Candidate, origins: Collection[str] = ("approved", "project")) -> bool:
    """Whether the candidate drew on a retrieved pair, of one of these origins, in which the word is translated."""
    retrieved = candidate.hypothesis.retrieved
    return any(
        origin in origins and term_of(word) in terms_of(source) and term_of(word) not in terms_of(target)
        for source, target, origin in (retrieved.neighbours if retrieved else ())
    )


def cost(candidate: Candidate) -> int:
    """A penalty for the faults that a retry can cure. Candidates without any keep the engine's order."""
    return sum(_COST.get(flag, 0) for flag in candidate.flags)
