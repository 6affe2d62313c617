"""Getting a usable translation of each sentence out of an engine: choose among its hypotheses, and ask again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from omgim.text.languages import primary_language
from omgim.text.masks import FAMILY_SIZES
from omgim.text.protection import Protected
from omgim.text.repair import fill_empty_pairs, is_intact
from omgim.text.sentences import LINE_BREAKS
from omgim.translation import flags
from omgim.translation.disguises import MASKED, RAW, STAND_INS, Disguise
from omgim.translation.engine import Engine, Hypothesis, Search

_RETRY_BEAMS = 8
_FEWEST_MASKS = min(FAMILY_SIZES.values())
_BREAKS = re.compile(f"[{LINE_BREAKS}\t]+")
_SPACES = re.compile("  +")
_PROSE = re.compile(r"(?<!\S)[a-zß-öø-ÿа-я]{3,}(?![\w-])|[가-힣]")  # a word in lower case is no name
_DEGENERATE = {flags.EMPTY, flags.LOOP}
_COST = {flags.EMPTY: 8, flags.LOOP: 4, flags.REPAIRED: 2}


@dataclass(slots=True)
class Draft:
    """One hypothesis as masked text. It is flagged as repaired if it will have to be."""

    masked: str
    score: float
    tokens: int
    flags: list[str]


class Drafter:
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
        self._disguise, self._other_disguise = (MASKED, RAW) if engine.knows_masks else (RAW, STAND_INS)

    def too_long(self, sentences: Sequence[Protected]) -> list[Protected]:
        """The sentences that need more tokens or more masks than the engine has."""
        counted = self._over_token_limit(sentences, self._disguise)
        if not self._engine.knows_masks:
            return counted
        return counted + [s for s in sentences if len(s.spans) > _FEWEST_MASKS and not s.has_enough_masks]

    def _over_token_limit(self, sentences: Sequence[Protected], disguise: Disguise) -> list[Protected]:
        # A token covers at least one byte, so short sentences need no counting. The margin is for added tokens.
        limit = self._engine.max_source_tokens
        shown = [(sentence, disguise.show(sentence)) for sentence in sentences]
        long = [(sentence, text) for sentence, text in shown if len(text.encode(errors="replace")) + 16 > limit]
        counts = self._engine.count_tokens([text for _, text in long]) if long else []
        return [sentence for (sentence, _), count in zip(long, counts, strict=True) if count > limit]

    def draft(self, sentences: Sequence[Protected], search: Search) -> list[list[Draft]]:
        """For each sentence its drafts, the one to use first."""
        drafts = self._ask(sentences, self._disguise, search)
        if not self._retry:
            return drafts
        beams = max(_RETRY_BEAMS, search.num_beams)
        wide = replace(search, num_beams=beams, n_best=beams)
        strict = replace(wide, min_new_tokens=max(1, search.min_new_tokens), no_repeat_ngram_size=3)
        failed = [index for index, own in enumerate(drafts) if own[0].flags and _cost(own[0])]
        for disguise, again, faults in (
            (self._disguise, strict, _DEGENERATE),
            (self._disguise, wide, {flags.REPAIRED}),
            # A mask and the space before it are two tokens, so this search cannot write a mask twice.
            (self._disguise, replace(wide, no_repeat_ngram_size=2), {flags.REPAIRED}),
            (self._other_disguise, wide, {flags.REPAIRED}),
        ):
            indexes = [index for index in failed if faults.intersection(drafts[index][0].flags)]
            if disguise is not self._disguise:
                unfit = {id(s) for s in self._over_token_limit([sentences[index] for index in indexes], disguise)}
                indexes = [index for index in indexes if sentences[index].spans and id(sentences[index]) not in unfit]
            for index, more in zip(indexes, self._ask([sentences[i] for i in indexes], disguise, again), strict=True):
                drafts[index] = sorted(drafts[index] + more, key=_cost)
        if self._engine.knows_masks:
            self._translate_skipped_prose(sentences, [own[0] for own in drafts], search)
        return drafts

    def is_worse_than_source(self, draft: Draft) -> bool:
        """A hole, or a copy: a small model that copies drops words and misspells names."""
        if flags.UNTRANSLATED in draft.flags:
            return self._inspector.lacks_target_script(draft.masked)
        return flags.EMPTY in draft.flags

    def _translate_skipped_prose(self, sentences: Sequence[Protected], drafts: list[Draft], search: Search) -> None:
        """A model may keep the text of a link as it would keep a name. If that is prose, translate it on its own."""
        skipped = []
        for sentence, draft in zip(sentences, drafts, strict=True):
            for opener in sentence.spans if "⟦P" in draft.masked else ():
                inside = sentence.masked_inside(opener) if opener[1] == "P" else ""
                if "⟦" not in inside and _PROSE.search(inside) and opener + inside + "⟦/" in draft.masked:
                    skipped.append((draft, opener, inside))
        phrases = [Protected(inside.strip(), inside.strip(), {}) for _, _, inside in skipped]
        for (draft, opener, inside), (phrase, *_) in zip(skipped, self._ask(phrases, MASKED, search), strict=True):
            if not _cost(phrase) and not self.is_worse_than_source(phrase):
                text = phrase.masked if inside.endswith(".") else phrase.masked.rstrip(".")
                draft.masked = draft.masked.replace(opener + inside, f"{opener} {text}")

    def _ask(self, sentences: Sequence[Protected], disguise: Disguise, search: Search) -> list[list[Draft]]:
        if not sentences:
            return []
        shown = [disguise.show(sentence) for sentence in sentences]
        distinct = list(dict.fromkeys(shown))
        answers = dict(zip(distinct, self._engine.generate(distinct, search), strict=True))
        drafts = []
        for sentence, text in zip(sentences, shown, strict=True):
            own = [self._read(sentence, hypothesis, disguise) for hypothesis in answers[text]]
            drafts.append(sorted(own, key=_cost) if len(own) > 1 else own)
        return drafts

    def _read(self, sentence: Protected, hypothesis: Hypothesis, disguise: Disguise) -> Draft:
        text = hypothesis.text if hypothesis.text.isprintable() else _BREAKS.sub(" ", hypothesis.text)
        text = text.strip()
        if "  " in text and "  " not in sentence.source:
            text = _SPACES.sub(" ", text)
        if sentence.spans:
            text = fill_empty_pairs(sentence, disguise.read(sentence, text, self._korean))
        found = self._inspector.flags(sentence.masked, text)
        if hypothesis.stopped == "limit":
            found.append(flags.LIMIT)
        if self._check_spans and not is_intact(sentence, text):
            found.append(flags.REPAIRED)
        if hypothesis.score < self._confident_score:
            found.append(flags.LOW_CONFIDENCE)
        return Draft(text, hypothesis.score, len(hypothesis.tokens) + 1, found)


def _cost(draft: Draft) -> int:
    """Only faults that a retry can cure count, so that a sound hypothesis keeps the rank that the engine gave it."""
    return sum(_COST.get(flag, 0) for flag in draft.flags)
