"""The text of a general model. None of it comes from a project, so that `base/` can be reused and shared."""

import logging
from dataclasses import replace
from pathlib import Path

from omgim.corpus.reading import Pair, iter_all_pairs
from omgim.corpus.report import Report
from omgim.corpus.splits import count_overlap
from omgim.corpus.store import Corpus, fingerprint, iter_rows
from omgim.evaluation.scoring import scorable
from omgim.settings.config import TrainConfig
from omgim.storage.run_info import CorpusSummary, RunInfo
from omgim.training.data import TrainingData, cleaned, held_out_of, summary_of, too_few_pairs
from omgim.training.deadline import Deadline
from omgim.training.folder.run_folder import RunFolder

log = logging.getLogger(__name__)

_HELD_OUT = "held out from the background"


def read_background(config: TrainConfig, folder: RunFolder, deadline: Deadline) -> Corpus:
    """Its files are named from the corpus down, as the folders above may be a project's."""
    report = Report()

    def without_folders(pair: Pair) -> Pair:
        if pair.file not in names:
            file = Path(pair.file)
            inside = (file.relative_to(above) for above in parents if file.is_relative_to(above))
            names[pair.file] = next(inside, Path(file.name)).as_posix()
        return pair._replace(file=names[pair.file])

    parents = sorted((Path(spec).expanduser().parent for spec in config.train), reverse=True)
    names: dict[str, str] = {}
    pairs = map(without_folders, iter_all_pairs(config.train, config.read_options, report))
    return cleaned(pairs, report, config, folder, deadline, adapting=True)


def split_background(corpus: Corpus, config: TrainConfig, folder: RunFolder) -> TrainingData:
    if len(corpus.pairs) < 2:
        raise too_few_pairs(config.train)
    train, held = held_out_of(corpus.pairs)
    if not len(held):
        raise too_few_pairs(config.train)
    valid = scorable(list(iter_rows(held, "source", "target")), config.train[0])
    summary: dict[str, CorpusSummary] = {
        "train": summary_of(config.train, replace(corpus, pairs=train)),
        "valid": {"names": [_HELD_OUT], "pairs": len(valid), "fingerprint": fingerprint(held), "also_in_training": 0},
    }
    return TrainingData(train, {"valid": valid}, summary, folder.dropped_path)


def warn_if_flattering(background: Corpus, project: TrainingData) -> None:
    """Short strings such as "Open" are everywhere, and will be for new text too. Many more mean the project itself."""
    valid = project.held_out["valid"]
    seen = count_overlap(background.pairs, [source for source, _ in valid])
    if 2 * seen > len(valid):
        log.warning(
            f"{seen:,} of the {len(valid):,} validation sentences are in the background, which flatters their scores. "
            "If it holds this very project, leave that part out."
        )


def holds_a_project(info: RunInfo) -> bool:
    """The first release took a general model's vocabulary and validation pairs from the project too."""
    return bool(info.background_job) and "valid" in info.data and info.data["valid"].get("names") != [_HELD_OUT]


def as_first_begun(corpus: Corpus, config: TrainConfig, folder: RunFolder, project: TrainingData) -> TrainingData:
    """The data with which the first release began a general model, so that its job can be finished."""
    summary = {"train": summary_of(config.train, corpus), "valid": project.summary["valid"]}
    held_out, alike = {"valid": project.held_out["valid"]}, project.sample(10_000)
    return TrainingData(corpus.pairs, held_out, summary, folder.dropped_path, begun_for=alike)
