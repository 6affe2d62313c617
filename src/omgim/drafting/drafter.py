"""Answering questions from the memory and the model, in large batches and once for each text.

Whatever drafts a text is a coroutine. It pauses where it needs the model, and `Drafter.run` goes on with it once the
questions of all the others have been gathered and answered too.
"""

import re
import types
from collections.abc import Callable, Coroutine, Generator, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from omgim.drafting.drafts import Draft
from omgim.formats.unit import Unit
from omgim.memory.exact import Memory
from omgim.memory.revising import REWORDED, Piece
from omgim.text.normalize import has_letters
from omgim.text.restoration import Markup

if TYPE_CHECKING:
    from omgim.translation.pipeline import Translation

T = TypeVar("T")
Drafting = Coroutine[Any, Any, T]
Translate = Callable[[str, "Drafter"], Drafting[Draft]]
Ask = Callable[..., Sequence[Draft]]  # takes texts, their markup and, only if any has one, their `contexts`
Question = tuple[str, Markup | None, str]  # a text, its markup and its context
TEXTS_PER_CALL = 1000  # enough for the engine to sort into full batches, and few enough for progress to show
_LINE_BREAK = re.compile(r"[\r\n]+")


@types.coroutine
def together(jobs: Iterable[Drafting[T]]) -> Generator[None, None, list[T]]:
    """Runs them side by side, so that their questions share a batch."""
    unfinished, results = dict(enumerate(jobs)), {}
    while True:
        for number, job in list(unfinished.items()):
            try:
                job.send(None)
            except StopIteration as end:
                results[number] = end.value
                del unfinished[number]
        if not unfinished:
            return [results[number] for number in range(len(results))]
        yield


@types.coroutine
def _next_batch() -> Generator[None, None, None]:
    yield


@dataclass(frozen=True)
class Drafter:
    """Its copies, such as those for another markup, share its questions and answers."""

    ask: Ask
    source_lang: str
    target_lang: str
    memory: Memory
    min_quality: float = 0
    patterns: Sequence[str] = ()  # those of --protect, which the translator keeps
    steer: Callable[[list[tuple[str, str]]], object] = len  # gives the model people's pairs to draw on
    reads_context: bool = False  # only then is a text asked for again in another context
    texts_per_call: int | None = None  # few for a slow model, whose every answer is worth saving and showing at once
    context: str = ""  # what is known of the unit in hand
    markup: Markup | None = None  # of the document in hand
    markers: str = ""  # the characters that mark an accelerator in it
    _answers: dict[Question, Draft] = field(default_factory=dict)
    _waiting: dict[Question, None] = field(default_factory=dict)

    @property
    def languages(self) -> tuple[str, str]:
        return self.source_lang, self.target_lang

    def knowing(self, pairs: Iterable[tuple[str, str]]) -> "Drafter":
        """A drafter that draws on these translations before those of its memory."""
        memory = Memory(chain(pairs, self.memory.pairs()))
        self.steer(list(memory.pairs()))
        return replace(self, memory=memory)

    def about(self, unit: Unit) -> "Drafter":
        """A drafter that tells the model this unit's key and comments, if it is one that can read them."""
        if not self.reads_context:
            return self
        key = "" if unit.name in unit.sources else unit.name
        lines = [f"Key: {key}"] * bool(key) + [f"Comment: {' '.join(note.split())}" for note in unit.notes]
        return replace(self, context="\n".join(lines))

    def run(self, jobs: Iterable[Drafting[T]], on_progress: Callable[[int], object] = bool) -> list[T]:
        """`on_progress` gets the number of texts that the model has just translated."""
        steps = together(jobs)
        while True:
            try:
                steps.send(None)
            except StopIteration as end:
                return end.value
            while questions := list(islice(self._waiting, self.texts_per_call or TEXTS_PER_CALL)):
                for markup in dict.fromkeys(kind for _, kind, _ in questions):
                    own = [question for question in questions if question[1] == markup]
                    for question, draft in zip(own, answers_to(own, self.ask), strict=True):
                        self._answers[question] = draft
                        del self._waiting[question]
                on_progress(len(questions))

    def forget(self) -> None:
        self._answers.clear()

    def recall(self, text: str) -> Draft | None:
        """A person's translation of exactly this text."""
        target = self.memory.recall(text)
        return Draft(text, target, origin="memory") if target else None

    async def translate(self, text: str) -> Draft:
        """A translation of a one-line paragraph, with its surrounding whitespace and its inline markup."""
        draft = await self.assemble(self.memory.plan(text, self.languages), _ask_model)
        return draft.saying(one_line(draft.text, text)) if _LINE_BREAK.search(draft.text) else draft

    async def assemble(self, pieces: Sequence[Piece], translate: Translate) -> Draft:
        """One draft from pieces that people's translations give in part. `translate` drafts the rest."""
        if len(pieces) == 1:
            return await self._piece(pieces[0], translate)
        parts = await together(self._piece(piece, translate) for piece in pieces)
        return Draft.joined("".join(piece.source for piece in pieces), "".join(part.text for part in parts), parts)

    async def _piece(self, piece: Piece, translate: Translate) -> Draft:
        if piece.reused is None:
            return await translate(piece.source, self) if piece.source.strip() else Draft.kept(piece.source)
        # The memory holds the old sentence, whose draft is to be compared with the new one's.
        model = replace(self, memory=Memory())
        answers = dict(zip(piece.questions, await together(translate(q, model) for q in piece.questions), strict=True))
        text = piece.translation(lambda question: answers[question].text)
        if not (fresh := answers.get(piece.source)):
            return Draft(piece.source, text, origin="memory" if piece.is_exact else "revised")
        if text == fresh.text:
            return fresh
        return replace(fresh, text=text, origin="revised", alternatives=()).flagged(REWORDED)


async def _ask_model(text: str, drafter: Drafter) -> Draft:
    if not has_letters(text):
        return Draft.kept(text)
    if (question := (text, drafter.markup, drafter.context)) not in drafter._answers:
        drafter._waiting[question] = None
        await _next_batch()
    return drafter._answers[question]


def answers_to(questions: Sequence[Question], ask: Ask) -> Sequence[Draft]:
    """They are all of one markup."""
    texts, markups, contexts = map(list, zip(*questions, strict=True))
    return ask(texts, markups[0], contexts=contexts) if any(contexts) else ask(texts, markups[0])


def asking(translate: Callable[..., Sequence["Translation"]]) -> Ask:
    """`translate` takes texts and `markup`, as `Translator.translate_detailed` does."""
    return lambda texts, markup, **more: list(map(_as_draft, texts, translate(texts, markup=markup, **more)))


def _as_draft(text: str, result: "Translation") -> Draft:
    return Draft(
        text,
        # An empty line would end a paragraph or a cue, and lose the source as well.
        one_line(result.translation, text) if result.translation.strip() else text,
        tuple(result.flags),
        result.score,
        alternatives=tuple((one_line(other, text), score) for other, score in result.alternatives),
        quality=result.quality,
        missing_words=tuple(result.missing_words),
        unknown_words=tuple(result.unknown_words),
        neighbours=tuple(result.neighbours),
    )


def one_line(translation: str, source: str) -> str:
    """Without line breaks, unless the source has some."""
    return translation if _LINE_BREAK.search(source) else _LINE_BREAK.sub(" ", translation)
