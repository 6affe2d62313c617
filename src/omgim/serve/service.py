"""One language pair's model and memory. Requests that arrive together are translated as one batch, in one thread."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

from omgim.drafting.drafter import Drafter, Drafting, T, asking, together
from omgim.drafting.drafts import Draft
from omgim.drafting.lines import draft_text
from omgim.drafting.units import draft_page
from omgim.errors import OmgimError
from omgim.formats.document import Document
from omgim.formats.registry import DOCUMENT_FORMATS
from omgim.memory.exact import Memory
from omgim.translation.chat.client import ServerError
from omgim.translation.engines.engine import SearchKeywords
from omgim.translation.translator import Translator

MOST_WAITING_REQUESTS = 256
MOST_WAITING_CHARACTERS = 200_000
_BATCH_CHARACTERS = 20_000
_LINGER_SECONDS = 0.005  # how long to wait for the other clients of the last batch, which are likely to ask again

Pairs = Sequence[tuple[str, str]]


class OverloadedError(OmgimError):
    pass


@dataclass(frozen=True)
class Query:
    texts: Sequence[str]
    is_html: bool = False
    n_best: int = 1

    @property
    def size(self) -> int:
        return sum(map(len, self.texts))


class Service:
    def __init__(
        self,
        languages: tuple[str, str],
        open_translator: Callable[[], Translator],
        search: SearchKeywords,
        memory: Pairs = (),
        patterns: Sequence[str] = (),
        reads_context: bool = False,
    ) -> None:
        """The model is opened, and `project` is asked for its pairs, when a request needs them."""
        self.languages, self.patterns, self._reads_context = languages, patterns, reads_context
        self.project: Callable[[], Pairs] = tuple
        self._translator, self._search, self._given = cache(open_translator), search, memory
        # Only the worker touches the memory, and it takes jobs in order, so a change applies to the next request.
        self._worker = ThreadPoolExecutor(1)
        self._corrections: dict[Hashable, tuple[Pairs, bool]] = {}
        self._memory: Memory | None = None
        self._waiting: deque[tuple[Query, asyncio.Future[list[Draft]]]] = deque()
        self._runner: asyncio.Task[None] | None = None
        self._crowd, self._has_gathered = 0, asyncio.Event()

    def learn(self, name: Hashable, pairs: Pairs, is_in_project: bool = False) -> None:
        """These pairs override all earlier ones. Those from the project apply for as long as it still has them."""
        self._worker.submit(self._learn, name, pairs, is_in_project)

    def forget(self, name: Hashable = None) -> None:
        """Drops the pairs of this name, and makes the next request read the project's pairs again."""
        self._worker.submit(self._forget, name)

    def _learn(self, name: Hashable, pairs: Pairs, is_in_project: bool) -> None:
        self._corrections.pop(name, None)
        self._corrections[name] = pairs, is_in_project
        if self._memory is not None:
            self._memory.correct(pairs)
            self._translator().add_approved(pairs)

    def _forget(self, name: Hashable) -> None:
        self._corrections.pop(name, None)
        self._memory = None

    def _drafter(self, n_best: int = 1) -> Drafter:
        translator = self._translator()
        if self._memory is None:
            project, corrections = dict.fromkeys(self.project()), reversed(self._corrections.values())
            latest = [pair for pairs, is_own in corrections for pair in pairs if not is_own or pair in project]
            self._memory = Memory(chain(latest, project, self._given))
            translator.set_approved(self._memory.pairs())
        ask = asking(partial(translator.translate_detailed, n_best=n_best, **self._search))
        return Drafter(
            ask, *self.languages, self._memory, patterns=translator.patterns, reads_context=self._reads_context
        )

    async def run(self, job: Callable[[Drafter], Drafting[T]]) -> T:
        """Runs a drafting job between two batches."""

        def result() -> T:
            return (drafter := self._drafter()).run([job(drafter)])[0]

        return await asyncio.wrap_future(self._worker.submit(result))

    async def translate(self, query: Query) -> list[Draft]:
        size = query.size + sum(other.size for other, _ in self._waiting)
        if len(self._waiting) >= MOST_WAITING_REQUESTS or size > MOST_WAITING_CHARACTERS:
            raise OverloadedError("Slowdown: too many requests are waiting. Try again in a moment.")
        self._waiting.append((query, answer := asyncio.get_running_loop().create_future()))
        if len(self._waiting) >= self._crowd:
            self._has_gathered.set()
        if not self._runner or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        return await answer

    async def _run(self) -> None:
        while self._waiting:
            if len(self._waiting) < self._crowd:
                self._has_gathered.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._has_gathered.wait(), _LINGER_SECONDS)
            batch = [self._waiting.popleft()]
            size = batch[0][0].size
            while self._waiting and (size := size + self._waiting[0][0].size) <= _BATCH_CHARACTERS:
                batch.append(self._waiting.popleft())
            results = await asyncio.wrap_future(self._worker.submit(self._answer, [query for query, _ in batch]))
            self._crowd = len(batch) + len(self._waiting)
            for (_, answer), result in zip(batch, results, strict=True):
                if answer.cancelled():
                    continue
                if isinstance(result, Exception):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)

    def _answer(self, queries: list[Query]) -> Sequence[list[Draft] | Exception]:
        try:
            return self._drafts(queries)
        except ServerError as error:  # the chat server is down, and retrying each request would only make them wait
            return [error] * len(queries)
        except Exception as error:  # retry one by one, so that one bad request does not fail the others
            return [error] if len(queries) == 1 else [self._answer([query])[0] for query in queries]

    def _drafts(self, queries: list[Query]) -> list[list[Draft]]:
        results: dict[int, list[Draft]] = {}
        for n_best in {query.n_best for query in queries}:
            drafter = self._drafter(n_best)
            numbers = [number for number, query in enumerate(queries) if query.n_best == n_best]
            results |= zip(numbers, drafter.run(_draft_all(queries[n], drafter) for n in numbers), strict=True)
        return [results[number] for number in range(len(queries))]


async def _draft_all(query: Query, drafter: Drafter) -> list[Draft]:
    return await together((_draft_html if query.is_html else draft_text)(text, drafter) for text in query.texts)


async def _draft_html(text: str, drafter: Drafter) -> Draft:
    return drafter.recall(text) or await draft_page(Document("q", DOCUMENT_FORMATS[".html"], text, "utf-8"), drafter)
