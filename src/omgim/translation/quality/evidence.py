"""The features from which a draft's quality is estimated, and the missing and unknown words that its flags name."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from omgim.alignment.lexicon import Lexicon
from omgim.alignment.seen import SeenWords, bigram_hashes, hash_stream
from omgim.text.protection import Protected
from omgim.text.words import words_of
from omgim.translation.decoding import is_taught
from omgim.translation.engines.engine import Engine, Hypothesis, Retrieved
from omgim.translation.pipeline import Chosen, Translation
from omgim.translation.quality import flags

_FLOOR = 0.003  # added to a probability before its log is taken
_MOST_FOR_MISSING = 0.01  # a word is missing if no token of the draft explains it better than this
_LEAST_FOR_TRANSLATED = 0.4  # only a word with so likely a translation can be missing; "the" has none
_FEWEST_FOR_MISSING = 3  # occurrences in training; the lexicon is unreliable for a rarer word
_LEAST_MISSING_SHARE = 0.2
_MOST_WORDS_REMEMBERED = 100_000
_CLITICS = {"s", "t", "d", "m", "ll", "re", "ve"}  # what is left of don't and it's, once they are cut into words
_FAULTS = {flags.LIMIT, flags.LOOP, flags.EMPTY, flags.SHORT, flags.UNTRANSLATED, flags.REPAIRED}


@dataclass
class Evidence:
    translation: Translation  # with its missing and unknown words filled in
    features: dict[str, float] = field(default_factory=dict)  # none where there was nothing to translate

    def rated(self, quality: float, is_doubtful: bool) -> Translation:
        """The translation with this quality and its final flags.

        Unless the draft is doubtful anyway, a few missing words among many are not flagged: most are false alarms.
        """
        is_slight = not is_doubtful and self.features.get("missing", 0) < _LEAST_MISSING_SHARE
        dropped = (flags.LOW_CONFIDENCE, flags.MISSING_WORDS) if is_slight else (flags.LOW_CONFIDENCE,)
        kept = tuple(flag for flag in self.translation.flags if flag not in dropped)
        raised = (*kept, flags.LOW_CONFIDENCE) if is_doubtful else kept
        missing = () if is_slight else self.translation.missing_words
        return replace(self.translation, quality=quality, flags=raised, missing_words=missing)


class FeatureExtractor:
    """Computes the features that it can: some need a lexicon, some the training words, and some a beam."""

    def __init__(self, engine: Engine, lexicon: Lexicon | None, seen: SeenWords | None) -> None:
        self._engine, self._lexicon, self._seen = engine, lexicon, seen
        self._known_pieces: dict[str, list[int]] = {}
        if lexicon:
            self._translatable = set(lexicon.sources[lexicon.probabilities >= _LEAST_FOR_TRANSLATED].tolist())

    def extract(self, traces: Sequence[tuple[Translation, Chosen]]) -> list[Evidence]:
        words = [[words_of(_with_new_words(sentence)) for sentence, _ in chosen] for _, chosen in traces]
        pieces = self._pieces(set(chain.from_iterable(chain.from_iterable(words))))
        flat = [list(chain.from_iterable(own)) for own in words]
        hashes, start, found = hash_stream(flat), 0, []
        if self._seen:
            counts, own_counts = (column.tolist() for column in self._seen.count(hashes))
            bigrams = self._seen.has_bigrams(bigram_hashes(hashes)).tolist()
        for (translation, chosen), by_sentence, own in zip(traces, words, flat, strict=True):
            start, end = start + 1, start + 1 + len(own)
            features, missing, unknown = _general(translation, chosen, len(own)) if own else {}, [], []
            written = translation.translation.casefold()
            unsure = set(_CLITICS)
            if own and self._seen:
                features |= _familiarity(counts[start:end], own_counts[start:end], bigrams[start - 1 : end])
                unknown = [word for word, count in zip(own, counts[start:end], strict=True) if not count]
                unknown = [word for word in unknown if not any(is_taught(word, one) for _, one in chosen)]
                unsure |= {w for w, count in zip(own, counts[start:end], strict=True) if count < _FEWEST_FOR_MISSING}
            if own and self._lexicon:
                covered, supported = _alignment(self._lexicon, by_sentence, chosen, pieces)
                copied = set(words_of(written))
                covered = [1.0 if word.casefold() in copied else best for word, best in zip(own, covered, strict=True)]
                expected = [w not in unsure and not self._translatable.isdisjoint(pieces[w]) for w in own]
                each = zip(own, covered, expected, strict=True)
                missing = [word for word, best, is_expected in each if is_expected and best < _MOST_FOR_MISSING]
                # The lexicon does not know how a person has just worded a term.
                missing = [word for word in missing if not any(is_taught(word, one, ["approved"]) for _, one in chosen)]
                features |= _coverage(covered, expected, supported) | {"missing": len(missing) / len(own)}
            found.append(Evidence(_naming(translation, missing, unknown, written, chosen), features))
            start = end
        return found

    def _pieces(self, words: set[str]) -> dict[str, list[int]]:
        if not self._lexicon:
            return {}
        known = self._known_pieces if len(self._known_pieces) < _MOST_WORDS_REMEMBERED else {}
        new = [word for word in words if word not in known]
        added, *encoded = self._engine.encode(["", *new])  # a prefix, a tag, the end token
        known |= {word: [n for n in ids if n not in added] or ids for word, ids in zip(new, encoded, strict=True)}
        self._known_pieces = known
        return known


def _with_new_words(sentence: Protected) -> str:
    """The masked sentence with its unknown words put back, so that they still count against its quality."""
    text = sentence.masked
    for mask, span in sentence.spans.items():
        text = text.replace(mask, span.text) if span.is_new else text
    return text


def _naming(
    translation: Translation, missing: list[str], unknown: list[str], written: str, chosen: Chosen
) -> Translation:
    """Adds the missing and unknown words and their flags. An unknown word that the model copied by itself is a name."""
    masked = {span.text.casefold() for sentence, _ in chosen for span in sentence.spans.values() if span.is_new}
    copied = set(words_of(written)) - masked if unknown else ()
    unknown = [word for word in unknown if word.casefold() not in copied]
    if not missing and not unknown:
        return translation
    raised = list(translation.flags)
    if missing:
        raised.append(flags.MISSING_WORDS)
    if unknown:
        raised.append(flags.UNKNOWN_WORDS)
    return replace(
        translation,
        flags=flags.in_order(raised),
        missing_words=tuple(dict.fromkeys(missing)),
        unknown_words=tuple(dict.fromkeys(unknown)),
    )


def _general(translation: Translation, chosen: Chosen, words: int) -> dict[str, float]:
    tokens = sum(candidate.tokens for _, candidate in chosen)
    source, written = (
        max(1, len(text.encode(errors="replace"))) for text in (translation.source, translation.translation)
    )
    kept = sum(len(span.text) for sentence, _ in chosen for span in sentence.spans.values())
    features = {
        "score": max(translation.score, -3),
        "summed_score": -math.log1p(max(-translation.score, 0) * tokens),
        "length": math.log(words),
        "length_ratio": min(max(math.log(written / source), -1), 1),
        "kept": min(1, kept / max(1, len(translation.translation))),
        "fault": float(not _FAULTS.isdisjoint(translation.flags)),
    }
    if steered := [(one.tokens, one.score, one.hypothesis.retrieved) for _, one in chosen if one.hypothesis.retrieved]:
        features |= _retrieval(steered, tokens)
        # The estimate may have been fitted without retrieval. The scores that it saw then are about halfway between the
        # score with retrieval and the model's own.
        score = translation.score - features["steered"] / 2
        features |= {"score": max(score, -3), "summed_score": -math.log1p(max(-score, 0) * tokens)}
    beams = [
        (candidate.tokens, *_agreement(candidate.hypothesis))
        for _, candidate in chosen
        if len(candidate.hypothesis.beam) > 1
    ]
    if beams:
        total = sum(size for size, _, _ in beams)
        features["agreement"] = sum(size * agreement for size, agreement, _ in beams) / total
        features["margin"] = sum(size * margin for size, _, margin in beams) / total
    return features


def _retrieval(steered: list[tuple[int, float, Retrieved]], tokens: int) -> dict[str, float]:
    """What the neighbours added to the score, how many of them agree with the draft, and how near those are."""
    names = {"votes": "votes", "nearness": "best_key", "own_pairs": "follows_own"}
    features = {ours: sum(size * one.evidence[theirs] for size, _, one in steered) for ours, theirs in names.items()}
    features["steered"] = sum(size * (score - one.own_score) for size, score, one in steered)
    return {name: total / tokens for name, total in features.items()}


def _agreement(chosen: Hypothesis) -> tuple[float, float]:
    """How similar the beam's next best hypotheses are to the chosen one, and how far its score is ahead of theirs."""
    own, others = _trigrams(chosen.text), [one for one in chosen.beam if one.tokens != chosen.tokens][:3]
    if not others:
        return 1.0, 0.0
    alike = [2 * len(own & (other := _trigrams(one.text))) / (len(own) + len(other)) for one in others]
    lead = chosen.score - max(one.score for one in others)
    return sum(alike) / len(alike), min(max(lead, -1), 1)


def _trigrams(text: str) -> set[tuple[str, ...]]:
    padded = f"  {text.replace(' ', '')} "
    return set(zip(padded, padded[1:], padded[2:], strict=False))


def _familiarity(counts: list[int], own_counts: list[int], bigrams: list[bool]) -> dict[str, float]:
    return {
        "unknown": counts.count(0) / len(counts),
        "rarest": math.log1p(min(counts)) / 5,
        "own_words": 1 - own_counts.count(0) / len(counts),
        "own_rarest": math.log1p(min(own_counts)) / 5,
        "bigrams": sum(bigrams) / len(bigrams),
    }


def _alignment(
    lexicon: Lexicon, words: list[list[str]], chosen: Chosen, pieces: dict[str, list[int]]
) -> tuple[list[float], list[float]]:
    """How well each source word is explained by some token of the draft, and how well each token explains a word."""
    covered, supported = [], []
    for own, (_, candidate) in zip(words, chosen, strict=True):
        if own:
            sources = np.array([piece for word in own for piece in pieces[word]])
            table = lexicon.look_up(sources[:, None], np.array(candidate.hypothesis.tokens or [0]))
            best = iter(table.max(1).tolist())
            covered += [max(next(best) for _ in pieces[word]) for word in own]
            supported += table.max(0).tolist()
    return covered, supported


def _coverage(covered: list[float], expected: list[bool], supported: list[float]) -> dict[str, float]:
    logs = [math.log(_FLOOR + best) / 3 for best in covered]
    return {
        "coverage": sum(logs) / len(logs),
        "worst_coverage": min((log for log, counts in zip(logs, expected, strict=True) if counts), default=-0.5),
        "support": sum(math.log(_FLOOR + best) / 3 for best in supported) / len(supported),
    }
