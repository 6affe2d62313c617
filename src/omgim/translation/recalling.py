"""Translating with a memory: the model is asked only for what people have not translated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from omgim.memory.exact import Memory
from omgim.memory.revising import REWORDED, Piece
from omgim.translation.pipeline import Translation


def translate_with_memory(
    texts: Sequence[str],
    memory: Memory,
    languages: tuple[str, str],
    translate: Callable[[list[str]], list[Translation]],
) -> list[Translation]:
    plans = {text: memory.plan(text, languages) for text in dict.fromkeys(texts)}
    questions = list(dict.fromkeys(q for plan in plans.values() for piece in plan for q in piece.questions))
    answers = dict(zip(questions, translate(questions), strict=True))
    return [_assembled(text, plans[text], answers) for text in texts]


def _assembled(text: str, plan: list[Piece], answers: Mapping[str, Translation]) -> Translation:
    parts = [_part(piece, answers) for piece in plan]
    if len(parts) == 1:
        return parts[0]
    origins = {part.origin for part in parts if part.source.strip()}
    return Translation(
        text,
        "".join(part.translation for part in parts),
        min(part.score for part in parts),
        tuple(dict.fromkeys(flag for part in parts for flag in part.flags)),
        origin="revised" if "revised" in origins else "model" if "model" in origins else "memory",
        quality=min((part.quality for part in parts if part.quality is not None), default=None),
        missing_words=tuple(word for part in parts for word in part.missing_words),
        unknown_words=tuple(word for part in parts for word in part.unknown_words),
        neighbours=tuple(dict.fromkeys(pair for part in parts for pair in part.neighbours)),
    )


def _part(piece: Piece, answers: Mapping[str, Translation]) -> Translation:
    text = piece.translation(lambda question: answers[question].translation)
    if not piece.questions:
        return Translation(piece.source, text, 0.0, (), origin="memory" if piece.is_exact else "revised")
    fresh = answers[piece.source]
    if text == fresh.translation:
        return fresh
    return replace(fresh, translation=text, flags=(*fresh.flags, REWORDED), alternatives=(), origin="revised")
