"""A `Translator` whose model is on a chat server."""

import logging
from collections.abc import Iterable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, cast

from omgim.memory.exact import Memory
from omgim.memory.library import Library
from omgim.text.glossary import Glossary
from omgim.translation.chat.client import Client
from omgim.translation.chat.decoding import ChatDecoder, ChatEngine
from omgim.translation.chat.prompt import language_name
from omgim.translation.engines.engine import Engine
from omgim.translation.leftovers import Leftovers
from omgim.translation.pipeline import Pipeline, Translation
from omgim.translation.translator import Translator, checked_texts

log = logging.getLogger(__name__)


class _ChatPipeline(Pipeline):
    """For one text, since each has a prompt of its own."""

    def __init__(self, engine: ChatEngine, options: dict[str, Any], text: str = "", context: str = "") -> None:
        super().__init__(cast(Engine, engine), *engine.languages, **options)
        self._decoder = ChatDecoder(engine, self._protect, text, context)
        self._leftovers = Leftovers(self._decoder, self._fragments, None)


class ChatTranslator(Translator):
    def __init__(
        self,
        client: Client,
        languages: tuple[str, str],
        glossary: Glossary | None = None,
        memory: Memory | None = None,
        protect: bool = True,
        patterns: Sequence[str] = (),
        retrieval: bool = True,
    ) -> None:
        library = Library(memory=memory.pairs() if memory else ())
        self._engine = ChatEngine(client, languages, library if retrieval else None)
        self._options = {"glossary": glossary, "protect": protect, "patterns": patterns}
        super().__init__(_ChatPipeline(self._engine, self._options), *languages, memory, library=library)
        log.info(f"Asking {client.model} at {client.base_url} for {' to '.join(map(language_name, languages))}.")

    def translate_detailed(
        self, texts: Iterable[str], *, contexts: Sequence[str] = (), **options: Any
    ) -> list[Translation]:
        """`contexts` say what is known of each text, such as its key. `batch_size` texts are asked for at once."""
        super().translate_detailed([], **options)  # checks them
        texts = checked_texts(texts)
        questions = list(zip(texts, contexts or [""] * len(texts), strict=True))
        distinct = list(dict.fromkeys(questions))

        def translate(question: tuple[str, str]) -> Translation:
            pipeline = _ChatPipeline(self._engine, self._options, *question)
            translator = Translator(pipeline, self.source_lang, self.target_lang, self._memory)
            return translator.translate_detailed(question[:1], **options)[0]

        if (threads := min(options.get("batch_size") or 1, len(distinct))) > 1:
            with ThreadPool(threads) as pool:  # unlike an executor's, its threads do not hold up Ctrl-C
                answers = dict(zip(distinct, pool.imap(translate, distinct), strict=True))
        else:
            answers = {question: translate(question) for question in distinct}
        return [answers[question] for question in questions]
