"""What `translate` and `update` share: the drafter that their flags describe, and the report on its drafts."""

import argparse
import logging
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from omgim.cli.corpus_flags import read_options
from omgim.cli.model_flags import open_translator, search_options
from omgim.cli.parsing import share
from omgim.corpus.report import counted
from omgim.drafting.drafts import Draft, Tally
from omgim.errors import InputError
from omgim.project.inputs import paths_of, stamps_of
from omgim.storage.files import json_line

if TYPE_CHECKING:
    from tqdm import tqdm

    from omgim.drafting.drafter import Drafter
    from omgim.project.files import Files
    from omgim.text.glossary import Glossary
    from omgim.units.opening import TranslatedFile

log = logging.getLogger(__name__)

ORIGINS = {
    "model": "translated",
    "revised": "revised",
    "memory": "from the memory",
    "kept": "left alone as code",
    "withheld": "left untranslated for their quality",
}


def add_draft_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--memory", action="append", metavar="CORPUS", help="human translations to reuse; repeatable")
    parser.add_argument("--redraft", action="store_true", help="in an update, also redo the unreviewed drafts")
    parser.add_argument("--min_quality", type=share, default=0, metavar="Q", help="leave drafts under Q untranslated")
    parser.add_argument("--json", action="store_true", help="print each text's source, translation, quality and flags")


def open_drafter(arguments: argparse.Namespace, glossary: "Glossary | None" = None) -> "Drafter":
    """`glossary`, if given, replaces the one that the flags name."""
    from omgim.drafting.drafter import Drafter, asking
    from omgim.memory.exact import Memory, load_memory

    translator = open_translator(arguments, glossary)
    if arguments.min_quality and arguments.base_url:
        raise InputError("a chat model has no quality estimate. Leave out --min_quality.")
    if arguments.min_quality and not translator.has_estimate:
        raise InputError(
            f"{arguments.model} has no quality estimate, which --min_quality needs. Fit one with "
            f"`omgim calibrate --model {shlex.quote(arguments.model)} --valid CORPUS`."
        )
    languages = translator.source_lang, translator.target_lang
    memory = load_memory(arguments.memory or (), read_options(arguments, *languages))
    translate = partial(translator.translate_detailed, n_best=arguments.n_best, **search_options(arguments))
    drafter = Drafter(asking(translate), *languages, Memory(), arguments.min_quality, translator.patterns)
    if arguments.base_url:
        drafter = replace(drafter, reads_context=True, texts_per_call=arguments.batch_size or 1)
    return replace(drafter, steer=translator.set_approved).knowing(memory.pairs())


@contextmanager
def keeping_answers(arguments: argparse.Namespace, drafter: "Drafter") -> Iterator["Drafter"]:
    """A chat model is slow, so its answers are saved in a journal until the job has written --output."""
    output = arguments.output
    if not arguments.base_url or not output or (output.exists() and not (output.is_file() or output.is_dir())):
        yield drafter
        return
    from omgim.project.journal import Journal

    journal = Journal(output, drafter.ask, f"{settings_of(arguments)} {arguments.n_best}")
    yield replace(drafter, ask=journal.ask)
    journal.discard()


def other_inputs(arguments: argparse.Namespace, model: Path | None = None) -> list[Path]:
    """What is read besides the text."""
    from omgim.models.prompting import stated_languages

    model, corpora = model or Path(arguments.model).expanduser(), [*(arguments.memory or ()), *arguments.glossary]
    source, target = stated_languages(model) if corpora else (None, None)
    return paths_of(model, corpora, read_options(arguments, source or "en", target or "ko"))


def settings_of(arguments: argparse.Namespace) -> str:
    """All that the drafts depend on."""
    from omgim.models.locating import locate

    folder = None if arguments.base_url else Path(locate(arguments.model, arguments.revision))
    stamps = [*stamps_of(other_inputs(arguments, folder)), *filter(None, [arguments.base_url])]
    names = ("model", "revision", "source_lang", "target_lang", "glossary", "memory", "protect", "min_quality")
    return repr(
        ([getattr(arguments, name) for name in names], search_options(arguments), arguments.no_retrieval, stamps)
    )


def run_update(
    arguments: argparse.Namespace, files: "Files", drafter: "Drafter", opened: "list[TranslatedFile] | None" = None
) -> None:
    from omgim.project.outcome import Outcome
    from omgim.project.update import update

    with progress_bar(" texts") as progress:
        results = update(files, drafter, settings_of(arguments), arguments.redraft, progress.update, opened)
    outcomes, tally = [Outcome(*result) for result in results], Tally()
    for outcome in outcomes:
        note_drafts(arguments, outcome.file.source_path, outcome.drafts, tally, lang=files.options.target_lang)
        if warning := outcome.warning:
            log.warning(f"{outcome.file.path}: {warning}")
        for remark in outcome.remarks():
            log.info(f"{outcome.file.path}: {remark}")
    if (written := sum(outcome.is_written for outcome in outcomes)) or tally.origins:
        report_written(files.output, written, tally)
    else:
        redrafted = ", and no draft has changed" if arguments.redraft else ""
        log.info(f"{files.output}: nothing is missing or stale{redrafted}.")


def note_drafts(
    arguments: argparse.Namespace, source: Path, drafts: list[tuple[int, Draft]], tally: Tally, lang: str
) -> None:
    for _, draft in drafts:
        tally.add(draft)
    if arguments.json:
        write(sys.stdout.buffer, (json_record(draft, file=str(source), line=line, lang=lang) for line, draft in drafts))


def write(output: IO[bytes], lines: Iterable[str]) -> None:
    output.write("".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace"))
    output.flush()


def json_record(draft: Draft, **place: Any) -> str:
    record = {
        "source": draft.source.removesuffix("\r"),
        "translation": draft.text.removesuffix("\r"),
        "score": draft.score or 0.0,
        "quality": draft.quality,
        "flags": draft.flags,
        "missing_words": draft.missing_words,
        "unknown_words": draft.unknown_words,
        "origin": draft.origin,
        "neighbours": draft.named_neighbours,
    }
    if len(draft.alternatives) > 1:
        record["alternatives"] = [
            {"translation": text.removesuffix("\r"), "score": score} for text, score in draft.alternatives
        ]
    return json_line(record | place).removesuffix("\n")


def progress_bar(unit: str, initial: int = 0) -> "tqdm":
    """The bar appears only after a delay, and is updated rarely if standard error is not a terminal."""
    from tqdm import tqdm

    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(
        desc="translating", unit=unit, initial=initial, delay=max(interval, 1), mininterval=interval, miniters=0
    )


def report_written(path: Path, files: int | None, tally: Tally) -> None:
    """If `files` is None, the translation of `path` went to standard output."""
    counts = [f"{tally.origins[origin]:,} {words}" for origin, words in ORIGINS.items() if tally.origins[origin]]
    place = path if files is None else f"Wrote {counted(files, 'file')} to {path}"
    log.info(f"{place}: {', '.join(counts) or 'nothing to translate'}.")
    report_flags(tally)


def report_flags(tally: Tally) -> None:
    if tally.flagged:
        counts = ", ".join(f"{count:,} {flag}" for flag, count in tally.flags.most_common())
        log.info(f"{tally.flagged:,} flagged for a closer look ({counts}). --json shows which.")
