"""From a teacher's translations to the synthetic pairs that are fit to learn from."""

import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from datasets import Dataset

from omgim.corpus.filters import PairFilter
from omgim.corpus.reading import Pair, TextPair
from omgim.corpus.report import Report, by_reason, counted
from omgim.corpus.store import Corpus, iter_rows, store
from omgim.errors import InputError
from omgim.storage.run_info import CorpusSummary
from omgim.training.data import TrainingData, summary_of
from omgim.training.distributed import on_main_process
from omgim.training.folder.run_folder import RunFolder
from omgim.training.phases import job_fingerprint
from omgim.training.synthetic.answers import Answer, AnswerFile
from omgim.training.synthetic.teacher import Teacher
from omgim.training.synthetic.texts import Texts
from omgim.translation.quality import flags

log = logging.getLogger(__name__)

OUT_OF_TIME = "not reached within --max_minutes"
# A back-translation is only read, never written. A rough one still teaches its target, new words above all.
_HARMLESS_IN_A_SOURCE = {flags.LOW_CONFIDENCE, flags.UNKNOWN_WORDS, flags.MISSING_WORDS}


def synthesize(
    texts: Texts, teacher: Teacher, people: TrainingData, folder: RunFolder, until: float, begun_with: str | None
) -> tuple[Dataset, CorpusSummary]:
    """Has the teacher translate what it has not yet, until the clock passes `until`. Only the first process asks.

    `begun_with` is the fingerprint of the pairs of a stopped run, which has to go on with those very pairs.
    """
    file = AnswerFile(folder.path, texts.role, teacher.fingerprint)
    answers = on_main_process(file.load)
    corpus, summary = _usable_pairs(texts, answers, teacher, folder.own_work)
    due = [sentence.text for sentence in texts.sentences if sentence.text not in answers]
    if kept := len(texts.sentences) - len(due):
        log.info(f"{file.path} has {counted(kept, 'translation')} already")
    is_as_begun = begun_with == summary["fingerprint"]
    # Under a time limit, a teacher would not stop at the same sentence again.
    if begun_with and not is_as_begun and folder.config.max_minutes and not folder.config.overwrite_output_dir:
        raise InputError(
            f"{folder.path} holds an unfinished run with another {texts.flag} or teacher, or {file.path.parent} is "
            "missing. Repeat its command with its folders in place, or add --overwrite_output_dir to start again."
        )
    if due and not is_as_begun:
        log.info(f"Translating {counted(len(due), 'sentence')} with {teacher.name}")
        batches = teacher.translate(due, _examples(texts, teacher, people), until)

        def next_batch() -> dict[str, Answer]:
            if batch := next(batches, {}):
                file.add(batch)
            return batch

        while batch := on_main_process(next_batch):  # batch by batch, or the other processes would time out
            answers |= batch
        corpus, summary = _usable_pairs(texts, answers, teacher, folder.own_work)
    _report(texts, teacher, corpus, file.path)
    return corpus.pairs, summary


def _examples(texts: Texts, teacher: Teacher, people: TrainingData) -> list[TextPair]:
    columns = ("source", "target") if texts.role == "distilled" else ("target", "source")
    return list(iter_rows(people.train, *columns)) if teacher.base_url else []


def _usable_pairs(
    texts: Texts, answers: Mapping[str, Answer], teacher: Teacher, work: Path
) -> tuple[Corpus, CorpusSummary]:
    is_distilled, pairs = texts.role == "distilled", []
    dropped: Counter[str] = Counter()
    filters = PairFilter(teacher.config.read_options)
    for text, file, line in texts.sentences:
        if text not in answers:
            dropped[OUT_OF_TIME] += 1
            continue
        translation, raised = " ".join(answers[text].translation.split()), answers[text].flags
        pair = (text, translation) if is_distilled else (translation, text)
        if faults := [flag for flag in raised if is_distilled or flag not in _HARMLESS_IN_A_SOURCE]:
            dropped["with a broken span" if flags.REPAIRED in faults else f"flagged {faults[0]}"] += 1
        elif teacher.config.clean and (fault := filters.fault(*pair)):
            dropped[fault] += 1
        else:
            pairs.append(Pair(*pair, file, line))
    corpus = Corpus(store(pairs, work), Report(dropped=dropped))
    summary = summary_of(texts.specs, corpus)
    # With the sentences that the teacher did not reach, so that added text makes it another corpus.
    summary["fingerprint"] = job_fingerprint(summary["fingerprint"], [sentence.text for sentence in texts.sentences])
    summary["dropped"], summary["teacher"] = dict(texts.dropped + dropped), teacher.name
    return corpus, summary


def _report(texts: Texts, teacher: Teacher, corpus: Corpus, path: Path) -> None:
    dropped = corpus.report.dropped.copy()
    if late := dropped.pop(OUT_OF_TIME, 0):
        log.warning(
            f"{teacher.name} had no time for {late:,} of the {len(texts.sentences):,} sentences. Its translations are "
            "kept, so the next run in this --output_dir gets further, as does a larger --max_minutes."
        )
    faults = f"{counted(dropped.total(), 'pair')}: {by_reason(dropped)}"
    if not len(corpus.pairs):
        raise InputError(
            f"no translation of {texts.flag} by {teacher.name} is usable ({faults}). They are in {path}. "
            f"Use {'another' if teacher.config.teacher else 'a'} --teacher, or train for longer."
        )
    if dropped:
        log.info(f"Dropped {faults}")
    log.info(f"Kept {counted(len(corpus.pairs), texts.role.replace('_', '-') + ' pair')}")
