"""Getting translations from the memory and the model, in large batches and only once for each text.

Every function that drafts a text is a coroutine, which pauses when it needs the model. `Drafter.run` collects the
questions of all of them, asks the model, and resumes them.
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
Ask = Callable[..., Sequence[Draft]]  # takes texts and their markup, and also `contexts` if any text has one
Question = tuple[str, Markup | None, str]  # a text, its markup and its context
TEXTS_PER_CALL = 1000  # enough for the engine to sort into full batches, and few enough for progress to show
_LINE_BREAK = re.compile(r"[\r\n]+")


@types.coroutine
def together(jobs: Iterable[Drafting[T]]) -> Generator[None, None, list[T]]:
    """Runs the jobs side by side, so that their questions share a batch."""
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
    """Copies of a drafter, such as one for another markup, share its questions and answers."""

    ask: Ask
    source_lang: str
    target_lang: str
    memory: Memory
    min_quality: float = 0
    patterns: Sequence[str] = ()  # those of --protect, which the translator keeps
    steer: Callable[[list[tuple[str, str]]], object] = len  # gives the model people's pairs for retrieval
    reads_context: bool = False  # if so, the same text is translated again in each context
    texts_per_call: int | None = None  # set low for a slow model, so that each answer is saved and shown at once
    context: str = ""  # the key and comments of the current unit
    markup: Markup | None = None  # of the current document
    markers: str = ""  # the characters that mark an accelerator in that document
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
        """A drafter that gives the model this unit's key and comments, if the model can read them."""
        if not self.reads_context:
            return self
        lines = [f"Key: {unit.name}"] if unit.name and unit.name not in unit.sources else []
        lines += [f"Comment: {' '.join(note.split())}" for note in unit.notes]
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
        """Joins pieces, some of which reuse people's translations, into one draft. `translate` drafts the others."""
        if len(pieces) == 1:
            return await self._piece(pieces[0], translate)
        parts = await together(self._piece(piece, translate) for piece in pieces)
        return Draft.joined("".join(piece.source for piece in pieces), "".join(part.text for part in parts), parts)

    async def _piece(self, piece: Piece, translate: Translate) -> Draft:
        if piece.reused is None:
            return await translate(piece.source, self) if piece.source.strip() else Draft.kept(piece.source)
        # Bypass the memory, which holds the old sentence: the model's drafts of the old and the new one are compared.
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
    """All the questions must have the same markup."""
    texts, markups, contexts = map(list, zip(*questions, strict=True))
    return ask(texts, markups[0], contexts=contexts) if any(contexts) else ask(texts, markups[0])


def asking(translate: Callable[..., Sequence["Translation"]]) -> Ask:
    """`translate` takes texts and `markup`, as `Translator.translate_detailed` does."""
    return lambda texts, markup, **more: list(map(_as_draft, texts, translate(texts, markup=markup, **more)))


def _as_draft(text: str, result: "Translation") -> Draft:
    return Draft(
        text,
        # Fall back to the source, because an empty line would end a paragraph or a cue.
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
    """Removes line breaks, unless the source has some."""
    return translation if _LINE_BREAK.search(source) else _LINE_BREAK.sub(" ", translation)
