"""Getting a usable translation of each sentence out of a chat model: one try, one more, and then a flag."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import cast

from omgim.memory.library import Library, Neighbour
from omgim.text.protection import Protected
from omgim.translation.chat.answers import fault_of, unwrapped
from omgim.translation.chat.client import Answer, Client, Message
from omgim.translation.chat.prompt import MOST_EXAMPLES, messages_for
from omgim.translation.decoding import Candidate, Decoder
from omgim.translation.engines.engine import LONGEST_SOURCE, Engine, Hypothesis, Retrieved, Search
from omgim.translation.input_forms import RAW
from omgim.translation.quality import flags

_UNUSABLE = {flags.CHATTER, flags.REFUSAL, flags.LIMIT, flags.LOOP, flags.EMPTY}  # the source stands in for these
_BYTES_TO_A_TOKEN = 4
_LONGEST_WHOLE = 600  # characters of a text that is shown with each of its sentences
_TOKENS_FOR_THINKING = 4096
_ALMOST_THE_SAME, _UNLIKE = 0.9, 0.6  # shares of the letters that two texts have in common


@dataclass
class ChatEngine:
    """The server keeps its tokenizer and its search to itself, so counts are estimates and every score is 0.

    It is an `Engine` as far as a pipeline with a `ChatDecoder` needs one.
    """

    client: Client
    languages: tuple[str, str]
    library: Library | None  # none if no pairs are to be shown
    thinks: bool = False  # it has been seen to, which takes tokens
    knows_masks = False
    max_source_tokens = LONGEST_SOURCE

    def count_tokens(self, sources: Sequence[str]) -> list[int]:
        return [len(source.encode()) // _BYTES_TO_A_TOKEN + 1 for source in sources]

    def answer(self, messages: list[Message], search: Search, is_retry: bool) -> Answer:
        # A tokenizer may need three tokens for each letter of a script that it has hardly seen.
        room = (32 + 2 * len(messages[-1]["content"].encode())) * (1 + is_retry) + self.thinks * _TOKENS_FOR_THINKING
        answer = self.client.complete(messages, search.max_new_tokens or room)
        self.thinks |= answer.has_thought
        return answer


class ChatDecoder(Decoder):
    """For the sentences of one text. `context` is what is known about that."""

    def __init__(self, engine: ChatEngine, check_spans: bool, text: str, context: str) -> None:
        super().__init__(cast(Engine, engine), *engine.languages, check_spans, retry=True, confident_score=None)
        self._chat, self._text, self._context = engine, text, context
        self._answers: dict[str, Answer] = {}

    def decode(self, sentences: Sequence[Protected], search: Search) -> list[list[Candidate]]:
        return [[self._best(sentence, search)] for sentence in sentences]

    def ask(self, sentences: Sequence[Protected], search: Search) -> list[list[Candidate]]:
        """There is no wider search that could find more."""
        return [[] for _ in sentences]

    def is_worse_than_source(self, candidate: Candidate) -> bool:
        return not _UNUSABLE.isdisjoint(candidate.flags) or super().is_worse_than_source(candidate)

    def _best(self, sentence: Protected, search: Search) -> Candidate:
        library = self._chat.library
        examples = tuple(library.look_up(sentence.source).neighbours[:MOST_EXAMPLES]) if library else ()
        first = self._try(sentence, examples, search, is_retry=False)
        if not first.flags:
            return first
        # If it gives an example's translation again without seeing it, that is its own answer.
        others = tuple(one for one in examples if not _is_copy(first.hypothesis.text, sentence.source, one))
        second = self._try(sentence, others, search, is_retry=True)
        return min(first, second, key=lambda one: (self.is_worse_than_source(one), len(one.flags)))

    def _try(self, sentence: Protected, examples: tuple[Neighbour, ...], search: Search, is_retry: bool) -> Candidate:
        source, languages = sentence.source, self._chat.languages
        is_part = len(self._text) <= _LONGEST_WHOLE and len(self._text.split()) > len(source.split()) + 2
        whole = f"It is part of: {self._text}" if is_part else ""
        messages = messages_for(sentence, languages, examples, f"{self._context}\n{whole}".strip(), is_retry)
        if (asked := repr(messages)) not in self._answers:  # the pipeline comes back for a word that was lost
            self._answers[asked] = self._chat.answer(messages, search, is_retry)
        answer = self._answers[asked]
        text = unwrapped(source, answer.text)
        known = " ".join([*(span.text for span in sentence.spans.values()), *(one.target for one in examples)])
        fault = flags.REFUSAL if answer.is_refused else flags.LIMIT if answer.is_cut_off else None
        if not (fault := fault or fault_of(source, text, languages, known)):
            candidate = self._read(sentence, Hypothesis(text, [], 0.0, "end", (), Retrieved(examples, 0.0, {})), RAW)
            if not (fault := next((flag for flag in candidate.flags if flag in _UNUSABLE), None)):
                candidate.flags += [flags.LOW_CONFIDENCE] * any(_is_copy(text, source, one) for one in examples)
                return candidate
        return Candidate(sentence.masked, 0.0, 1, [fault], Hypothesis(source, [], 0.0, "end"))


def _is_copy(answer: str, source: str, example: Neighbour) -> bool:
    """A small model is apt to repeat the translation of an example that says something else, perhaps with a slip."""
    sources, targets = _likeness(source, example.source), _likeness(answer, example.target)
    return (targets == 1 and sources < 1) or (targets >= _ALMOST_THE_SAME and sources < _UNLIKE)


def _likeness(one: str, other: str) -> float:
    # Not `sequences.similarity`, which passes over frequent items in a long text, and here those are all the letters.
    return SequenceMatcher(None, _wording(one), _wording(other), autojunk=False).ratio()


def _wording(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
