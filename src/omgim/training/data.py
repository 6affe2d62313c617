"""The text of a training run: read, cleaned, split, and checked for overlap."""

import logging
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
from datasets import Dataset, concatenate_datasets

from omgim.corpus.columns import NoPairsError
from omgim.corpus.filters import filter_pairs
from omgim.corpus.provenance import read_sources
from omgim.corpus.reading import Pair, TextPair, iter_all_pairs
from omgim.corpus.report import Report
from omgim.corpus.splits import count_overlap, hold_out
from omgim.corpus.store import Corpus, fingerprint, iter_rows, read_corpus, store
from omgim.errors import InputError
from omgim.evaluation.scoring import scorable
from omgim.memory.stored import StoredPairs
from omgim.settings.config import Role, TrainConfig
from omgim.storage.files import json_line, shipped, whole_file
from omgim.storage.run_info import CorpusSummary
from omgim.training.deadline import Deadline
from omgim.training.folder.own_files import DROPPED_FILE
from omgim.training.folder.run_folder import RunFolder
from omgim.units.store import PROJECT_FILE

log = logging.getLogger(__name__)

_HELD_OUT = "held out from training"
STARTER_NAME = "omgim starter corpus (model-written)"
# Put before a back-translated source, so that the model does not expect its style of people (Caswell et al., 2019).
SYNTHETIC_TAG = "¶ "
_FEWEST_WITHOUT_BACKGROUND = 20_000  # pairs


@dataclass(frozen=True)
class TrainingData:
    train: Dataset  # people's pairs
    held_out: dict[str, list[TextPair]]  # valid, and test and general_test if given
    summary: dict[str, CorpusSummary]  # what the run stores: names, sizes and fingerprints
    dropped_path: Path
    replay: Sequence[TextPair] = ()  # of the base's background, learned beside `train`
    known: Sequence[TextPair] = ()  # all of that background, where it was given beside the base
    stored: StoredPairs | None = None  # what the base has to look things up in, where it has a background
    begun_for: Sequence[TextPair] = ()  # of a general model that the first release began: its project's pairs
    synthetic: Mapping[Role, Dataset] = field(default_factory=dict)
    control: Mapping[str, str] = field(default_factory=dict)  # the control's translations of validation sentences

    @property
    def is_validated_by_people(self) -> bool:
        return "teacher" not in self.summary["valid"]

    @property
    def parts(self) -> dict[str, int]:
        """How many of `pairs` are of each role, in their order."""
        synthetic = {str(role): len(pairs) for role, pairs in self.synthetic.items()}
        return {"train": len(self.train), **synthetic, "background": len(self.replay)}

    def pairs(self) -> Iterator[TextPair]:
        return chain(iter_rows(self.train, "source", "target"), self.synthetic_pairs(), self.replay)

    def synthetic_pairs(self) -> Iterator[TextPair]:
        has_untagged = len(self.train) or self.replay  # or the model would never see a source as users give it
        for role, pairs in self.synthetic.items():
            tag = SYNTHETIC_TAG if role == "back_translated" and has_untagged else ""
            yield from ((tag + source, target) for source, target in iter_rows(pairs, "source", "target"))

    def with_synthetic(self, role: Role, pairs: Dataset, summary: CorpusSummary) -> "TrainingData":
        """Where there is not one pair of people's to validate on, some of these have to do."""
        data = replace(self, synthetic={**self.synthetic, role: pairs}, summary=self.summary | {role: summary})
        if "valid" in self.held_out:
            return data
        pairs, held = held_out_of(pairs)
        if not len(held):
            raise too_few_pairs(summary["names"])
        log.warning(
            f"with no pairs of people's to validate on, {len(held):,} of the teacher's are held out. Scores then show "
            "agreement with the teacher and not quality, and drafts get no quality estimate. Give some as --valid."
        )
        valid: CorpusSummary = {"names": [_HELD_OUT], "pairs": len(held), "fingerprint": fingerprint(held)}
        return replace(
            data,
            synthetic={role: pairs},
            held_out={"valid": list(iter_rows(held, "source", "target")), **self.held_out},
            summary=data.summary
            | {role: summary | {"pairs": len(pairs)}, "valid": valid | {"teacher": summary["teacher"]}},
        )

    def sample(self, most: int, people_only: bool = False) -> list[TextPair]:
        """Training pairs from all over the corpus, the same ones every time."""
        is_mixed = self.synthetic and not people_only
        pairs = concatenate_datasets([self.train, *self.synthetic.values()]) if is_mixed else self.train
        rows = np.sort(np.random.default_rng(0).permutation(len(pairs))[:most])
        chosen = pairs if most >= len(pairs) else pairs.select(rows, keep_in_memory=True)
        return list(iter_rows(chosen, "source", "target"))

    def note_dropped(self, rows: list[int], reason: str) -> None:
        """`rows` count through `pairs`. People's pairs are also listed."""
        start = 0
        for role, size in self.parts.items():
            count, start = sum(start <= row < start + size for row in rows), start + size
            if count and role != "background":
                self.summary[role]["dropped"][reason] = count
                listed = f"listed in {DROPPED_FILE}" if role == "train" else role.replace("_", "-")
                log.info(f"Dropped {count:,} more: {reason} ({listed})")
        if own := [row for row in rows if row < len(self.train)]:
            with self.dropped_path.open("a", encoding="utf-8") as stream:
                stream.writelines(json_line({"reason": reason, **self.train[row]}) for row in own)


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
    has_text = bool(config.source_text or config.target_text)
    specs = config.train if has_text else config.train or [str(shipped("data/starter.tsv"))]
    corpus = _read_train(specs, config, folder, deadline, has_background or has_text)
    train = corpus.pairs
    if "valid" not in given and len(train):
        train, given["valid"] = held_out_of(train)
        log.info(f"Held out {len(given['valid']):,} of them for validation")
    is_teacher_alone = config.teacher and not config.trains_reverse_model and not len(corpus.pairs)
    if not (len(train) or is_teacher_alone) or ("valid" in given and not len(given["valid"])):
        raise too_few_pairs(specs or [config.valid or ""])

    held_out = {
        name: scorable(list(iter_rows(pairs, "source", "target")), getattr(config, name) or specs[0])
        for name, pairs in given.items()
    }
    summary = {"train": summary_of(config.train, replace(corpus, pairs=train))}
    if not specs:
        summary["train"]["names"] = []
    for name, pairs in held_out.items():
        spec = getattr(config, name)
        seen = count_overlap(train, [source for source, _ in pairs]) if spec else 0
        if seen:
            log.warning(
                f"{seen:,} of the {len(pairs):,} sentences in {spec} are in the training data, "
                "which flatters their scores."
            )
        summary[name] = {
            "names": [Path(spec).name if spec else _HELD_OUT],
            "pairs": len(pairs),
            "fingerprint": fingerprint(given[name]),
            "also_in_training": seen,
        }
    return TrainingData(train, held_out, summary, folder.dropped_path)


def _read_train(
    specs: Sequence[str], config: TrainConfig, folder: RunFolder, deadline: Deadline, has_more: bool
) -> Corpus:
    report, nothing = Report(), Corpus(store((), folder.own_work), Report())
    if not specs:
        return nothing
    read = islice(iter_all_pairs(specs, config.read_options, report), config.max_train_samples)
    try:
        return cleaned(read, report, config, folder, deadline, has_more or config.model_name_or_path is not None)
    except NoPairsError:
        if config.source_text and [Path(spec).name for spec in specs] == [PROJECT_FILE]:
            return nothing  # a language that the project has yet to begin
        raise


def held_out_of(pairs: Dataset) -> tuple[Dataset, Dataset]:
    return hold_out(pairs, min(1000, max(len(pairs) // 20, min(50, len(pairs) // 5), 1)))


def too_few_pairs(specs: Sequence[str]) -> InputError:
    return InputError(
        f"{', '.join(specs)}: too few usable pairs to train and validate on. `omgim data` shows how the rows "
        "are read and why they are dropped; --clean false keeps them all."
    )


def missing_background(config: TrainConfig, pairs: int) -> str | None:
    """What to tell a user who trains a new model on a small corpus of their own."""
    has_more = config.model_name_or_path or config.source_text or config.target_text
    if not config.train or has_more or pairs >= _FEWEST_WITHOUT_BACKGROUND:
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
