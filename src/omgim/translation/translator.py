"""One call to translate."""

import logging
from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Integral
from os import PathLike, fspath
from typing import get_args

from omgim.errors import InputError
from omgim.formats.options import ReadOptions
from omgim.memory.exact import Memory, load_memory
from omgim.memory.library import Library
from omgim.memory.stored import StoredPairs
from omgim.models.locating import locate
from omgim.models.prompting import describe_model
from omgim.storage.run_info import RunInfo
from omgim.text.restoration import Markup
from omgim.translation.engines.backends import open_engine
from omgim.translation.engines.engine import DEFAULT_BEAMS, Search
from omgim.translation.glossaries import GlossarySource, load_glossary
from omgim.translation.pipeline import Pipeline, Translation
from omgim.translation.recalling import translate_with_memory
from omgim.translation.retrieval.opening import open_retrieving
from omgim.translation.sidecars import QualityEstimator, Sidecars

log = logging.getLogger(__name__)


class Translator:
    """A model with its text pipeline. Make one with `from_pretrained`."""

    def __init__(
        self,
        pipeline: Pipeline,
        source_lang: str,
        target_lang: str,
        memory: Memory | None = None,
        estimator: QualityEstimator | None = None,
        library: Library | None = None,
    ) -> None:
        self._pipeline, self._memory, self._estimator = pipeline, memory, estimator
        self._library = Library() if library is None else library
        self.source_lang, self.target_lang = source_lang, target_lang

    @classmethod
    def from_pretrained(
        cls,
        model: str | PathLike[str],
        *,
        backend: str = "auto",
        device: str | None = None,
        revision: str | None = None,
        glossary: GlossarySource | Sequence[GlossarySource] | None = None,
        memory: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
        source_lang: str | None = None,
        target_lang: str | None = None,
        shortlist: bool = False,
        protect: bool | str | Sequence[str] = True,
        trust_remote_code: bool = False,
        retrieval: bool = True,
        base_url: str | None = None,
        timeout: float | None = None,
    ) -> "Translator":
        """Open a run, an adapter, or a checkpoint, from a folder or the Hub.

        `glossary` is a file, a mapping from terms to their required translations, or a list of such. `memory` is a
        corpus of people's translations to reuse, or a list of them. The languages are needed only for a checkpoint
        that does not state them. `protect` is a regular expression, or a list of them, for text that must stay as it
        is; `protect=False` gives the bare model. `trust_remote_code` lets a `scratch` model's edited code run.
        With `retrieval`, similar pairs of the run, its background and the memory steer each draft.

        With `base_url`, `model` is a chat model at that OpenAI-compatible API, which has `timeout` seconds to answer.
        """
        folder = locate(fspath(model), revision) if base_url is None else None
        asked = RunInfo(source_lang or "en", target_lang or "ko")
        info = describe_model(folder, source_lang, target_lang) if folder else asked
        options = ReadOptions(info.source_lang, info.target_lang)
        terms = load_glossary(glossary, options)
        patterns = [protect] if isinstance(protect, str) else [] if isinstance(protect, int | None) else list(protect)
        is_protected = isinstance(protect, Sequence) or bool(protect)
        if terms and not is_protected:
            log.warning("with protect=False the glossary has no effect.")
        corpora = [memory] if isinstance(memory, str | PathLike) else memory or ()
        remembered = load_memory([fspath(corpus) for corpus in corpora], options)
        if folder is None:
            from omgim.translation.chat.client import Client
            from omgim.translation.chat.translator import ChatTranslator

            client, known = Client(str(base_url), fspath(model), timeout), remembered if corpora else None
            return ChatTranslator(client, options.languages, terms, known, is_protected, patterns, retrieval)
        sidecars = Sidecars.load(folder, info)
        choice = backend, device, shortlist, trust_remote_code
        stored = StoredPairs.load(folder, info) if retrieval else None
        steered = (
            open_retrieving(folder, info, choice, stored, sidecars.lexicon, remembered.pairs()) if retrieval else None
        )
        engine = sidecars.around(steered or open_engine(folder, info, *choice))
        pipeline = Pipeline(
            engine,
            info.source_lang,
            info.target_lang,
            terms,
            is_protected,
            confident_score=info.confident_score,
            conventions=info.conventions,
            patterns=patterns,
            seen=sidecars.seen,
        )
        languages, library = (info.source_lang, info.target_lang), steered.library if steered else None
        return cls(pipeline, *languages, remembered if corpora else None, QualityEstimator(engine, sidecars), library)

    def set_approved(self, pairs: Iterable[Sequence]) -> None:
        """Sets the human translations, as (source, target) pairs, that guide every draft from now on.

        Never give it machine drafts. The pairs replace those given before, and outrank `memory` and the run's own. If
        two have the same source, the first counts.
        """
        self._library.replace(pairs)

    def add_approved(self, pairs: Iterable[Sequence]) -> None:
        """Adds approved pairs. They outrank earlier ones for the same source."""
        self._library.add(pairs)

    def remove_approved(self, pairs: Iterable[Sequence]) -> None:
        """Removes approved pairs. The pairs that they had outranked are used again."""
        self._library.remove(pairs)

    @property
    def patterns(self) -> tuple[str, ...]:
        """The regular expressions that it protects: the model's own, and those of `protect`."""
        return self._pipeline.conventions.patterns

    @property
    def has_estimate(self) -> bool:
        """Whether its results have a `quality`."""
        return bool(self._estimator and self._estimator.estimate)

    def translate(
        self,
        texts: Iterable[str],
        *,
        num_beams: int | None = None,
        max_new_tokens: int | None = None,
        batch_size: int | None = None,
    ) -> list[str]:
        """One translation for each text, in order. A blank text stays blank.

        Without `num_beams`, the beam size is 4, or the fast engine uses a faster search that scores as well.
        """
        found = self.translate_detailed(
            texts, num_beams=num_beams, max_new_tokens=max_new_tokens, batch_size=batch_size
        )
        return [result.translation for result in found]

    def translate_detailed(
        self,
        texts: Iterable[str],
        *,
        num_beams: int | None = None,
        n_best: int = 1,
        max_new_tokens: int | None = None,
        batch_size: int | None = None,
        markup: Markup | None = None,
    ) -> list[Translation]:
        """Like `translate`, with each translation's score, quality, flags and origin, and its `n_best` alternatives.

        `markup` is "markdown" or "rst" where the texts' markup language is known; otherwise it is guessed.
        """
        sizes = {"num_beams": num_beams, "n_best": n_best, "max_new_tokens": max_new_tokens, "batch_size": batch_size}
        for name, size in sizes.items():
            is_left_open = size is None and name != "n_best"
            if not is_left_open and not (isinstance(size, Integral) and int(size) >= 1):
                raise InputError(f"{name} cannot be {size!r}. Use a whole number of 1 or more.")
        if markup not in (None, *get_args(Markup)):
            raise InputError(f"markup cannot be {markup!r}. Use one of {', '.join(get_args(Markup))}, or None.")
        beams = max(num_beams or DEFAULT_BEAMS, n_best)
        search = Search(beams, n_best, max_new_tokens, batch_size, is_beam_fixed=num_beams is not None)
        translate = partial(self._translate, search=search, markup=markup)
        if self._memory is None:
            return translate(checked_texts(texts))
        return translate_with_memory(
            checked_texts(texts), self._memory, (self.source_lang, self.target_lang), translate
        )

    def _translate(self, texts: list[str], search: Search, markup: Markup | None) -> list[Translation]:
        found: dict[str, Translation] = {}
        for part in self._pipeline.trace_in_parts(texts, search, markup):
            traces = list(part.values())
            results = self._estimator(traces) if self._estimator else [translation for translation, _ in traces]
            found.update(zip(part, results, strict=True))
        return [found[text] for text in texts]


def checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise InputError("expected a list of texts, not one string. Write translate([text]).")
    try:
        each = iter(texts)
    except TypeError:
        raise InputError(f"expected a list of texts, not {repr(texts)[:40]}. Write translate([text]).") from None
    checked = list(each)
    for index, text in enumerate(checked):
        if not isinstance(text, str):
            raise InputError(f'texts[{index}] is {repr(text)[:40]}, not a string. Give "" for a text that is missing.')
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"texts[{index}] has the lone surrogate {text[error.start]!r} at position {error.start}, which is no "
                "character. Decode the text with its right encoding, or remove that."
            ) from None
    return checked
