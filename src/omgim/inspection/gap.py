"""Measuring how a model does under teacher forcing, and how it does when it generates on its own."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean
from typing import Any

import torch
from torch.nn import functional as F

from omgim.errors import InputError
from omgim.evaluation.scores import chrf
from omgim.evaluation.scoring import spread
from omgim.inspection.leaks import dependencies, leaks
from omgim.inspection.subject import Ids, Subject
from omgim.inspection.verdict import verdict

log = logging.getLogger(__name__)

_BATCH_TOKENS = 1024  # small, because a parallel pass holds a whole vocabulary's scores for each token
_POSITION_BANDS = (1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 65)  # the first position of each band
_LENGTH_BANDS = (1, 6, 11, 16, 21, 31, 51)
_TIMED_SENTENCES = 20
_SHORTEST_TO_DERAIL = 4  # in tokens, so that some follow the planted mistake


@dataclass
class _Sentence:
    source: Ids
    target: Ids
    reference: str
    losses: list[float] = field(default_factory=list)
    guesses: Ids = field(default_factory=list)  # each token predicted from the reference so far
    output: Ids = field(default_factory=list)  # each token predicted from the model's own tokens so far


def measure_gap(subject: Subject, pairs: Sequence[tuple[str, str]], most: int) -> dict[str, Any]:
    sentences = _encode(subject, pairs, most)
    for batch in _batches(sentences):
        sources = [sentence.source for sentence in batch]
        logits = subject.teacher_force(sources, [sentence.target for sentence in batch]).logits
        for sentence, scores, output in zip(batch, logits, subject.run_freely(sources), strict=True):
            scores, labels = scores[: len(sentence.target)], torch.tensor(sentence.target, device=scores.device)
            sentence.losses = F.cross_entropy(scores, labels, reduction="none").tolist()
            sentence.guesses, sentence.output = scores.argmax(-1).tolist(), output

    first = sentences[0]
    result = _summary(subject, sentences) | {
        "leaks": bool(leaks(dependencies(subject.model, first.source, [subject.start_token, *first.target[:4]]))),
        "empty_outputs": sum(not subject.text(sentence.output) for sentence in sentences),
        "stopped_by_limit": sum(sentence.output[-1] != subject.end_token for sentence in sentences),
        "by_position": [
            {"positions": name} | _token_scores(sentences, band) for name, band in _bands(_POSITION_BANDS, sentences)
        ],
        "by_length": [
            {"lengths": name} | _summary(subject, group)
            for name, band in _bands(_LENGTH_BANDS, sentences)
            if (group := [sentence for sentence in sentences if len(sentence.target) in band])
        ],
        "recovery": _recovery(subject, sentences),
        "timing": _timing(subject, spread(sentences, _TIMED_SENTENCES)),
    }
    return result | verdict(result)


def _encode(subject: Subject, pairs: Sequence[tuple[str, str]], most: int) -> list[_Sentence]:
    taken = spread(pairs, most)
    if len(taken) < len(pairs):
        log.info(f"Measuring {most:,} of {len(pairs):,} pairs; --max_eval_samples changes that")
    encoded = (_Sentence(subject.source_ids(a), subject.target_ids(b), b) for a, b in taken if a and b)
    usable = [sentence for sentence in encoded if subject.fits(sentence.source) and subject.fits(sentence.target)]
    if not usable:
        raise InputError("every test pair has an empty side or is too long to inspect. Give one sentence a row.")
    if len(usable) < len(taken):
        log.warning(
            f"left out {len(taken) - len(usable):,} of {len(taken):,} pairs: they have an empty side or are too long."
        )
    return usable


def _batches(sentences: Sequence[_Sentence]) -> Iterator[list[_Sentence]]:
    def length(sentence: _Sentence) -> int:
        return max(len(sentence.source), len(sentence.target))

    waiting = sorted(sentences, key=length, reverse=True)
    while waiting:
        size = max(1, _BATCH_TOKENS // length(waiting[0]))
        yield waiting[:size]
        del waiting[:size]


def _bands(firsts: Sequence[int], sentences: Sequence[_Sentence]) -> Iterator[tuple[str, range]]:
    end = max(len(sentence.target) for sentence in sentences) + 1
    for first, following in zip(firsts, [*firsts[1:], end], strict=True):
        if band := range(first, min(following, end)):
            yield f"{first}-{band[-1]}" if len(band) > 1 else str(first), band


def _token_scores(sentences: Sequence[_Sentence], band: range | None = None) -> dict[str, Any]:
    """Over the reference tokens whose positions, counted from 1, are in `band`."""
    places = [(s, i) for s in sentences for i in range(len(s.target)) if band is None or i + 1 in band]
    return {
        "tokens": len(places),
        "teacher_forced_accuracy": round(fmean(s.guesses[i] == s.target[i] for s, i in places), 4),
        "free_running_accuracy": round(fmean(s.output[i : i + 1] == [s.target[i]] for s, i in places), 4),
        "loss": round(fmean(s.losses[i] for s, i in places), 4),
    }


def _summary(subject: Subject, sentences: Sequence[_Sentence]) -> dict[str, Any]:
    return {
        "sentences": len(sentences),
        **_token_scores(sentences),
        "teacher_forced_chrf": _chrf(subject, [sentence.guesses for sentence in sentences], sentences),
        "chrf": _chrf(subject, [sentence.output for sentence in sentences], sentences),
    }


def _chrf(subject: Subject, outputs: Sequence[Ids], sentences: Sequence[_Sentence]) -> float:
    return round(chrf([subject.text(ids) for ids in outputs], [sentence.reference for sentence in sentences]), 2)


def _recovery(subject: Subject, sentences: Sequence[_Sentence]) -> dict[str, Any] | None:
    """Replace the token a third of the way into each output with another from the references, and generate on.

    The output has recovered if it still ends with everything that followed the replaced token.
    """
    tokens = sorted({token for sentence in sentences for token in sentence.target} - {subject.end_token})
    whole = [s for s in sentences if len(s.output) >= _SHORTEST_TO_DERAIL and s.output[-1] == subject.end_token]
    if not whole or len(tokens) < 2:
        return None
    random, tried, derailed = Random(0), [], []
    for batch in _batches(whole):
        scripts = []
        for sentence in batch:
            place = len(sentence.output) // 3
            wrong = next(token for token in random.sample(tokens, 2) if token != sentence.output[place])
            scripts.append({place + 1: wrong})
        tried += batch
        derailed += subject.run_freely([sentence.source for sentence in batch], scripts)
    rests = [sentence.output[len(sentence.output) // 3 + 1 :] for sentence in tried]
    return {
        "sentences": len(tried),
        "recovered": round(fmean(ids[-len(rest) :] == rest for ids, rest in zip(derailed, rests, strict=True)), 4),
        "chrf_before": _chrf(subject, [sentence.output for sentence in tried], tried),
        "chrf_after": _chrf(subject, derailed, tried),
    }


def _timing(subject: Subject, sentences: Sequence[_Sentence]) -> dict[str, Any]:
    """One sentence at a time, with as many steps as the reference has tokens, so that both do the same work."""
    parallel = stepwise = 0.0
    for sentence in sentences:
        steps, started = len(sentence.target), time.perf_counter()
        subject.teacher_force([sentence.source], [sentence.target])
        subject.wait()
        between = time.perf_counter()
        subject.generate([sentence.source], steps, min_new_tokens=steps)
        subject.wait()
        parallel += between - started
        stepwise += time.perf_counter() - between
    return {
        "sentences": len(sentences),
        "tokens_per_sentence": round(fmean(len(sentence.target) for sentence in sentences), 1),
        "parallel_milliseconds": round(1000 * parallel / len(sentences), 3),
        "stepwise_milliseconds": round(1000 * stepwise / len(sentences), 3),
    }
