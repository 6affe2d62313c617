"""Choosing the sentences that a teacher translates."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from pathlib import Path

from omgim.corpus.content import Column
from omgim.corpus.monolingual import MonolingualReader, Sentence, sentences_in
from omgim.corpus.report import by_reason, counted
from omgim.corpus.splits import text_key
from omgim.corpus.store import iter_rows
from omgim.errors import InputError
from omgim.settings.config import Role, TrainConfig
from omgim.text.languages import english_name, primary_language, script_letters
from omgim.training.data import TrainingData
from omgim.training.deadline import Deadline

log = logging.getLogger(__name__)

_LONGEST_SENTENCE = 1000  # characters; training would drop its pair anyway
_INNER_SENTENCE_END = re.compile(r"[.!?]\S*\s|[。！？].")  # splitting every pair of a large corpus would be slow
_SURELY_ENGLISH = 0.5  # share of sentences with a word such as "the"


@dataclass(frozen=True)
class Texts:
    """Distinct sentences in a fixed, mixed order, so that a teacher that runs out of time has seen a fair sample."""

    role: Role
    specs: Sequence[str]
    sentences: list[Sentence]
    dropped: Counter[str]

    @property
    def flag(self) -> str:
        return "--source_text" if self.role == "distilled" else "--target_text"


def read_texts(role: Role, config: TrainConfig, people: TrainingData, deadline: Deadline) -> Texts:
    """Without what people have translated already, and without the held-out sentences, which must stay unseen."""
    side, specs = 0 if role == "distilled" else 1, config.texts[role]
    reader = MonolingualReader(config.read_options, bool(side), Path(config.output_dir or ""))
    reasons: dict[str, str] = {}
    for (text,) in iter_rows(people.train, "target" if side else "source"):
        parts = sentences_in(text) if _INNER_SENTENCE_END.search(text) else ()
        reasons |= dict.fromkeys(map(text_key, [text, *parts]), "already in a pair")
    for pair in chain.from_iterable(people.held_out.values()):
        reasons |= dict.fromkeys(map(text_key, [pair[side], *sentences_in(pair[side])]), "in a validation or test set")
    letters, language = script_letters(reader.language), english_name(reader.language)
    sentences, dropped = [], reader.skipped
    for sentence in deadline.watched(reader.read(specs)):
        if reason := reasons.get(key := text_key(sentence.text)):
            dropped[reason] += 1
        elif len(sentence.text) > _LONGEST_SENTENCE:
            dropped["too long"] += 1
        elif letters and not letters.search(sentence.text):
            dropped[f"not in {language}"] += 1
        else:
            sentences.append(sentence)
            reasons[key] = "duplicate"
    sentences.sort(key=lambda sentence: blake2b(sentence.text.encode(), digest_size=8).digest())

    names, left_out = ", ".join(specs), f" (left out: {by_reason(dropped)})" if dropped else ""
    texts = Texts(role, specs, sentences, dropped)
    is_english = Column([sentence.text for sentence in sentences[:500]]).english_share > _SURELY_ENGLISH
    if dropped[f"not in {language}"] > len(sentences) or (is_english and primary_language(reader.language) != "en"):
        raise InputError(f"{names}: most of it is not in {language}. Check {texts.flag} and the two languages.")
    if not sentences:
        raise InputError(f"{names}: no sentence is left to translate{left_out}. Give {texts.flag} new {language} text.")
    log.info(f"Read {counted(len(sentences), f'{language} sentence')} from {names}{left_out}")
    return texts
