"""One `generate()` call, step by step, beside the teacher-forced pass over a reference."""

import time
from collections.abc import Mapping
from itertools import pairwise, zip_longest
from typing import Any

from torch import Tensor
from transformers import LogitsProcessor

from omgim.errors import InputError
from omgim.inspection.labels import SPACE_MARK
from omgim.inspection.subject import FollowScripts, Ids, Script, Subject

_RUNNERS_UP = 3


class _Stopwatch(LogitsProcessor):
    def __init__(self, subject: Subject) -> None:
        self.subject, self.readings = subject, [time.perf_counter()]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        self.subject.wait()
        self.readings.append(time.perf_counter())
        return scores


def trace(
    subject: Subject,
    text: str,
    reference: str | None = None,
    forced: Mapping[int, str] | None = None,
    max_new_tokens: int | None = None,
) -> dict[str, Any]:
    """The probabilities are the model's own, even where `forced` overrides its choice."""
    source = subject.fitting(subject.source_ids(text), "the text")
    script, limit = _script(subject, forced or {}), subject.token_limit(source, max_new_tokens)
    subject.generate([source], 2)  # warm up, since a process's first call is slow
    stopwatch = _Stopwatch(subject)
    output = subject.generate([source], limit, stopwatch, FollowScripts([script]), output_logits=True)
    chosen = output.sequences[0, 1:].tolist()
    if missed := [step for step in forced or {} if step > len(chosen)]:
        raise InputError(f"generation stopped at step {len(chosen)}, before step {missed[0]}. Force an earlier step.")

    steps = _steps(subject, chosen, [logits[0] for logits in output.logits])
    for step, (before, after) in zip(steps, pairwise(stopwatch.readings), strict=True):
        step |= {"forced": step["step"] in script, "milliseconds": round(1000 * (after - before), 3)}
    result = {
        "source": text,
        "source_tokens": subject.pieces(source),
        "steps": steps,
        "stopped": "end" if chosen[-1] == subject.end_token else "limit",
        "translation": subject.text(chosen),
    }
    return result if reference is None else result | _beside_reference(subject, source, chosen, reference)


def _steps(subject: Subject, tokens: Ids, logits: list[Tensor]) -> list[dict[str, Any]]:
    steps = []
    for number, (read, token, scores) in enumerate(zip(subject.shifted(tokens), tokens, logits, strict=True), 1):
        probabilities = scores.float().softmax(-1)
        best = probabilities.topk(_RUNNERS_UP + 1).indices.tolist()
        own, *others = (
            {"token": subject.pieces([index])[0], "id": index, "probability": probabilities[index].item()}
            for index in [token, *(other for other in best if other != token)][: _RUNNERS_UP + 1]
        )
        steps.append({"step": number, "input": subject.pieces([read])[0], **own, "runners_up": others})
    return steps


def _beside_reference(subject: Subject, source: Ids, chosen: Ids, reference: str) -> dict[str, Any]:
    target = subject.fitting(subject.target_ids(reference), "the reference")
    started = time.perf_counter()
    logits = subject.teacher_force([source], [target]).logits[0]
    subject.wait()
    milliseconds = round(1000 * (time.perf_counter() - started), 3)
    steps = _steps(subject, target, list(logits))
    for step in steps:
        step["guess"] = max([step, *step["runners_up"]], key=lambda entry: entry["probability"])["token"]
    parted = (number for number, (own, right) in enumerate(zip_longest(chosen, target), 1) if own != right)
    return {
        "teacher_forced": {"reference": reference, "steps": steps, "milliseconds": milliseconds},
        "parted_at": next(parted, None),
    }


def _script(subject: Subject, forced: Mapping[int, str]) -> Script:
    """A text that is one piece takes one step. Any other is split into pieces, which take the next steps too."""
    vocabulary = subject.tokenizer.get_vocab()
    script: dict[int, int] = {}
    for first, text in sorted(forced.items()):
        spellings = (text, text.replace(SPACE_MARK, " "), text.replace(" ", SPACE_MARK))
        ids = [vocabulary[piece] for piece in spellings if piece in vocabulary][:1]
        ids = ids or subject.word_ids(spellings[1])
        if not ids or subject.tokenizer.unk_token_id in ids:
            raise InputError(f"--force {first}={text}: this model cannot write that. Force another word.")
        if first in script:
            raise InputError(f"--force {first}={text}: the word forced before it still needs that step. Move one.")
        script |= dict(enumerate(ids, first))
    return script
