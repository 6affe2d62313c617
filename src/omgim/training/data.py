"""The text of a training run: read, cleaned, split, and checked for overlap."""

import logging
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from datasets import Dataset

from omgim.corpus.filters import filter_pairs
from omgim.corpus.provenance import read_sources
from omgim.corpus.reading import Pair, TextPair, iter_all_pairs
from omgim.corpus.report import Report
from omgim.corpus.splits import count_overlap, hold_out
from omgim.corpus.store import Corpus, fingerprint, iter_rows, read_corpus, store
from omgim.errors import InputError
from omgim.evaluation.scoring import scorable
from omgim.memory.stored import StoredPairs
from omgim.settings.config import TrainConfig
from omgim.storage.files import json_line, shipped, whole_file
from omgim.storage.run_info import CorpusSummary
from omgim.training.deadline import Deadline
from omgim.training.folder.own_files import DROPPED_FILE
from omgim.training.folder.run_folder import RunFolder

log = logging.getLogger(__name__)

STARTER_NAME = "omgim starter corpus (model-written)"
_FEWEST_WITHOUT_BACKGROUND = 20_000  # pairs


@dataclass(frozen=True)
class TrainingData:
    train: Dataset
    held_out: dict[str, list[TextPair]]  # valid, and test and general_test if given
    summary: dict[str, CorpusSummary]  # what the run stores: names, sizes and fingerprints
    dropped_path: Path
    replay: Sequence[TextPair] = ()  # of the base's background, learned beside `train`
    known: Sequence[TextPair] = ()  # all of that background, where it was given beside the base
    stored: StoredPairs | None = None  # what the base has to look things up in, where it has a background
    is_background: bool = False
    begun_for: Sequence[TextPair] = ()  # of a general model that the first release began: its project's pairs

    def pairs(self) -> Iterator[TextPair]:
        return chain(iter_rows(self.train, "source", "target"), self.replay)

    def sample(self, most: int) -> list[TextPair]:
        """Training pairs from all over the corpus, the same ones every time."""
        rows = np.sort(np.random.default_rng(0).permutation(len(self.train))[:most])
        chosen = self.train if most >= len(self.train) else self.train.select(rows, keep_in_memory=True)
        return list(iter_rows(chosen, "source", "target"))

    def note_dropped(self, rows: list[int], reason: str) -> None:
        self.summary["train"]["dropped"][reason] = len(rows)
        log.info(f"Dropped {len(rows):,} more: {reason} (listed in {DROPPED_FILE})")
        with self.dropped_path.open("a", encoding="utf-8") as stream:
            for row in rows:
                stream.write(json_line({"reason": reason, **self.train[row]}))


def prepare_data(config: TrainConfig, folder: RunFolder, deadline: Deadline, has_background: bool) -> TrainingData:
    splits = {
        "valid": ("validation", None),
        "test": ("test", config.max_predict_samples),
        "general_test": ("test", None),
    }
    given = {
        name: read_corpus([spec], replace(config.read_options, default_split=split), folder.own_work, most).pairs
        for name, (split, most) in splits.items()
        if (spec := getattr(config, name))
    }
    specs = config.train or [str(shipped("data/starter.tsv"))]
    report, adapting = Report(), has_background or config.model_name_or_path is not None
    read = islice(iter_all_pairs(specs, config.read_options, report), config.max_train_samples)
    corpus = cleaned(read, report, config, folder, deadline, adapting)
    train = corpus.pairs
    if "valid" not in given and len(train):
        train, given["valid"] = held_out_of(train)
        log.info(f"Held out {len(given['valid']):,} of them for validation")
    if not len(train) or not len(given["valid"]):
        raise too_few_pairs(specs)

    held_out = {
        name: scorable(list(iter_rows(pairs, "source", "target")), getattr(config, name) or specs[0])
        for name, pairs in given.items()
    }
    summary = {"train": summary_of(config.train, replace(corpus, pairs=train))}
    for name, pairs in held_out.items():
        spec = getattr(config, name)
        seen = count_overlap(train, [source for source, _ in pairs]) if spec else 0
        if seen:
            log.warning(
                f"{seen:,} of the {len(pairs):,} sentences in {spec} are in the training data, "
                "which flatters their scores."
            )
        summary[name] = {
            "names": [Path(spec).name if spec else "held out from training"],
            "pairs": len(pairs),
            "fingerprint": fingerprint(given[name]),
            "also_in_training": seen,
        }
    return TrainingData(train, held_out, summary, folder.dropped_path)


def held_out_of(pairs: Dataset) -> tuple[Dataset, Dataset]:
    return hold_out(pairs, min(1000, max(len(pairs) // 20, min(50, len(pairs) // 5), 1)))


def too_few_pairs(specs: Sequence[str]) -> InputError:
    return InputError(
        f"{', '.join(specs)}: too few usable pairs to train and validate on. `omgim data` shows how the rows "
        "are read and why they are dropped; --clean false keeps them all."
    )


def missing_background(config: TrainConfig, pairs: int) -> str | None:
    """What to tell a user who trains a new model on a small corpus of their own."""
    if not config.train or config.model_name_or_path or pairs >= _FEWEST_WITHOUT_BACKGROUND:
        return None
    languages = ["--source_lang", config.read_options.source_lang, "--target_lang", config.read_options.target_lang]
    gather = ["omgim", "gather", *languages[2:], "--output", "software.jsonl"]
    train = ["omgim", "train", "--train", *config.train, *languages, "--background", "software.jsonl"]
    return (
        f"{pairs:,} pairs hold too little of a language, so new text will mostly come out wrong. Give the model a "
        f"large general corpus to learn from first. For software strings:\n"
        f"  {shlex.join(gather)}\n  {shlex.join(train)}"
    )


def cleaned(
    pairs: Iterable[Pair], report: Report, config: TrainConfig, folder: RunFolder, deadline: Deadline, adapting: bool
) -> Corpus:
    """`pairs` are being read, and fill in the `report` as they come."""
    corpus = Corpus(store(deadline.watched(pairs), folder.own_work), report)
    if config.clean:
        rows = deadline.watched(map(Pair._make, iter_rows(corpus.pairs, *Pair._fields)), len(corpus.pairs))
        report.dropped_file = str(folder.path / DROPPED_FILE)
        with whole_file(folder.dropped_path) as listing:
            kept = filter_pairs(rows, config.read_options, report, listing, adapting)
            corpus = Corpus(store(kept, folder.own_work), report)
    for line in corpus.report.lines():
        log.info(line)
    return corpus


def summary_of(specs: Sequence[str], corpus: Corpus) -> CorpusSummary:
    summary: CorpusSummary = {
        "names": [Path(spec).name for spec in specs] or [STARTER_NAME],
        "pairs": len(corpus.pairs),
        "fingerprint": fingerprint(corpus.pairs),
        "dropped": dict(corpus.report.dropped),
    }
    if sources := [source for spec in specs for source in read_sources(spec)]:
        summary["sources"] = sources
    return summary
