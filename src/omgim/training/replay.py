"""Keeping a background beside its model, and choosing the part of it to learn again beside a project's text."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from omgim.alignment.terms import keeps_to, learn_terms
from omgim.corpus.reading import TextPair
from omgim.memory.stored import StoredPairs
from omgim.storage.run_info import BACKGROUND_FILE, RunInfo
from omgim.training.data import TrainingData

log = logging.getLogger(__name__)

_WORD = re.compile(r"\w+")
_MOST_REPLAYED = 30_000  # pairs
_PROJECT_SHARE = 0.3  # of the tokens in a pass
_SHARPNESS = 4  # at 0 the draw is uniform; a high value takes only the pairs that are most like the project's
_MOST_REPEATS = 6  # of a project's pair in one pass


def save_background(data: TrainingData, folder: Path) -> None:
    table = data.train.with_format("arrow")[:].select(["source", "target"])
    pq.write_table(table, folder / BACKGROUND_FILE, compression="zstd")


def with_background(data: TrainingData, base: Path, info: RunInfo, known: Sequence[TextPair] = ()) -> TrainingData:
    """The project's data, with credit to the base's background and, if that is at hand, some of it to replay."""
    credited = info.data.get("train" if info.background_job else "background")
    data = replace(data, summary=data.summary | {"background": credited}) if credited else data
    stored = StoredPairs.of(known) if known else StoredPairs.load(base, info)
    data = replace(data, stored=stored or (StoredPairs.of(()) if credited else None))
    if not (pairs := known or (stored.pairs() if stored and info.background_job else ())):
        if info.background_job:
            log.info("The general model's background is not at hand. With --background, it would forget less of it.")
        return data
    project = data.sample(50_000, people_only=True)
    # The project's own translations and terms win, since nothing that contradicts them is replayed.
    terms, taken = learn_terms(project, info.target_lang, largest_share=1), {source.casefold() for source, _ in project}
    agreeing = [pair for pair in pairs if pair[0].casefold() not in taken and keeps_to(terms, *pair)]
    chosen = _most_like(agreeing, project or data.sample(50_000))
    log.info(f"Replaying the {len(chosen):,} pairs of the background that are most like these")
    return replace(data, replay=chosen, known=known)


def _most_like(background: Sequence[TextPair], project: Sequence[TextPair]) -> list[TextPair]:
    """Drawn by how much likelier their words, on both sides, are in the project (after Moore and Lewis, 2010)."""
    ids: dict[str, int] = {}
    rows, words = [], []
    for row, pair in enumerate([*background, *project]):
        for word in _WORD.findall(" ".join(pair).casefold()):
            rows.append(row)
            words.append(ids.setdefault(word, len(ids)))
    row_of, word_of = np.array(rows, dtype=int), np.array(words, dtype=int)
    is_general = row_of < len(background)
    general, own = (np.bincount(word_of[part], minlength=len(ids)) + 0.0 for part in (is_general, ~is_general))
    # Smoothed towards the background: most words of a project's next strings are not in its present ones.
    ratio = np.log(0.5 + 0.5 * (own / max(own.sum(), 1)) / ((general + 1) / max(general.sum(), 1)))
    size = len(background) + len(project)
    likeness = np.bincount(row_of, ratio[word_of], size) / (np.bincount(row_of, minlength=size) + 1)
    drawn = likeness[: len(background)] * _SHARPNESS + np.random.default_rng(0).gumbel(size=len(background))
    return [background[row] for row in np.sort(np.argsort(-drawn, kind="stable")[:_MOST_REPLAYED])]


def project_repeats(project_tokens: int, replay_tokens: int) -> int:
    """How often each of the project's pairs comes in one pass over the replayed ones."""
    wanted = _PROJECT_SHARE / (1 - _PROJECT_SHARE) * replay_tokens / max(project_tokens, 1)
    return round(min(max(wanted, 1), _MOST_REPEATS))
